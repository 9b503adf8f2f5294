"""Flattens declarative shadow roots as a browser does, and records which root each element is in."""

from collections import defaultdict

from turbohtml import Document, Element, Node, Text

SHADOW_TEMPLATES = "template:is([shadowrootmode=open i],[shadowrootmode=closed i])"

# The browser's snapshot is flattened already. It puts this attribute on <html>, and on the elements in shadow roots.
_RENDERED_MARK = "data-siteproof-root"
_MAX_ROOTS = 5000


class ShadowRoots:
    """Knows each element's shadow root.

    Each root has its own ids, so a label or an ARIA attribute reaches only those of its own root.
    """

    def __init__(self, document: Document) -> None:
        self._roots: dict[Element, str] = {}
        self._document = document
        if document.root is not None and document.root.attr(_RENDERED_MARK) is not None:
            for element in document.select(f"[{_RENDERED_MARK}]"):
                self._roots[element] = element.attr(_RENDERED_MARK) or ""
                del element.attrs[_RENDERED_MARK]

    def __bool__(self) -> bool:
        return bool(self._roots)

    def root_of(self, element: Element) -> str:
        """Return a name for the element's shadow root, or "" for the document itself."""
        return self._roots.get(element, "")

    def hosts(self) -> set[Element]:
        """Return the elements that have a shadow root."""
        parents = ((element.parent, root) for element, root in self._roots.items() if root)
        return {parent for parent, root in parents if isinstance(parent, Element) and self.root_of(parent) != root}

    def flatten(self) -> None:
        """Put each root in place of its template, with the host's children in its slots."""
        templates = self._document.select(SHADOW_TEMPLATES)[:_MAX_ROOTS]
        names = {template: f"template {number}" for number, template in enumerate(templates)}
        slots: dict[Element, dict[str, Element]] = defaultdict(dict)
        for element in self._document.select("template *") if templates else ():
            parent = element.parent if element.tag == "template" else element
            if isinstance(parent, Element) and (template := parent.closest("template")) in names:
                assert template is not None
                self._roots[element] = names[template]
                if element.tag == "slot":
                    slots[template].setdefault(element.attr("name") or "", element)
        hosts = set()
        for template in templates:
            if isinstance(host := template.parent, Element) and host not in hosts:
                hosts.add(host)
                _fill_slots(host, template, slots[template])
        for template in templates:
            template.replace_with(*[node for content in template for node in content.children], Text(""))


def _fill_slots(host: Element, template: Element, slots: dict[str, Element]) -> None:
    """Move the host's children into their slots.

    A child with no slot stays where it is, since crawlers that read only the HTML still see it.
    """
    assigned: dict[Element, list[Node]] = defaultdict(list)
    for child in list(host):
        name = (child.attr("slot") or "") if isinstance(child, Element) else ""
        if child != template and isinstance(child, Element | Text) and name in slots:
            assigned[slots[name]].append(child)
    for slot, children in assigned.items():
        slot.clear()
        slot.extend(children)
