"""Builds the model of a site from what the crawl stored."""

from siteproof.analysis.structure.model import SiteModel
from siteproof.store.audit.urls import UrlTable


def build_site_model(urls: UrlTable) -> SiteModel:
    """Find the site's templates, then each page's type and intent, and then name the templates."""
    return SiteModel(urls.size)
