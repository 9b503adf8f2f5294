"""Applies the config's [[template]] tables, which rename templates and correct their types."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from siteproof.analysis.structure.model import SiteModel, Template
from siteproof.model.config.rule_config import TemplateChange
from siteproof.model.text import printable, shorten
from siteproof.model.url.parsing import path_and_query
from siteproof.model.url.secrets import mask_secrets

Pages = Callable[[], Iterable[tuple[int, str]]]
"""Gives the id and URL of each page that has a template."""


def apply_overrides(model: SiteModel, changes: Sequence[TemplateChange], pages: Pages) -> list[str]:
    """Change the templates, and return a warning for each table that matches none. A later table wins."""
    warnings = []
    for change in changes:
        chosen = _chosen(model, change, pages)
        for template in chosen:
            template.name = change.name or template.name
            if change.page_type:
                template.page_type, template.is_type_configured = change.page_type, True
        if not chosen:
            key, value = ("id", change.id) if change.id else ("example", change.example)
            key, value = (key, value) if value else ("url", ", ".join(change.url))
            warnings.append(
                f'The [[template]] with the {key} "{shorten(mask_secrets(printable(value)), 80)}" matched no template. '
                "Run `siteproof templates` to list them."
            )
    return warnings


def _chosen(model: SiteModel, change: TemplateChange, pages: Pages) -> list[Template]:
    """Return the templates of which most pages match, or else the one with the most pages that do."""
    if change.id:
        return [template for template in model.templates if template.id == change.id]
    matches = change.covers if change.url else lambda url: change.example in (url, path_and_query(url))
    counts = Counter(model.template.item(url_id) for url_id, url in pages() if matches(url))
    mostly = sorted(index for index, count in counts.items() if 2 * count > model.templates[index].pages)
    best = sorted(counts, key=lambda index: (-counts[index], index))[:1]
    return [model.templates[index] for index in mostly or best]
