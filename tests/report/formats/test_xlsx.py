import csv
import io
import subprocess
import tempfile

import openpyxl
import pytest
from msgspec.structs import replace

from siteproof.model.lists.columns import LISTS, extracted_column
from siteproof.report.formats import xlsx
from siteproof.report.formats.csv import write_pages
from tests.support.reports import CHANGES, GATE, TITLES, Altered, program, written

SHEETS = ["Summary", "Causes", "Issues", "Pages", "Links", "Redirects", "Templates", "Parameters"]
PRINTABLE_TITLES = {title for path, title in TITLES.items() if path != "/controls"}


def workbook(audit):
    return openpyxl.load_workbook(io.BytesIO(written(xlsx.write, audit)))


def records(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_each_table_is_whole_frozen_and_filtered(hostile):
    book = workbook(hostile)
    assert book.sheetnames == SHEETS
    for name in SHEETS[1:]:
        sheet = book[name]
        assert len(records(sheet)) == len(list(getattr(hostile, name.lower())()))
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", sheet.dimensions)
    assert book["Pages"].column_dimensions["A"].width > 40


def test_the_summary_has_the_score_the_gate_and_the_changes(hostile):
    lines = dict(workbook(Altered(hostile, gate=GATE, changes=CHANGES))["Summary"].values)
    assert (lines["Score, of 100"], lines["new"], lines["accepted"]) == (hostile.summary.score, 7, 1)
    assert lines["new:high"].startswith("Failed.")
    assert "Not checked" in lines
    assert "Left out of this workbook" not in lines


def test_numbers_are_numbers_and_text_is_text(hostile):
    book = workbook(hostile)
    pages = records(book["Pages"])
    assert (pages[0]["status"], pages[0]["depth"], pages[0]["indexable"]) == (200, 0, True)
    assert {page["title"] for page in pages} >= PRINTABLE_TITLES
    cells = [cell for sheet in book for row in sheet.rows for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n", "b"}
    assert not any(cell.hyperlink for cell in cells)


def test_rows_past_the_limit_are_left_to_the_csv(hostile, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_ROWS", 2)
    book = workbook(hostile)
    lines = dict(book["Summary"].values)
    assert len(records(book["Links"])) == len(records(book["Redirects"])) == 2
    assert (
        lines["Links sheet"] == "The sheet has the first 2 rows, which is Excel's limit. The CSV of links has them all."
    )
    assert "Redirects sheet" not in lines


@pytest.mark.parametrize("text", ["a" * 32_768, "😀" * 16_384], ids=["letters", "surrogate pairs"])
def test_a_cell_past_the_limit_is_left_to_the_csv(hostile, text):
    one = replace(next(hostile.pages()), extracted={"long": [text], "fits": [text[1:]]})
    columns = {**LISTS, "pages": (*LISTS["pages"], *map(extracted_column, one.extracted))}
    audit = Altered(hostile, pages=lambda: iter([one]), list_columns=columns.get)
    book = workbook(audit)
    (row,) = records(book["Pages"])
    assert row["extracted.fits"] == text[1:]
    assert row["extracted.long"].endswith("… [cut]")
    assert len(row["extracted.long"].encode("utf-16-le")) <= 2 * 32_767
    assert dict(book["Summary"].values)["Pages sheet"].startswith("1 cell had to be cut")
    assert text.encode() in written(write_pages, audit)


def test_a_failure_leaves_no_temporary_file(hostile, tmp_path, monkeypatch):
    def links():
        yield from hostile.links()
        raise OSError("The disk failed.")

    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with pytest.raises(OSError, match="The disk failed"):
        written(xlsx.write, Altered(hostile, links=links))
    assert list(scratch.iterdir()) == []


@pytest.mark.processes
def test_libreoffice_opens_it_and_works_out_no_formula(hostile, tmp_path):
    soffice = program("soffice", "on Debian: apt install libreoffice-calc")
    (tmp_path / "report.xlsx").write_bytes(written(xlsx.write, hostile))
    every_sheet_in_utf8 = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true,false,false,-1"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", every_sheet_in_utf8, "report.xlsx"]
    subprocess.run(command, check=True, capture_output=True, timeout=180)
    assert {path.name for path in tmp_path.glob("*.csv")} == {f"report-{name}.csv" for name in SHEETS}
    with (tmp_path / "report-Pages.csv").open(encoding="utf-8", newline="") as file:
        pages = list(csv.DictReader(file))
    assert len(pages) == len(list(hostile.pages()))
    assert {page["title"] for page in pages} >= PRINTABLE_TITLES
    assert ",FALSE," in (tmp_path / "report-Causes.csv").read_text(encoding="utf-8")
