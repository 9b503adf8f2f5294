"""The rules' help."""

from siteproof.model.results import RuleInfo
from siteproof.rules.registry import all_rules, find_rule


def list_rules() -> list[RuleInfo]:
    return [rule.info for rule in all_rules()]


def explain_rule(rule_id: str) -> RuleInfo:
    return find_rule(rule_id).info
