import ssl
import sys

import pytest
import trustme

from tests.support.pages import page
from tests.support.server import Reply


@pytest.fixture
def tls(tmp_path, monkeypatch):
    if sys.platform in ("darwin", "win32"):
        pytest.skip("The system's trust store here does not read SSL_CERT_FILE.")
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    return context


def test_resources_over_http(serve, audit, tls):
    plain = serve().origin
    script = f'<script src="{plain}/app.js"></script>'
    not_loaded = f'<meta property="og:image" content="{plain}/card.png"><link rel="profile" href="{plain}/xfn">'
    routes = {
        "/": page("/", "/mixed", "/upgraded", f"{plain}/page", head=not_loaded, body='<img src="/a.png" alt="">'),
        "/mixed": page("/mixed", head=script, body=f'<div style="background: url({plain}/back.png)"></div>'),
        "/upgraded": Reply(
            page("/upgraded", head=script), headers={"Content-Security-Policy": "upgrade-insecure-requests"}
        ),
    }
    server = serve(routes, tls=tls)
    result = audit(server)
    assert result.rules["mixed-content"].failed == 1
    issues = {issue.target: issue for issue in result.issues(rule="mixed-content")}
    assert {(issue.url, target) for target, issue in issues.items()} == {
        (server.url("/mixed"), f"{plain}/app.js"),
        (server.url("/mixed"), f"{plain}/back.png"),
    }
    assert issues[f"{plain}/app.js"].evidence.snippet == f'<script src="{plain}/app.js">'
    assert len({issue.cause_id for issue in issues.values()}) == 2  # The script and the style are two edits.


def test_an_http_page_has_no_mixed_content(check):
    assert check({"/": page("/", body='<img src="/a.png" alt="">')}).outcome("mixed-content") == "not_applicable"
