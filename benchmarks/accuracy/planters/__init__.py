"""A planter for each rule, written from what such faults look like on real sites and not from the rule's code."""

from benchmarks.accuracy.planters import (
    absences,
    accessibility,
    canonicals,
    content,
    indexing,
    international,
    links,
    metadata,
    page_types,
    responses,
    security,
    sitemaps,
    speed,
    structured_data,
    trust,
    urls,
)

_MODULES = (
    indexing,
    canonicals,
    sitemaps,
    responses,
    links,
    metadata,
    content,
    urls,
    international,
    structured_data,
    speed,
    security,
    accessibility,
    trust,
    absences,
    page_types,
)
PLANTERS = {planter.rule: planter for module in _MODULES for planter in module.PLANTERS}
