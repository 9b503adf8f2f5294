"""What shows only in a real process: signals, terminals, encodings and pipes."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from siteproof.model.text import display_width
from tests.support.pages import page

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and terminals")
PATIENCE = 60


class Gate:
    """A route that holds its answer until it is opened."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def __call__(self, handler):
        self.reached.set()
        self.opened.wait(PATIENCE)
        return page(handler.path)


@pytest.fixture
def gate():
    gate = Gate()
    yield gate
    gate.opened.set()


@pytest.fixture
def terminal():
    ends = os.openpty()
    with os.fdopen(ends[0], "rb", buffering=0) as reader, os.fdopen(ends[1], "wb", buffering=0) as writer:
        yield reader, writer


def read_terminal(reader, until=None):
    seen = b""
    with suppress(OSError):  # How Linux says that the other end has closed.
        while not (until and until in seen) and (chunk := reader.read(4096)):
            seen += chunk
    return seen


@posix_only
@pytest.mark.parametrize("signals", ["SIGINT", "SIGTERM", "SIGHUP", "SIGTERM SIGTERM", "SIGINT SIGTERM"])
def test_ctrl_c_or_a_request_to_stop_reports_on_what_was_read(spawn, cli, serve, local, gate, signals):
    server = serve({"/": page("/", "/slow"), "/slow": gate})
    process = spawn("audit", server.url(), "--json")
    assert gate.reached.wait(PATIENCE)
    for name in signals.split():
        process.send_signal(getattr(signal, name))
    out, err = process.communicate(timeout=PATIENCE)
    data = json.loads(out)["data"]
    assert (process.returncode, err) == (130, b"")
    assert (data["summary"]["stop_reason"], data["graph"]["nodes"]) == ("interrupted", 1)
    assert cli("audits", "--json").data["audits"][0]["status"] == "partial"


@posix_only
def test_ctrl_c_names_the_command_that_goes_on(spawn, cli, serve, local, gate):
    process = spawn("audit", serve({"/": page("/", "/slow"), "/slow": gate}).url())
    assert gate.reached.wait(PATIENCE)
    process.send_signal(signal.SIGINT)
    out = process.communicate(timeout=PATIENCE)[0].decode()
    words = re.search(r"Next: .*?siteproof (resume .*)", out)[1].split()  # Off the path, it is `python -m siteproof`.
    gate.opened.set()
    summary = cli(*words, "--workers", "2", "--json").data["summary"]
    assert (summary["status"], summary["pages"]) == ("complete", 2)
    assert cli("resume", summary["audit_id"], "--json").json["error"]["code"] == "audit_finished"


@posix_only
def test_sigterm_stops_a_resumed_audit_with_a_report(spawn, serve, local, gate):
    server = serve({"/": page("/", "/slow"), "/slow": gate})
    for words in (["audit", server.url()], ["resume"]):
        gate.reached.clear()
        process = spawn(*words, "--json")
        assert gate.reached.wait(PATIENCE)
        process.terminate()
        summary = json.loads(process.communicate(timeout=PATIENCE)[0])["data"]["summary"]
        assert (process.returncode, summary["stop_reason"]) == (130, "interrupted")


@posix_only
def test_ctrl_c_before_any_page_is_a_sentence(spawn, serve, local, gate):
    process = spawn("audit", serve({"/robots.txt": gate}).url())
    assert gate.reached.wait(PATIENCE)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, out) == (130, b"")
    assert err.startswith(b"Error: Interrupted")


def test_a_killed_audit_is_listed_as_unfinished(spawn, cli, serve, local, gate):
    process = spawn("audit", serve({"/": page("/", "/slow"), "/slow": gate}).url())
    assert gate.reached.wait(PATIENCE)
    process.kill()
    process.wait()
    assert "unfinished" in cli("audits").out
    (entry,) = cli("audits", "--json").data["audits"]
    assert cli("issues", entry["audit_id"], "--json").json["error"]["code"] != "internal_error"


@posix_only
def test_progress_goes_to_a_terminal_and_never_into_the_result(spawn, serve, local, gate, terminal):
    reader, writer = terminal
    process = spawn("audit", serve({"/": page("/", "/slow"), "/slow": gate}).url(), "--json", stderr=writer)
    writer.close()
    assert b" queued" in read_terminal(reader, until=b" queued")
    gate.opened.set()
    assert not read_terminal(reader).split(b"\r")[-2].strip()
    assert json.loads(process.communicate(timeout=PATIENCE)[0])["data"]["summary"]["pages"] == 2


@posix_only
@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_but_no_escape_from_the_site(spawn, serve, local, terminal, no_color):
    reader, writer = terminal
    title = "Clears \x1b[2J the screen, twice"
    server = serve({"/": page("/", "/a", title=title), "/a": page("/a", title=title)})
    spawn("audit", server.url(), stdout=writer, variables={"TERM": "xterm", "NO_COLOR": no_color})
    writer.close()
    out = read_terminal(reader)
    assert b"Clears" in out
    assert b"\x1b[2J" not in out
    assert (b"\x1b[" in out) == (not no_color)


@pytest.mark.parametrize(("encoding", "shown"), [("ascii", 'Caf? "??"'), ("cp1252", "Café “??”")])
def test_a_console_that_is_not_utf8(spawn, cli, serve, local, encoding, shown):
    cli("audit", serve({"/": page(title="Café “日本”")}).url())
    table, as_json = (spawn("pages", *flags, variables={"PYTHONIOENCODING": encoding}) for flags in ([], ["--json"]))
    assert shown in table.communicate(timeout=PATIENCE)[0].decode(encoding)
    assert json.loads(as_json.communicate(timeout=PATIENCE)[0].decode("ascii"))["data"]["pages"][0]["title"] == (
        "Café “日本”"
    )


@pytest.mark.parametrize(("flags", "code"), [([], 0), (["--json", "--strict"], 5)])
def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(spawn, site, flags, code):
    process = spawn("audit", site.url(), "--max-pages", "1", *flags)
    process.stdout.close()
    assert (process.stderr.read(), process.wait(PATIENCE)) == (b"", code)


def test_the_next_command_works_as_printed(spawn, site):
    out = spawn("audit", site.url(), "--data-dir", "my audits").communicate(timeout=PATIENCE)[0].decode()
    command = out.splitlines()[-1].removeprefix("Next: ")
    assert "broken-internal-link" in subprocess.run(command, shell=True, capture_output=True, text=True).stdout


@posix_only
def test_the_page_table_fits_a_terminal(spawn, cli, serve, local, terminal):
    reader, writer = terminal
    cli("audit", serve({"/": page(title="日本語" * 30)}).url())
    spawn("pages", stdout=writer, variables={"NO_COLOR": "1", "PYTHONIOENCODING": "utf-8"})
    writer.close()
    row = read_terminal(reader).decode().splitlines()[1]
    assert (row.split()[4:7], row[-1]) == (["home", "yes", "/"], "…")
    assert display_width(row) <= 80


@posix_only
def test_resume_refuses_to_replace_the_baseline_before_it_crawls(spawn, cli, serve, local, gate):
    server = serve({"/": page("/")})
    cli("audit", server.url(), "-o", "baseline.sqlite")
    server.routes.update({"/": page("/", "/slow"), "/slow": gate})
    process = spawn("audit", server.url(), "--baseline", "baseline.sqlite")
    assert gate.reached.wait(PATIENCE)
    process.terminate()
    process.communicate(timeout=PATIENCE)
    gate.opened.set()
    assert cli("resume", "-o", "baseline.sqlite").code == 2
    assert cli("resume", "--json").data["summary"]["status"] == "complete"
