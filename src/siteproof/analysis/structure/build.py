"""Builds the model of a site from what the crawl stored."""

from siteproof.analysis.graph.final_urls import FinalUrls
from siteproof.analysis.graph.link_graph import Graph
from siteproof.analysis.parameters.site_parameters import SiteParameters
from siteproof.analysis.structure.model import SiteModel, Template
from siteproof.analysis.structure.page_types.assign import assign_page_types
from siteproof.analysis.structure.page_types.site_signs import SiteSigns
from siteproof.analysis.structure.templates.finder import find_templates
from siteproof.analysis.structure.templates.names import name_templates
from siteproof.model.results.stored import CrawlRecord
from siteproof.model.results.structure import TemplateInfo
from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.structure import save_templates
from siteproof.store.audit.urls import UrlTable


def build_site_model(
    file: AuditFile, record: CrawlRecord, urls: UrlTable, final_urls: FinalUrls, graph: Graph
) -> SiteModel:
    """Find the site's templates, then each page's type and intent, and then name the templates."""
    model = SiteModel(urls.size, SiteParameters(file, record, urls, final_urls))
    find_templates(file, model, graph.depth)
    assign_page_types(
        file,
        model,
        SiteSigns(file, final_urls, graph, model.parameters.variant, record.start_url, urls.url_of),
        urls.url_of,
    )
    name_templates(model.templates)
    save_templates(file, map(_record_of, model.templates))
    return model


def _record_of(template: Template) -> TemplateInfo:
    return TemplateInfo(
        id=template.id,
        name=template.name,
        page_type=template.page_type,
        pages=template.pages,
        examples=template.examples,
        url_patterns=template.url_patterns,
    )
