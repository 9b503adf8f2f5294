"""Write the JSON Schemas and the reference pages from the code: `python scripts/generate.py`."""

import inspect
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from siteproof.cli.app import build_command
from siteproof.cli.setting_flags import CommandWithSettings, default_text, hint_of
from siteproof.inputs.config.options import flag_of, is_list
from siteproof.model.config.rule_config import RuleConfig
from siteproof.model.config.settings import Config, Settings
from siteproof.model.lists.columns import LISTS, ListColumn
from siteproof.model.results.findings import Category
from siteproof.report.envelopes import ENVELOPES, json_schema
from siteproof.rules.registry import built_in_rules

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "<!-- Written by scripts/generate.py. Change the code or that script, and run it again. -->"

COMMANDS_INTRO = """\
`siteproof COMMAND --help` prints this help, and `siteproof --version` the version. `python -m siteproof` works
too. Results go to stdout and errors to stderr, with these [exit codes](json.md#exit-codes). Colour, wrapping and live
progress appear only in a terminal, and the variable `NO_COLOR` turns colour off."""

SETTINGS_INTRO = """\
The first of these sources that gives a setting wins, and lists are not merged:

1. A flag, or an argument of `siteproof.audit()`: `--max-pages 200`, `max_pages=200`.
2. A variable: `SITEPROOF_MAX_PAGES=200`.
3. The `[crawl]` table of `siteproof.toml`: `max_pages = 200`.

## The config file

siteproof reads `--config`, `SITEPROOF_CONFIG`, or else the nearest `siteproof.toml` in or above the working directory.
`siteproof init` writes one. Unknown keys are refused.
[config.schema.json](../../src/siteproof/schemas/config.schema.json) describes the file to an editor.

```toml
url = "https://example.com/"
data_dir = ".siteproof"  # Relative to this file.

[crawl]
exclude = ["/search", "*.pdf"]
```

Only the commands that send requests need the variables that `[headers]` names.
[Configuring rules](../configuring-rules.md) describes `[rules]`, `[[accept]]`, `[[check]]` and `[[extract]]`.

These keys go above `[crawl]`:
"""

SETTINGS_VARIABLES = """\
## Variables

- An empty variable counts as unset. A `SITEPROOF_` variable that nearly matches a known one causes a warning.
- On and off are `true` and `false`, `1` and `0`, or `yes` and `no`.
- A list is separated by commas or line ends: `SITEPROOF_EXCLUDE=/search,/cart`. If an item holds a comma, write a JSON
  array: `["/a,b"]`.

## Patterns

`*` is the only wildcard, and it crosses `/`. A pattern with no `*`, or whose only `*` ends it, is a prefix. Any other
must match from end to end. Quote patterns in a shell.

| pattern | matches |
|---|---|
| `/blog`, `/blog*` | paths that start so, in that letter case |
| `/blog$` | that path alone, with no query |
| `*.pdf`, `/docs/*/old` | whole paths, in any letter case |
| `https://example.com/shop/` | URLs, since it starts with `http://` or `https://` |
| `*?sort=*` | paths with their query, since the pattern has a `?` |

A regular expression is refused, and the error gives the equivalent pattern: `^/blog/.*$` is `/blog/*`. Percent-encode a
character that looks like regex syntax, such as `%7C` for `|`. A pattern that matches no URL gets a warning.

A list may have 50 patterns and 4 KB. A pattern may have 500 characters, no control character, and at most two wildcards
unless it ends in `/*`."""


def generated_files() -> dict[Path, str]:
    schemas = {name: json_schema(name) for name in ENVELOPES} | {"config": config_schema()}
    pages = {"rules": rules_page(), "commands": commands_page(), "settings": settings_page(), "columns": columns_page()}
    return {
        **{
            ROOT / "src/siteproof/schemas" / f"{name}.schema.json": json.dumps(schema, indent=2, sort_keys=True) + "\n"
            for name, schema in schemas.items()
        },
        **{ROOT / "docs/reference" / f"{name}.md": "\n\n".join([NOTICE, *page]) + "\n" for name, page in pages.items()},
    }


def config_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}


def rules_page() -> Iterator[str]:
    rules = [rule.info for rule in built_in_rules()]
    yield "# Rules"
    yield f"There are {len(rules)} rules, the most severe first. `siteproof rules ID` prints the help of one."
    by_category = {category: [rule.id for rule in rules if rule.category == category] for category in Category}
    yield table(("category", "rules"), ((category, section_links(ids)) for category, ids in by_category.items() if ids))
    for rule in rules:
        yield f"## {rule.id}"
        yield f"*{rule.severity}, {rule.category}.* {prose(rule.summary)}"
        if rule.why:
            yield prose(rule.why)
        yield f"**Fix:** {prose(rule.fix)}" + (f" ([source]({rule.source}))" if rule.source else "")
        if rule.thresholds:
            yield "Thresholds: " + ", ".join(f"`{name}` = {value}" for name, value in rule.thresholds.items()) + "."


def columns_page() -> Iterator[str]:
    yield "# Columns"
    yield "Each column of a [list](../exploring.md#lists) works in `--where`, `--columns` and `--sort`."
    for name, columns in LISTS.items():
        yield f"## {name}"
        yield table(("column", "type", "meaning"), map(column_row, columns))


def column_row(column: ListColumn) -> tuple[str, str, str]:
    choices = ", ".join(f"`{one}`" for one in column.choices if one)
    return f"`{column.name}`", column.type, prose(column.help) + (f" Values: {choices}." if choices else "")


def commands_page() -> Iterator[str]:
    commands = build_command().commands
    uses = Counter(parameter_row(one) for command in commands.values() for one in command.params)
    shared = shared_rows(uses)
    yield "# Commands"
    yield COMMANDS_INTRO
    yield section_links(commands)
    yield "## Shared arguments and flags"
    yield bullets(shared)
    for name, command in commands.items():
        yield from command_section(name, command, shared)


def shared_rows(uses: Counter[tuple[str, str]]) -> list[tuple[str, str]]:
    """Return the arguments and flags that several commands describe alike, with the commonest meaning of each."""
    meanings: dict[str, str] = {}
    for (name, meaning), count in uses.most_common():
        if count > 1:
            meanings.setdefault(name, meaning)
    return sorted(meanings.items(), key=lambda row: (row[0].startswith("`-"), row[0].lstrip("`-")))


def command_section(name: str, command: Any, shared: list[tuple[str, str]]) -> Iterator[str]:
    """Describe one command. Its usage line names every flag, and a list explains those that are not shared."""
    words = [f"[{one.metavar if one.param_type_name == 'argument' else one.opts[0]}]" for one in command.params]
    yield f"## {name}"
    yield f"`siteproof {name} {' '.join(words)}`"
    yield prose(inspect.cleandoc(command.help))
    if own := [row for row in map(parameter_row, command.params) if row not in shared]:
        yield bullets(own)
    if isinstance(command, CommandWithSettings):
        flags = [f"`{flag_of(setting)}`" for setting in Settings.model_fields if command.takes(setting)]
        if len(flags) == len(Settings.model_fields):
            yield "It also takes every [setting](settings.md)."
        else:
            yield f"It also takes these [settings](settings.md): {', '.join(flags)}."


def parameter_row(parameter: Any) -> tuple[str, str]:
    return f"`{spelling(parameter)}`", prose(parameter.help)


def section_links(headings: Iterable[str]) -> str:
    return ", ".join(f"[`{heading}`](#{heading})" for heading in headings)


def spelling(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar)
    return " ".join(filter(None, (parameter.opts[0], parameter.metavar)))


def settings_page() -> Iterator[str]:
    yield "# Settings"
    yield SETTINGS_INTRO.strip()
    places = {
        name: field for name, field in Config.model_fields.items() if name not in ("crawl", *RuleConfig.model_fields)
    }
    yield bullets((f"`{name}`, `SITEPROOF_{name.upper()}`", prose(field.description)) for name, field in places.items())
    yield SETTINGS_VARIABLES
    for group, fields in groupby(Settings.model_fields.items(), lambda item: hint_of(item[1], "group")):
        yield f"## {group}"
        yield bullets(setting_row(name, field) for name, field in fields)


def setting_row(name: str, field: Any) -> tuple[str, str]:
    metavar = hint_of(field, "metavar")
    flag = f"`{flag_of(name)} {metavar}`" if metavar else f"`{flag_of(name)}`, `{flag_of(f'no_{name}')}`"
    meaning = prose(field.description) + (" Repeatable." if is_list(name) else "")
    default = f" (default {text})" if (text := default_text(field)) else ""
    return f"`{name}`, {flag}{default}", meaning


def bullets(rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {name}: {meaning}" for name, meaning in rows)


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def prose(text: str | None) -> str:
    """Escape help text for Markdown, so that a tag such as <title> or a * outside backticks is shown as written."""
    parts = (text or "").split("`")
    parts[::2] = [part.replace("<", "&lt;").replace("*", "\\*") for part in parts[::2]]
    return "`".join(parts)


if __name__ == "__main__":
    for path, text in generated_files().items():
        path.write_text(text, encoding="utf-8", newline="\n")
        print(path.relative_to(ROOT))
