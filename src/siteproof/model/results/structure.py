"""What an audit understands of its site: templates, page types and parameters, and where a change goes."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from siteproof.model.results.findings import Severity

WhereKind = Literal["component", "template", "page", "server", "robots", "sitemap", "target"]
ParameterRole = Literal["identifies", "paginates", "filters", "sorts", "searches", "switches_view", "tracks", "unknown"]


class PageType(StrEnum):
    """What a page is for."""

    HOME = "home"
    ARTICLE = "article"  # Any page of prose.
    PRODUCT = "product"
    LISTING = "listing"
    FACET = "facet"  # A filtered or sorted view of a listing.
    SEARCH = "search"
    ACCOUNT = "account"  # Sign-in, cart, checkout or profile.
    TOOL = "tool"  # A view about another page: edit, print, history, compare or share.
    ERROR = "error"
    OTHER = "other"


UTILITY_TYPES = frozenset({PageType.FACET, PageType.SEARCH, PageType.ACCOUNT, PageType.TOOL})
"""The types that serve a visitor who is already on the site, and that are best kept out of search results."""


class Where(Struct, kw_only=True, frozen=True):
    """Where a cause's change goes. `name` is what a person would call it, and `selector` is a CSS selector."""

    kind: WhereKind
    name: str
    selector: str | None = None


class TemplateCause(Struct, kw_only=True, frozen=True):
    """A cause with findings on `pages` of a template's pages. It is `shared` if other templates have it too."""

    id: str
    rule_id: str
    severity: Severity
    title: str
    pages: int
    shared: bool


class TemplateInfo(Struct, kw_only=True, frozen=True):
    """The pages that one piece of the site's code made. Its `id` lasts from audit to audit.

    `score` is null if none of its pages was checked. `causes` has the first 50 of its `cause_count` open causes.
    """

    id: str
    name: str
    page_type: PageType
    pages: int
    examples: list[str]
    url_patterns: list[str]
    score: int | None = None
    cause_count: int = 0
    causes: list[TemplateCause] = []


class ParameterInfo(Struct, kw_only=True, frozen=True):
    """A query parameter, or a path segment that acts as one, and what it does to a page.

    `indexable` says whether its URLs can be indexed, and is null if none was read. `component` links to them.
    """

    name: str
    role: ParameterRole
    kind: Literal["query", "path"] = "query"
    urls_seen: int
    urls_read: int
    indexable: bool | None
    component: str | None = None
    examples: list[str] = []
