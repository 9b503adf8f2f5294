"""The everyday questions that each list answers in one click."""

from collections.abc import Iterator
from typing import NamedTuple

from siteproof.model.lists.columns import ListName
from siteproof.server.dashboard.explorer.filters import Filter
from siteproof.server.dashboard.explorer.state import ListState

_INDEXABLE = Filter("indexable", "is", "yes")
_BROKEN = Filter("broken", "is", "yes")
_REDIRECTED = (Filter("status", "ge", "300"), Filter("status", "lt", "400"))

# A question is some filters, or the name of a kind of page.
_QUESTIONS: dict[ListName, dict[str, tuple[Filter, ...] | str]] = {
    "pages": {
        "Indexable": (_INDEXABLE,),
        "Not indexable": (Filter("indexable", "is", "no"),),
        "Broken": "broken",
        "Redirects": "redirect",
        "Deeper than 2 clicks": (Filter("depth", "gt", "2"),),
        "With findings": (Filter("findings", "gt", "0"),),
        "No title": (Filter("title_length", "is", "0"),),
        "Title over 60 characters": (Filter("title_length", "gt", "60"),),
        "No description": (Filter("description_length", "is", "0"),),
        "No H1": (Filter("h1", "empty"), Filter("word_count", "filled")),
        "Under 200 words": (Filter("word_count", "lt", "200"),),
        "No links to it": (Filter("inlinks", "is", "0"),),
        "Not in a sitemap": (Filter("in_sitemap", "is", "no"),),
        "Slower than 1 s": (Filter("response_ms", "gt", "1000"),),
        "Not read": "unread",
    },
    "issues": {"Open": (Filter("accepted", "is", "no"),), "Accepted": (Filter("accepted", "is", "yes"),)},
    "links": {
        "Broken": (_BROKEN,),
        "Redirected": _REDIRECTED,
        "Internal": (Filter("internal", "is", "yes"),),
        "External": (Filter("internal", "is", "no"),),
        "In the content": (Filter("place", "empty"),),
        "Nofollow": (Filter("rel", "contains", "nofollow"),),
        "No text": (Filter("text", "empty"),),
    },
    "assets": {
        "Broken": (_BROKEN,),
        "Images": (Filter("kind", "is", "image"),),
        "Scripts": (Filter("kind", "is", "script"),),
        "Stylesheets": (Filter("kind", "is", "stylesheet"),),
        "Over 100 KB": (Filter("size", "gt", "100000"),),
        "On other sites": (Filter("internal", "is", "no"),),
        "Redirected": _REDIRECTED,
    },
}


class QuickFilter(NamedTuple):
    label: str
    is_on: bool
    toggled: ListState


def quick_filters(state: ListState) -> Iterator[QuickFilter]:
    """Yield each question of the list. One that is turned on replaces any filter that would contradict it."""
    for label, question in _QUESTIONS[state.name].items():
        if isinstance(question, str):
            is_on = state.options.get("kind") == question
            yield QuickFilter(label, is_on, state.having(kind=None if is_on else question))
        elif set(question) <= set(state.filters):
            yield QuickFilter(label, True, state.without(*question))
        else:
            rivals = (one for one in state.filters if any(one[:2] == new[:2] for new in question))
            yield QuickFilter(label, False, state.without(*rivals).having(question))
