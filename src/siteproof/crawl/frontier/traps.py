"""Recognises endless families of URLs, so that the page limit is left for real pages."""

import re
from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from siteproof.crawl.frontier.counters import Counters
from siteproof.crawl.parsing.markup import SHORT_PAGE_WORDS
from siteproof.crawl.state import TrapState
from siteproof.model.facts.page import Page
from siteproof.model.parameters.names import names_a_page_number, names_a_record
from siteproof.model.results.stored import CrawlRecord, Trap
from siteproof.model.url.parsing import path_and_query, path_of
from siteproof.model.url.query import parameters
from siteproof.store.audit.checkpoints import CheckpointLog, Checkpoints, key_of

_MAX_SEGMENTS = 20
_MAX_URL_CHARS = 2000
_MAX_REPEATS = 2
_MAX_NUMBER_REPEATS = 4  # /2020/01/01/01 is a real date and hour.

_DATE = re.compile(
    r"(?<=[/=])(19|20|21)\d\d([-/]\d\d?){1,2}(?=[/&?]|\.\w+$|$)"
    r"|(?<=[?&])(year|month|week|day|date|yr|mo)=[\d-]+"
    r"|(?<=calendar/)[\d/-]+"
)
_YEAR = re.compile(r"(?<!\d)(19|20|21)\d\d")
_FREE_CALENDAR_STEPS = 24
_NEW_WORDS_OF_A_DATE = 8
_EARLIEST_YEAR = 1990

_FREE_COMBINATIONS = 50
_COMBINATIONS_PER_VALUE = 2

_MAX_TRACKED = 20_000
_MAX_TRAPS = 100


class LinkingPage(Struct, frozen=True):
    """The page that a URL was found on."""

    id: int
    url: str
    is_empty_date: bool = False  # The page is dated and short, and says what the one before it said.
    repeats_ancestor: bool = False  # The page has the same content as one at least two folders above it.
    repeats_series: bool = False  # The page shows nothing that the same URL with other numbers did not.


class TrapDetector:
    """Recognises crawl traps. It must see pages and URLs in the crawl's own order, and each URL once."""

    def __init__(self, record: CrawlRecord, state: TrapState, checkpoints: Checkpoints) -> None:
        self._traps = record.traps
        self._year = int(record.started_at[:4])
        self._state = state
        self._folder_by_content: CheckpointLog[str] = checkpoints.open_log("folder by content")
        self._calendar_steps: CheckpointLog[int] = checkpoints.open_log("calendar steps")
        # For each path, this holds the values and combinations that it has had, and how many of each.
        self._filters: CheckpointLog[int] = checkpoints.open_log("filters")
        self._counters = Counters(checkpoints)

    def note_page(self, page: Page, text: str, new_links: Callable[[], list[str]]) -> LinkingPage:
        """Note a page, and return what `is_trap` needs to know of it. `new_links` gives the URLs first seen there."""
        if self._state.contents >= _MAX_TRACKED:
            self._folder_by_content.clear()
            self._state.contents = 0
        folder = _folder_of(page.url)
        content = key_of(page.html.content_hash, page.title and page.title.value)
        if (earlier := self._folder_by_content.get(content)) is None:
            earlier = self._folder_by_content[content] = folder
            self._state.contents += 1
        levels_down = folder[len(earlier) :].count("/") if folder.startswith(earlier) else 0
        repeats_series = self._counters.repeats(page, text, new_links)
        return LinkingPage(page.id, page.url, self._is_empty_date(page, text), levels_down >= 2, repeats_series)

    def _is_empty_date(self, page: Page, text: str) -> bool:
        """Whether a page looks like an empty day of a calendar: it is short, and has a date in its URL.

        It must also have nearly the same words and assets as the last such page. Its own are kept for the next call.
        """
        if page.html.word_count >= SHORT_PAGE_WORDS or not _DATE.search(path_and_query(page.url)):
            return False
        words, assets = {word for word in text.split() if word.isalpha()}, {asset.url for asset in page.html.assets}
        (earlier_words, earlier_assets), self._state.last_dated = self._state.last_dated, (words, assets)
        return len(words - earlier_words) <= _NEW_WORDS_OF_A_DATE and assets <= earlier_assets

    def is_trap(self, url: str, source: LinkingPage, is_filter_url: Callable[[str], bool]) -> bool:
        """Whether a link leads into a trap. A trap that is new is added to the crawl's record."""
        if self._grows(url, source):
            # Only one growing path is recorded, so filters that are written in the path must not take its place.
            kind = "filter combinations" if is_filter_url(source.url) else "growing path"
            pattern = "/".join(path_of(url).split("/")[:2]) + "/*"
        elif template := self._endless_calendar(url, source):
            kind, pattern = "calendar", template
        elif not _DATE.search(url) and (
            template := self._counters.endless(url, source.url, source_repeats=source.repeats_series)
        ):
            kind, pattern = "counter", template
        elif self._too_many_filters(url):
            kind, pattern = "filter combinations", path_of(url) + "?*"
        else:
            return False
        known = any(
            trap.kind == kind and _fault_of(kind, trap.pattern) == _fault_of(kind, pattern) for trap in self._traps
        )
        if not known and len(self._traps) < _MAX_TRAPS:
            self._traps.append(Trap(kind=kind, pattern=pattern, example=url, found_on=source.url))
        return True

    def _grows(self, url: str, source: LinkingPage) -> bool:
        """Whether a URL is too long, or repeats its own segments or parameters more with each link."""
        segments = path_of(url).split("/")[1:]
        if len(segments) > _MAX_SEGMENTS or len(url) > _MAX_URL_CHARS:
            return True
        folder = _folder_of(source.url)
        if source.repeats_ancestor and _folder_of(url).startswith(folder) and _folder_of(url) != folder:
            return True
        # Only a link that adds a repeat is a trap: /a/x/a/y/a may be a real folder, with real pages in it.
        if len(set(segments)) + 1 < len(segments) and url.startswith(folder):
            before = Counter(path_of(source.url).split("/"))
            for segment, count in Counter(segments).items():
                limit = _MAX_NUMBER_REPEATS if segment.isdigit() else _MAX_REPEATS
                if count > before[segment] > limit:
                    return True
        if "?" not in url:
            return False
        pairs = parameters(url)
        nests_itself = url.lower().count("%25") > 3 and len(url) > len(source.url) and "%25" in source.url
        return nests_itself or len(pairs) - len(set(pairs)) > _MAX_REPEATS

    def _endless_calendar(self, url: str, source: LinkingPage) -> str | None:
        """Count a link between dated pages that are empty or far from today. Past a limit, return its pattern."""
        address = path_and_query(url)
        template = _DATE.sub("{date}", address)
        if template == address or template != _DATE.sub("{date}", path_and_query(source.url)):
            return None
        year = _YEAR.search(" ".join(match[0] for match in _DATE.finditer(address)))
        is_far = year is not None and not _EARLIEST_YEAR <= int(year[0]) <= self._year + 1
        if not is_far and not source.is_empty_date:
            return None
        return template if self._calendar_steps.count(key_of(template)) > _FREE_CALENDAR_STEPS else None

    def _too_many_filters(self, url: str) -> bool:
        """Count the URL's combination of filter parameters, and return whether its path has had too many.

        A catalogue brings a new value with each URL, while filters only recombine the same few.
        """
        if "?" not in url or any(names_a_record(name) and not names_a_page_number(name) for name, _ in parameters(url)):
            return False
        path, seen = path_of(url), self._filters
        values = {
            key_of(path, name, value)
            for name, joined in parameters(url)
            if not names_a_page_number(name)
            for value in re.split(r"[,|]", joined)
        }
        if not values:
            return False
        if self._state.filter_values >= 10 * _MAX_TRACKED:
            seen.clear()
            self._state.filter_values = 0
        self._state.filter_values += len(values)
        value_count, combination_count = key_of(path, "values"), key_of(path, "combinations")
        new_values = [value for value in values if not seen.get(value)]
        for value in new_values:
            seen[value] = 1
            seen.count(value_count)
        if new_values or len(values) == 1 or seen.get(combination := key_of(*sorted(values))):
            return False
        limit = max(_FREE_COMBINATIONS, _COMBINATIONS_PER_VALUE * (seen.get(value_count) or 0))
        if (seen.get(combination_count) or 0) >= limit:
            return True
        seen[combination] = 1
        seen.count(combination_count)
        return False


def _fault_of(kind: str, pattern: str) -> str:
    """Return a key that is equal for traps with one cause.

    A relative link grows under every folder, and a pager counts on every list. Each is still one fault.
    """
    if kind == "counter":
        return " ".join(re.findall(r"[^/?&]*[=/]?\{n\}", pattern))
    return "" if kind == "growing path" else pattern


def _folder_of(url: str) -> str:
    address = url.partition("?")[0]
    return address[: address.rindex("/") + 1]
