"""Reads the tables of siteproof.toml that are about rules."""

import re
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ValidationError

from siteproof.inputs.config.values import GivenValue, invalid_config, validation_error
from siteproof.model.config.rule_config import Accept, Check, Extract, RuleConfig, Segment, TemplateChange
from siteproof.model.config.setting_types import NEW_INPUT
from siteproof.model.errors import InputError, did_you_mean
from siteproof.model.text import printable, shorten

_ENTRIES: dict[str, type[BaseModel]] = {
    "accept": Accept,
    "check": Check,
    "extract": Extract,
    "template": TemplateChange,
    "segment": Segment,
}
_SYNONYMS = {
    **dict.fromkeys(("css", "select"), "selector"),
    **dict.fromkeys(("pattern", "pages", "path", "urls"), "url"),
    **dict.fromkeys(("must", "present", "absent"), "expect"),
    "until": "expires",
    "contains": "text",
    "name": "id",
    "id": "name",
    "why": "reason",
    "type": "page_type",
}
_REQUIREMENTS = {
    "date": "must be a date such as 2030-01-31",
    "string_pattern_mismatch": "must be lower-case words joined by hyphens",
    "string_too_short": "must not be empty",
    "string_too_long": "is too long",
}


def read_rule_config(tables: dict[str, Any], place_of: Callable[[str, int], str]) -> RuleConfig:
    """Validate the tables about rules.

    `place_of` gives the file and line of a key, or of the table with that name and index.
    """
    try:
        return RuleConfig.model_validate(tables, context=NEW_INPUT)
    except ValidationError as error:
        raise _table_error(error, place_of) from None


def _table_error(error: ValidationError, place_of: Callable[[str, int], str]) -> InputError:
    """Turn Pydantic's errors about the rule tables into one error that names the line and the fix."""
    # A mistyped key gives both an "unknown key" and a "missing key" error. The first is more helpful.
    problem = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
    kind, (table, *path) = problem["type"], problem["loc"]
    if not path:
        if kind == "too_long":
            limit = problem["ctx"]["max_length"]
            return invalid_config(
                f"There are over {limit:,} [[{table}]] tables.", "Join some by giving a list of patterns."
            )
        heading = "[rules]" if table == "rules" else f"[[{table}]]"
        return invalid_config(
            f"{table} in {place_of(str(table), 0)}, has the wrong form.", f"Write {heading} on a line."
        )
    key = _shown(path[1]) if len(path) > 1 else None
    if table == "rules":
        subject = f"{_shown(path[0])} in {place_of(str(path[0]), 0)},"
        if key == "enabled":
            return invalid_config(f"enabled of {subject} must be true or false.", "Correct it, or leave it out.")
        if key == "severity" and problem["input"] == "off":
            return invalid_config(f'severity of {subject} cannot be "off".', "Write enabled = false instead.")
        choices = ("off", "critical", "high", "medium", "low", "info")
        next_action = did_you_mean(str(problem["input"]).lower(), choices, f"Choose one of {', '.join(choices)}.")
        return invalid_config(
            f'{subject} must be "off", a severity or a table, not {_shown(problem["input"])}.', next_action
        )

    subject = f"the [[{table}]] in {place_of(str(table), int(path[0]))},"
    if key is None:
        complaint = problem.get("ctx", {}).get("error", "must be a table")
        return invalid_config(f"T{subject[1:]} {complaint}.", "Correct the table.")
    known = _ENTRIES[str(table)].model_fields
    if kind == "extra_forbidden":
        guess = synonym if (synonym := _SYNONYMS.get(key, "")) in known else key
        next_action = did_you_mean(guess, known, f"Its keys are {', '.join(known)}.")
        return invalid_config(f'Unknown key "{key}" in {subject[:-1]}.', next_action)
    if kind == "missing":
        return invalid_config(f"T{subject[1:]} has no {key}.", f"Add it. {known[key].description}")
    if kind == "string_type" and len(path) == 2 and isinstance(problem["input"], list):
        return invalid_config(f"{key} of {subject} must be one text, not a list.", f"Write a [[{table}]] for each.")
    if requirement := _REQUIREMENTS.get(kind) or _REQUIREMENTS.get(re.sub("_.*", "", kind)):
        return invalid_config(f"{key} of {subject} {requirement}.", "Correct it.")
    return validation_error("invalid_config", error, {key: GivenValue(problem["input"], f"{key} of {subject}")})


def _shown(value: object) -> str:
    return shorten(printable(str(value)), 60)
