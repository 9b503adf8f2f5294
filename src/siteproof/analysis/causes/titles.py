"""Says in a cause's title how far it reaches."""

import re
from functools import cache

from msgspec import Struct

WHERE = "{where} "  # A cause's text may start with this placeholder for its pages.

_PAGE_AS_SUBJECT = re.compile(r"^(The|A) page (?=\w+s |\w+s$)")
_PLURAL_NAME = re.compile(r".*\bpages\b|[\w -]*[a-z]s(?<!ss)( (under|in|like|at) .*| \(.*\))?$")
_PLURALS = {"has": "have", "is": "are", "does": "do"}


class CauseReach(Struct, frozen=True, kw_only=True):
    """The pages that a cause affects, as its title needs to describe them."""

    pages: int
    first_page: str
    is_every_page: bool = False
    is_site: bool = False
    component: str = ""  # As in "the footer".
    template: str = ""  # As in "product pages", if one template has all its pages.
    template_pages: int = 0  # It is 0 if the number says nothing of the fault.


@cache
def default_gap(summary: str) -> str:
    """Turn a rule's summary into the text of a gap, which says what a page lacks.

    Its subject, "The page", becomes a placeholder for the cause's pages, unless a second verb agrees with it.
    """
    gap = summary.removesuffix(".")
    return gap if "," in gap or " its " in gap else _PAGE_AS_SUBJECT.sub(WHERE, gap)


def pages_named(template: str) -> str:
    """Return a template's name as a plural that can follow a number, such as "product pages"."""
    name = template.removeprefix("the ")
    return name if _PLURAL_NAME.match(name) else f'"{name}" pages'


def title_of(text: str, extent: CauseReach, *, is_gap: bool) -> str:
    """Return a cause's title: its text, with the pages or the component that it affects."""
    is_alone = extent.pages == 1 and extent.template and extent.template_pages and not extent.component
    among = f" (1 of {extent.template_pages:,} {extent.template})" if is_alone else ""
    if not text.startswith(WHERE):
        if extent.component:
            return f"{text} (in {extent.component})"
        return f"{text} (on {_describe_pages(extent)})" if is_gap and not extent.is_site else text
    verb, space, rest = text.removeprefix(WHERE).partition(" ")
    if extent.is_site:
        subject = "the site"
    elif extent.component:
        subject = extent.component
    else:
        subject = _describe_pages(extent)
        if extent.pages > 1:
            verb = _plural(verb)
    if not subject.startswith("http"):
        subject = subject[0].upper() + subject[1:]
    return f"{subject} {verb}{space}{rest}{among}"


def _plural(verb: str) -> str:
    """Return the plural form of a verb in the third person singular."""
    if verb in _PLURALS:
        return _PLURALS[verb]
    if verb.endswith("ies") and len(verb) > len("lies"):
        return f"{verb.removesuffix('ies')}y"
    return verb.removesuffix("es" if verb.endswith(("sses", "shes", "tches", "eaches", "xes", "oes")) else "s")


def _describe_pages(extent: CauseReach) -> str:
    if extent.pages == 1:
        return "the home page" if extent.first_page == "/" else extent.first_page
    name = "pages" if extent.is_every_page else extent.template
    if not name:
        return f"{extent.pages:,} pages"
    if not extent.is_every_page and not extent.template_pages:
        return f"{extent.pages:,} {name}"
    if extent.is_every_page or extent.pages >= extent.template_pages:
        return f"both {name}" if extent.pages == 2 else f"all {extent.pages:,} {name}"
    return f"{extent.pages:,} of {extent.template_pages:,} {name}"
