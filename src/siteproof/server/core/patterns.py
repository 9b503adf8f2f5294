"""Tries include and exclude patterns on the URLs of a site's last audit. Nothing here sends a request."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from itertools import islice

from siteproof.crawl.scope.scope import Scope, Use
from siteproof.model.config.settings import Settings
from siteproof.model.errors import InputError, StoreError
from siteproof.model.facts.outcomes import BlockReason
from siteproof.model.url.origins import Origins
from siteproof.model.url.parsing import origin_of, resolve
from siteproof.model.url.secrets import mask_secrets
from siteproof.server.context import ServerContext
from siteproof.server.core.audits import results_of, scored_runs
from siteproof.server.core.history import open_result
from siteproof.server.core.inputs import PatternsToTry
from siteproof.server.core.sites import check_patterns, origins_of, site_row
from siteproof.server.errors import FieldError
from siteproof.server.records import PatternMatches, PatternTrial

_MAX_URLS = 20_000  # The dashboard asks again after each edit.
_MAX_EXAMPLES = 5


def try_patterns(context: ServerContext, site_id: str, given: PatternsToTry) -> PatternTrial:
    """Count the known URLs that each pattern matches, and those that an audit would leave out."""
    site = site_row(context, site_id)
    values = site.settings | given.model_dump(mode="json", exclude_none=True, exclude={"url"})
    check_patterns(site.url, values)
    settings = Settings.model_validate(values)
    with ExitStack() as stack:
        audit = None
        for run in scored_runs(context, site_id, 1) or results_of(context, site_id, 1):
            with suppress(StoreError):  # A site whose last file is gone can still try an address.
                audit = stack.enter_context(open_result(context, run.audit_id))
        origins = audit.origins if audit else origins_of(site.url, settings)
        is_left_out = _left_out_by(origins, settings)
        listed = [("include", text) for text in settings.include] + [("exclude", text) for text in settings.exclude]
        matches = [PatternMatches(setting=setting, pattern=text) for setting, text in listed]
        tests = [_matcher(origins, setting, text) for setting, text in listed]
        known = left_out = 0
        urls = (page.url for page in audit.pages()) if audit else iter(())
        for url in islice(urls, _MAX_URLS):
            known += 1
            left_out += is_left_out(url)
            for found, is_match in zip(matches, tests, strict=True):
                if is_match(url):
                    found.count += 1
                    found.examples += [url][: _MAX_EXAMPLES - len(found.examples)]
        has_more = next(urls, None) is not None
    tried = given.url and resolve(f"{origins.main}/", given.url)
    if given.url and not (tried and origins.contains(tried)):
        raise FieldError({"url": "That address is not on this site."}, "Give a path, such as /blog/.")
    return PatternTrial(
        origin=origins.main,
        known_urls=known,
        has_more_urls=has_more,
        left_out=left_out,
        patterns=matches,
        start_left_out=is_left_out(origins.main + site.url.removeprefix(origin_of(site.url))),
        url=mask_secrets(tried) if tried else None,
        url_left_out=is_left_out(tried) if tried else None,
    )


def _left_out_by(origins: Origins, settings: Settings) -> Callable[[str], bool]:
    """Return the crawler's own test of whether the patterns keep it from a page."""
    scope = Scope(origins, settings)
    return lambda url: scope.refusal(url, Use.PAGE, vouched_for=True) is BlockReason.PATTERN


def _matcher(origins: Origins, setting: str, pattern: str) -> Callable[[str], bool]:
    try:
        is_left_out = _left_out_by(origins, Settings.model_validate({setting: [pattern]}))
    except InputError:  # It is on another origin.
        return lambda url: False
    return is_left_out if setting == "exclude" else lambda url: not is_left_out(url)
