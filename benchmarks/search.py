"""Measures what kept HTML takes on disk, and how long searches of a large audit take.

It audits a part of the generated site, and copies those pages under new URLs until the audit is large enough.
Exits with 1 if a target is missed.
"""

import argparse
import json
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.compare import compile_sources, count
from benchmarks.made_server import serve_made_site
from benchmarks.measure import Cost, measure
from benchmarks.scale import MAX_FILE_BYTES_A_PAGE, SITEPROOF

MAX_SECONDS = 30
MAX_MEMORY_GROWTH = 1.25
PHRASES = {
    "source, on no page": ["googletagmanager.com"],
    "source, on every page": ["<section class="],
    "text, absent from every page": ["terms of delivery", "--in", "text", "--absent"],
    "text, on every page": ["ka", "--in", "text"],
}
EXPRESSIONS = {"regex": [r"<h1>(\w+)", "--regex"], "selector": ["section > h2", "--selector"]}


def audit(pages: int, folder: Path, *flags: str) -> Path:
    """Audit the generated site, print what a page cost, and return the audit's file."""
    folder.mkdir()
    with serve_made_site(pages) as server:
        command = [*SITEPROOF, "audit", f"{server.origin}/", "--allow-private", "--no-external-links", "--workers", "1"]
        cost = measure([*command, "--max-pages", str(pages), "--data-dir", "data", *flags], folder, folder / "out")
    milliseconds = cost.cpu_seconds / pages * 1000
    (file,) = (folder / "data" / "audits").glob("*.sqlite")
    print(f"{folder.name}: {milliseconds:.2f} CPU ms and {file.stat().st_size / pages:,.0f} bytes a page")
    return file


def grow(file: Path, pages: int) -> None:
    """Copy the audit's pages under new URLs until it has the HTML of this many."""
    with closing(sqlite3.connect(file)) as sql, sql:
        last_id, read = sql.execute("SELECT max(id), (SELECT count(*) FROM sources) FROM urls").fetchone()
        for copy, start in enumerate(range(read, pages, read), 1):
            copied = f"IN (SELECT url_id FROM sources ORDER BY url_id LIMIT {min(read, pages - start)})"
            shift = copy * last_id
            sql.execute(f"INSERT INTO urls SELECT id + {shift}, url || '?copy={copy}', 1 FROM urls WHERE id {copied}")
            for table in ("visits", "sources"):
                columns = ", ".join(row[1] for row in sql.execute(f"PRAGMA table_info({table})").fetchall()[1:])
                sql.execute(
                    f"INSERT INTO {table} SELECT url_id + {shift}, {columns} FROM {table} WHERE url_id {copied}"
                )


def search(name: str, file: Path, arguments: list[str]) -> Cost:
    output = file.with_name("matches.json")
    cost = measure([*SITEPROOF, "search", arguments[0], str(file), *arguments[1:], "--json"], file.parent, output)
    with output.open("rb") as result:  # The counts come first. The whole result would count in the next one's peak.
        counts = json.loads(result.read(1000).partition(b'"matches"')[0] + b'"matches": []}}')["data"]
    figures = f"{cost.wall_seconds:>8.1f}{cost.cpu_seconds:>8.1f}{cost.peak_bytes / 1e6:>6.0f}"
    print(f"  {name:<30}{counts['searched']:>9,}{counts['total']:>9,}{figures}", flush=True)
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search", description=__doc__)
    parser.add_argument("pages", nargs="?", type=count, default=100_000, metavar="PAGES", help="default: 100000")
    parser.add_argument("--crawl", type=count, default=2000, metavar="N", help="pages to really audit; default: 2000")
    options = parser.parse_args()
    crawled = min(options.crawl, options.pages)
    compile_sources()
    with tempfile.TemporaryDirectory() as scratch:
        audit(crawled, Path(scratch) / "without HTML", "--no-keep-html")
        small = audit(crawled, Path(scratch) / "with HTML")
        bytes_a_page = small.stat().st_size / crawled
        large = Path(shutil.copy(small, Path(scratch) / "large.sqlite"))
        grow(large, options.pages)
        print(f"\n  {'search':<30} searched    found  wall s   CPU s    MB")
        base = max(search(name, small, arguments).peak_bytes for name, arguments in PHRASES.items())
        for name, arguments in EXPRESSIONS.items():
            search(name, small, arguments)
        costs = [search(name, large, arguments) for name, arguments in PHRASES.items()]
    seconds, growth = max(cost.cpu_seconds for cost in costs), max(cost.peak_bytes for cost in costs) / base
    targets = {
        f"at most {MAX_FILE_BYTES_A_PAGE:,} bytes a page ({bytes_a_page:,.0f})": bytes_a_page <= MAX_FILE_BYTES_A_PAGE,
        f"a phrase within {MAX_SECONDS} CPU s ({seconds:.1f})": seconds <= MAX_SECONDS,
        f"memory within {MAX_MEMORY_GROWTH} times the small audit's ({growth:.2f})": growth <= MAX_MEMORY_GROWTH,
    }
    print()
    for target, is_met in targets.items():
        print(f"  {'yes' if is_met else 'NO':<4}{target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
