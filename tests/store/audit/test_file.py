import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from msgspec import structs

import siteproof
from siteproof.store.audit import file as audit_file
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.schema import AUDIT_FORMAT
from siteproof.store.database import sqlite_uri
from tests.support.pages import page, sitemap

PAGE_SIZE = 4096


@pytest.fixture
def stored(serve, audit):
    return audit(serve({"/": page("/", "/a", "/gone"), "/a": page("/a", "/gone", title=None)}))


@pytest.fixture
def copy(stored, tmp_path):
    (tmp_path / "mail").mkdir()
    return Path(shutil.copy(stored.path, tmp_path / "mail" / "für you #1 %20.db"))


def everything(audit):
    streams = (audit.causes(), audit.issues(), audit.pages(), audit.pages(severity="low"), audit.errors())
    return audit.summary, [list(stream) for stream in streams], list(audit.blocked()), audit.page_detail("/a")


def read(path):
    with siteproof.open_audit(path) as audit:
        return everything(audit)


def refusal(path):
    before = path.read_bytes()
    with pytest.raises(siteproof.StoreError) as caught:
        read(path)
    assert path.read_bytes() == before
    return caught.value.code


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as sql:
        return sql.execute(statement).fetchall()


def test_an_audit_is_one_file_that_reads_the_same_anywhere(stored, copy):
    assert list(stored.path.parent.iterdir()) == [stored.path]
    copy.chmod(0o444)
    copy.parent.chmod(0o555)
    assert read(copy) == everything(stored)
    assert (list(copy.parent.iterdir()), copy.read_bytes()) == ([copy], stored.path.read_bytes())


def test_a_file_that_was_being_queried_as_it_finished_can_be_copied_alone(serve, audit, tmp_path):
    readers = []

    def attach_a_reader(handler):
        [path] = (tmp_path / "data" / "audits").glob("*.sqlite")
        readers.append(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, check_same_thread=False))
        readers[0].execute("SELECT * FROM pages").fetchall()
        return page("/a")

    result = audit(serve({"/": page("/", "/a"), "/a": attach_a_reader}))
    readers[0].close()
    copy = Path(shutil.copy(result.path, tmp_path / "copy.sqlite"))
    with siteproof.open_audit(copy) as opened:
        assert everything(opened) == everything(result)
        assert list(tmp_path.glob("copy*")) == [copy]


def test_the_documented_queries_run(serve, audit):
    hidden = page("/hidden", head='<meta name="robots" content="noindex">')
    routes = {"/": page("/", "/a", "/gone", "/hidden"), "/a": page("/a"), "/hidden": hidden}
    result = audit(serve(routes | {"/sitemap.xml": sitemap("/hidden")}))
    queries = re.findall(
        r"^SELECT.*?;", (Path(__file__).parents[3] / "docs/storage.md").read_text("utf-8"), re.M | re.S
    )
    assert len(queries) >= 3
    assert [query for query in queries if not execute(result.path, query)] == []


def test_the_views_agree_with_the_api(stored):
    pages = [(one.url, one.status, one.depth) for one in stored.pages()]
    assert execute(stored.path, "SELECT url, status, depth FROM pages ORDER BY id") == pages
    assert execute(stored.path, "SELECT sum(pages) FROM problems") == [(len(list(stored.issues())),)]


@pytest.mark.parametrize("keep", [0, 10, 100, PAGE_SIZE, 5 * PAGE_SIZE + 7, -PAGE_SIZE])
def test_a_truncated_file_is_refused(copy, keep):
    copy.write_bytes(copy.read_bytes()[:keep])
    assert refusal(copy) == "store_corrupt"


def test_garbage_and_foreign_files_are_refused(tmp_path):
    (tmp_path / "garbage").write_bytes(b"<html>" * 2000)
    execute(tmp_path / "foreign", "CREATE TABLE meta (key, json)")
    assert refusal(tmp_path / "garbage") == refusal(tmp_path / "foreign") == "store_corrupt"


def test_a_zeroed_page_is_reported_or_is_not_needed(stored, copy):
    whole, expected, codes = copy.read_bytes(), everything(stored), set()
    for start in range(0, len(whole), PAGE_SIZE):
        copy.write_bytes(whole[:start] + bytes(PAGE_SIZE) + whole[start + PAGE_SIZE :])
        try:
            assert read(copy) == expected
        except siteproof.StoreError as error:
            codes.add(error.code)
    assert codes == {"store_corrupt"}


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        ("UPDATE findings SET pages = zeroblob(length(pages))", "store_corrupt"),
        ("UPDATE meta SET json = '{'", "store_corrupt"),
        ("DROP TABLE causes", "store_corrupt"),
        ("DELETE FROM meta WHERE key = 'verdicts'", "audit_unfinished"),
        (f"PRAGMA user_version = {AUDIT_FORMAT.version + 1}", "store_too_new"),
    ],
)
def test_a_changed_file_is_refused(copy, damage, code):
    execute(copy, damage)
    assert refusal(copy) == code


def test_an_older_format_is_read_as_the_current_one_and_is_neither_changed_nor_copied(stored, copy, monkeypatch):
    def count_urls(sql, path):
        sql.execute("INSERT INTO later SELECT count(*), ? FROM urls", (path.name,))

    tables = "ALTER TABLE urls ADD COLUMN added DEFAULT 7;\nCREATE TABLE later (urls, name)"
    views = "DROP VIEW problems;\nCREATE VIEW problems AS SELECT max(added) FROM urls"
    newer = structs.replace(AUDIT_FORMAT, steps=[*AUDIT_FORMAT.steps, [tables, count_urls, views]])
    monkeypatch.setattr(audit_file, "AUDIT_FORMAT", newer)
    with closing(AuditFile.open(copy)) as file, closing(file.copy_of_facts(copy.with_name("migrated"))) as migrated:
        ((urls,),) = file.rows("SELECT count(*) FROM urls")
        for one in (file, migrated):
            assert list(one.rows("SELECT DISTINCT added FROM urls")) == [(7,)]
            assert list(one.rows("SELECT * FROM problems")) == [(7,)]
            assert list(one.rows("SELECT * FROM later")) == [(urls, one.path.name)]
        assert list(file.rows("SELECT file FROM pragma_database_list WHERE name = 'main'")) == [(str(copy),)]
        assert list(file.rows("SELECT name FROM sqlite_temp_master WHERE type = 'table'")) == [("later",)]
    assert read(copy) == everything(stored)
    assert copy.read_bytes() == stored.path.read_bytes()


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (r"\\server\share\my audits\a#1.sqlite", "file:////server/share/my%20audits/a%231.sqlite"),
        (r"\\?\UNC\server\share\a.sqlite", "file:////server/share/a.sqlite"),
        (r"\\?\C:\audits\a.sqlite", "file:///C:/audits/a.sqlite"),
        (r"C:\audits\100%.sqlite", "file:///C:/audits/100%25.sqlite"),
    ],
)
def test_a_windows_path_names_no_host_to_sqlite(path, uri):
    assert sqlite_uri(PureWindowsPath(path)) == uri


def test_sqlite_opens_a_path_that_starts_as_a_network_share_does(copy):
    uri = sqlite_uri(PureWindowsPath(f"/{copy}"))
    with closing(sqlite3.connect(f"{uri}?mode=ro", uri=True)) as sql:
        assert sql.execute("PRAGMA user_version").fetchone() == (AUDIT_FORMAT.version,)


@pytest.mark.parametrize("room", [2, 30, 40])
def test_a_full_disk_is_reported(serve, audit, monkeypatch, room):
    connect = audit_file.connect

    def connect_to_a_small_disk(path, **options):
        connection = connect(path, **options)
        connection.execute(f"PRAGMA max_page_count = {room}")
        return connection

    monkeypatch.setattr(audit_file, "connect", connect_to_a_small_disk)
    paths = [f"/{number}-{'long' * 100}" for number in range(100)]
    with pytest.raises(siteproof.StoreError) as caught:
        audit(serve({"/": page("/", *paths), "*": page("/other")}))
    assert (caught.value.code, caught.value.retryable) == ("store_full", True)
    assert {entry.status for entry in siteproof.list_audits()} <= {"unfinished"}
