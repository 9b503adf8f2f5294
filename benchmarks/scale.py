"""Audits a large site that is made on request, writes the HTML and JSON reports, and prints what each phase cost.

It does the same for 10,000 pages first. Exits with 1 if the large audit misses a target.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.compare import compile_sources, count, read_summary
from benchmarks.made_server import MadeServer, serve_made_site
from benchmarks.measure import Cost, measure

REFERENCE_PAGES = 10_000
MAX_CPU_GROWTH = 1.3
MAX_FILE_BYTES_A_PAGE = 16_000
SITEPROOF = (sys.executable, "-m", "siteproof")
_SECONDS_BETWEEN_LINES = 30


@dataclass(frozen=True)
class Result:
    pages: int
    is_complete: bool
    cpu_ms_a_page: float
    peak_bytes: int
    file_bytes_a_page: float


class _Watcher:
    """Prints an audit's progress, and parts its crawl from its analysis at the last request."""

    def __init__(self, server: MadeServer) -> None:
        self.crawl = Cost(0, 0, 0)
        self.later_peak = 0
        self._server = server
        self._first = self._seen = server.requests.value
        self._next_line = _SECONDS_BETWEEN_LINES

    def sample(self, now: Cost) -> None:
        self.later_peak = max(self.later_peak, now.peak_bytes)
        if (requests := self._server.requests.value) != self._seen:
            self.crawl = Cost(now.wall_seconds, now.cpu_seconds, max(self.crawl.peak_bytes, self.later_peak))
            self._seen, self.later_peak = requests, 0
        if now.wall_seconds >= self._next_line:
            self._next_line += _SECONDS_BETWEEN_LINES
            figures = f"{requests - self._first:,} requests, {now.cpu_seconds:.0f} CPU s, {now.peak_bytes / 1e6:.0f} MB"
            print(f"    after {now.wall_seconds:.0f} s: {figures}", flush=True)


def print_phase(name: str, cost: Cost, pages: int) -> None:
    times = f"{cost.wall_seconds:>9.1f}{cost.cpu_seconds:>9.1f}{cost.cpu_seconds / pages * 1000:>13.3f}"
    print(f"  {name:<16}{times}{cost.peak_bytes / 1e6:>9.0f}", flush=True)


def audit(server: MadeServer, pages: int, folder: Path, flags: list[str], suffix: str = "") -> Cost:
    command = [*SITEPROOF, "audit", f"{server.origin}/", "--allow-private", "--no-external-links", *flags]
    watcher = _Watcher(server)
    cost = measure([*command, "--max-pages", str(pages), "--data-dir", "data"], folder, folder / "out", watcher.sample)
    crawl = watcher.crawl
    print_phase(f"crawl{suffix}", crawl, pages)
    rest = Cost(cost.wall_seconds - crawl.wall_seconds, cost.cpu_seconds - crawl.cpu_seconds, watcher.later_peak)
    print_phase(f"analysis{suffix}", rest, pages)
    return cost


def run(pages: int, folder: Path, flags: list[str], *, again: bool) -> Result:
    print(f"\n{f'{pages:,} pages':<18}   wall s    CPU s  CPU ms/page  peak MB", flush=True)
    folder.mkdir(parents=True)
    with serve_made_site(pages) as server:
        costs = [audit(server, pages, folder, flags)]
        file_bytes = sum(file.stat().st_size for file in (folder / "data" / "audits").iterdir())
        for name in ("report.html", "report.json"):
            costs.append(measure([*SITEPROOF, "report", "--data-dir", "data", "-o", name], folder, folder / "out"))
            print_phase(name, costs[-1], pages)
        wall, cpu = sum(cost.wall_seconds for cost in costs), sum(cost.cpu_seconds for cost in costs)
        peak = max(cost.peak_bytes for cost in costs)
        print_phase("in all", Cost(wall, cpu, peak), pages)
        if again:
            peak = max(peak, audit(server, pages, folder, flags, " again").peak_bytes)
    summary = read_summary(folder / "report.json")
    return Result(summary["pages"], summary["status"] == "complete", cpu / pages * 1000, peak, file_bytes / pages)


def report(pages: int, large: Result, reference: Result) -> bool:
    """Prints the figures, and returns whether every target is met."""
    max_megabytes = 350 if pages <= 100_000 else 1000
    megabytes, growth = large.peak_bytes / 1e6, large.cpu_ms_a_page / reference.cpu_ms_a_page
    targets = {
        f"the audit is complete ({large.pages:,} pages)": large.is_complete and large.pages > 0.99 * pages,
        f"under {max_megabytes:,} MB over all processes ({megabytes:.0f})": megabytes < max_megabytes,
        f"CPU a page within {MAX_CPU_GROWTH} times that at {reference.pages:,} pages ({growth:.2f})": (
            growth <= MAX_CPU_GROWTH
        ),
        f"the file is under {MAX_FILE_BYTES_A_PAGE:,} bytes a page ({large.file_bytes_a_page:,.0f})": (
            large.file_bytes_a_page < MAX_FILE_BYTES_A_PAGE
        ),
    }
    print()
    for target, is_met in targets.items():
        print(f"  {'yes' if is_met else 'NO':<4}{target}")
    return all(targets.values())


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("pages", nargs="?", type=count, default=100_000, metavar="PAGES", help="default: 100000")
    parser.add_argument("--again", action="store_true", help="also measure a second audit, with its diff")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="a new folder to leave the audits and reports in")
    parser.add_argument("--workers", metavar="N", help="passed to the audit")
    options = parser.parse_args()
    flags = ["--workers", options.workers] if options.workers else []
    compile_sources()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        results = [
            run(pages, folder / str(pages), flags, again=options.again)
            for pages in sorted({min(REFERENCE_PAGES, options.pages), options.pages})
        ]
    return 0 if report(options.pages, results[-1], results[0]) else 1


if __name__ == "__main__":
    sys.exit(main())
