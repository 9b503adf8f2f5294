"""Names templates as a person would, with no two alike."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

from siteproof.analysis.structure.model import Template
from siteproof.model.results.structure import PageType
from siteproof.model.text import shorten
from siteproof.model.url.parsing import path_and_query
from siteproof.model.url.secrets import mask_secrets

_MAX_PATH_CHARS = 60
_NOUNS = {
    PageType.HOME: "home pages",
    PageType.ARTICLE: "articles",
    PageType.PRODUCT: "product pages",
    PageType.LISTING: "listings",
    PageType.FACET: "filter pages",
    PageType.SEARCH: "search pages",
    PageType.ACCOUNT: "account pages",
    PageType.TOOL: "tool pages",
    PageType.ERROR: "error pages",
    PageType.OTHER: "pages",
}
# For these, where they are says more than the noun alone.
_NAMED_BY_FOLDER = (PageType.ARTICLE, PageType.LISTING, PageType.OTHER)


def name_templates(templates: Sequence[Template]) -> None:
    """Give each template the shortest name that no other would have. A name from the config is the first choice."""
    configured = {template.name for template in templates}
    choices = [_names(template) for template in templates]
    given = [bool(template.name) for template in templates]
    names = [next(one) for one in choices]
    while True:
        uses, seen = Counter(names), set[str]()
        repeated = []
        for index, name in enumerate(names):
            if given[index]:  # Of the templates that one [[template]] names, the largest keeps the name.
                is_taken = name in seen
                seen.add(name)
            else:
                is_taken = uses[name] > 1 or name in configured
            if is_taken:
                repeated.append(index)
        if not repeated:
            break
        for index in repeated:
            names[index] = next(choices[index])
    for template, name in zip(templates, names, strict=True):
        template.name = name


def _names(template: Template) -> Iterator[str]:
    """Yield ever longer names for a template."""
    noun, example = template.name or _NOUNS[template.page_type], _shown(path_and_query(template.examples[0]))
    if template.name:
        yield noun
    elif template.pages == 1:
        if template.page_type is PageType.HOME:
            yield "the home page"
        yield f"the page {example}"
    elif template.page_type is not PageType.OTHER and not (template.folder and template.page_type in _NAMED_BY_FOLDER):
        yield noun
    if template.folder:
        yield f"{noun} under {_shown(template.folder)}"
    if len(template.url_patterns) == 1 and template.url_patterns[0].strip("/*"):
        yield f"{noun} at {_shown(template.url_patterns[0])}"
    yield f"{noun} like {example}"
    for number in count(1):
        yield f"{noun} like {example} ({template.id}{'+' * (number - 1)})"


def _shown(path: str) -> str:
    return shorten(mask_secrets(path), _MAX_PATH_CHARS)
