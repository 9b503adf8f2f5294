"""Changes real applications, audits them, and compares the result with what the change or the application says.

Exits with 1 if a requirement is missed. A site that is not in FOLDER is built there first: see benchmarks.real_sites.
The memory at 100,000 pages is measured by benchmarks.scale.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchmarks.real_sites.application import Application
from benchmarks.real_sites.applications import APPLICATIONS
from benchmarks.real_sites.aside import ASIDE
from benchmarks.real_sites.programs import MissingError
from benchmarks.understanding import changes, cost, structure
from benchmarks.understanding.auditor import Auditor
from benchmarks.understanding.changes import Case
from benchmarks.understanding.describe import describe_top

TRIALS = {
    "faults": changes.try_faults,
    "pairs": changes.try_pairs,
    "remedies": changes.try_remedies,
    "templates": structure.try_templates,
    "types": structure.try_types,
}
# Each measure's title, and the share of its cases that must pass.
REQUIREMENTS = {
    "faults": ("one change, one cause", 0.9),
    "pairs": ("one cause, one change", 0.95),
    "remedies": ("good practice is not punished", 1),
    "templates": (f"sites with a template F1 of {structure.MIN_F1}", 1),
    "types": (f"sites with {structure.MIN_TYPES_RIGHT:.0%} of page types right", 1),
    "cost": (f"sites with at most {cost.MAX_CPU_GROWTH - 1:.0%} more CPU", 1),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run.py understanding", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="the folder of benchmarks.real_sites, or the folder apps in it")
    add("sites", nargs="*", metavar="SITE", help=f"any of {_names(APPLICATIONS)}; by default all")
    add("--aside", action="store_true", help=f"use the sites that are set aside instead: {_names(ASIDE)}")
    add(
        "--measure",
        action="append",
        choices=[*REQUIREMENTS, "top"],
        help="may be repeated; top prints each site's first ten causes, to label; by default all but top and cost",
    )
    add("--change", default="", metavar="TEXT", help="try only the faults, pairs and remedies with this in their name")
    add("--against", metavar="VERSION", help="the checkout or commit to compare the cost with")
    add("--keep", type=Path, metavar="FOLDER", help="leave each audit there, as SITE/CHANGE.sqlite")
    add("--rerun", action="store_true", help="analyse the audits that --keep left, and crawl only those that it lacks")
    add("--verbose", "-v", action="count", default=0, help="explain each failure; twice, each pass too")
    arguments = parser.parse_intermixed_args()
    folder = arguments.folder.resolve()
    arguments.folder = folder if folder.name == "apps" else folder / "apps"
    known = ASIDE if arguments.aside else APPLICATIONS
    if unknown := set(arguments.sites) - {kind.name for kind in known}:
        parser.error(f"there is no site named {min(unknown)}; choose from {_names(known)}")
    arguments.sites = [kind for kind in known if kind.name in arguments.sites or not arguments.sites]
    if not arguments.measure:
        arguments.measure = ["faults", "pairs", "remedies"] if arguments.change else list(TRIALS)
        arguments.measure += ["cost"] if arguments.against else []
    if "cost" in arguments.measure and not arguments.against:
        parser.error("the cost is compared with another version: name it with --against")
    if arguments.rerun and not arguments.keep:
        parser.error("--rerun needs the folder of an earlier run: name it with --keep")
    return arguments


def _names(kinds: Iterable[type[Application]]) -> str:
    return ", ".join(kind.name for kind in kinds)


def build_if_missing(application: Application) -> None:
    if not application.home.is_dir():
        application.home.mkdir(parents=True)
        try:
            print(f"Built {application.build()}", flush=True)
        except BaseException:
            shutil.rmtree(application.home)
            raise


def print_cases(measure: str, cases: Iterable[Case], verbose: int) -> Counter[str]:
    """Prints each case as it ends, and counts the verdicts."""
    verdicts: Counter[str] = Counter()
    for case in cases:
        verdicts[case.verdict] += 1
        print(f"  {measure:<10}{case.verdict:<10}{case.name}: {case.note}", flush=True)
        if verbose > (case.verdict == "pass"):
            print("".join(f"      {line}\n" for line in case.details), end="", flush=True)
    return verdicts


def run_measures(arguments: argparse.Namespace, audits: Path) -> dict[str, Counter[str]]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for kind in arguments.sites if set(arguments.measure) != {"cost"} else ():
        print(kind.name, flush=True)
        build_if_missing(application := kind(arguments.folder))
        auditor = Auditor(application, audits, rerun=arguments.rerun)
        for measure, trial in TRIALS.items():
            if measure in arguments.measure:
                totals[measure] += print_cases(measure, trial(auditor, arguments.change), arguments.verbose)
        if "top" in arguments.measure:
            print(f"  score {auditor.full().score}, {len(auditor.full().causes)} causes")
            print("".join(f"  {line}\n" for line in describe_top(auditor.full())), flush=True)
    if "cost" in arguments.measure:
        totals["cost"] = print_cases("cost", cost.try_cost(arguments.against), arguments.verbose)
    return {measure: verdicts for measure, verdicts in totals.items() if verdicts}


def print_totals(totals: dict[str, Counter[str]]) -> bool:
    """Returns whether every requirement is met."""
    has_passed = True
    print()
    for measure, verdicts in totals.items():
        title, required = REQUIREMENTS[measure]
        share = verdicts["pass"] / verdicts.total()
        has_passed &= share >= required
        unseen = f"; {verdicts['no effect']} had no effect" if verdicts["no effect"] else ""
        figures = f"{verdicts['pass']} of {verdicts.total()} ({share:.0%}; {required:.0%} required{unseen})"
        print(f"  {'yes' if share >= required else 'NO':<4}{title}: {figures}")
    return has_passed


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            totals = run_measures(arguments, (arguments.keep or Path(scratch)).resolve())
    except MissingError as error:
        sys.exit(str(error))
    except subprocess.CalledProcessError as error:
        sys.exit(f"{(error.output or '')[-3000:]}\n{error}")
    if not totals and "top" not in arguments.measure:
        sys.exit("Nothing was measured. Check the sites, --measure and --change.")
    return 0 if print_totals(totals) else 1


if __name__ == "__main__":
    sys.exit(main())
