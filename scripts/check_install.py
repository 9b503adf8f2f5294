"""Checks that siteproof installs, from its wheel and from a git URL, and runs its demo outside the checkout.

Usage: python scripts/check_install.py     (the git URL installs the last commit, not the work tree)
"""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")


def run(*command: str | Path, folder: Path) -> str:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SITEPROOF_", "PYTHON"))}
    environment |= {"SITEPROOF_DATA_DIR": str(folder / "data"), "PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\nExit code {done.returncode} from: {' '.join(map(str, command))}")
    return done.stdout


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)


def make_venv(folder: Path) -> Path:
    """Makes an empty environment in a new folder, and returns where its programs are."""
    folder.mkdir()
    run(sys.executable, "-m", "venv", "venv", folder=folder)
    return folder / "venv" / ("Scripts" if os.name == "nt" else "bin")


def build_wheel(programs: Path, folder: Path) -> Path:
    run(programs / "python", *PIP, "wheel", "--no-deps", "--wheel-dir", "dist", ROOT, folder=folder)
    (wheel,) = (folder / "dist").glob("siteproof-*.whl")
    tracked = run("git", "-C", ROOT / "src", "ls-files", "-z", folder=folder).split("\0")[:-1]
    with zipfile.ZipFile(wheel) as archive:
        left_out = sorted(set(tracked) - set(archive.namelist()))
    expect(not left_out, f"The wheel lacks {', '.join(left_out)}.")
    return wheel


def check_demo(programs: Path, requirement: str | Path, folder: Path) -> str:
    run(programs / "python", *PIP, "install", requirement, folder=folder)
    module = run(programs / "python", "-c", "import siteproof; print(siteproof.__file__)", folder=folder).strip()
    expect(Path(module).resolve().is_relative_to(folder), f"siteproof was imported from {module}, not the install.")

    envelope = json.loads(run(programs / "siteproof", "demo", "--json", folder=folder))
    expect(envelope["ok"], f"The demo failed: {envelope}")
    data = envelope["data"]
    expect(data["summary"]["pages"] > 1, f"The demo did not crawl its site: {data['summary']}")
    found = {issue["rule_id"] for issue in data["issues"]}
    expect("broken-internal-link" in found, f"The demo missed its broken link, and found only {sorted(found)}.")
    crashed = [rule for rule, result in data["rules"].items() if result["outcome"] == "error"]
    expect(not crashed, f"Rules crashed in the demo: {crashed}")

    screen = run(programs / "siteproof", "demo", folder=folder)
    top_rule = data["causes"][0]["rule_id"]
    expect(top_rule in screen, f"The demo's summary does not show its top cause, {top_rule}:\n{screen}")
    return f"the demo read {data['summary']['pages']} pages and found {len(data['issues'])} issues"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "wheel"
        programs = make_venv(folder)
        print("From the wheel,", check_demo(programs, build_wheel(programs, folder), folder), flush=True)

        folder = folder.with_name("git")
        print("From a git URL,", check_demo(make_venv(folder), f"git+{ROOT.as_uri()}", folder))


if __name__ == "__main__":
    main()
