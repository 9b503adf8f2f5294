"""What a rule is, and the decorators that make one."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import msgspec

from siteproof.model.config.rule_config import RULE_ID
from siteproof.model.facts.page import Page
from siteproof.model.results.findings import Category, Finding, NotChecked, Severity
from siteproof.model.results.records import RuleInfo
from siteproof.model.results.rule_traits import NO_TRAITS, Traits
from siteproof.rules.causes import NO_REMEDY, Explains, Remedy
from siteproof.rules.site import Gatherer, Site

Findings = Iterable[Finding | NotChecked]
RuleFunction = Callable[..., Findings]
Applies = Callable[[Page], bool | NotChecked]
"""Whether a page is a subject of a rule, or why that cannot be known."""
When = Callable[[Site], bool | NotChecked]
"""Whether a rule applies to this audit at all, or why that cannot be known."""


def _always(subject: object) -> bool:
    return True


class Reach(Enum):
    """The arguments that a rule's function takes: a page, a page and the site, or the site alone."""

    PAGE = auto()
    PAGE_AND_SITE = auto()
    SITE = auto()


@dataclass(frozen=True)
class Rule:
    """A check with its help, its subjects and its traits. The decorators below make one."""

    info: RuleInfo
    check: RuleFunction
    reach: Reach
    applies: Applies  # Which pages are its subjects.
    when: When = _always
    whole_page: bool = False  # A page that was read only in part cannot pass.
    all_sitemaps: bool = False  # The rule cannot pass while a sitemap is unread, since that hides URLs.
    facts_version: int = 1  # An audit with older facts is not checked.
    gathers: type[Gatherer] | None = None  # The summary of all pages that a site rule reads.
    version: int | str = 1  # Raise it when the rule finds more, so a diff calls those findings first seen.
    traits: Traits = NO_TRAITS
    advice: Mapping[str, str] = field(default_factory=dict)  # How the fix is made in a technology, by its name.
    plugin: str | None = None  # The entry point that it came from.
    explains: tuple[Explains, ...] = ()  # The findings of other rules that join its causes.
    remedy: Remedy = NO_REMEDY
    is_severity_configured: bool = False  # Then no finding is graver.

    @property
    def id(self) -> str:
        return self.info.id


Decorate = Callable[[RuleFunction], Rule]


@dataclass(frozen=True)
class _Decorator:
    """Makes a `Rule` of a function. docs/adding-a-rule.md describes the arguments."""

    reach: Reach

    def __call__(
        self,
        rule_id: str,
        severity: Severity,
        category: Category,
        *,
        applies: Applies = _always,
        when: When = _always,
        source: str | None = None,
        whole_page: bool = False,
        all_sitemaps: bool = False,
        facts_version: int = 1,
        gathers: type[Gatherer] | None = None,
        version: int = 1,
        traits: Traits = NO_TRAITS,
        advice: Mapping[str, str] | None = None,
        explains: Sequence[Explains] = (),
        remedy: Remedy = NO_REMEDY,
    ) -> Decorate:
        if not isinstance(rule_id, str) or not re.fullmatch(RULE_ID, rule_id):
            raise ValueError(f"The rule id {rule_id!r} is not lower-case words joined by hyphens.")
        if not isinstance(explains, Sequence) or not all(isinstance(one, Explains) for one in explains):
            raise ValueError(f"`explains` of rule {rule_id} must be a list of Explains.")
        if not isinstance(remedy, Remedy):
            raise ValueError(f"`remedy` of rule {rule_id} must be a Remedy.")

        def decorate(check: RuleFunction) -> Rule:
            summary, why, fix = _help_of(rule_id, check)
            info = RuleInfo(
                id=rule_id,
                severity=Severity(severity),
                category=Category(category),
                summary=summary,
                why=why,
                fix=fix,
                source=None if source is None else str(source),
                thresholds=_thresholds_of(check),
            )
            return Rule(
                info,
                check,
                self.reach,
                applies,
                when=when,
                whole_page=whole_page,
                all_sitemaps=all_sitemaps,
                facts_version=facts_version,
                gathers=gathers,
                version=version,
                traits=_checked_traits(rule_id, traits, self.reach),
                advice=dict(advice or {}),
                explains=tuple(explains),
                remedy=remedy,
            )

        return decorate


page_rule = _Decorator(Reach.PAGE)
"""`check(page)` runs on each page that it applies to."""

cross_page_rule = _Decorator(Reach.PAGE_AND_SITE)
"""`check(page, site)` runs on each page that it applies to, and may look up others."""

site_rule = _Decorator(Reach.SITE)
"""`check(site)` runs once, and its findings stand on the start URL."""


def _checked_traits(rule_id: str, traits: Traits, reach: Reach) -> Traits:
    """Return the traits with `site_wide` set. Raise ValueError for a wrong one, which an audit could not read back."""
    try:
        checked = msgspec.convert(msgspec.to_builtins(traits), Traits)
    except msgspec.ValidationError as error:
        raise ValueError(f"The traits of rule {rule_id} are not valid: {error}") from None
    if checked.quotes_file and not checked.quotes_file.startswith("/"):
        raise ValueError(f'The trait quotes_file of rule {rule_id} must be a path that starts with "/".')
    return msgspec.structs.replace(checked, site_wide=reach is Reach.SITE)


def _help_of(rule_id: str, check: RuleFunction) -> tuple[str, str, str]:
    """Return a rule's summary, reason and fix: its docstring's first paragraph, the middle ones, and the last."""
    paragraphs = [" ".join(paragraph.split()) for paragraph in (inspect.getdoc(check) or "").split("\n\n")]
    if len(paragraphs) < 2 or not paragraphs[-1].startswith("Fix: "):
        raise ValueError(f'The docstring of rule {rule_id} needs a summary, and a last paragraph starting "Fix: ".')
    fix = paragraphs[-1].removeprefix("Fix: ")
    return paragraphs[0], " ".join(paragraphs[1:-1]), fix[0].upper() + fix[1:]


def _thresholds_of(check: RuleFunction) -> dict[str, Any]:
    """Return the function's keyword defaults that a config may change."""
    parameters = inspect.signature(check).parameters.values()
    return {one.name: one.default for one in parameters if _can_be_configured(one.default)}


def _can_be_configured(default: object) -> bool:
    """Whether TOML can write the value. Any other default, such as a compiled pattern, is not a threshold."""
    if isinstance(default, dict):
        return all(isinstance(key, str) and _can_be_configured(value) for key, value in default.items())
    if isinstance(default, list | tuple):
        return all(map(_can_be_configured, default))
    return default is None or type(default) in (bool, int, float, str)
