"""Reads what assistive technology needs of a page."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping

from turbohtml import Element, Namespace

from siteproof.extract.dom.names import has_name, has_naming_attribute, is_hidden, signature
from siteproof.extract.dom.parsed import WITH_ARIA, ParsedPage
from siteproof.extract.dom.places import first_of_each
from siteproof.model.text import collapse

_BUTTON_TYPES = ("submit", "reset", "button", "image")
_REFERENCES = ("aria-labelledby", "aria-describedby", "aria-controls", "aria-owns")
# Tailwind's and Bootstrap's classes that hide a field, unless another class shows it on wider screens.
_HIDDEN_BY_CLASS = ".hidden:not([class*=':']),.d-none:not([class*='d-sm-'],[class*='d-md-'],[class*='d-lg-'])"
_CONTROL_TAGS = ("input", "select", "textarea", "button", "iframe")
_MAX_ELEMENTS = 5000
_MAX_ID_CHARS = 300


def read_ids(parsed: ParsedPage) -> dict[str, set[str]]:
    """Record the ids that repeat, and return all ids by shadow root. The document's own have the key ""."""
    elements = parsed.document.select("[id]")
    values = [(element.attr("id") or "")[:_MAX_ID_CHARS] for element in elements]
    ids = set(values)
    by_root: dict[str, set[str]] = defaultdict(set)
    if len(ids) < len(values) or parsed.shadow_roots:
        repeats = []
        for element, value in zip(elements, values, strict=True):
            seen = by_root[parsed.shadow_roots.root_of(element)]
            # Copies of an inline icon repeat its ids to no harm.
            if value and value in seen and element.namespace is Namespace.HTML:
                repeats.append((value, element))
            seen.add(value)
        parsed.html.controls.repeated_ids = first_of_each(
            parsed, ((collapse(value, 100), one) for value, one in repeats)
        )
        if repeated := {one.value for one in parsed.html.controls.repeated_ids}:
            parsed.html.controls.unnamed_repeats = repeated - _named_ids(parsed, repeated)
    else:
        by_root[""] = ids
    return by_root


def _named_ids(parsed: ParsedPage, ids: set[str]) -> set[str]:
    """Return at least those of the ids that a label, an ARIA attribute or a link of the page names."""
    named = {label.attr("for") or "" for label in parsed.by_tag("label")}
    for element in parsed.by_selector(WITH_ARIA):
        named.update(" ".join(element.attr(name) or "" for name in _REFERENCES).split())
    return named | {one for one in ids if f"#{one}".encode(errors="replace") in parsed.source}


def read_controls(parsed: ParsedPage, ids_by_root: Mapping[str, Container[str]]) -> None:
    """Record the fields, buttons and frames that have no name, and the ARIA attributes that name no element."""
    root_of = parsed.shadow_roots.root_of
    controls = parsed.html.controls
    with_aria = parsed.by_selector(WITH_ARIA)[:_MAX_ELEMENTS]
    inputs = parsed.by_tag("input")[:_MAX_ELEMENTS]
    controls.in_part = max(len(with_aria), sum(len(parsed.by_tag(tag)) for tag in _CONTROL_TAGS)) >= _MAX_ELEMENTS
    labelled = {(root_of(label), label.attr("for")) for label in parsed.by_tag("label") if label.attr("for")}

    def is_labelled(element: Element) -> bool:
        return (root_of(element), element.attr("id")) in labelled or element.closest("label") is not None

    fields = [one for one in inputs if _type_of(one) not in ("hidden", *_BUTTON_TYPES)]
    fields += [*parsed.by_tag("select"), *parsed.by_tag("textarea")][:_MAX_ELEMENTS]
    buttons = [one for one in inputs if _type_of(one) in ("button", "image") and not (one.attr("value") or "").strip()]
    buttons += parsed.by_tag("button")[:_MAX_ELEMENTS]
    buttons += [one for one in with_aria if one.attr("role") == "button" and one.tag not in ("a", "input", "button")]

    if fields:
        controls.unlabelled_fields = first_of_each(
            parsed, _not_hidden(f for f in fields if _needs_label(f) and not is_labelled(f))
        )
    if buttons:
        controls.nameless_buttons = first_of_each(
            parsed, _not_hidden(b for b in buttons if not has_name(b) and not is_labelled(b))
        )
    if frames := parsed.by_tag("iframe")[:_MAX_ELEMENTS]:
        controls.untitled_frames = first_of_each(parsed, _not_hidden(filter(_needs_title, frames)))
    if with_aria:
        controls.broken_references = first_of_each(
            parsed, _broken_references(with_aria, lambda one: ids_by_root.get(root_of(one), ()))
        )


def _not_hidden(elements: Iterable[Element]) -> Iterable[tuple[str, Element]]:
    """Pair each element that is not hidden with its signature."""
    return ((signature(element), element) for element in elements if not is_hidden(element))


def _type_of(field: Element) -> str:
    return (field.attr("type") or "").lower()


def _needs_label(field: Element) -> bool:
    """Whether a user can reach the field, and none of its own attributes names it."""
    is_out_of_reach = field.attr("tabindex") == "-1" or field.attr("disabled") is not None
    # Themes open their menus with a checkbox that a stylesheet hides.
    is_out_of_reach |= "toggle" in (field.attr("class") or "") and field.closest("form") is None
    is_out_of_reach |= field.matches(_HIDDEN_BY_CLASS)
    return not (is_out_of_reach or has_naming_attribute(field) or (field.attr("placeholder") or "").strip())


def _needs_title(frame: Element) -> bool:
    """Whether a user can see the frame, and none of its attributes names it."""
    is_unseen = (
        frame.attr("width") in ("0", "1") or frame.attr("height") in ("0", "1") or frame.attr("tabindex") == "-1"
    )
    return not (is_unseen or has_naming_attribute(frame) or frame.attr("role") in ("none", "presentation"))


def _broken_references(
    elements: list[Element], ids_for: Callable[[Element], Container[str]]
) -> Iterable[tuple[str, Element]]:
    """Yield each ARIA attribute, such as aria-labelledby, none of whose ids exists."""
    for element in elements:
        ids = ids_for(element)
        # What a closed menu or an unselected tab controls is often made only when it opens.
        is_closed = "false" in (element.attr("aria-expanded"), element.attr("aria-selected"))
        is_closed |= element.attr("aria-haspopup") is not None and element.attr("aria-expanded") != "true"
        for name in _REFERENCES:
            wanted = (element.attr(name) or "")[:1000].split()
            if (
                not wanted
                or any(one in ids for one in wanted)
                or (is_closed and name in ("aria-controls", "aria-owns"))
            ):
                continue
            if not is_hidden(element):
                yield f'{name}="{collapse(" ".join(wanted), 100)}"', element
