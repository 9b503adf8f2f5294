"""Writes CSS selectors for the elements of a page."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from siteproof.analysis.structure.components.tree import Tree
from siteproof.model.structure.class_names import lasting_name
from siteproof.model.structure.outline import LIST_MARKUP, TEXT_MARKUP
from siteproof.model.url.secrets import mask_secrets

_UNSAFE_IN_NAME = re.compile(r"^-?\d|^-$|[^\w-]", re.ASCII)
_UNSAFE_IN_STRING = re.compile(r'["\\<>\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]')
_BY_NUMBER = re.compile(r"\\[\da-f]+ ")
_KEY_ATTRIBUTES = ("name", "property", "http-equiv", "rel", "hreflang", "type")
_LEFT_OUT = frozenset((*TEXT_MARKUP, *LIST_MARKUP))
_NEVER_LEFT_OUT = frozenset({"html", "head", "body", "title", "meta", "link", "script", "h1", "nav"})
_LANDMARKS = frozenset({"head", "body", "header", "footer", "main", "nav", "aside", "form", "article", "table"})


def escape_name(name: str) -> str:
    """Escape a tag, class or id. Letters outside ASCII need no escape."""
    return _UNSAFE_IN_NAME.sub(_escape_in_name, name)


def _escape_in_name(found: re.Match[str]) -> str:
    before, char = found[0][:-1], found[0][-1]
    if not char.isascii() and char.isalnum():
        return found[0]
    is_punctuation = char.isascii() and char.isprintable() and not char.isalnum() and char not in " <>"
    return before + (f"\\{char}" if is_punctuation else f"\\{ord(char):x} ")


def attribute_selector(name: str, value: str) -> str:
    escaped = _UNSAFE_IN_STRING.sub(lambda found: f"\\{ord(found[0]):x} ", value)
    return f'[{name}="{escaped}"]'


@lru_cache(maxsize=4096)
def is_safe(text: str) -> bool:
    """Whether a site's text can go into a selector. Outputs would mask a secret, and it would then select nothing."""
    return "\ufffd" not in text and "***" not in text and mask_secrets(text) == text


def _is_plain(qualifier: str) -> bool:
    """Whether a qualifier is safe and has no escape by number, whose closing space is easily lost in copying."""
    return is_safe(qualifier) and not _BY_NUMBER.search(qualifier)


class Selectors:
    """Writes the selectors of one page."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._first_text = min((one for one, links in tree.outline.folds.items() if not links), default=len(tree.tags))
        self._counts: dict[str, Counter[str]] = {}
        self._numbers: dict[tuple[int, str], dict[int, int]] = {}

    def of_element(self, index: int) -> str:
        """Return a selector for this element alone: the path to it from the nearest one that is unique by itself."""
        tree, steps = self._tree, list[str]()
        for one in reversed(tree.path(index)):
            if unique := self._unique(one):
                return " > ".join([unique, *reversed(steps)])
            steps.append(self._among_siblings(one))
        return " > ".join(reversed(steps))

    def of_kind(self, index: int) -> str:
        """Return a selector for this element and its repeats, on any page. It has no positions."""
        tree, steps = self._tree, list[str]()
        for one in reversed(tree.path(index)):
            tag = tree.tags[one]
            is_only = tag in _LANDMARKS and len(tree.with_tag(tag)) == 1
            steps.append(step := tag if is_only and tag in ("header", "footer", "main") else self.step(one))
            if is_only or step != escape_name(tag):
                break
        return " > ".join(reversed(steps))

    def within(self, path: list[int]) -> str:
        """Return a selector for the end of a path, to follow one for the parent of its start."""
        steps: list[str] = []
        for one in reversed(path):
            steps.insert(0, step := self.step(one))
            if step != escape_name(self._tree.tags[one]):
                return " > ".join(steps)
        return f"> {' > '.join(steps)}"

    def step(self, index: int) -> str:
        """Return an element's tag with what best says what it is, and does not change from page to page."""
        tree = self._tree
        tag, attributes = tree.tags[index], tree.attributes(index)
        if tag in ("html", "head", "body"):
            return tag
        written_id = attributes.get("id", "")
        if literal := tree.classes(index).literal:
            qualifier = f".{escape_name(literal)}"
        elif written_id and tag != "section" and lasting_name(written_id) == written_id.lower():
            qualifier = f"#{escape_name(written_id)}"
        else:
            names = (name for name in (*_KEY_ATTRIBUTES, "role") if name in attributes and tag != "a")
            qualifier = next((attribute_selector(name, attributes[name]) for name in names), "")
        return escape_name(tag) + (qualifier if _is_plain(qualifier) else "")

    def _unique(self, index: int) -> str:
        """Return a selector of one step that matches no other element of the outline, or "" if there is none."""
        tag = self._tree.tags[index]
        if tag in _LEFT_OUT or (index > self._first_text and tag not in _NEVER_LEFT_OUT):
            return ""  # The outline may lack an element before it that would match too.
        if tag not in self._counts:
            alike = self._tree.with_tag(tag)
            self._counts[tag] = Counter(one.lower() for other in alike for one in self._matching(other))
        counts = self._counts[tag]
        is_telling = tag in _LANDMARKS or tag in ("html", "title", "h1", "base")
        choices = ([""] if is_telling else []) + list(self._qualifiers(index))
        return next((escape_name(tag) + one for one in choices if counts[one.lower()] == 1), "")

    def _among_siblings(self, index: int) -> str:
        tree = self._tree
        tag, parent = tree.tags[index], tree.parents[index]
        if (numbers := self._numbers.get((parent, tag))) is None:
            alike = (one for one in tree.children[parent] if tree.tags[one] == tag)
            numbers = self._numbers[parent, tag] = {one: number for number, one in enumerate(alike, 1)}
        if len(numbers) <= 1:
            return escape_name(tag)
        literal = tree.classes(index).literal
        if literal and len(numbers) < 20 and _is_plain(escape_name(literal)):
            others = (tree.outline.classes[one].lower().split() for one in numbers if one != index)
            if not any(literal.lower() in names for names in others):
                return f"{escape_name(tag)}.{escape_name(literal)}"
        return f"{escape_name(tag)}:nth-of-type({numbers[index]})"

    def _qualifiers(self, index: int) -> Iterator[str]:
        """Yield what may follow an element's tag to single it out, the best first."""
        tree = self._tree
        attributes = tree.attributes(index)
        choices = [attribute_selector(name, attributes[name]) for name in _KEY_ATTRIBUTES if name in attributes]
        choices = [] if tree.tags[index] == "a" else choices
        if (written_id := attributes.get("id")) and lasting_name(written_id):
            choices.append(f"#{escape_name(written_id)}")
        if literal := tree.classes(index).literal:
            choices.append(f".{escape_name(literal)}")
        return filter(_is_plain, choices)

    def _matching(self, index: int) -> tuple[str, ...]:
        """Return every qualifier that an element matches."""
        classes = _class_qualifiers(self._tree.outline.classes[index])
        if not (attributes := self._tree.attributes(index)):
            return classes
        keys = (attribute_selector(name, attributes[name]) for name in _KEY_ATTRIBUTES if name in attributes)
        return (*classes, *keys, f"#{escape_name(attributes.get('id', ''))}")


@lru_cache(maxsize=4096)
def _class_qualifiers(attribute: str) -> tuple[str, ...]:
    return ("", *{f".{escape_name(name)}" for name in attribute.split()})
