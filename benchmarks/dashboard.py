"""Times the dashboard's pages of a large audit, while the same server runs another audit at full speed.

The server has just started, so the first request of each kind finds nothing in memory, and counts like any other.
Exits with 1 if the 95th percentile of all requests is 200 ms or more.
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median, quantiles
from urllib.parse import urlencode

from benchmarks.compare import compile_sources, count
from benchmarks.made_server import serve_made_site
from benchmarks.make_site import path_of
from benchmarks.measure import measure
from tests.support.installed import Served, eventually

MAX_MS = 200
_ROUNDS = 40
_OTHER_PAGES = 100_000  # It must not end before the measuring does.
_ORDERS = ("status", "depth", "inlinks", "equity", "word_count", "response_ms")
_CONDITIONS = (
    "depth > 2 and indexable and word_count > {}",
    "title like '%{}%'",
    "title_length < 60 and findings > 0 and response_ms < {}",
)


def make_audit(pages: int, folder: Path) -> None:
    with serve_made_site(pages) as server:
        flags = ["--allow-private", "--no-external-links", "--max-pages", str(pages), "--data-dir", "data"]
        measure([sys.executable, "-m", "siteproof", "audit", f"{server.origin}/", *flags], folder, folder / "out")


def filtered_view(chance: random.Random) -> str:
    """Return the parameters of a view with a condition that no request had before."""
    where = chance.choice(_CONDITIONS).format(chance.randrange(1000))
    return urlencode({"where": where, "sort": chance.choice(("url", *_ORDERS)), "descending": chance.random() < 0.5})


def kinds_of_request(server: Served, run: dict, chance: random.Random) -> dict[str, Callable[[], str]]:
    """Each makes an address. They vary, so that no answer is simply the one before."""
    audit, site, pages = f"/audits/{run['audit_id']}", f"/sites/{run['site_id']}", run["summary"]["pages"]
    causes = server.data("GET", f"/v1{audit}/causes", limit=500)
    findings = sum(run["summary"]["issue_counts"].values())
    return {
        "sites": lambda: "/",
        "site": lambda: site,
        "settings": lambda: f"{site}/settings",
        "causes, first": lambda: f"{audit}/causes",
        "causes, any": lambda: f"{audit}/causes?offset={chance.randrange(causes['total'])}",
        "issues, any": lambda: f"{audit}/issues?offset={chance.randrange(findings)}",
        "issues of a cause": lambda: f"{audit}/issues?cause={chance.choice(causes['causes'])['id']}",
        "issues, searched": lambda: f"{audit}/issues?search={chance.randrange(1000)}",
        "pages, sorted": lambda: f"{audit}/pages?sort={chance.choice(_ORDERS)}&offset={chance.randrange(pages)}",
        "pages, filtered": lambda: f"/v1{audit}/pages?{filtered_view(chance)}",
        "links to a page": lambda: f"/v1{audit}/links?to={path_of(chance.randrange(pages))}",
        "pages, searched": lambda: f"{audit}/pages?search={chance.randrange(1000)}",
        "folders": lambda: f"{audit}/folders?colour={chance.choice(('indexable', 'depth', 'word_count'))}",
        "link map": lambda: f"{audit}/map?offset={chance.randrange(20)}",
        "one page": lambda: f"{audit}/page?url={path_of(chance.randrange(pages))}",
        "changes": lambda: f"{audit}/changes",
        "details": lambda: f"{audit}/details",
    }


def time_requests(server: Served, kinds: dict[str, Callable[[], str]]) -> dict[str, list[float]]:
    times = defaultdict(list)
    for _ in range(_ROUNDS):
        for kind, address in kinds.items():
            path, started = address(), time.perf_counter()
            answer = server.http.get(path, headers={"Accept": "text/html"})
            times[kind].append((time.perf_counter() - started) * 1000)
            if answer.status_code != 200:
                sys.exit(f"{path} answered {answer.status_code}.")
    return times


def run(folder: Path) -> dict[str, list[float]]:
    with Served(folder) as server:
        large = server.data("GET", "/v1/audits")["audits"][0]
        kinds = kinds_of_request(server, large, random.Random(1))
    with serve_made_site(_OTHER_PAGES) as other, Served(folder, "--allow-private") as server:
        server.data("PUT", "/v1/ceilings", {"max_pages": _OTHER_PAGES})
        audit_id = server.queue(f"{other.origin}/", max_pages=_OTHER_PAGES)
        eventually(lambda: other.requests.value > 500, seconds=300)
        before = other.requests.value
        times = time_requests(server, kinds)
        meanwhile, now = other.requests.value - before, server.data("GET", f"/v1/audits/{audit_id}")
        if now["summary"]["status"] != "running":
            sys.exit("The other audit did not run throughout.")
    print(f"An audit of {large['summary']['pages']:,} pages. The other audit sent {meanwhile:,} requests meanwhile.\n")
    return times


def report(times: dict[str, list[float]]) -> bool:
    times = times | {"all": [one for some in times.values() for one in some]}
    print(f"{'ms':<20}{'median':>8}{'95th':>8}{'slowest':>9}")
    slow = {kind: quantiles(some, n=20, method="inclusive")[-1] for kind, some in times.items()}
    for kind, some in times.items():
        print(f"{kind:<20}{median(some):>8.0f}{slow[kind]:>8.0f}{max(some):>9.0f}")
    return slow["all"] < MAX_MS


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dashboard", description=__doc__)
    parser.add_argument("pages", nargs="?", type=count, default=100_000, metavar="PAGES", help="default: 100000")
    help_text = "a data directory that benchmarks.scale kept. Its newest audit is read, in a copy, and none is made"
    parser.add_argument("--data-dir", type=Path, metavar="FOLDER", help=help_text)
    options = parser.parse_args()
    compile_sources()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if options.data_dir:
            shutil.copytree(options.data_dir, folder / "data")
        else:
            make_audit(options.pages, folder)
        return 0 if report(run(folder)) else 1


if __name__ == "__main__":
    sys.exit(main())
