"""Says what an audit read in the site's own terms: its products or articles, and how many of its filter URLs."""

from siteproof.analysis.graph.final_urls import FinalUrls
from siteproof.analysis.parameters.facets import SiteFacets
from siteproof.analysis.structure.model import SiteModel
from siteproof.model.parameters.variants import Variant
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.results.structure import PageType
from siteproof.model.text import counted, listed, roughly
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import unpack_ids
from siteproof.store.queries.facts import link_rows
from siteproof.store.queries.samples import has_excluded_pages

_NOUNS = {
    Variant.FACET: "filter URL",
    Variant.TOOL: "tool URL",
    Variant.SEARCH: "search URL",
    Variant.DUPLICATE: "duplicate URL",
}
_LISTINGS = {True: ("category", "categories"), False: ("listing", "listings")}  # By whether the site is a shop.


def describe_coverage(
    file: AuditFile, record: CrawlRecord, model: SiteModel, facets: SiteFacets, urls: FinalUrls
) -> str | None:
    """Return a phrase such as "all 218 products and 24 categories, and 40 of some 9,000 filter URLs".

    Return None unless some filter, tool, search or duplicate URLs went unread, since a count of pages then says it all.
    """
    variant, was_read = model.parameters.variant, model.parameters.was_read
    is_variant = (variant > Variant.PAGINATED) & ~urls.in_sitemap
    is_left = is_variant & ~was_read & (~urls.blocked | (facets.set_index >= 0))
    if not is_left.any() or record.sitemaps.skipped:
        return None
    samples = []
    for kind, noun in _NOUNS.items():
        read, left = (int((mask & is_variant & (variant == kind)).sum()) for mask in (was_read, is_left))
        total = max(read + left, sum(one.reach for one in facets.sets)) if kind is Variant.FACET else read + left
        if left:
            samples.append(f"{read:,} of {roughly(total)} {noun}{'s' * (total != 1)}")
        elif read:
            samples.append(counted(read, noun))
    pages = urls.is_node & ~is_variant
    is_product, is_listing, is_article = (
        pages & (variant != Variant.PAGINATED) & model.is_of_type(one)
        for one in (PageType.PRODUCT, PageType.LISTING, PageType.ARTICLE)
    )
    products, listings, articles = int(is_product.sum()), int(is_listing.sum()), int(is_article.sum())
    if products:  # A shop's categories are the listings of its products, and not those of a product's reviews.
        rows = (unpack_ids(targets) for url_id, targets, _ in link_rows(file) if is_listing[url_id])
        listings = sum(int(is_product[targets].sum()) > 1 for targets in rows)
    named = [
        counted(products, "product") if products else "",
        f"{listings:,} {_LISTINGS[bool(products)][listings > 1]}" if listings else "",
        counted(articles, "article") if articles else "",
    ]
    if others := int(pages.sum()) - products - listings - articles:
        named.append(counted(others, "other page" if any(named) else "page"))
    has_every_page = not record.left_pages and not has_excluded_pages(file)
    own = listed([one for one in named if one]) if any(named) else "no page"
    return f"{'all ' if has_every_page and pages.sum() > 1 else ''}{own}, and {listed(samples)}"
