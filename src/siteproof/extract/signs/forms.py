"""Reads what a page's forms are for."""

from turbohtml import Element

from siteproof.extract.dom.parsed import ParsedPage
from siteproof.model.markup.signs import Signs, url_keys
from siteproof.model.url.query import parameters

_TEXT_TYPES = ("text", "search", "")
_TYPED_FIELDS = "textarea,input:is([type=email i],[type=password i],[type=text i],:not([type])):not([value='1'])"
_OUTSIDE_CONTENT = "nav,aside,dialog,[role=dialog],[role=navigation],.modal,[hidden]"
_MAX_FORMS = 30
_MAX_FIELDS = 200
_MIN_EDITED_CHARS = 20


def read_forms(parsed: ParsedPage, main: Element, signs: Signs) -> None:
    """Record the search fields of the whole page, and the passwords, editors and POST forms of its main content."""
    fields = [(field, (field.attr("type") or "").lower()) for field in parsed.by_tag("input")[:_MAX_FIELDS]]
    if fields:
        _read_search_fields(parsed, [field for field, kind in fields if kind in _TEXT_TYPES], signs)
        signs.passwords = sum(kind == "password" and _is_content(field, main) for field, kind in fields)
    for area in parsed.by_tag("textarea")[:_MAX_FORMS]:
        signs.editors += len(area.text.strip()) >= _MIN_EDITED_CHARS and _is_content(area, main)
    for form in parsed.by_tag("form")[:_MAX_FORMS]:
        signs.post_forms += is_post(form) and asks_for_text(form) and _is_content(form, main)


def is_post(form: Element) -> bool:
    return (form.attr("method") or "").lower() == "post"


def asks_for_text(form: Element) -> bool:
    """Whether the form has a field to type in, other than a quantity."""
    return form.select_one(_TYPED_FIELDS) is not None


def action_of(parsed: ParsedPage, form: Element) -> str:
    """Return where a form is sent, without any query."""
    return (parsed.web_url(form.attr("action") or "") or parsed.url).partition("?")[0]


def _read_search_fields(parsed: ParsedPage, fields: list[Element], signs: Signs) -> None:
    """Record the search forms, and the parameters that they show. A search form is a GET form with one text field."""
    forms = [field.closest("form") for field in fields]
    query = dict(parameters(parsed.url)) if "?" in parsed.url else {}
    searches: list[str] = []
    echoed = []
    for field, form in zip(fields, forms, strict=True):
        name = (field.attr("name") or "").lower()
        if not name or form is None or is_post(form) or (forms.count(form) > 1 and field.attr("type") != "search"):
            continue
        action = action_of(parsed, form)
        if action != parsed.url.partition("?")[0]:  # A form that a script handles has no action.
            searches += (f"{action}?", f"{action}?{name}")
        if (value := query.get(name, "").strip()) and value == (field.attr("value") or "").strip():
            echoed.append(name[:100])
    signs.search_keys, signs.echoed = url_keys(searches), tuple(dict.fromkeys(echoed))


def _is_content(element: Element, main: Element) -> bool:
    for ancestor in element.ancestors:
        if ancestor == main:
            return True
        if isinstance(ancestor, Element) and ancestor.matches(_OUTSIDE_CONTENT):
            break
    return False
