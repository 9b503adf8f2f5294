"""[report]: the title, author, logo and colour."""

import base64
import io
import random
import re

import pytest
from PIL import Image

import siteproof
from siteproof.inputs.logo import LogoError, logo_url
from siteproof.model.results.report_options import ReportOptions
from siteproof.report.client.branding import branding_of
from siteproof.report.file_names import download_name
from tests.support.client_site import SVG, opening_text, picture


def test_the_config_brands_a_report_and_arguments_outrank_it(repaired_file, tmp_path):
    (tmp_path / "client").mkdir()
    (tmp_path / "client/logo.svg").write_text(SVG.format(""))
    config = tmp_path / "client/siteproof.toml"
    config.write_text('[report]\ntitle = "Spring <review>"\nauthor = "Our firm"\nlogo = "logo.svg"\ncolour = "Navy"')
    with siteproof.open_audit(repaired_file, config=config) as audit:
        audit.write_report("other.html", author="Someone else", colour="0B6E4F")
        audit.write_report("report.html")
    html, other = ((tmp_path / name).read_text() for name in ("report.html", "other.html"))
    assert opening_text(html).startswith("Spring <review>")
    assert "Prepared by Our firm" in opening_text(html)
    assert f'src="data:image/svg+xml;base64,{base64.b64encode(SVG.format("").encode()).decode()}"' in html
    assert "--brand: #000080" in html
    assert "Prepared by Someone else" in opening_text(other)
    assert "--brand: #0b6e4f" in other


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ('[report]\ncolor = "red"', "line 2, is not a key of [report]. Did you mean colour?"),
        ('[report]\ncolour = "red; } body { display: none"', "must be a solid colour"),
        ('[report]\ncolour = "transparent"', "must be a solid colour"),
        ("[report]\ntitle = 3", "must be text"),
        (f'[report]\nauthor = "{"a" * 101}"', "is over 100 characters"),
        ('report = "x"', "must be a table"),
        ('author = "x"', "It belongs under [report]."),
        ('[report]\nlogo = "https://example.com/logo.png"', "was not found"),
        ('[report]\nlogo = "siteproof.toml"', "is not a picture"),
    ],
)
def test_a_bad_table_is_refused(repaired_file, tmp_path, table, words):
    (tmp_path / "siteproof.toml").write_text(table)
    with pytest.raises(siteproof.SiteproofError, match=re.escape(words)):
        siteproof.open_audit(repaired_file).write_report("report.html")
    assert not (tmp_path / "report.html").exists()


def test_a_missing_logo_stops_no_other_format(repaired_file, tmp_path):
    (tmp_path / "siteproof.toml").write_text('[report]\nlogo = "gone.png"')
    with siteproof.open_audit(repaired_file) as audit:
        audit.write_report("report.md")
    assert "Score" in (tmp_path / "report.md").read_text()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF"])
def test_a_picture_is_scaled_down_for_print(kind):
    encoded = logo_url(picture(kind, (2400, 60))).partition(",")[2]
    assert Image.open(io.BytesIO(base64.b64decode(encoded))).size == (1200, 30)


@pytest.mark.parametrize(
    "data",
    [b"", picture()[:50], picture("BMP"), picture() + bytes(500_000), b"<html></html>", b"<svg", b"<svg></svg>"],
    ids=["empty", "cut", "bmp", "large", "html", "broken svg", "no namespace"],
)
def test_what_is_no_usable_picture_is_refused(data):
    with pytest.raises(LogoError):
        logo_url(data)


@pytest.mark.parametrize(
    "inner",
    [
        "<script>1</script>",
        '<g onLoad="1"/>',
        '<image href="other.png"/>',
        '<use xmlns:x="http://www.w3.org/1999/xlink" x:href=" other.svg#a"/>',
        '<a href="javascript:1"/>',
        '<image href="data:image/svg+xml,x"/>',
        "<foreignObject/>",
        '<set attributeName="href" to="other.png"/>',
        '<style>@import "other.css";</style>',
        r"<style>g { fill: \75 RL( 'other.svg') }</style>",
        '<g fill="url(other.svg#a)"/>',
        '<?xml-stylesheet href="other.css"?>',
    ],
)
def test_an_svg_may_not_run_or_fetch_anything(inner):
    with pytest.raises(LogoError, match="has a script"):
        logo_url(SVG.format(inner).encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_svg_may_refer_to_its_own_parts(encoding):
    inner = '<g fill="url( \'#a\')"/><use href="#b"/><image href="data:image/png;base64,AA=="/>'
    svg = '<?xml version="1.0"?><!-- A logo --><!DOCTYPE svg>' + SVG.format(inner)
    assert logo_url(svg.encode(encoding)).startswith("data:image/svg+xml;base64,")


def contrast(*colours):
    def luminance(colour):
        parts = [one / 255 for one in bytes.fromhex(colour[1:])]
        linear = [one / 12.92 if one <= 0.04045 else ((one + 0.055) / 1.055) ** 2.4 for one in parts]
        return sum(weight * one for weight, one in zip((0.2126, 0.7152, 0.0722), linear, strict=True)) + 0.05

    return max(map(luminance, colours)) / min(map(luminance, colours))


def test_text_is_readable_with_any_colour():
    chance = random.Random(1)
    for colour in ("#ffffff", "#000000", "#ffff00", "#777777", *(f"#{chance.randbytes(3).hex()}" for _ in range(200))):
        brand, on_brand, light, dark = re.findall("#[0-9a-f]{6}", branding_of(ReportOptions(colour=colour)).style)
        assert brand == colour
        assert min(contrast(brand, on_brand), contrast(light, "#fdfcfa"), contrast(dark, "#15171b")) >= 4.5, colour


@pytest.mark.parametrize(
    ("site", "start"),
    [
        ("https://example.com/", "example.com"),
        ("http://127.0.0.1:8080/docs/", "127.0.0.1-8080-docs"),
        ("/home/me/clients/dist", "dist"),
        ("C:\\sites\\dist", "dist"),
        ("Чайная 茶 दुकान", "Чайная-茶-दुकान"),
        ('..\\"a";\r\nSet-Cookie: $(b)\u202e', "a-Set-Cookie-b"),
        ("***", "site"),
        ("茶" * 200, "茶" * 26),
    ],
)
def test_a_download_is_named_after_the_site_and_the_date(site, start):
    assert download_name(site, "2030-01-31T09:00:00Z", "report.pdf") == f"{start}-2030-01-31-report.pdf"
