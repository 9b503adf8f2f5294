"""Finds a site's templates."""

import numpy as np
from numpy.typing import NDArray

from siteproof.analysis.structure.components.locator import Locator
from siteproof.analysis.structure.components.prose import Usage
from siteproof.analysis.structure.model import NO_TEMPLATE, SiteModel, Template
from siteproof.analysis.structure.templates.clustering import cluster
from siteproof.analysis.structure.templates.ids import template_ids
from siteproof.analysis.structure.templates.overrides import apply_overrides
from siteproof.analysis.structure.templates.survey import UrlSurvey
from siteproof.store.audit.file import AuditFile
from siteproof.store.queries.skeletons import StoredStructure

_UNREACHED = 2**31


def find_templates(file: AuditFile, model: SiteModel, depth: NDArray[np.int32]) -> None:
    """Give the model its templates, the largest first. `depth` has the click depth of each URL id.

    The templates have their ids, and what the config says of them. Their types and names are still to be found.
    """
    stored = StoredStructure(file)
    clusters = cluster(stored.skeletons(), stored.skeletons_of)
    model.template[clusters.page_ids] = clusters.groups
    surveys = [UrlSurvey() for _ in clusters.shares]
    for url_id, url in stored.urls():
        clicks = depth.item(url_id)
        surveys[model.template.item(url_id)].add(url_id, url, _UNREACHED if clicks < 0 else clicks)

    order = np.array(sorted(range(len(surveys)), key=lambda one: (-surveys[one].pages, surveys[one].examples)), int)
    model.template[clusters.page_ids] = np.argsort(order)[clusters.groups]
    surveys = [surveys[index] for index in order]
    earlier = ((model.template.item(url_id), old_id) for url_id, old_id in stored.earlier_templates())
    ids = template_ids(surveys, (one for one in earlier if one[0] != NO_TEMPLATE))
    model.templates = [
        Template(
            template_id,
            pages=survey.pages,
            examples=survey.examples,
            url_patterns=survey.patterns(),
            folder=f"/{survey.section}/" if survey.section and survey.at_top_level < survey.pages else "",
        )
        for template_id, survey in zip(ids, surveys, strict=True)
    ]
    usages = [
        Usage(template.id, template.pages, clusters.features, shares)
        for template, shares in zip(model.templates, clusters.shares[order], strict=True)
    ]
    model.locator = Locator(stored.structures, usages)
    model.warnings += apply_overrides(model, file.rule_config().template, stored.urls)
