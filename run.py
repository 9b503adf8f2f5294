#!/usr/bin/env python3
"""Runs siteproof from a clone. The first use installs what it needs into .venv.

python run.py demo                audit the bundled demo site
python run.py audit URL [FLAGS]   audit a site (so does: demo URL [FLAGS])
python run.py mcp [FLAGS]         serve an agent over MCP, on standard input and output
python run.py test [ARGS]         run the quick tests; ARGS go to pytest
python run.py test --all [ARGS]   also run those that start processes, browsers and databases
python run.py lint                check style, types and the layers
python run.py bench [FLAGS]       compare an audit's cost with Scrapy's
python run.py accuracy [FLAGS]    plant faults in real pages, and count those found
python run.py understanding DIR   edit real applications, and check the causes

Any other command goes to siteproof, as in: python run.py issues --severity high
"""

import sys

if sys.version_info < (3, 11):  # noqa: UP036 - an older Python must get this far to be told so
    sys.exit(
        f"siteproof needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "  # Python 2: use python3
        "Install one from https://www.python.org/downloads/ and run this command with it."
    )

import hashlib
import json
import os
import re
import signal
import subprocess
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
STAMP = VENV / "siteproof-install.json"
EXTRAS = {"mcp": "mcp", "serve": "server", "worker": "fleet"}
BENCHMARKS = ("accuracy", "understanding")
LINTERS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"])
PIP_LINES_SHOWN = 40
NETWORK_ERROR = re.compile(
    r"NewConnectionError|NameResolutionError|ProxyError|(Connect|Read)TimeoutError|Connection (broken|aborted|refused)"
    r"|Could not (connect|fetch URL)|(Failed|Unable) to connect|HTTP error \d+|too many 5\d\d error"
)


class SetupError(Exception):
    pass


def program(name: str) -> str:
    return str(VENV / "Scripts" / f"{name}.exe" if os.name == "nt" else VENV / "bin" / name)


def succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def read_stamp() -> dict:
    try:
        return json.loads(STAMP.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}


def prepare(extra: str | None = None) -> None:
    """Brings .venv up to date with pyproject.toml, and adds the extra if it lacks it."""
    stamp = read_stamp()
    # A virtual environment holds absolute paths, so it survives neither a move nor the loss of its Python.
    if stamp.get("root", str(ROOT)) != str(ROOT) or not succeeds(program("python"), "-I", "-S", "-c", "import tomllib"):
        make_venv()
        stamp = {}
    wanted = {
        "root": str(ROOT),
        "pyproject": hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest(),
        "extras": sorted({*stamp.get("extras", []), *([extra] if extra else [])}),
    }
    if stamp != wanted:
        install(wanted["extras"])
        STAMP.write_text(json.dumps(wanted), encoding="utf-8")


def make_venv() -> None:
    print("Making .venv ...", file=sys.stderr)
    command = [sys.executable, "-m", "venv", "--clear", str(VENV)]
    # Debian and Ubuntu ship Python without ensurepip. The system's pip can fill the environment instead.
    if not (succeeds(*command) or succeeds(*command, "--without-pip")):
        raise SetupError(f"Could not make {VENV}. Check that the folder is writable and the disk is not full.")


def find_pip() -> list[str]:
    for pip in ([program("python"), "-m", "pip"], [sys.executable, "-m", "pip", "--python", program("python")]):
        if succeeds(*pip, "--version"):
            return pip
    raise SetupError(
        "This Python has no pip. Install it (on Debian and Ubuntu: apt install python3-pip) and run this again."
    )


def install(extras: list[str]) -> None:
    project = f".[{','.join(extras)}]" if extras else "."
    print(f"Installing {project} into .venv, which takes about a minute ...", file=sys.stderr)
    command = [*find_pip(), "install", "--disable-pip-version-check", "--prefer-binary", "--editable", project]
    # Standard output is kept for the command's result, which may be JSON, and input for an MCP client's messages.
    pip = subprocess.run(
        command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    if pip.returncode:
        print(*pip.stdout.splitlines()[-PIP_LINES_SHOWN:], sep="\n", file=sys.stderr)
        raise SetupError(f"\nCould not install the dependencies. {why_pip_failed(pip.stdout)}")


def why_pip_failed(output: str) -> str:
    """Returns the cause that pip's output shows, and what to do about it."""
    here = f"Python {sys.version_info[0]}.{sys.version_info[1]} on {sysconfig.get_platform()}"
    unbuilt = unbuilt_package(output)
    missing = re.search(r"No matching distribution found for (\S+)", output)
    if re.search(r"No space left on device|not enough space on the disk|Disk quota exceeded", output):
        return "The disk is full. Free some space and run this again."
    if re.search(r"OSError.*(Permission denied|Access is denied|Read-only file system)", output):
        return f"A file could not be written. Check that {VENV} is yours and not in use, or delete it."
    if unbuilt:
        return (
            f"{unbuilt} has no wheel for {here}, and building it from source failed. "
            f"Install a compiler ({compiler_advice()}) and run this again, or use a Python that it has a wheel for."
        )
    if "CERTIFICATE_VERIFY_FAILED" in output:
        return "pip does not trust the package index's certificate. Behind a proxy, set PIP_CERT to the proxy's."
    if NETWORK_ERROR.search(output):
        return "pip could not reach the package index. Check the network and any proxy, and run this again."
    if missing:
        return f"The package index has no {missing[1]} for {here}. Check `pip config list`, or use another Python."
    if "ResolutionImpossible" in output:
        return f"Their versions conflict on {here}; pip names them above. Check `pip config list` for constraints."
    return "pip's message is above. If .venv is damaged, delete it and run this again."


def unbuilt_package(output: str) -> str | None:
    """Returns the dependency that pip failed to build, unless it only failed to download the build's tools."""
    failed = re.search(r"Failed building wheel for (\S+)", output)
    if failed:
        return failed[1]
    before, has_failed, reason = output.partition("subprocess-exited-with-error")
    sources = re.findall(r"([\w.-]+?)-\d[\w.+!]*\.(?:tar\.gz|zip)\b", before)
    return sources[-1] if sources and has_failed and not NETWORK_ERROR.search(reason) else None


def compiler_advice() -> str:
    advice = {"darwin": "xcode-select --install", "win32": "Microsoft's C++ Build Tools"}
    return advice.get(sys.platform, "on Debian and Ubuntu: apt install build-essential python3-dev")


def hand_over(*command: str) -> int:
    """Runs the command in this process's place, so that Ctrl-C and the exit code are its own."""
    if os.name != "nt":
        os.execv(command[0], command)
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.run(command).returncode


def lint() -> int:
    failed = [" ".join(tool) for tool in LINTERS if subprocess.run([program(tool[0]), *tool[1:]]).returncode]
    if failed:
        print(f"Failed: {', '.join(failed)}.", file=sys.stderr)
    return 1 if failed else 0


def run_tests(arguments: tuple[str, ...]) -> int:
    # Without cached bytecode, every worker, and every process that a test starts, compiles the source again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if "--all" in arguments or any(".py" in argument for argument in arguments):
        options = ["--numprocesses=auto"]
    else:
        # Quick tests share no servers, so they need no grouping. One more worker uses a core while another waits.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        options = [f"--numprocesses={cores + 1}", "--dist=worksteal"]
    return hand_over(program("python"), "-m", "pytest", *options, "--maxprocesses=8", *arguments)


def names_a_site(arguments: list[str]) -> bool:
    is_first = bool(arguments) and not arguments[0].startswith("-")
    return is_first or any(argument.startswith(("http://", "https://")) for argument in arguments)


def main(command: str = "--help", *arguments: str) -> int:
    if command in ("--help", "-h", "help"):
        print(__doc__)
        return 0
    if command not in ("test", "lint", "bench", *BENCHMARKS):
        prepare(EXTRAS.get(command))
        if command == "demo" and names_a_site(list(arguments)):
            command = "audit"
        return hand_over(program("siteproof"), command, *arguments)

    prepare("test" if command in BENCHMARKS else command)
    os.chdir(ROOT)
    if command == "test":
        return run_tests(arguments)
    if command == "bench":
        return hand_over(program("python"), "-m", "benchmarks.compare", *arguments)
    if command in BENCHMARKS:
        return hand_over(program("python"), "-m", f"benchmarks.{command}", *arguments)
    return lint()


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except SetupError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"Could not run that: {error}. Delete .venv and run this again.")
    except KeyboardInterrupt:
        sys.exit(130)
