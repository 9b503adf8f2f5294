"""Makes a rule of each [[check]] in the config."""

from siteproof.model.config.rule_config import Check
from siteproof.model.facts.page import Page
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen
from siteproof.model.results.records import RuleInfo
from siteproof.model.text import shorten
from siteproof.rules.helpers.subjects import PAGE_CUT_SHORT, content_page
from siteproof.rules.rule import Findings, Reach, Rule

_NOT_RUN = NotChecked("the check is newer than the audit and the page's HTML was not kept, or its query failed")


def rule_of(check: Check) -> Rule:
    """Make a rule of a [[check]]. Its query ran when the page was read, so the rule only looks up the result."""
    what = f'the text "{shorten(check.text, 100)}"' if check.text else f"a match for {check.selector or check.xpath}"
    must_be_there = check.expect == "present"
    summary = check.message or f"The page {'lacks' if must_be_there else 'has'} {what}."
    gap = (
        check.message.removesuffix(".") if check.message else f"{{where}} {'lacks' if must_be_there else 'has'} {what}"
    )

    def applies(page: Page) -> bool | NotChecked:
        subject = content_page(page)
        return subject if subject and check.covers(page.url) else False

    def judge(page: Page) -> Findings:
        matches = page.html.custom.matches
        if check.key not in matches:
            yield _NOT_RUN
        elif match := matches[check.key]:
            if not must_be_there:
                yield Finding(summary, at=match, gap=gap)
        elif page.html.truncated:
            yield PAGE_CUT_SHORT
        elif must_be_there:
            yield Finding(summary, at=Seen(f"no match for {check.key}"), gap=gap)

    info = RuleInfo(
        id=check.id,
        severity=check.severity,
        category=Category.CUSTOM,
        summary=summary,
        why="The config asks for this check.",
        fix=check.fix or f"{'Add' if must_be_there else 'Remove'} {what}.",
        source=None,
        thresholds={},
    )
    return Rule(info, judge, Reach.PAGE, applies, version=f"{check.key} {check.expect} {check.url}")
