"""Finds a stale link that each language's copy of a page has, where its target's slug is translated too."""

from collections import defaultdict

from siteproof.analysis.causes.page_groups import PageGroups
from siteproof.model.url.language_marks import split_language
from siteproof.rules.site import Site
from siteproof.store.audit.packing import Ids

_MAX_LINKS = 1000  # Each has its page read from storage.


class TranslatedLinks:
    """The targets of one rule that only one page names, by that page's set of language versions."""

    def __init__(self, site: Site, groups: PageGroups) -> None:
        self._site = site
        self._urls = groups.urls
        self._set_of: dict[str, str] = {}  # By target.
        self._links: dict[str, list[tuple[int, str]]] = defaultdict(list)  # Each has its page and its language.

    def add(self, pages: Ids, target: str) -> None:
        if len(pages) > 1 or len(self._set_of) >= _MAX_LINKS:
            return
        url = self._urls.url_of(pages.item(0))
        language = split_language(target, frozenset())[1]
        if language == split_language(url, frozenset())[1]:
            page = self._site.page(url)
            first = min([url, *(one.url for one in page.alternates if one.language != "x-default")]) if page else url
            key = self._set_of[target] = split_language(first, frozenset())[0].partition("/")[2]
            self._links[key].append((pages.item(0), language))

    def common_page(self, target: str) -> str:
        """Return what the versions of the target's page are known by, if several have just one such link each."""
        links = self._links.get(key := self._set_of.get(target, ""), [])
        pages, languages = {page for page, _ in links}, {language for _, language in links}
        return key if len(links) == len(pages) == len(languages) > 1 else ""
