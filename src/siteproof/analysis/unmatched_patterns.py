"""Warns of the patterns that matched nothing, since a mistyped one fails silently."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from siteproof.model.config.rule_config import RuleConfig
from siteproof.model.config.settings import Settings
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.text import printable, shorten
from siteproof.model.url.parsing import are_twins_either_way, origin_of, parse_absolute
from siteproof.model.url.patterns import Pattern, PatternSet
from siteproof.model.url.secrets import mask_secrets
from siteproof.store.audit.file import AuditFile
from siteproof.store.queries.facts import StoredFacts
from siteproof.store.queries.results import StoredResults

_MAX_SHOWN = 3


@dataclass
class _Search:
    """A list of patterns, from which each is removed once it has matched."""

    owner: str  # What a warning calls the list, such as "include pattern".
    left: PatternSet
    rule_id: str | None = None  # The rule whose findings' targets count too.


def unmatched_pattern_warnings(file: AuditFile, record: CrawlRecord, settings: Settings) -> list[str]:
    """Return a warning for each list that has a pattern which no URL of the audit matches."""
    # The crawl has warned of an include on another origin already.
    includes = [text for text in settings.include if not any(f" {text} " in one for one in record.warnings)]
    searches = [
        _Search("include pattern", PatternSet(_include(text, record.start_url) for text in includes)),
        _Search("exclude pattern", PatternSet(map(Pattern, settings.exclude))),
    ]
    if not (settings.single or settings.urls):  # The config speaks of the whole site, not of a few named pages.
        searches += _rule_searches(file.rule_config())
    searches = [search for search in searches if search.left]
    for _, url in StoredFacts(file, record).urls() if searches else ():
        is_internal = record.origins.contains(url)
        matched = [search.left.discard_matches(url, paths=is_internal or bool(search.rule_id)) for search in searches]
        if any(matched) and not (searches := [search for search in searches if search.left]):
            break
    results = StoredResults(file, origin_of(record.start_url))
    for search in searches:  # A target may have a fragment, or be no URL at all.
        for issue in results.issues([search.rule_id]) if search.rule_id else ():
            search.left.discard_matches(issue.target or "")
    return [_warning(search.owner, search.left.texts) for search in searches if search.left]


def _include(text: str, start_url: str) -> Pattern:
    """Compile an include pattern as the crawl does: one on the site's www or https variant matches by its path."""
    url = parse_absolute(text.replace("*", ""))
    is_on_twin = url and origin_of(url) != origin_of(start_url) and are_twins_either_way(start_url, url)
    pattern = Pattern("/" + "".join(text.split("/", 3)[3:]) if is_on_twin else text, with_query=True)
    pattern.text = text
    return pattern


def _rule_searches(config: RuleConfig) -> Iterator[_Search]:
    for entry in config.accept:
        yield _Search(f"url pattern that accepts {entry.rule}", entry.pattern_set(entry.url))
        yield _Search(f"target pattern that accepts {entry.rule}", entry.pattern_set(entry.target), entry.rule)
    for check in config.check:
        yield _Search(f"url pattern of the check {check.id}", check.pattern_set(check.url))
    for extract in config.extract:
        yield _Search(f"url pattern of the column {printable(extract.name)}", extract.pattern_set(extract.url))


def _warning(owner: str, texts: Sequence[str]) -> str:
    shown = ", ".join(f'"{shorten(mask_secrets(text), 80)}"' for text in texts[:_MAX_SHOWN])
    more = f" and {len(texts) - _MAX_SHOWN:,} more" if len(texts) > _MAX_SHOWN else ""
    return f"The {owner} matched no URL that the audit found: {shown}{more}."
