import re
import shutil
import zipfile

import pytest

from siteproof.report.formats import sitemap
from siteproof.server.api import results
from siteproof.server.jobs import report
from tests.support.pages import page


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_sitemap_in_parts_is_downloaded_as_one_archive(api, context, serve, monkeypatch):
    site = serve({"/": page("/", "/a", "/b"), "/a": page("/a"), "/b": page("/b")})
    audit_id = api.audit(site.url())["audit_id"]
    # The report is written in this process, where the limit can be lowered.
    monkeypatch.setattr(sitemap, "MAX_URLS", 2)
    monkeypatch.setattr(
        results, "write_report", lambda *arguments: report.main(*map(str, arguments[:4]), arguments[4], "", "")
    )
    response = results.get_report(context, audit_id, "sitemap")
    with zipfile.ZipFile(response.path) as archive:
        locations = {name: archive.read(name).count(b"<loc>") for name in archive.namelist()}
    shutil.rmtree(response.path.parent)
    assert response.media_type == "application/zip"
    assert re.fullmatch(r"127\.0\.0\.1-\d+-\d{4}-\d\d-\d\d-sitemap\.zip", response.filename)
    assert locations == {"sitemap.xml": 2, "sitemap-1.xml": 2, "sitemap-2.xml": 1}
