"""A page's images."""

from siteproof.model.findings import Category, Finding, Severity
from siteproof.model.page import Page
from siteproof.rules.base import Findings, cross_page_rule
from siteproof.rules.site import Site
from siteproof.rules.subjects import content_page

_ALT_TEXT = "https://www.w3.org/WAI/tutorials/images/decision-tree/"


@cross_page_rule(
    "image-alt-missing", Severity.MEDIUM, Category.IMAGES, applies=content_page, source=_ALT_TEXT, whole_page=True
)
def image_alt_missing(page: Page, site: Site) -> Findings:
    """An image has no alt attribute.

    Screen readers fall back on the file's name, and image search has less to go on. Tracking pixels, and images
    that ARIA marks as decoration, need none.

    Fix: add alt text that says what the image shows, or alt="" if it is only decoration.
    """
    for image in page.html.images_without_alt:
        if url := image.value:
            fault = f"The image {site.short(url)} has no alt attribute"
            yield Finding(f"{fault}.", at=image, target=url, cause=fault)
        else:  # It is inline data, or a script fills it in.
            yield Finding("An image has no alt attribute.", at=image, key=image.snippet)
