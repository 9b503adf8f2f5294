"""Tells a change of the site from a change in whom a rule judges, when a page only got another type or intent.

A page's type rests on the rest of the site, on how much of it was read, and on the version of siteproof.
"""

import numpy as np

from siteproof.analysis.diff.side import Hashes, Occurrences, Side
from siteproof.analysis.id_sets import among
from siteproof.model.results.findings import Judged
from siteproof.model.results.rule_traits import Traits
from siteproof.store.audit.packing import Ids, Mask


def was_spared(rule_id: str, traits: Traits, findings: Occurrences, finder: Side, other: Side) -> Mask:
    """Return a mask of the findings of `finder` that `other` lacks for the type or intent that it gave a page."""
    own_ids, ids = finder.ids_of(findings.page), other.ids_of(findings.page)
    if traits.site_wide:
        return np.zeros(len(ids), dtype=bool)
    is_retyped = _is_set_aside(findings.page, finder, other)
    if traits.by_page_type:
        is_retyped |= finder.roles.page_type[own_ids] != other.roles.page_type[ids]
        is_retyped |= finder.roles.is_not_for_search[own_ids] != other.roles.is_not_for_search[ids]
    was_skipped = other.history.verdicts(rule_id, other.urls.size)[ids] == Judged.NO_SUBJECT
    if traits.by_page_type and traits.hides_page:  # A page that is hidden as it was cannot have passed.
        was_skipped |= ~other.roles.is_indexable[ids]
    spared: Mask = is_retyped & was_skipped & (ids != 0) & _is_treated_alike(own_ids, ids, finder, other)
    if traits.compares_pages:
        spared |= among(findings.cause, findings.cause[spared])
    if traits.spares_targets:
        is_target_aside = _is_set_aside(findings.target, finder, other)
        for position in np.flatnonzero(is_target_aside).tolist():
            target = int(other.ids_of(findings.target[position : position + 1])[0])
            spared[position] |= other.history.refers_to(int(ids[position]), target)
    return spared


def _is_set_aside(urls: Hashes, finder: Side, other: Side) -> Mask:
    """Return a mask of the URLs that `other` took as not meant for search, and `finder` did not."""
    return other.roles.is_not_for_search[other.ids_of(urls)] & ~finder.roles.is_not_for_search[finder.ids_of(urls)]


def _is_treated_alike(own_ids: Ids, ids: Ids, finder: Side, other: Side) -> Mask:
    """Return a mask of the pages whose status, indexability and place in the sitemap the site has not changed."""
    is_alike: Mask = finder.status[own_ids] == other.status[ids]
    is_alike &= finder.roles.is_indexable[own_ids] == other.roles.is_indexable[ids]
    is_alike &= finder.roles.is_disallowed[own_ids] == other.roles.is_disallowed[ids]
    if finder.record.sitemaps.is_whole and other.record.sitemaps.is_whole:
        is_alike &= finder.in_sitemap[own_ids] == other.in_sitemap[ids]
    # A carried finding was made before `finder`, which then says nothing of its page.
    return is_alike | ((finder.status[own_ids] < 0) & ~finder.roles.is_disallowed[own_ids] & finder.with_carried)
