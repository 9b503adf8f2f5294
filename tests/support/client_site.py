"""A small site with faults, notes and an accepted finding, and readers of the reports that a client gets."""

import io
import re
import unicodedata
from html import unescape

from PIL import Image
from pypdf import PdfReader

from tests.support.pages import page
from tests.support.server import redirect

ACCEPT = {"rule": "broken-internal-link", "target": ["/known"], "reason": "It comes back in spring."}
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10">{}<circle cx="5" cy="5" r="4"/></svg>'


def client_routes(*, repaired=False):
    """Return the site's routes. Once it is `repaired`, its page without a title has one."""
    return {
        "/": page("/", "/a", "/b", "/c", "/gone", "/known", "/old"),
        "/a": page("/a", "/", **({} if repaired else {"title": None})),
        "/b": page("/b", "/", description=None, body='<img src="/lost.png" width="1" height="1" alt="A kettle">'),
        "/c": page("/c", "/", head='<meta name="robots" content="noindex">'),
        "/old": redirect("/a"),
    }


def picture(kind="PNG", size=(60, 20)):
    out = io.BytesIO()
    Image.new("RGB", size, "teal").save(out, kind)
    return out.getvalue()


def visible_text(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html.partition("<body>")[2] or html)).split())


def opening_text(html):
    return visible_text(re.search('(?s)<header class="opening".*?</header>', html)[0])


def pdf_pages(data):
    """Return the text of each page, without spaces, which a PDF does not keep as they were."""
    return [squeezed(one.extract_text()) for one in PdfReader(io.BytesIO(data)).pages]


def squeezed(text):
    return "".join(unicodedata.normalize("NFKC", text).split())
