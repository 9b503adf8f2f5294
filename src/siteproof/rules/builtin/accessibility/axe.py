"""Makes a siteproof rule of each axe-core rule that is run on rendered pages."""

from siteproof.model.facts.page import Page
from siteproof.model.known.axe_rules import AXE_RULES, AxeRule
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen
from siteproof.model.results.records import RuleInfo
from siteproof.model.results.rule_traits import Traits
from siteproof.rules.builtin.rendering import rendered_page
from siteproof.rules.rule import Findings, Reach, Rule

_CUT_OFF_CHARS = 239  # A selector this long may have lost its end, and would then select nothing.


def _checked_by_axe(page: Page) -> bool | NotChecked:
    if (subject := rendered_page(page)) is not True:
        return subject
    rendering = page.facts.rendering
    if rendering is None or rendering.violations is None:
        return NotChecked("axe ran only on the first pages of each URL pattern, as --axe-pages says")
    return not page.html.is_shell or NotChecked("the page was still empty")


def _rule_of(name: str, axe_rule: AxeRule) -> Rule:
    def check(page: Page) -> Findings:
        rendering = page.facts.rendering
        for violation in (rendering.violations if rendering else None) or ():
            if violation.rule == name:
                detail = f"{axe_rule.summary.removesuffix('.')}: {violation.selector}."
                selector = violation.selector if len(violation.selector) < _CUT_OFF_CHARS else None
                yield Finding(detail, at=Seen(violation.snippet, selector=selector), key=violation.selector)

    info = RuleInfo(
        id=f"axe-{name}",
        severity=axe_rule.severity,
        category=Category.ACCESSIBILITY,
        summary=axe_rule.summary,
        why=f"{axe_rule.why} It is checked by axe-core, on rendered pages.",
        fix=axe_rule.fix,
        source=f"https://dequeuniversity.com/rules/axe/4.10/{name}",
        thresholds={},
    )
    return Rule(info, check, Reach.PAGE, _checked_by_axe, traits=Traits(needs_browser=True))


RULES = tuple(_rule_of(name, axe_rule) for name, axe_rule in AXE_RULES.items())
