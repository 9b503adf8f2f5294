"""Finds and reads siteproof.toml."""

import os
import re
import tomllib
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec import Struct
from pydantic import ValidationError

from siteproof.inputs.config.report_table import with_report_table
from siteproof.inputs.config.rule_tables import read_rule_config
from siteproof.inputs.config.values import GivenValue, invalid_config, validation_error
from siteproof.model.config.report import ReportTable
from siteproof.model.config.rule_config import RuleConfig
from siteproof.model.config.settings import Config, Settings
from siteproof.model.encoding import decode_file
from siteproof.model.errors import InputError, did_you_mean
from siteproof.model.results.report_options import ReportOptions
from siteproof.model.text import printable, shorten

CONFIG_NAME = "siteproof.toml"
_MAX_BYTES = 1024 * 1024


def find_config(named: str | PathLike[str] | None) -> Path | None:
    """Return the config file that was named, or else the nearest one in the working directory or above it."""
    if named := named or os.environ.get("SITEPROOF_CONFIG", "").strip():
        path = Path(os.path.expanduser(named))  # noqa: PTH111 (Path.expanduser raises on an unknown ~name)
        return path / CONFIG_NAME if _exists(path / CONFIG_NAME) else path
    here = Path.cwd()
    return next((folder / CONFIG_NAME for folder in (here, *here.parents) if _exists(folder / CONFIG_NAME)), None)


def read_config(path: Path) -> tuple[dict[str, GivenValue], RuleConfig, ReportOptions]:
    """Read and validate a config file. Return its keys, with those of [crawl], its tables about rules, and [report]."""
    file = _ConfigFile(path, _read(path))
    top = file.parse()
    crawl = top.get("crawl", {})
    if not isinstance(crawl, dict):
        raise invalid_config(
            f"{file.subject('crawl')} must be a table.", "Write [crawl] on a line, and settings below it."
        )
    for key in top:
        if key not in Config.model_fields:
            raise file.unknown_key_error(key, in_crawl=False)
    for key in crawl:
        if key not in Settings.model_fields or key == "headers":
            raise file.unknown_key_error(key, in_crawl=True)
    report_table = top.pop("report", {})
    if not isinstance(report_table, dict):
        raise invalid_config(
            f"{file.subject('report')} must be a table.", "Write [report] on a line, and its keys below."
        )
    report = with_report_table(ReportOptions(), report_table, file.subject, path.parent)
    rule_tables = {name: top.pop(name) for name in RuleConfig.model_fields if name in top}
    given = {
        key: GivenValue(value, file.subject(key), path.parent) for key, value in (top | crawl).items() if key != "crawl"
    }
    try:
        Config.model_validate(top)
    except ValidationError as error:
        raise validation_error("invalid_config", error, given) from None
    return given, read_rule_config(rule_tables, file.place), report


def expand_variables(value: str, header: str) -> str:
    """Fill in each ${NAME} in a value of the [headers] table from the environment."""

    def variable(match: re.Match[str]) -> str:
        if text := os.environ.get(match[1], "").strip():
            return text
        message = f"The header {printable(header)} needs the variable {match[1]}, which is not set."
        raise invalid_config(message, f"Set {match[1]}, or remove the header from [headers].")

    return re.sub(r"\$\{(\w+)\}", variable, value)


class _ConfigFile(Struct, frozen=True):
    path: Path
    text: str

    def parse(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise invalid_config(f"{self.path} is not valid TOML: {error}.", self._syntax_hint(str(error))) from None

    def _syntax_hint(self, complaint: str) -> str:
        number = re.search(r"at line (\d+)", complaint)
        line = self.text.split("\n")[int(number[1]) - 1] if number else ""
        if re.match(r"\s*[\w-]+\s*:", line):
            return 'Write that line with = in place of the colon, and its value in "quotes".'
        if "overwrite" in complaint or "twice" in complaint:
            return "Keep one of the two: a key or a table may appear only once."
        if re.search("[“”‘’]", line):
            return 'Replace the curly quotes on that line with straight ones (").'
        if re.search("[\u00a0\u2000-\u200b\u202f\u3000]", line):
            return "Retype the spaces on that line: one is a special space, as web pages and word processors make."
        if "\\" in line:
            return "Put text with backslashes in single quotes, as in 'C:\\audits'."
        return 'Write each line as key = value: text in "quotes", a list in [brackets], true and false in lower case.'

    def subject(self, key: str) -> str:
        """Return the start of a sentence about a key, such as "max_pages in siteproof.toml, line 3,"."""
        return f"{key} in {self.place(key)},"

    def place(self, key: str, index: int = 0) -> str:
        """Return the file and line of a key. `index` picks one of several tables of that name."""
        # tomllib keeps no positions, so look for the line that starts the key or the table.
        pattern = rf"""^[ \t\[]*(crawl\.|rules\.|report\.)?["']?{re.escape(key)}["']?[ \t]*[=\].]"""
        if (start := next(islice(re.finditer(pattern, self.text, re.MULTILINE), index, None), None)) is None:
            return str(self.path)
        line = self.text.count("\n", 0, start.start()) + 1
        return f"{self.path}, line {line}"

    def unknown_key_error(self, key: str, *, in_crawl: bool) -> InputError:
        """Return the error for an unknown key, with a hint at what was meant or where it belongs."""
        shown = re.sub(r"(?s)([:=]).+", r"\1...", key)  # A whole header or proxy URL may stand in a key's place.
        message = f'Unknown key "{shorten(printable(shown), 60)}" in {self.place(key)}.'
        if key.lower() == "as":
            return invalid_config(message, 'The setting of --as is standing: write standing = "guest" under [crawl].')
        if key in ReportTable.model_fields:
            return invalid_config(message, "It belongs under [report].")
        here, there = (Settings, Config) if in_crawl else (Config, Settings)
        move = "It belongs at the top of the file, above [crawl]." if in_crawl else "It belongs under [crawl]."
        if key in there.model_fields:
            return invalid_config(message, move)
        spelling = key.lower().replace("-", "_")
        # Search the keys of both tables, so that "max_page" at the top suggests max_pages under [crawl].
        hint = did_you_mean(spelling, [*here.model_fields, *there.model_fields], "")
        if any(hint.endswith(f" {name}?") for name in there.model_fields):
            hint += f" {move}"
        return invalid_config(
            message, hint or "Remove it. `siteproof init --config NEW_FILE` writes every key there is."
        )


def _exists(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # A parent folder that we may not enter.
        return False


def _read(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise invalid_config(
            f"The config file {path} cannot be read: {error.strerror}.",
            "Check --config and SITEPROOF_CONFIG, or write a file with `siteproof init`.",
        ) from None
    if len(data) > _MAX_BYTES:
        raise invalid_config(
            f"The config file {path} is over 1 MB.", f"Check that it is the {CONFIG_NAME} that you meant."
        )
    return decode_file(data)
