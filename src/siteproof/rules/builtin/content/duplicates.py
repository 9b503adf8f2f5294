"""Pages that compete with each other in search results."""

from itertools import islice

from siteproof.model.facts.likeness import Aspect
from siteproof.model.facts.page import Page
from siteproof.model.markup.located import Located
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.text import shorten
from siteproof.model.url.parsing import is_web, same_page
from siteproof.rules.builtin.international.alternates import has_alternate
from siteproof.rules.helpers.audit_kinds import can_compare
from siteproof.rules.helpers.sources import APPEARANCE, CANONICALS, CRAWLING
from siteproof.rules.helpers.subjects import HEAD_CUT_SHORT, searchable
from siteproof.rules.helpers.url_kinds import is_listing, split_page_number
from siteproof.rules.rule import Findings, cross_page_rule
from siteproof.rules.site import Sharers, Site

_TITLES = f"{APPEARANCE}/title-link"
_MAX_COMPETITORS_NAMED = 3


@cross_page_rule(
    "title-duplicate",
    Severity.HIGH,
    Category.CONTENT,
    applies=searchable,
    when=can_compare,
    source=_TITLES,
    traits=Traits(compares_pages=True),
)
def title_duplicate(page: Page, site: Site) -> Findings:
    """Several pages have the same title.

    People cannot tell the pages apart in search results. Pages that name each other as hreflang alternates may
    share a title, and so may the numbered pages of one list.

    Fix: give each page a title of its own. If they are copies of one page, point their canonicals to it.
    """
    return _same_text("title", page.title, page, site)


@cross_page_rule(
    "meta-description-duplicate",
    Severity.MEDIUM,
    Category.CONTENT,
    applies=searchable,
    when=can_compare,
    source=f"{APPEARANCE}/snippet",
    traits=Traits(compares_pages=True),
    advice={
        "MkDocs": "set description in each page's front matter, which the Material theme reads.",
        "Hugo": "set description in each page's front matter.",
    },
)
def meta_description_duplicate(page: Page, site: Site) -> Findings:
    """Several pages have the same description.

    A description that fits many pages gives no reason to choose this one. Pages that name each other as hreflang
    alternates may share one.

    Fix: write a description for each page, or build it from the page's own data.
    """
    return _same_text("description", page.description, page, site)


@cross_page_rule(
    "h1-duplicate",
    Severity.LOW,
    Category.CONTENT,
    applies=searchable,
    when=can_compare,
    source=_TITLES,
    whole_page=True,
    traits=Traits(compares_pages=True),
)
def h1_duplicate(page: Page, site: Site) -> Findings:
    """Several pages have the same main heading.

    Google may build a result's headline from the h1, and screen readers announce it as the page's subject.

    Fix: make each page's own headline its first <h1>. The site's name does not belong in one.
    """
    return _same_text("h1", page.h1, page, site)


@cross_page_rule(
    "content-duplicate",
    Severity.HIGH,
    Category.CONTENT,
    applies=searchable,
    when=can_compare,
    source=CANONICALS,
    whole_page=True,
    traits=Traits(compares_pages=True),
)
def content_duplicate(page: Page, site: Site) -> Findings:
    """Several pages have exactly the same main content.

    Search engines show one of them, of their own choosing, and links to the others count for less. Menus, headers and
    footers are left out of the comparison, and so are pages with under 100 characters of content.

    Fix: redirect the copies to one URL, or point their canonicals to it.
    """
    if (sharers := site.sharing("content", page)) and (competitors := _describe_competitors(sharers, page, site)):
        yield Finding(
            f"The main content is the same as that of {competitors}.",
            at=Seen(f"content hash {page.html.content_hash:016x}"),
            cause=f"{{where}} shares the content of {site.short(min(sharers.urls))}",
            gap="{where} has the same content as another page",
        )


@cross_page_rule(
    "content-near-duplicate",
    Severity.MEDIUM,
    Category.CONTENT,
    applies=searchable,
    when=can_compare,
    source=f"{CRAWLING}/canonicalization",
    whole_page=True,
    traits=Traits(compares_pages=True),
)
def content_near_duplicate(page: Page, site: Site, alike: float = 0.9) -> Findings:
    """The page has nearly the same main content as another.

    Search engines treat such pages as one, and choose which to show. The share is that of three-word passages which
    both have, estimated to within about three points.

    Fix: merge the pages, point the canonical of one to the other, or give each more that is its own.
    """
    if (copy := site.near_copy(page, alike)) and competes_with(page, copy.url, site):
        share = f"about {min(99, round(100 * copy.share))}%"
        yield Finding(
            f"The main content is {share} the same as that of {site.short(copy.url)}.",
            at=Seen(f"{share} of its passages are also on {site.short(copy.url)}"),
            cause=f"{{where}} shares most of the content of {site.short(copy.first_url)}",
            gap="{where} has nearly the same content as another page",
        )


def _same_text(aspect: Aspect, text: Located | None, page: Page, site: Site) -> list[Finding | NotChecked]:
    """Return a finding if competing pages have the same title, description or h1 as this one."""
    if not page.html.head_complete:
        return [HEAD_CUT_SHORT]
    if text is None or not (sharers := site.sharing(aspect, page)):
        return []
    if not (competitors := _describe_competitors(sharers, page, site, series_may_share=True)):
        return []
    shown = shorten(text.value, 100)
    return [
        Finding(
            f'The {aspect} "{shown}" is also on {competitors}.',
            at=Seen(text.snippet, text.line, text.column),
            cause=f'{{where}} shares the {aspect} "{shown}"',
            gap=None if aspect == "title" and sharers.count > 2 else f"{{where}} has the same {aspect} as another page",
        )
    ]


def _describe_competitors(sharers: Sharers, page: Page, site: Site, *, series_may_share: bool = False) -> str:
    """Name the pages that compete with this one, as in "/a, /b, /c (12 pages in all)", or return "" if none does."""
    others = (
        url for url in sharers.urls if url != page.url and not (series_may_share and _in_one_series(page.url, url))
    )
    competitors = (url for url in others if competes_with(page, url, site))
    named = [site.short(url) for url in islice(competitors, _MAX_COMPETITORS_NAMED)]
    in_all = f" ({sharers.count:,} pages in all)" if named and sharers.count > len(named) + 1 else ""
    return ", ".join(named) + in_all


def _in_one_series(url: str, other: str) -> bool:
    """Whether both URLs are pages of one list, which may share a title. ?p= is no proof, as it numbers posts too."""
    (series, number), (other_series, other_number) = split_page_number(url), split_page_number(other)
    return number != other_number and same_page(series, other_series) and is_listing(url if number > 1 else other)


def competes_with(page: Page, url: str, site: Site) -> bool:
    """Whether the page at `url` competes with `page` in search results, being no alternate or canonical copy of it."""
    other = site.page(url)
    if other is None or other.html.is_shell:  # Its scripts may set another title.
        return False
    return not _joined_by_canonical(page, other) and not (has_alternate(page, url) and has_alternate(other, page.url))


def _joined_by_canonical(page: Page, other: Page) -> bool:
    """Whether both pages are copies with one canonical, such as /a and /a/, or two copies on a staging site."""
    if not page.canonical or not other.canonical or page.canonical.value != other.canonical.value:
        return False
    is_copy = same_page(page.url, other.url) or page.html.content_hash == other.html.content_hash
    return is_copy and is_web(page.canonical.value)
