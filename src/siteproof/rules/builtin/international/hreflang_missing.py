"""Language versions of a page that no hreflang entry joins."""

from collections.abc import Iterator

from siteproof.model.facts.outcomes import State
from siteproof.model.facts.page import Page
from siteproof.model.facts.siblings import Version
from siteproof.model.known.languages import are_different, primary_language
from siteproof.model.markup.anchors import LanguageLink
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.text import counted
from siteproof.model.url.language_marks import split_language
from siteproof.model.url.parsing import host_of, path_and_query, same_page
from siteproof.rules.builtin.international.alternates import has_alternate
from siteproof.rules.causes import Example, Explains, Remedy
from siteproof.rules.helpers.sources import HREFLANG
from siteproof.rules.helpers.subjects import HEAD_CUT_SHORT, searchable
from siteproof.rules.helpers.url_kinds import is_home_like
from siteproof.rules.rule import Findings, cross_page_rule
from siteproof.rules.site import Site

_MAX_NAMED = 4
_SHARED_LABELS = frozenset({"www", "com", "org", "net", "gov", "edu", "github", "gitlab", "pages", "docs", "blog"})


def _entries(example: Example) -> str | None:
    """Return the entries for the first page of a cause, which are also those of each of its versions."""
    if (page := example.site.page(example.url)) is None:
        return None
    urls = {_language_of(page) or "…": page.url}
    for version in _versions(page, example.site):
        urls.setdefault(version.language, version.url)
    entries = (*list(urls.items())[:_MAX_NAMED], *[("…", "…")] * (len(urls) > _MAX_NAMED), ("x-default", "…"))
    return "\n".join(f'<link rel="alternate" hreflang="{tag}" href="{url}">' for tag, url in entries)


@cross_page_rule(
    "hreflang-missing",
    Severity.MEDIUM,
    Category.INTERNATIONAL,
    applies=searchable,
    source=HREFLANG,
    facts_version=2,
    traits=Traits(compares_pages=True, parts=("hreflang",)),
    remedy=Remedy(markup=_entries),
    explains=[Explains("hreflang-not-reciprocal", by="names_page")],
)
def hreflang_missing(page: Page, site: Site) -> Findings:
    """The page has versions in other languages, and no hreflang joins them.

    Search engines then may show a reader the wrong language, or take the versions for duplicates. A version is an
    indexable page whose URL differs only in its language, or one that a language switcher leads to.

    Fix: list every version, the page itself included, in the head of each, or in the sitemap. List only pages that
    exist and are their own canonical. Where a version translates nothing, not even the menus, leave it out until it
    does.
    """
    unjoined = [version for version in _versions(page, site) if not _is_joined(page, version, site)]
    if not unjoined or page.html.head.stray_alternate:  # Entries in the body have a rule of their own.
        return
    if not page.html.head_complete:
        yield HEAD_CUT_SHORT
    elif not (site.record.sitemaps.is_whole or site.record.sitemaps.skipped or page.in_sitemap):
        yield NotChecked("a sitemap that was not read may join its versions")
    else:
        tags = sorted({version.language for version in unjoined})
        others = f" and {counted(len(tags) - _MAX_NAMED, 'other')}" if len(tags) > _MAX_NAMED else ""
        yield Finding(
            f"No hreflang entry names the page's {'version' if len(tags) == 1 else 'versions'} in "
            f"{', '.join(tags[:_MAX_NAMED])}{others}.",
            at=Seen('no <link rel="alternate" hreflang> for them in the head, the headers or the sitemap'),
            cause="{where} has versions in other languages that no hreflang joins",
        )


def _versions(page: Page, site: Site) -> list[Version]:
    by_url = site.versions(page)
    if not page.html.anchors.language_links:
        return by_url
    return [*by_url, *_switched_to(page, site, {primary_language(version.language) for version in by_url})]


def _is_joined(page: Page, version: Version, site: Site) -> bool:
    """Whether either page has an entry for the other. A wrong or one-sided entry is for other rules to report."""
    if page.alternates and (
        has_alternate(page, version.url) or primary_language(version.language) in page.once(_languages_named)
    ):
        return True
    other = site.page(version.url) if version.has_hreflang else None
    if other is None:
        return False
    return has_alternate(other, page.url) or primary_language(_language_of(page)) in other.once(_languages_named)


def _languages_named(page: Page) -> set[str]:
    return {primary_language(one.language) for one in page.alternates if not same_page(one.url, page.url)}


def _switched_to(page: Page, site: Site, known: set[str]) -> Iterator[Version]:
    """Yield the versions that the page's switcher leads to, except in the languages that are known or named already."""
    own, known = _language_of(page), known | page.once(_languages_named)
    for link in page.html.anchors.language_links:
        if primary_language(link.language) in known or not are_different(own, link.language):
            continue
        route = site.route(link.url) if site.is_internal(link.url) else None
        if route is None or route.state is State.UNVISITED:
            if _looks_like_a_version(page, link, is_internal=route is not None):
                yield Version(link.url, link.language, has_hreflang=False)
        elif (other := site.page(route.final_url)) and _is_counterpart(page, other):
            yield Version(other.url, _language_of(other), bool(other.alternates))


def _is_counterpart(page: Page, other: Page) -> bool:
    """Whether a page in another language switches back to this one. Many switchers only lead to a home page."""
    if not other.indexable or not are_different(_language_of(page), _language_of(other)):
        return False
    return any(same_page(link.url, page.url) for link in other.html.anchors.language_links)


def _looks_like_a_version(page: Page, link: LanguageLink, *, is_internal: bool) -> bool:
    """Judge a switcher's link to a page that was not read, as one on another host never is."""
    if is_internal:
        own = frozenset((primary_language(_language_of(page)), primary_language(link.language)))
        return page.url != link.url and split_language(page.url, own)[0] == split_language(link.url, own)[0]
    if is_home_like(page.url) != is_home_like(link.url) or "http" in path_and_query(link.url):
        return False  # It leads to the other site's home page, or to a translation service.
    return link.in_layout or not _names_in(page.url).isdisjoint(_names_in(link.url))


def _names_in(url: str) -> set[str]:
    """Return the labels of a host that may be its owner's name, such as "example" in de.example.com."""
    return {label for label in host_of(url).split(".")[:-1] if len(label) > 2} - _SHARED_LABELS


def _language_of(page: Page) -> str:
    return page.html.lang.value.lower().replace("_", "-") or page.html.prose.language
