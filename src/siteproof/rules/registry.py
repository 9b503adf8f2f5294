"""Finds the rules."""

import pkgutil
from functools import cache
from importlib import import_module

import siteproof.rules
from siteproof.model.errors import InputError, did_you_mean
from siteproof.rules.base import Rule


@cache
def all_rules() -> tuple[Rule, ...]:
    """Every rule, the most severe first."""
    found: dict[str, Rule] = {}
    for module in pkgutil.iter_modules(siteproof.rules.__path__, "siteproof.rules."):
        for value in vars(import_module(module.name)).values():
            if isinstance(value, Rule) and found.setdefault(value.id, value) is not value:
                raise ValueError(f"Two rules have the id {value.id}.")
    return tuple(sorted(found.values(), key=lambda rule: (rule.info.severity.rank, rule.id)))


def find_rule(rule_id: str) -> Rule:
    rules = {rule.id: rule for rule in all_rules()}
    if rule_id not in rules:
        next_action = did_you_mean(rule_id, rules, "Run `siteproof rules` to list them.")
        raise InputError("unknown_rule", f'There is no rule "{rule_id}".', next_action)
    return rules[rule_id]
