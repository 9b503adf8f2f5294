"""Rewrites the list of schema.org's types that the structured-data rules use.

npm pack schema-dts
tar -xzf schema-dts-*.tgz
python scripts/update_schema_types.py package
"""

import argparse
import json
import re
from pathlib import Path

OUTPUT = Path(__file__).resolve().parent.parent / "src" / "siteproof" / "rules" / "schema_types.txt"
HEADER = """\
# Each line is a schema.org type, followed by its direct subtypes.
# The vocabulary is by the sponsors of Schema.org, under CC BY-SA 3.0, and so is this extract of it:
# https://schema.org/docs/terms.html, https://creativecommons.org/licenses/by-sa/3.0/
# Made by scripts/update_schema_types.py from the npm package schema-dts {version} (Apache-2.0). Do not edit.
"""

# The package gives each type a "leaf" interface that holds its real name, and a union of that leaf and its subtypes.
LEAF = re.compile(r'^(?:export )?(?:interface|type) (\w+)Leaf\b[^\n]*\n\s*"@type": "(\w+)";', re.MULTILINE)
UNION = re.compile(r"^export type (\w+)(?:<[^>]*>)? = (.*);$", re.MULTILINE)


def direct_subtypes(declarations: str) -> dict[str, list[str]]:
    names = dict(LEAF.findall(declarations))
    hierarchy = {}
    for identifier, union in UNION.findall(declarations):
        members = (member.partition("<")[0] for member in union.split(" | "))
        subtypes = sorted(names[member] for member in members if member in names)
        if identifier in names and subtypes:
            hierarchy[names[identifier]] = subtypes
    return hierarchy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("package", type=Path, help="the folder of the unpacked schema-dts package")
    package = parser.parse_args().package
    try:
        version = json.loads((package / "package.json").read_text(encoding="utf-8"))["version"]
        hierarchy = direct_subtypes((package / "dist" / "schema.d.ts").read_text(encoding="utf-8"))
    except OSError as error:
        parser.error(f"{error.filename} cannot be read. Give the folder that the schema-dts archive unpacks to.")
    if "Thing" not in hierarchy:
        parser.error("No types were found. Adapt this script's patterns to the package's new layout.")
    rows = "".join(f"{parent}: {' '.join(subtypes)}\n" for parent, subtypes in sorted(hierarchy.items()))
    OUTPUT.write_text(HEADER.format(version=version) + rows, encoding="utf-8", newline="\n")
    print(f"Wrote the subtypes of {len(hierarchy)} types to {OUTPUT}.")


if __name__ == "__main__":
    main()
