import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import siteproof
from siteproof.crawl import crawler
from siteproof.crawl.parsing import workload
from siteproof.crawl.parsing.workload import Workload
from tests.support.pages import page
from tests.support.stopping import LOCAL, commit_often, run_until
from tests.support.tangled_site import CONFIG, outcome_of, tangled_site

QUERIES = """
[[extract]]
name = "heading"
selector = "h1"
url = "/shop"
[[check]]
id = "picture-missing"
selector = "img"
"""
# Python imports it as each worker starts.
FAULTY_PARSER = """
import os, pathlib
from siteproof.crawl.parsing import markup

def extraction_steps(url, *arguments, extract=markup.extraction_steps, **options):
    with open(pathlib.Path(__file__).with_name("parsed"), "a") as log:
        print(url, file=log)
    once = pathlib.Path(__file__).with_name("has-crashed")
    if url.endswith("/always") or (url.endswith("/once") and not once.exists()):
        once.touch()
        os._exit(139)
    return extract(url, *arguments, **options)

markup.extraction_steps = extraction_steps
"""


@pytest.fixture(autouse=True)
def config(tmp_path):
    (tmp_path / "siteproof.toml").write_text(CONFIG + QUERIES)


@pytest.fixture
def in_workers(tmp_path, monkeypatch):
    """Has each worker run some code as it starts. Returns the log of what the faulty parser was given."""

    def install(code=FAULTY_PARSER):
        (folder := tmp_path / "site-packages").mkdir()
        (folder / "sitecustomize.py").write_text(code)
        monkeypatch.syspath_prepend(folder)
        return folder / "parsed"

    return install


def results(target, workers, **settings):
    with siteproof.audit(target, workers=workers, data_dir=f"data-{workers}", **LOCAL | settings) as audit:
        return outcome_of(audit.path), [one.extracted for one in audit.pages()], list(audit.causes())


@pytest.mark.parametrize("settings", [{}, {"strategy": "sampled"}], ids=str)
@pytest.mark.processes
def test_the_results_are_those_of_one_process(serve, in_workers, settings):
    parsed, url = in_workers(), serve(tangled_site(300)).url()
    settings = settings | {"max_pages": 200, "attempts": 1}
    alone = results(url, 1, **settings)
    assert not parsed.exists()
    assert results(url, 3, **settings) == alone
    assert len(parsed.read_text().splitlines()) > 150


@pytest.mark.processes
def test_so_are_those_of_a_staging_site(serve):
    live = "https://live.example"
    routes = {"/": page("/", "/a"), "/a": page("/a", f"{live}/b", canonical=f"{live}/a"), "/b": page("/b")}
    url = serve(routes).url()
    outcome = results(url, 2, base_url=live)
    assert outcome == results(url, 1, base_url=live)
    assert outcome[0]["summary"][0] == 3


@pytest.mark.processes
@pytest.mark.parametrize("how", ["kill", "interrupt"])
def test_and_those_of_a_resumed_audit(serve, monkeypatch, how):
    commit_often(monkeypatch)
    url, settings = serve(tangled_site(200)).url(), {"max_pages": 150, "attempts": 1}
    assert run_until(lambda progress: progress.done > 30, how, url, workers=2, **LOCAL | settings) is None
    with siteproof.resume(workers=3) as audit:
        assert outcome_of(audit.path) == results(url, 1, **settings)[0]


def site_with(path):
    paths = [f"/{number}" for number in range(40)]
    paths.insert(20, path)
    return {"/": page("/", *paths), **{one: page(one) for one in paths}}


@pytest.mark.processes
def test_a_crash_costs_one_page(serve, audit, in_workers):
    in_workers()
    result = audit(serve(site_with("/always")), workers=2)
    assert (result.summary.status, result.summary.pages) == ("complete", 42)
    assert [one.url.rpartition("/")[2] for one in result.pages() if not one.title] == ["always"]
    assert any("the parser crashed" in warning for warning in result.warnings)


@pytest.mark.processes
def test_a_worker_that_is_killed_costs_none(serve, in_workers):
    parsed, url = in_workers(), serve(site_with("/once")).url()
    assert results(url, 2) == results(url, 1)
    assert parsed.read_text().count("/once") == 2


@pytest.mark.processes
def test_workers_that_do_not_start_cost_only_time(serve, audit, in_workers):
    in_workers("import os; os._exit(1)")
    result = audit(serve(site_with("/shop/always")), workers=2)  # The config's pattern must match, or it warns too.
    assert all(one.title for one in result.pages())
    assert ["did not start" in warning for warning in result.warnings] == [True]


def test_a_small_crawl_starts_none(serve, audit, in_workers):
    parsed = in_workers()
    assert audit(serve(site_with("/a"))).summary.pages == 42
    assert not parsed.exists()


@pytest.mark.processes
def test_they_can_join_a_crawl_that_is_under_way(serve, in_workers, monkeypatch):
    commit_often(monkeypatch)
    monkeypatch.setattr(crawler, "usable_workers", lambda: 2)
    monkeypatch.setattr(workload, "_SECONDS_OBSERVED", 0.05)
    monkeypatch.setattr(workload, "_MIN_SHARE", 0)
    monkeypatch.setattr(workload, "_MIN_SECONDS_AHEAD", 0)
    parsed, url = in_workers(), serve(tangled_site(200)).url()
    assert results(url, None, attempts=1) == results(url, 1, attempts=1)
    assert parsed.exists()


@pytest.mark.parametrize(
    ("parse_seconds", "pages_left", "is_heavy"),
    [(0.5, 100_000, True), (0.5, 10_000, False), (0.1, 1_000_000, False)],
    ids=["fast and large", "small", "paced"],
)
def test_what_is_worth_workers(parse_seconds, pages_left, is_heavy):
    load = Workload()
    assert not load.is_heavy(10.0, 0.0, 1, pages_left)
    assert load.is_heavy(11.0, parse_seconds, 400, pages_left) is is_heavy


@pytest.mark.processes
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("sign", "exit_code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_they_end_with_the_audit(serve, sign, exit_code):
    def stop_the_audit(handler):
        os.killpg(process.pid, getattr(signal, sign))
        process.wait()
        return page()

    url = serve({"/": page("/", "/a"), "/a": page("/a", "/b"), "/b": stop_the_audit}).url()
    command = [sys.executable, "-m", "siteproof", "audit", url, "--allow-private", "--no-external-links", "--workers=2"]
    environment = os.environ | {"SITEPROOF_DEBUG": "1", "PYTHONPATH": str(Path(siteproof.__file__).parent.parent)}
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=environment, process_group=0
    )
    # The workers share its stderr, which so ends only once they all have.
    assert (process.communicate(timeout=60)[1], process.returncode) == (b"", exit_code)


@pytest.mark.processes
@pytest.mark.parametrize(("flags", "exit_code"), [(["--allow-private"], 0), ([], 2)], ids=["used", "never needed"])
def test_a_command_starts_each_only_once_and_leaves_none(serve, in_workers, flags, exit_code):
    folder = in_workers("import sys; print(sys.orig_argv[-1], file=sys.stderr, flush=True)").parent
    url = serve(site_with("/a")).url()
    command = [sys.executable, "-m", "siteproof", "audit", url, *flags, "--no-external-links", "--workers=2"]
    path = os.pathsep.join([str(folder), str(Path(siteproof.__file__).parent.parent)])
    environment = os.environ | {"SITEPROOF_DEBUG": "1", "PYTHONPATH": path}
    ended = subprocess.run(command, capture_output=True, env=environment, timeout=60, check=False)
    assert (ended.returncode, ended.stderr.count(b"siteproof.crawl.parsing.worker")) == (exit_code, 2)
