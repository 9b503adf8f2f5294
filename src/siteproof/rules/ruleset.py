"""The rules of one audit, as its config and its plugins make them."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from msgspec import structs

from siteproof.model.config.rule_config import Accept, RuleChange, RuleConfig
from siteproof.model.errors import InputError, did_you_mean
from siteproof.model.results.findings import Finding
from siteproof.model.text import printable, shorten
from siteproof.rules.custom import rule_of
from siteproof.rules.registry import in_order, installed_rules
from siteproof.rules.rule import Rule

Acceptance = Callable[[str, Finding], str | None]
"""Takes a page's URL and a finding on it, and returns the reason for which that is accepted, or None."""


@dataclass(frozen=True)
class RuleSet:
    """The rules that an audit runs, those that its config switches off, and the findings that it accepts."""

    rules: Sequence[Rule]  # They have the config's severities and thresholds.
    switched_off: Sequence[Rule] = ()
    acceptances: Mapping[str, Acceptance] = field(default_factory=dict)  # By rule id.
    warnings: Sequence[str] = ()


def configured_rules(config: RuleConfig) -> RuleSet:
    """Apply a config to the installed rules. Raise InputError for an unknown rule id or an invalid threshold."""
    installed, warnings = installed_rules()
    may_lack_rules = bool(warnings)
    rules = {rule.id: rule for rule in installed}
    for check in config.check:
        if check.id in rules:
            raise _invalid(f"A [[check]] has the id {check.id}, which is taken.", "Give it an id of its own.")
        rules[check.id] = rule_of(check)

    def is_known(rule_id: str, table: str) -> bool:
        if rule_id not in rules:
            message = f'{table} names the rule "{_shown(rule_id)}", which does not exist.'
            hint = did_you_mean(rule_id, rules, "")
            if hint or not may_lack_rules:
                raise InputError("unknown_rule", message, hint or "Run `siteproof rules` to list them.")
            warnings.append(f"{message} It may belong to the plugin that failed.")
        return rule_id in rules

    for rule_id, change in config.rules.items():
        if is_known(rule_id, "[rules]"):
            rules[rule_id] = _changed(rules[rule_id], change)
    accepted: dict[str, list[Accept]] = defaultdict(list)
    for entry in config.accept:
        if is_known(entry.rule, "An [[accept]]") and entry.has_expired:
            warnings.append(f"The acceptance of {entry.rule} expired on {entry.expires}, so its findings count again.")
        else:
            accepted[entry.rule].append(entry)
    off = {rule_id for rule_id, change in config.rules.items() if not change.enabled}
    return RuleSet(
        rules=in_order(rule for rule in rules.values() if rule.id not in off),
        switched_off=in_order(rule for rule in rules.values() if rule.id in off),
        acceptances={rule_id: _acceptance(entries) for rule_id, entries in accepted.items()},
        warnings=warnings,
    )


def _changed(rule: Rule, change: RuleChange) -> Rule:
    """Return the rule with the severity and thresholds that the config gives it."""
    for name, value in change.thresholds.items():
        _check_threshold(rule, name, value)
    thresholds = rule.info.thresholds | change.thresholds
    if {"shortest", "longest"} <= thresholds.keys() and thresholds["shortest"] > thresholds["longest"]:
        raise _invalid(f"In [rules], shortest of {rule.id} is above its longest.", "Lower the one, or raise the other.")
    info = structs.replace(rule.info, severity=change.severity or rule.info.severity, thresholds=thresholds)
    return replace(
        rule, info=info, check=partial(rule.check, **change.thresholds), is_severity_configured=bool(change.severity)
    )


def _check_threshold(rule: Rule, name: str, value: Any) -> None:
    """Raise InputError unless the rule has this threshold and the value suits it."""
    defaults = rule.info.thresholds
    if name not in defaults:
        known = ["enabled", "severity", *defaults]
        message = f'In [rules], {rule.id} has no threshold "{_shown(name)}".'
        raise _invalid(message, did_you_mean(name, known, f"Its keys are {', '.join(known)}."))
    default = defaults[name]
    is_number = isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < math.inf
    if rule.plugin and (isinstance(default, bool) or not isinstance(default, int | float)):
        kinds = (list, tuple) if isinstance(default, list | tuple) else type(default)
        is_valid, wanted = default is None or isinstance(value, kinds), f"a value like {default!r}"
    elif isinstance(default, int):
        is_valid, wanted = is_number and isinstance(value, int), "a whole number, 0 or more"
    elif name == "alike":  # Below this, the sketches' bands would miss pairs.
        is_valid, wanted = is_number and 0.85 <= value <= 1, "a number from 0.85 to 1"
    else:
        is_valid, wanted = is_number, "a number, 0 or more"
    if not is_valid:
        message = f"In [rules], {name} of {rule.id} must be {wanted}, not {_shown(repr(value))}."
        raise _invalid(message, f"Correct it, or leave it out to use {default}.")


def _acceptance(entries: list[Accept]) -> Acceptance:
    """Combine one rule's [[accept]] entries into a function. The first entry that matches gives the reason."""
    with_targets = [(entry, entry.matcher(entry.target)) for entry in entries]

    def reason(url: str, finding: Finding) -> str | None:
        target = finding.target or ""
        for entry, covers_target in with_targets:
            if entry.covers(url) and covers_target(target):
                return entry.reason
        return None

    return reason


def _shown(text: str) -> str:
    """Make text from the config safe and short enough for an error message."""
    return shorten(printable(text), 60)


def _invalid(message: str, next_action: str) -> InputError:
    return InputError("invalid_config", message, next_action)
