"""Whether AI search can read the site."""

from collections import defaultdict

from siteproof.model.facts.outcomes import State
from siteproof.model.facts.page import Page
from siteproof.model.known.ai_crawlers import AI_CRAWLERS
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.text import counted, shorten
from siteproof.rules.builtin.indexing.directives import SEARCH_ENGINES, has_directives
from siteproof.rules.causes import Remedy
from siteproof.rules.helpers.audit_kinds import NO_PROBE, PROBE_INCONCLUSIVE, owns_its_root
from siteproof.rules.helpers.evidence import join_words
from siteproof.rules.helpers.sources import CRAWLING, ROBOTS_META
from siteproof.rules.helpers.subjects import for_search, html_page
from siteproof.rules.rule import Findings, page_rule, site_rule
from siteproof.rules.site import Site


def has_llms_txt(site: Site) -> bool | NotChecked:
    """Whether the site serves a real /llms.txt, and not a page that it would return for any URL."""
    probes = site.record.probes
    if not owns_its_root(site):
        return False
    if (probe := probes.llms_txt) is None:
        return NO_PROBE
    if probe.state is not State.FETCHED or probe.status not in (200, 404, 410):
        return PROBE_INCONCLUSIVE
    # A site that answers every URL with a page, or sends it elsewhere, has no such file.
    answers_anything = probes.missing_page is None or probes.missing_page.status == 200
    is_a_page = "html" in (probe.content_type or "") and (answers_anything or probe.final_url != probe.url)
    return probe.status == 200 and not is_a_page


@site_rule(
    "ai-search-blocked",
    Severity.MEDIUM,
    Category.AI,
    when=owns_its_root,
    source="https://developers.openai.com/api/docs/bots",
    traits=Traits(quotes_disallow=True),
    remedy=Remedy("robots"),
)
def ai_search_blocked(site: Site) -> Findings:
    """The robots.txt file keeps AI search crawlers from the start URL.

    ChatGPT, Claude and Perplexity are then unlikely to cite the site. These crawlers are not the ones that
    gather training data: refusing those is a choice, and is not reported.

    Fix: allow OAI-SearchBot, Claude-SearchBot and PerplexityBot in robots.txt.
    """
    if site.record.origins.main not in site.record.robots_txt:
        yield NotChecked("robots.txt was not read")
    blocked: dict[Seen, list[str]] = defaultdict(list)
    for crawler in AI_CRAWLERS["search"]:
        if line := site.robots_line(site.record.start_url, crawler):
            blocked[line].append(crawler)
    for line, crawlers in blocked.items():
        yield Finding(f"robots.txt keeps {join_words(crawlers)} from the start URL.", at=line, key=crawlers[0])


@page_rule(
    "content-needs-javascript",
    Severity.MEDIUM,
    Category.AI,
    applies=for_search(html_page),
    source=f"{CRAWLING}/javascript/javascript-seo-basics",
    whole_page=True,
    version=2,
    traits=Traits(reads="content"),
)
def content_needs_javascript(page: Page) -> Findings:
    """The page is empty until its scripts run.

    Google runs scripts, though later. Most AI crawlers and link previews never do, and see nothing.

    Fix: render the page on the server, or when the site is built.
    """
    html = page.facts.raw.html if page.facts.raw and page.facts.raw.html else page.html
    if not html.is_shell or html.truncated or html.refresh or page.noindex:
        return
    if html.loading.is_shell_unconfirmed:
        yield NotChecked("it is not known whether the page's scripts add content")
    else:
        words = counted(html.word_count, "word")
        yield Finding(
            f"The HTML has {words}, and leaves the content to scripts.",
            at=Seen(f"{words} in the HTML"),
            gap="{where} is empty until scripts run",
        )


@site_rule(
    "llms-txt-invalid",
    Severity.LOW,
    Category.AI,
    when=has_llms_txt,
    source="https://llmstxt.org/",
    traits=Traits(quotes_file="/llms.txt"),
)
def llms_txt_invalid(site: Site) -> Findings:
    """The llms.txt file does not start with a title.

    The format is Markdown, and a first-level heading is all that it requires. Having no such file is no fault.

    Fix: start the file with "# " and the site's name, and follow that with a summary and lists of links.
    """
    probe = site.record.probes.llms_txt
    assert probe is not None
    first, _, rest = probe.text.strip().partition("\n")
    is_underlined = bool(first) and rest.startswith("===")
    if not (first.startswith(("# ", "#\t")) or is_underlined):
        what = "is empty" if not first else "is HTML" if first.startswith("<") else "does not start with a # heading"
        yield Finding(f"/llms.txt {what}.", at=Seen(shorten(first, 100) or "an empty file", 1), target=probe.url)


@page_rule("snippet-restricted", Severity.INFO, Category.AI, applies=for_search(has_directives), source=ROBOTS_META)
def snippet_restricted(page: Page, fewest_characters: int = 50) -> Findings:
    """The page keeps its text out of search snippets and AI answers.

    Google applies nosnippet and max-snippet to AI Overviews and AI Mode as well as to ordinary results.

    Fix: if the page should be quoted, remove nosnippet and set max-snippet to -1. The data-nosnippet attribute
    holds back single passages.
    """
    for tag in () if page.noindex else page.facts.robots:
        for directive in tag.directives if tag.agent in SEARCH_ENGINES else ():
            name, _, value = directive.partition(":")
            if name == "nosnippet" or (name == "max-snippet" and value.isdecimal() and int(value) < fewest_characters):
                yield Finding(f"Snippets of the page are restricted by {directive}.", at=tag)
