"""Finds a site's templates."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from siteproof.analysis.structure.components.locator import Locator
from siteproof.analysis.structure.components.prose import Usage
from siteproof.analysis.structure.model import NO_TEMPLATE, SiteModel, Template
from siteproof.analysis.structure.templates.clustering import Clusters
from siteproof.analysis.structure.templates.ids import template_ids
from siteproof.analysis.structure.templates.splitting import Purposes, split_by_purpose
from siteproof.analysis.structure.templates.survey import UrlSurvey
from siteproof.store.queries.skeletons import StoredStructure

_UNREACHED = 2**31


def find_templates(
    stored: StoredStructure, model: SiteModel, clusters: Clusters, purposes: Purposes, depth: NDArray[np.int32]
) -> None:
    """Give the model its templates, the largest first. `depth` has the click depth of each URL id.

    The templates have their ids. Their types and names are still to be found.
    """
    split = split_by_purpose(clusters, purposes)
    model.template[clusters.page_ids] = split.templates
    surveys = [UrlSurvey() for _ in split.cluster]
    for url_id, url in stored.urls():
        clicks = depth.item(url_id)
        surveys[model.template.item(url_id)].add(url_id, url, _UNREACHED if clicks < 0 else clicks)

    order = np.array(sorted(range(len(surveys)), key=lambda one: (-surveys[one].pages, surveys[one].examples)), int)
    position = np.argsort(order)
    model.template[clusters.page_ids] = position[split.templates]
    surveys = [surveys[index] for index in order]
    earlier = ((model.template.item(url_id), old_id) for url_id, old_id in stored.earlier_templates())
    ids = template_ids(
        surveys, [split.page_type[index] for index in order], (one for one in earlier if one[0] != NO_TEMPLATE)
    )
    model.templates = [
        Template(
            template_id,
            pages=survey.pages,
            examples=survey.examples,
            url_patterns=survey.patterns(),
            folder=f"/{survey.section}/" if survey.section and survey.at_top_level < survey.pages else "",
            maker=ids[position[split.maker[index]]],
        )
        for template_id, survey, index in zip(ids, surveys, order, strict=True)
    ]
    pages = Counter[str]()
    for template in model.templates:
        pages[template.maker] += template.pages
    usages = [
        Usage(template.maker, pages[template.maker], clusters.features, clusters.shares[split.cluster[index]])
        for template, index in zip(model.templates, order, strict=True)
    ]
    model.locator = Locator(stored.structures, usages)
