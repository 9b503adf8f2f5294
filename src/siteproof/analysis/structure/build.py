"""Builds the model of a site from what the crawl stored."""

from siteproof.analysis.graph.final_urls import FinalUrls
from siteproof.analysis.graph.link_graph import Graph
from siteproof.analysis.parameters.site_parameters import SiteParameters
from siteproof.analysis.structure.model import SiteModel
from siteproof.analysis.structure.page_types.assign import assign_page_types
from siteproof.analysis.structure.page_types.site_signs import SiteSigns
from siteproof.model.results.stored import CrawlRecord
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.urls import UrlTable


def build_site_model(
    file: AuditFile, record: CrawlRecord, urls: UrlTable, final_urls: FinalUrls, graph: Graph
) -> SiteModel:
    """Find the site's templates, then each page's type and intent, and then name the templates."""
    model = SiteModel(urls.size, SiteParameters(file, record, urls, final_urls))
    assign_page_types(file, model, SiteSigns(file, final_urls, graph, record.start_url), urls.url_of)
    return model
