"""The rules of an audit, and their help."""

from siteproof.model.config.rule_config import RuleConfig
from siteproof.model.errors import InputError, did_you_mean
from siteproof.model.results.records import RuleInfo
from siteproof.rules.registry import in_order
from siteproof.rules.ruleset import RuleSet, configured_rules


def load_rules(config: RuleConfig) -> RuleSet:
    """Return the rules as the config sets them, or raise InputError for a part of it that cannot be applied."""
    if config.check or config.extract:
        _vet_queries(config)
    return configured_rules(config)


def list_rules(ruleset: RuleSet) -> list[RuleInfo]:
    return [rule.info for rule in in_order((*ruleset.rules, *ruleset.switched_off))]


def explain_rule(ruleset: RuleSet, rule_id: str) -> RuleInfo:
    rules = {rule.id: rule for rule in list_rules(ruleset)}
    if rule_id not in rules:
        next_action = did_you_mean(rule_id, rules, "Run `siteproof rules` to list them.")
        raise InputError("unknown_rule", f'There is no rule "{rule_id}".', next_action)
    return rules[rule_id]


def _vet_queries(config: RuleConfig) -> None:
    """Raise InputError for an invalid selector or XPath in the config, or for two extracts of one name."""
    from siteproof.extract.readers.custom import query_error  # Imported late: listing the rules needs no parser.

    names = [extract.name for extract in config.extract]
    if repeated := next((name for name in names if names.count(name) > 1), None):
        raise InputError("invalid_config", f'Two [[extract]] tables are named "{repeated}".', "Rename one of them.")
    queries = [(f"[[check]] {check.id}", check) for check in config.check]
    for subject, query in (*queries, *((f"[[extract]] {one.name}", one) for one in config.extract)):
        if fault := query_error(query):
            kind, text = ("selector", query.selector) if query.selector else ("xpath", query.xpath)
            looks_like_xpath = kind == "selector" and (text or "").startswith(("/", "("))
            next_action = "Give an XPath expression under the key xpath." if looks_like_xpath else "Correct it."
            raise InputError("invalid_config", f"The {kind} of {subject} is not valid: {fault}.", next_action)
