"""The reports of an audit: what they need before the crawl, and their totals beside the summary."""

import re

import pytest

from tests.support.client_site import client_routes, visible_text


@pytest.mark.parametrize(
    ("config", "arguments", "words"),
    [
        ("", ("-o", "report.pdf"), "A PDF needs Chromium or Chrome, and none was found."),
        ("", ("--format", "pdf", "-o", "report", "--browser", "no-such-program"), "is not a program"),
        ('[report]\nlogo = "gone.png"', ("-o", "report.html"), "was not found"),
    ],
)
def test_no_request_is_sent(cli, site, tmp_path, monkeypatch, config, arguments, words):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("siteproof.fetch.browser.chromium._INSTALL_PATHS", {})
    (tmp_path / "siteproof.toml").write_text(config)
    result = cli("audit", site.url(), *arguments)
    assert result.code == 2
    assert words in " ".join(result.err.split())
    assert site.log == []


def test_the_terminal_counts_what_the_reports_count(cli, local, serve, tmp_path):
    (tmp_path / "siteproof.toml").write_text('[[accept]]\nrule = "broken-internal-link"\nreason = "Known."')
    shown = cli("audit", serve(client_routes()).url(), "-o", "report.html").out
    html = visible_text((tmp_path / "report.html").read_text())
    findings, causes = re.search(r"Its (\d+) findings come down to (\d+) causes", html).groups()
    assert re.search(rf" {findings} findings: .* \(2 accepted\)", shown)
    assert f" of {causes} causes)" in shown
    assert "2 accepted findings are not counted" in html
