"""The PDF, printed by a real Chromium."""

import io
import re

import pytest
from msgspec.structs import replace
from pypdf import PdfReader

import siteproof
from siteproof.model.results.report_options import ReportOptions
from siteproof.report.client import pdf
from siteproof.report.client.opening import opening_of
from tests.support.browser import need_chromium
from tests.support.client_site import pdf_pages, picture, squeezed
from tests.support.reports import Altered, written

pytestmark = pytest.mark.xdist_group("chromium")


@pytest.fixture(autouse=True)
def _browser(processes):
    need_chromium()


def test_it_has_an_opening_a_contents_page_and_each_cause_in_full(repaired, tmp_path):
    (tmp_path / "logo.png").write_bytes(picture())
    repaired.write_report("report.pdf", title="Spring review", author="Our firm", logo="logo.png")
    data = (tmp_path / "report.pdf").read_bytes()
    reader, pages = PdfReader(io.BytesIO(data)), pdf_pages(data)
    assert reader.metadata.title.startswith("Spring review: 127.0.0.1")
    assert len(reader.pages[0].images) == 1
    for words in ("Prepared by Our firm", "What has improved", *(one.words.do for one in opening_of(repaired).tasks)):
        assert squeezed(words) in pages[0]
    assert "Contents" in pages[1]
    assert all(f"{number}of{len(pages)}" in text for number, text in enumerate(pages, 1))

    page_of = {name: reader.get_destination_page_number(one) + 1 for name, one in reader.named_destinations.items()}
    linked = {link.get_object()["/Dest"] for link in reader.pages[1]["/Annots"]}
    assert f"Whatwasnotchecked{page_of['/not-checked']}" in pages[1]
    for cause in repaired.causes():
        assert squeezed(cause.title) in "".join(pages[3:])
        assert squeezed(cause.fix) in "".join(pages[3:])
        if not cause.accepted:
            number = page_of[f"/cause-{cause.id}"]
            assert f"/cause-{cause.id}" in linked
            assert squeezed(cause.title) in pages[number - 1]
            assert re.search(rf"{re.escape(squeezed(cause.title)[:30])}.*?{number}", pages[1])
    assert "Itcomesbackinspring." in "".join(pages)
    assert not re.search(r"Seepage00", pages[0])


def test_the_longest_opening_fits_one_page_and_a_sites_text_fetches_nothing(repaired, serve):
    other = serve({})
    markup = f'<img src="{other.url("/a.png")}"><link rel=stylesheet href="{other.url("/a.css")}">'
    audit = Altered(
        repaired,
        summary=replace(repaired.summary, site="W" * 200, status="partial", stop_reason="throttled"),
        report_options=ReportOptions(title="W " * 50, author="W " * 50),
        segment_name="Wide " * 20,
        causes=lambda: (replace(one, title=markup) for one in repaired.causes()),
    )
    pages = pdf_pages(written(pdf.write, audit))
    assert "Whathasimproved" in pages[0]
    assert "onepartofthesite:WideWide" in pages[0]
    assert "Contents" in pages[1]
    assert squeezed(markup) in "".join(pages)
    assert other.log == []


def test_a_browser_that_does_not_start_leaves_the_last_report(repaired, tmp_path):
    (tmp_path / "report.pdf").write_text("the last one")
    repaired.report_options = ReportOptions(browser="false")
    with pytest.raises(siteproof.SiteproofError, match="Chromium did not print the PDF"):
        repaired.write_report("report.pdf")
    assert (tmp_path / "report.pdf").read_text() == "the last one"
