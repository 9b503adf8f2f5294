"""Compares the CPU time of an audit with that of another version."""

import compileall
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import make_site
from benchmarks.measure import measure
from benchmarks.understanding.changes import Case
from tests.support.nginx import MANUAL, Nginx

MAX_CPU_GROWTH = 1.15
_PAGES = 2000
_REPEATS = 3
_ROOT = Path(__file__).parents[2]


def try_cost(against: str) -> Iterator[Case]:
    """`against` is a checkout or a commit. The versions take turns, and the cheapest run of each counts.

    Neither keeps HTML in the comparison. What that adds to this version is measured apart.
    """
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sources = [_source_of(against, scratch), _ROOT / "src"]
        for source in sources:
            compileall.compile_dir(source, quiet=1)
        runs = [*((source, _without_html(source)) for source in sources), (sources[-1], [])]
        make_site.write(scratch / "made", _PAGES)
        for title, root in (("the made site", scratch / "made"), ("the Python manual", MANUAL)):
            with Nginx(root) as server:
                rounds = [[_cpu_seconds(*run, server.origin, scratch) for run in runs] for _ in range(_REPEATS)]
            old, new, with_html = map(min, zip(*rounds, strict=True))
            note = f"{new / old - 1:+.1%} CPU ({old:.2f} s to {new:.2f} s), and {with_html / new - 1:+.1%} to keep HTML"
            details = [f"{first:.2f} s to {second:.2f} s" for first, second, _ in rounds]
            yield Case(title, "pass" if new <= old * MAX_CPU_GROWTH else "FAIL", note, details)


def _source_of(version: str, scratch: Path) -> Path:
    if (Path(version) / "src" / "siteproof").is_dir():
        return Path(version).resolve() / "src"
    if subprocess.run(["git", "archive", "--output", scratch / "old.zip", version, "src"], cwd=_ROOT).returncode:
        sys.exit(f"{version} is neither a checkout of siteproof nor a commit.")
    shutil.unpack_archive(scratch / "old.zip", scratch / "old")
    return scratch / "old" / "src"


def _without_html(source: Path) -> list[str]:
    """Return the flag that keeps no HTML, if the version has one."""
    settings = source / "siteproof" / "model" / "config" / "settings.py"
    return ["--no-keep-html"] if "keep_html" in settings.read_text(encoding="utf-8") else []


def _cpu_seconds(source: Path, extra: list[str], origin: str, scratch: Path) -> float:
    shutil.rmtree(scratch / "data", ignore_errors=True)
    flags = ["--allow-private", "--no-external-links", "--max-pages", str(_PAGES), "--data-dir", "data"]
    command = ["env", f"PYTHONPATH={source}", sys.executable, "-m", "siteproof", "audit", f"{origin}/", *flags, *extra]
    return measure(command, scratch, scratch / "output").cpu_seconds
