"""The server's database as each release wrote it."""

import sqlite3
from contextlib import closing

import pytest
import sqlalchemy as sa

from siteproof.server.core.ownership import ownership_tokens
from siteproof.server.db.tables import audits, ownership
from tests.released.site import as_known_then
from tests.support.api import server_context
from tests.support.installed import Served


@pytest.mark.processes
def test_the_server_shows_all_that_it_held(expected, tmp_path):
    then = expected["server"]
    with closing(sqlite3.connect(tmp_path / "data/server.sqlite")) as sql, sql:
        sql.execute("UPDATE audit_schedules SET next_at = 1e11")  # Its site is no longer served.
        ((headers,),) = sql.execute("SELECT sealed_headers FROM sites WHERE id = ?", (then["site_id"],))

    with Served(tmp_path) as served, served.client(then["token"]) as reader, server_context(served) as parts:
        for path, answer in then["answers"].items():
            assert as_known_then(served.http.get(path).json()["data"], answer) == answer, path
        old = f"/audits/{then['audit_ids'][0]}/templates"
        assert "Audit the site again" in served.http.get(f"/v1{old}").json()["warnings"][0]
        assert "Audit the site again" in served.http.get(old, headers={"Accept": "text/html"}).text
        site = reader.get(f"/v1/sites/{then['site_id']}").json()["data"]
        assert site["headers"] == ["X-Preview"]
        assert parts.cipher.decrypt(headers) == {"X-Preview": "open-sesame"}
        assert [one["time_zone"] for one in served.data("GET", "/v1/schedules")["schedules"]] == ["Europe/Berlin"]
        assert served.data("GET", "/v1/audits")["total"] == len(then["audit_ids"]) + len(expected["ids"]) - 1
        # Results now stand in the catalogue alone.
        assert parts.db.all(sa.select(audits.c.id, audits.c.summary)) == [(one, None) for one in then["audit_ids"]]
        assert len(parts.db.all(sa.select(ownership))) == len(ownership_tokens(parts)) == 1
