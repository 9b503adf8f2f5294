"""Whether a page is an article, and says who wrote it and when."""

import re

from siteproof.model.facts.jsonld import Item
from siteproof.model.facts.page import Page
from siteproof.model.results.findings import Category, Finding, NotChecked, Seen, Severity
from siteproof.model.results.rule_traits import Traits
from siteproof.model.results.structure import PageType
from siteproof.model.url.parsing import path_of
from siteproof.rules.builtin.structured_data.items import is_forum_post
from siteproof.rules.builtin.structured_data.schema_org import with_subtypes
from siteproof.rules.helpers.sources import APPEARANCE, HELPFUL_CONTENT
from siteproof.rules.helpers.subjects import PAGE_CUT_SHORT, searchable
from siteproof.rules.helpers.url_kinds import is_utility_page
from siteproof.rules.rule import Findings, page_rule

_POST = re.compile(r"/(blog|news|posts?|articles?)/(?!(categor(y|ies)|series|topics?)/)[^/]+|/(19|20)\d\d/\d\d/.*[a-z]")
_MIN_WORDS = 150


def declared_articles(page: Page) -> list[Item]:
    """Return the top-level items of the page's structured data that are an Article or a subtype."""
    data, types = page.structured_data, with_subtypes("Article")
    if types.isdisjoint(data.types):
        return []
    return [item for item in data.items if not types.isdisjoint(item.types) and item.is_top_level]


def is_article(page: Page) -> bool:
    """Whether the page is an article: its structured data says so, or its markup does and it has the URL of a post.

    og:type alone is not enough, since many systems give it to every page but the home page.
    """
    if page.page_type not in (PageType.ARTICLE, PageType.OTHER):
        return False
    declared = declared_articles(page)
    if declared and all(map(is_forum_post, declared)):
        return False
    if len(declared) == 1:
        return True
    structured = page.html.structured
    kind = structured.social.get("og:type")
    is_marked = structured.article_elements == 1 or (kind is not None and kind.value == "article")
    if not is_marked or page.html.word_count < _MIN_WORDS:
        return False
    return _POST.search(path_of(page.url).lower()) is not None and not is_utility_page(page.url)


def names_author(page: Page) -> bool:
    return page.html.structured.shows_author or any(item.has("author") for item in declared_articles(page))


def gives_date(page: Page) -> bool:
    dated = (item.has("datePublished") or item.has("dateModified") for item in declared_articles(page))
    return page.html.structured.shows_date or any(dated)


def _article(page: Page) -> bool | NotChecked:
    if (subject := searchable(page)) is not True:
        return subject
    return page.once(is_article) and (not page.html.truncated or PAGE_CUT_SHORT)


@page_rule(
    "article-author-missing",
    Severity.LOW,
    Category.TRUST,
    applies=_article,
    source=HELPFUL_CONTENT,
    traits=Traits(by_page_type=True),
)
def article_author_missing(page: Page) -> Findings:
    """An article does not say who wrote it.

    Readers, search engines and AI answers weigh a text by its author. A page is an article if its structured data
    says so, or if it has the URL of a post and either one <article> or the og:type article.

    Fix: add a byline, and name the author in the Article's structured data.
    """
    if not names_author(page):
        evidence = Seen("no byline, author meta tag or author property")
        yield Finding("The article names no author.", at=evidence, gap="{where} names no author")


@page_rule(
    "article-date-missing",
    Severity.LOW,
    Category.TRUST,
    applies=_article,
    source=f"{APPEARANCE}/publication-dates",
    traits=Traits(by_page_type=True),
)
def article_date_missing(page: Page) -> Findings:
    """An article does not say when it was written.

    Readers cannot tell whether it still holds, and search engines guess its date.

    Fix: show the date in a <time> element, and give datePublished in the Article's structured data.
    """
    if not gives_date(page):
        evidence = Seen("no <time>, written date, date meta tag or datePublished")
        yield Finding("The article gives no date.", at=evidence, gap="{where} gives no date of publication")
