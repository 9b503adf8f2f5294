"""Makes the copy of a page's HTML that an audit keeps."""

import codecs

from siteproof.extract.dom.document import parse_html
from siteproof.extract.headers import declared_charset
from siteproof.extract.text.content import UNSEEN_TAGS
from siteproof.extract.text.credentials import mask_credentials
from siteproof.extract.text.tokens import mask_tokens
from siteproof.model.facts.response import Headers, header_values
from siteproof.model.facts.source import Source


def read_source(body: bytes, encoding: str, headers: Headers, text: str = "", joined_text: str = "") -> Source:
    """Return a document and its visible text with their tokens masked. Its credentials must be masked already."""
    texts = [one.encode(errors="replace") for one in (text, joined_text)]
    if encoding == "UTF-8":
        body = body.removeprefix(codecs.BOM_UTF8)
    else:
        import turbohtml.detect  # noqa: F401 (it registers the parser's own decoders as codecs)

        body = body.decode(f"whatwg-{encoding.lower()}").removeprefix("\ufeff").encode(errors="replace")
    if encoding.startswith("UTF-16"):  # Its credentials could not be recognised before.
        body, *texts = (mask_credentials(one)[0] for one in (body, *texts))
    if b"\r" in body:
        body = body.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    cookies = [one.partition(";")[0].partition("=")[2].strip(' "') for one in header_values(headers, "set-cookie")]
    html, tokens = mask_tokens(body, cookies)
    if html is not body:  # Otherwise the text has no secret either.
        known = [token.text for token in tokens]
        texts = [mask_tokens(one, known)[0] for one in texts]
    return Source(html, texts[0], texts[1], tokens=tokens)


def read_error_source(body: bytes, headers: Headers, *, truncated: bool) -> Source:
    """Return the HTML of an error page, with its secrets masked."""
    body = mask_credentials(body)[0]
    document, was_cut = parse_html(body, declared_charset(headers))
    document.remove(",".join((*UNSEEN_TAGS, "template")))
    source = read_source(
        body, document.encoding or "UTF-8", headers, " ".join(document.stripped_strings), document.text
    )
    source.truncated, source.tokens = truncated or was_cut, []
    return source
