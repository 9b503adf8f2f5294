"""Chooses the few URLs that a recheck reads and its settings, and crawls them."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from msgspec import structs

from siteproof.analysis.diff.side import Side
from siteproof.crawl.access import diagnosis
from siteproof.crawl.context import Context
from siteproof.crawl.crawler import Crawler
from siteproof.crawl.scope.url_risk import Risk, assess
from siteproof.crawl.stages.sitemaps import SitemapReader
from siteproof.crawl.stages.start import prepare_site
from siteproof.crawl.url_flags import CHECKED
from siteproof.extract.readers.custom import CustomReader
from siteproof.inputs.config.options import Options
from siteproof.model.config.headers import ORDINARY_HEADERS, carry_credentials
from siteproof.model.config.target import ListedUrl
from siteproof.model.errors import InputError, SiteproofError, SiteUnreadableError
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.url.parsing import parse_absolute
from siteproof.rules.rule import Reach, Rule
from siteproof.service.running.crawl_setup import open_dependencies
from siteproof.service.running.targets import Plan, plan_audit
from siteproof.service.stored.finished import FinishedAudit
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import Ids

MAX_PAGES = 25

_MAX_TARGET_PAGES = 50
# These settings are the operator's, and are never taken from a stored file. The file's pace and robots setting are
# used only as far as our standing with the site allows.
_OPERATOR_SETTINGS = (
    *("allow_private", "allow_network", "headers", "proxy", "browser"),
    *("require_verification", "contact", "source_address"),
)


@dataclass(frozen=True)
class RecheckSample:
    """The URLs that a recheck reads for one cause, and what else it must fetch or may skip."""

    page_ids: Ids  # All the cause's pages, in the stored audit.
    rows: tuple[ListedUrl, ...]  # The start page, some of those pages, and their targets that are pages.
    unrelated_targets: frozenset[str]  # Their link targets that have nothing to do with the cause.
    needs_checks: bool
    needs_sitemaps: bool


def sample_of(old: Side, rule_ids: Sequence[str], cause_id: str, rules: Sequence[Rule]) -> RecheckSample:
    """Choose up to MAX_PAGES of a cause's pages from the stored audit, with the pages that their findings target."""
    findings = [row for one in rule_ids for row in old.history.findings(one) if row.fields.cause_id == cause_id]
    page_ids = np.unique(np.concatenate([row.pages for row in findings]))
    # Spread over the cause, since the pages that were found first tend to share a template.
    chosen = page_ids[np.linspace(0, len(page_ids) - 1, min(len(page_ids), MAX_PAGES)).round().astype(int)].tolist()
    targets = (row.fields.target for row in findings if row.fields.target and np.isin(row.pages, chosen).any())
    found = (old.urls.find_exact(url) or old.urls.find(url) for url in map(parse_absolute, targets) if url)
    target_ids = list(dict.fromkeys(url_id for url_id in found if url_id))
    target_pages = [url_id for url_id in target_ids if old.status[url_id] >= 0][:_MAX_TARGET_PAGES]

    listed = list(old.facts.listed_urls())
    expected = {row.url: row.expected for row in listed}
    start_url = listed[0].url if listed else old.record.start_url
    urls = dict.fromkeys([start_url, *map(old.urls.url_of, (*chosen, *target_pages))])
    referred: set[int] = set()
    for page_id in filter(None, map(old.urls.find, urls)):
        referred.update(old.facts.link_targets(page_id).tolist())
    return RecheckSample(
        page_ids=page_ids,
        rows=tuple(ListedUrl(url, expected.get(url), line) for line, url in enumerate(urls, 1)),
        unrelated_targets=frozenset(map(old.urls.url_of, referred.difference(target_ids))),
        needs_checks=any(rule.reach is not Reach.PAGE for rule in rules),
        needs_sitemaps=not old.record.sitemaps.skipped,
    )


def plan_refetch(
    options: Options, stored: FinishedAudit, sample: RecheckSample, folders: Sequence[Path], max_time: float
) -> Plan:
    """Plan the crawl of the sample, with the audit's recorded settings and the operator's permissions."""
    record, recorded, present = stored.record, stored.file.settings(), options.settings
    folder = Path(record.folder).resolve() if record.folder else None
    if folder and not any(folder.is_relative_to(allowed) for allowed in folders):
        message = f"Audit {record.audit_id} is of a folder that may not be read here."
        raise InputError("invalid_folder", message, "Only the operator can allow it, with --allow-folder.")
    if folder is None and parse_absolute(record.start_url) is None:  # It would be taken for a folder.
        raise stored.file.damaged()

    rows = sample.rows
    if not carry_credentials(recorded.headers):  # Its pages were never vetted for a signed-in request.
        ordinary = {name: value for name, value in present.headers.items() if name.lower() in ORDINARY_HEADERS}
        present = present.model_copy(update={"headers": ordinary})
    elif not record.is_guarded and not recorded.follow_actions:  # An older release read commands as pages.
        rows = (rows[0], *(row for row in rows[1:] if assess(row.url).risk <= Risk.RECORD))

    may_render = present.render != "off"
    settings = recorded.model_copy(
        update={name: getattr(present, name) for name in _OPERATOR_SETTINGS}
        | {
            "render": recorded.render if may_render else "off",
            "vitals": recorded.vitals and may_render and not present.proxy,
            "internal_link_checks": recorded.internal_link_checks and sample.needs_checks,
            "external_links": recorded.external_links and sample.needs_checks,
            "insights": recorded.probes and sample.needs_checks,
            "urls": None,
            "single": False,
            "max_depth": 0,  # So that what a sitemap lists is known, but not read.
            "max_pages": len(sample.rows),
            "max_sitemaps": recorded.sitemap_limit,
            "request_budget": None,
            "max_time": max_time,
        }
    )
    plan = plan_audit(replace(options, settings=settings), folder or record.start_url)
    origins = structs.replace(plan.origins, others=record.origins.others)
    return replace(plan, target=replace(plan.target, rows=rows), origins=origins)


def refetch(plan: Plan, options: Options, sample: RecheckSample, file: AuditFile, record: CrawlRecord) -> None:
    """Crawl the sample into `file`, and block until it is done."""
    file.save_settings(plan.settings)
    try:
        asyncio.run(_crawl(plan, options, sample, file, record))
    except SiteproofError as error:
        diagnosis.fit_advice(error, plan.settings)
        raise


async def _crawl(plan: Plan, options: Options, sample: RecheckSample, file: AuditFile, record: CrawlRecord) -> None:
    rules, seconds, started = options.rules, plan.settings.max_time or 0, time.monotonic()
    custom = CustomReader(rules.check, rules.extract) if rules.check or rules.extract else None
    async with open_dependencies(plan, options.data_dir, store=False) as dependencies:
        context = Context.of(file, record, plan.settings, dependencies, custom)
        if sample.needs_sitemaps:  # Many rules are stricter with a page that a sitemap lists.
            try:
                async with asyncio.timeout(seconds):
                    await prepare_site(context)
                    await SitemapReader(context).read_all(context.hosts.robots[context.scope.origin].sitemaps)
            except TimeoutError:
                message = f"robots.txt and the sitemaps were not read within {seconds:g} s."
                next_action = "Raise max_time, or wait for a running audit of the site to end."
                raise SiteUnreadableError("timeout", message, next_action, retryable=True) from None
        # Unrelated targets stay unvisited, so a rule that needs one says that it could not check.
        for url_id in context.urls.ids_of(sorted(sample.unrelated_targets)):
            context.flags.add(url_id, CHECKED)
        crawler = Crawler(context, dependencies, rules, plan.target.rows)
        await crawler.run(lambda: time.monotonic() - started > seconds, None)
    # To the rules it is a crawl that stopped early, so none takes these pages for the whole site.
    record.stop_reason = "time_limit" if record.stop_reason == "interrupted" else record.stop_reason or "page_limit"
    record.sitemaps.skipped = not sample.needs_sitemaps
