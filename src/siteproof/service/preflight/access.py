"""Checks whether a site can be read, by taking an audit's first steps and reporting each."""

from typing import get_args

from siteproof.crawl.access.diagnosis import fit_advice
from siteproof.crawl.frontier.frontier import Frontier
from siteproof.crawl.pages.sign_in import SignInDetector
from siteproof.crawl.stages.pages import PageReader
from siteproof.crawl.stages.start import prepare_site, read_start
from siteproof.fetch.guard import addresses_of
from siteproof.fetch.http.fetcher import user_agent
from siteproof.inputs.config.options import Options
from siteproof.model.errors import InputError, SiteproofError, SiteUnreadableError
from siteproof.model.results.records import Access, AccessStep, StepName
from siteproof.model.url.parsing import host_of, origin_of, port_of
from siteproof.model.url.secrets import mask_secrets
from siteproof.service.preflight.dry_run import DryRun, plan_for_url, with_dry_run

_STEPS: tuple[StepName, ...] = get_args(StepName)


def diagnose_access(options: Options, url: str | None) -> Access:
    """Run the access check. Bad input is raised, while a fault of the site is part of the result."""
    return with_dry_run(plan_for_url(options, url, "access"), options.data_dir, _diagnose)


async def _diagnose(dry_run: DryRun) -> Access:
    context, settings = dry_run.context, dry_run.plan.settings
    error: SiteproofError | None = None
    start_page = None
    try:
        await prepare_site(context)
        if start := await read_start(context, PageReader(context, Frontier(context), SignInDetector(context))):
            start_page = f"{mask_secrets(start[0].url)} answered 200 with HTML"
        else:
            why = "--request-budget is spent" if context.record.stop_reason else "the patterns exclude it"
            context.record.warn("start_unread", f"The start page was not read, since {why}.")
    except (SiteUnreadableError, InputError) as failure:
        if isinstance(failure, InputError) and failure.code != "private_address":
            raise
        fit_advice(error := failure, settings)
        error.warnings = dry_run.warnings

    failed = _failed_step(dry_run, error) if error else None
    passed = _STEPS[: _STEPS.index(failed)] if failed else _STEPS if start_page else _STEPS[:-1]
    details = {name: start_page if name == "start_page" else await _step_detail(dry_run, name) for name in passed}
    steps = [AccessStep(name=name, outcome="ok", detail=detail) for name, detail in details.items()]
    if error and failed:
        steps.append(AccessStep(name=failed, outcome="failed", detail=error.message))
    steps += [AccessStep(name=name, outcome="not_reached", detail=None) for name in _STEPS[len(steps) :]]
    permissions = context.hosts.permissions.get(context.scope.origin)
    if permissions and permissions.standing == "authorised" and not start_page:
        permissions = None  # Only a page that was read shows that the site takes the headers.
    has_own_agent = "user-agent" in map(str.lower, settings.headers)
    return Access(
        url=mask_secrets(context.record.start_url),
        standing=permissions.standing if permissions else None,
        steps=steps,
        user_agent="the value of your User-Agent header" if has_own_agent else user_agent(settings.contact),
        headers=list(settings.headers),
        source_addresses=list(settings.source_address),
        error=error,
        warnings=dry_run.warnings,
    )


def _failed_step(dry_run: DryRun, error: SiteproofError) -> StepName:
    """Return the step of the access check at which the error happened."""
    origin = dry_run.context.scope.origin
    if error.code == "blocked_by_robots":
        return "robots"
    if origin in dry_run.context.hosts.robots:
        return "start_page"
    if error.code in ("dns", "private_address"):
        return "address"
    if error.code == "robots_unavailable" or any(
        response.status for url, response in dry_run.exchanges if origin_of(url) == origin
    ):
        return "robots"
    return "connection"


async def _step_detail(dry_run: DryRun, step: StepName) -> str:
    """Describe what a step that passed found out."""
    root = f"{dry_run.context.scope.origin}/"
    if step == "address":
        addresses = await addresses_of(root)
        return f"{host_of(root)} is at {', '.join(addresses)}" if addresses else "only the proxy can look it up"
    if step == "connection":
        security = "TLS and a valid certificate" if root.startswith("https:") else "no TLS"
        return f"connected to port {port_of(root)}, with {security}"
    return _robots_detail(dry_run, root)


def _robots_detail(dry_run: DryRun, root: str) -> str:
    """Describe what robots.txt said to the crawler."""
    origin = origin_of(root)
    if origin not in dry_run.context.scope.robots:
        return "it is not applied to this crawl"
    if not dry_run.context.record.robots_txt.get(origin):
        statuses = [response.status for url, response in dry_run.exchanges if url == f"{root}robots.txt"]
        return f"it answered {statuses[-1]}, and sets no rules" if statuses else "it sets no rules"
    delay = dry_run.context.hosts.main_pacer.crawl_delay
    return "it lets siteproof in" + (f", with {delay:g} s between requests" if delay else "")
