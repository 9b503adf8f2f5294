"""Reads what a page gives away, or sends unprotected."""

import re
from collections.abc import Iterator, Sequence

from turbohtml import Element

from siteproof.extract.dom.parsed import FORM_ACTIONS, ParsedPage
from siteproof.extract.dom.places import CODE_SAMPLES, first_of_each, located
from siteproof.extract.text.credentials import Credential
from siteproof.model.markup.located import Located
from siteproof.model.text import collapse
from siteproof.model.url.secrets import MASK

_MAX_FORMS = 1000
_STARS = re.compile(r"\*{3,}")
# This identifies a masked secret: the characters before the stars give its kind, and the star count says which one.
_MASKED_END = re.compile(r"[^*]{4}\*{3,}")


def read_exposure(parsed: ParsedPage, credentials: Sequence[Credential]) -> None:
    """Record a page's leaked secrets, its forms that are sent over http, and its first password field."""
    exposure = parsed.html.exposure
    if credentials:
        exposure.secrets = _outside_code_samples(parsed, credentials)
    if forms := [*parsed.by_tag("form"), *parsed.by_selector(FORM_ACTIONS)][:_MAX_FORMS]:
        exposure.http_forms = first_of_each(parsed, _sent_over_http(forms, parsed))
    for field in parsed.by_tag("input"):
        if (field.attr("type") or "").lower() == "password":
            exposure.password_field = located(parsed, "", field)
            break


def _outside_code_samples(parsed: ParsedPage, credentials: Sequence[Credential]) -> list[Located]:
    """Return evidence for each distinct secret that no code sample shows."""
    samples = parsed.document.select(f":is({CODE_SAMPLES}):not(:is({CODE_SAMPLES}) *)")
    shown = " ".join(" ".join(sample.text.split()) for sample in samples)
    # A sample is often repeated in the page's scripts, or in its copy button, so one place in a sample clears all.
    masks = set(_MASKED_END.findall(shown))
    cleared = {(one.kind, one.number) for one in credentials if not masks.isdisjoint(_MASKED_END.findall(_text(one)))}
    secrets: dict[tuple[str, int], Located] = {}
    for one in credentials:
        if (secret := (one.kind, one.number)) not in cleared and secret not in secrets:
            secrets[secret] = Located(one.kind, one.line, _STARS.sub(MASK, _text(one))[:200])
    return list(secrets.values())


def _text(credential: Credential) -> str:
    return collapse(credential.masked, 1000)


def _sent_over_http(forms: Sequence[Element], parsed: ParsedPage) -> Iterator[tuple[str, Element]]:
    for form in forms:
        action = (form.attr("action" if form.tag == "form" else "formaction") or "").strip()
        if action[:5].lower() == "http:" and (url := parsed.web_url(action)) and url.startswith("http:"):
            yield url, form
