"""Writes the report as a PDF: the opening page, a contents page, and each cause in full."""

import io
from typing import BinaryIO

from markupsafe import Markup

from siteproof.fetch.browser.pdf import print_pdf
from siteproof.report.html.environment import environment, static_text
from siteproof.report.html.writer import STYLES, template_variables
from siteproof.report.source import Reportable

_MAX_PRINTS = 5
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def write(out: BinaryIO, audit: Reportable) -> None:
    """Print the report until its contents page is right, since only printing tells where each part lands."""
    variables = template_variables(audit, with_page_table=False)
    causes, branding = variables["causes"], variables["branding"]
    variables |= {
        "style": Markup("".join(map(static_text, (*STYLES, "pdf.css"))) + branding.style),
        "policy": _POLICY,
        "explained": list(causes.open.explained()),
        "accepted": list(causes.accepted.explained()),
        "within": lambda items, kilobytes: items,
        "page_of": {},
        "tightness": 0,
    }
    template, prints = environment().get_template("pdf.html"), 0

    def revise(pdf: bytes) -> str | None:
        nonlocal prints
        prints += 1
        page_of = _pages_of_anchors(pdf)
        overflows = page_of.get("summary", 0) > 3
        if prints == _MAX_PRINTS or (page_of == variables["page_of"] and not overflows):
            return None
        variables["page_of"] = page_of
        # Long names or wide fonts can push the opening onto a second page. The last prints only settle the numbers.
        variables["tightness"] += overflows and prints < _MAX_PRINTS - 2
        return template.render(variables)

    footer = environment().get_template("pdf_footer.html").render(variables)
    out.write(print_pdf(template.render(variables), footer, revise, audit.report_options.browser))


def _pages_of_anchors(pdf: bytes) -> dict[str, int]:
    """Return the page number of each element that the document links to, by its id."""
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(pdf))
    return {
        name.removeprefix("/"): (reader.get_destination_page_number(place) or 0) + 1
        for name, place in reader.named_destinations.items()
    }
