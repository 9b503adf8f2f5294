"""Reads the [report] table of siteproof.toml, and the arguments that replace its keys."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import structs
from pydantic import ValidationError

from siteproof.inputs.config.values import GivenValue, invalid_config, validation_error
from siteproof.model.config.report import ReportTable
from siteproof.model.errors import did_you_mean
from siteproof.model.results.report_options import ReportOptions
from siteproof.model.text import printable, shorten


def with_report_table(
    options: ReportOptions, table: Mapping[str, object], subject: Callable[[str], str], folder: Path
) -> ReportOptions:
    """Return the options with the table's keys replaced, or raise InputError.

    `subject` names a key at the start of a sentence, and the logo's path starts at `folder`.
    """
    keys = ReportTable.model_fields
    for key in table:
        if key not in keys:
            next_action = did_you_mean(key.lower(), keys, f"Its keys are {', '.join(keys)}.")
            raise invalid_config(f"{subject(shorten(printable(key), 60))} is not a key of [report].", next_action)
    try:
        values = ReportTable.model_validate(table).model_dump(exclude_unset=True)
    except ValidationError as error:
        given = {key: GivenValue(value, subject(key)) for key, value in table.items()}
        raise validation_error("invalid_config", error, given) from None
    if "logo" in values:
        logo = os.path.expanduser(values["logo"] or "")  # noqa: PTH111 (Path.expanduser raises on an unknown ~name)
        values["logo"] = (folder / logo).absolute() if logo else None
    return structs.replace(options, **values)
