"""Every crawl setting, once: its name, default, help and validation.

Flags, variables, the config file, its JSON Schema and the settings reference are all made from this model.
"""

import ipaddress
import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from siteproof.model.patterns import checked_patterns
from siteproof.model.query import QueryMode
from siteproof.model.urls import parse_absolute

MEGABYTE = 1024 * 1024


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _pace(value: Any) -> Any:
    if value in ("polite", "fast"):
        return value
    try:
        rate = float(_not_boolean(value))
    except (TypeError, ValueError):
        rate = math.nan
    if not 0 < rate < math.inf:
        raise ValueError("must be polite, fast, or a number of requests a second above 0")
    return rate


def _networks(texts: tuple[str, ...]) -> tuple[str, ...]:
    try:
        return tuple(str(ipaddress.ip_network(text.strip(), strict=False)) for text in texts)
    except ValueError:
        raise ValueError("must be a network such as 10.0.0.0/8") from None


def _contact(text: str) -> str:
    url = text if re.fullmatch(r"mailto:[!-'*-~]+", text) else parse_absolute(text)
    if url is None:
        raise ValueError("must be a URL such as https://example.com/crawler")
    return url


def _sitemap_urls(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not all(text.startswith("/") or parse_absolute(text) for text in texts):
        raise ValueError("must be a URL, or a path that starts with /")
    return tuple(parse_absolute(text) or text for text in texts)


Count = Annotated[int, Field(ge=1), BeforeValidator(_not_boolean)]
CountOrZero = Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False), BeforeValidator(_not_boolean)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list, json_schema_input_type=list[str] | str)]
Patterns = Annotated[Texts, AfterValidator(checked_patterns)]
Pace = Annotated[Literal["polite", "fast"] | float, BeforeValidator(_pace)]


def _setting(default: Any, group: str, metavar: str | None, description: str) -> Any:
    return Field(default, description=description, json_schema_extra={"x-group": group, "x-metavar": metavar})


class Settings(BaseModel):
    """How to crawl."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    max_pages: Count = _setting(500, "Scope", "N", "The most pages to read.")
    max_depth: CountOrZero | None = _setting(
        None, "Scope", "N", "Read only pages within this many clicks of the start page, which is 0."
    )
    include: Patterns = _setting((), "Scope", "PATTERN", "Read only pages that match one of these patterns.")
    exclude: Patterns = _setting((), "Scope", "PATTERN", "Never request a URL that matches one of these patterns.")
    exact_origin: bool = _setting(
        False, "Scope", None, "Fail if the start URL redirects to its www or https twin, rather than audit the twin."
    )
    query: QueryMode = _setting(
        "drop-tracking",
        "Scope",
        "drop-tracking|keep|ignore",
        "Drop tracking and session parameters, keep every parameter, or read one URL for each path.",
    )
    drop_param: Texts = _setting((), "Scope", "NAME", "A query parameter to drop, besides the tracking ones.")
    sitemap: Annotated[Texts, AfterValidator(_sitemap_urls)] = _setting(
        (), "Scope", "URL", "A sitemap to read, besides /sitemap.xml and those in robots.txt."
    )
    follow_actions: bool = _setting(False, "Scope", None, "Request pages that look like actions, such as /logout.")

    external_links: bool = _setting(True, "Status checks", None, "Check links and assets on other hosts.")
    internal_link_checks: bool = _setting(
        True, "Status checks", None, "Check the site's assets, its files, and link targets that were not read."
    )
    max_checks: CountOrZero | None = _setting(
        None,
        "Status checks",
        "N",
        "The most status checks, for the site and for other hosts each. By default twice the page limit, "
        "and at least 200.",
    )

    pace: Pace | None = _setting(
        None,
        "Requests",
        "polite|fast|N",
        "How fast to send requests; a number is requests a second. By default fast on a private address, "
        "and polite elsewhere.",
    )
    concurrency: Count | None = _setting(
        None, "Requests", "N", "Keep fewer requests in flight than the pace allows (3, 8, or 16 on a private address)."
    )
    max_time: Seconds | None = _setting(None, "Requests", "SECONDS", "Stop crawling after this long, and report.")
    timeout: Seconds = _setting(25.0, "Requests", "SECONDS", "The time for one request, from first byte to last.")
    contact: Annotated[str, AfterValidator(_contact)] | None = _setting(
        None, "Requests", "URL", "Where a site's operator can reach you. It is sent in the User-Agent."
    )
    allow_private: bool = _setting(
        False, "Requests", None, "Let the audited host and port be on a private address, such as localhost."
    )
    allow_network: Annotated[Texts, AfterValidator(_networks)] = _setting(
        (), "Requests", "CIDR", "A private network that any request may reach, such as links on an intranet."
    )

    attempts: Count = _setting(4, "Limits", "N", "Attempts at a URL after network errors, timeouts and 5xx answers.")
    rate_limit_attempts: Count = _setting(
        4, "Limits", "N", "Attempts at a URL that answers 429. With 1, a 429 is only recorded."
    )
    max_redirects: CountOrZero = _setting(5, "Limits", "N", "The most redirects to follow from one URL.")
    request_budget: Count | None = _setting(
        None,
        "Limits",
        "N",
        "The most requests for robots.txt and pages, with hops and retries. By default 1 + pages x (redirects + 1).",
    )
    max_body_bytes: Count = _setting(5 * MEGABYTE, "Limits", "N", "The most of a page to read, after decompression.")
    max_text_chars: CountOrZero = _setting(20_000, "Limits", "N", "The most of a page's text to keep in the audit.")
    max_sitemaps: CountOrZero | None = _setting(
        None,
        "Limits",
        "N",
        "The most sitemap documents to read. By default 20, or one for each 1,000 pages of the limit if that is more.",
    )
    max_sitemap_depth: CountOrZero = _setting(2, "Limits", "N", "How many levels of sitemap indexes to follow.")
    max_sitemap_urls: Count = _setting(50_000, "Limits", "N", "The most URLs to take from one sitemap document.")
    max_sitemap_bytes: Count = _setting(50 * MEGABYTE, "Limits", "N", "The most of one sitemap to read, unpacked.")

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.query == "keep" and self.drop_param:
            raise ValueError("drop_param has no effect while query is keep")
        return self

    @property
    def request_limit(self) -> int:
        return self.request_budget or 1 + self.max_pages * (self.max_redirects + 1)

    @property
    def check_limit(self) -> int:
        return max(200, 2 * self.max_pages) if self.max_checks is None else self.max_checks

    @property
    def sitemap_limit(self) -> int:
        return max(20, math.ceil(self.max_pages / 1000)) if self.max_sitemaps is None else self.max_sitemaps


class Config(BaseModel):
    """siteproof.toml."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    url: str | None = Field(None, description="The site to audit when no target is given.")
    site: str | None = Field(
        None, description="The name that the site's audits are stored under. By default its origin and start path."
    )
    data_dir: str | None = Field(
        None, description="Where audits are stored. By default the user's data directory for siteproof."
    )
    crawl: Settings = Field(default_factory=Settings, description="How to crawl.")
