"""What a URL's shape says about its page."""

import re
from urllib.parse import unquote

from siteproof.model.url.parsing import path_and_query, path_of
from siteproof.model.url.query import parameters

# Whole segments only: /search is a search page, and /blog/search-tips is an article.
_UTILITY_SEGMENT = re.compile(
    r"""
    /(
        (wp-|user[-_])?(log|sign)[-_]?(in|on|out|up) | register | auth
        | ((forgot|lost|reset)[-_]?password | password([-_]?reset)?)
        | (shopping[-_]?)?(cart|basket|bag) | checkouts?
        | (my[-_]?)?(accounts?|profile)
        | (catalog)?search([-_]?results?)?
        | (product[-_])?tags? | tagged | authors? | archives?(?=(\.\w+)?/?$)
    )(\.\w+)?(/|$)
    """,
    re.VERBOSE,
)
_DATE_ARCHIVE = re.compile(r"/(19|20)\d\d([/-](0?[1-9]|1[0-2])([/-][0-3]?\d)?)?(/|/index\.\w+)?$")
_PAGED = re.compile(r"/page[/_-]?\d+(/|/index\.\w+|\.\w+)?$")
_UTILITY_PARAMETERS = frozenset({"s", "q", "query", "search", "keyword", "keywords", "tag", "author", "replytocom"})
_PAGING_PARAMETERS = frozenset({"page", "paged", "pg", "offset", "start"})
_ROOT = re.compile(r"/((index|default)\.\w+)?")
_PAGE_NUMBER = re.compile(
    r"/page[/_-]?(\d{1,6})(?:/|/index\.\w+|\.\w+)?(?=\?|$)"
    r"|[?&](?:page|paged|pg|p)=(\d{1,6})(?=&|$)"
)
_CATEGORY = re.compile(r"/(categor(y|ies)|collections?|topics?)/[^/]+/?$")
_HOME_LIKE = re.compile(r"(/[a-z]{2}([-_][a-z]{2})?)?(/(index|default|home(page)?|start|main|welcome)(\.\w+)?)?/?")
_ERROR_PAGE = re.compile(r"/([45]\d\d|50x|error|offline|_?not-found)(\.html?|/|/index\.html)?$")
_HYPHEN_OR_DIGIT = re.compile(r"[-\d]")


def is_utility_page(url: str) -> bool:
    """Whether the URL is a sign-in, cart, account, search or archive page, which sites keep out of search results."""
    path = path_of(url).lower()
    if _UTILITY_SEGMENT.search(path) or _DATE_ARCHIVE.search(path) or _PAGED.search(path):
        return True
    return any(
        name in _UTILITY_PARAMETERS or (name in _PAGING_PARAMETERS and value.isdigit())
        for name, value in parameters(url)
    )


def is_date_archive(path: str) -> bool:
    return _DATE_ARCHIVE.search(path) is not None


def is_listing(url: str) -> bool:
    """Whether the URL is a category or a utility page, and so has no text of its own."""
    return is_utility_page(url) or _CATEGORY.search(path_of(url).lower()) is not None


def split_page_number(url: str) -> tuple[str, int]:
    """Split a URL into the URL without its page number, and that number, which is 1 if it has none."""
    if (number := _PAGE_NUMBER.search(url)) is None:
        return url, 1
    rest = url[number.end() :]
    return url[: number.start()] + (f"?{rest[1:]}" if number[0][0] == "?" and rest else rest), int(
        number[1] or number[2]
    )


def is_root(url: str) -> bool:
    """Whether the URL is / or its index file, such as /index.html, with no query."""
    return _ROOT.fullmatch(path_and_query(url)) is not None


def is_home_like(url: str) -> bool:
    """Whether the URL is the root, a language's root, or another usual name for the home page."""
    return _HOME_LIKE.fullmatch(path_of(url).lower()) is not None


def is_error_page(url: str) -> bool:
    """Whether the URL is a page that a server shows in place of others, such as /404.html."""
    return _ERROR_PAGE.search(path_of(url)) is not None


def is_article_like(url: str) -> bool:
    """Whether the URL's last segment has a hyphen or a digit. The digits of a percent escape do not count."""
    segment = path_of(url).rstrip("/").rpartition("/")[2]
    return _HYPHEN_OR_DIGIT.search(unquote(segment)) is not None
