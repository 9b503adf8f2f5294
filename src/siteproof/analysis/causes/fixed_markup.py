"""Makes a cause's "should be" markup safe to paste, and says where it goes."""

import re

from siteproof.model.url.parsing import origin_of
from siteproof.rules.causes import Example
from siteproof.rules.helpers.audit_kinds import needs_tls

_HEAD_TAG = re.compile(r'<(?:meta|link|title)\b|<script type="application/ld\+json"')
_FULL_HREF = re.compile(r'href="https?://[^"]*"')


def safe_to_paste(markup: str, example: Example, *, is_for_many_pages: bool) -> str:
    """Take out the URLs that are right only for the example's page, or only where the site was audited.

    One page's canonical, pasted into a layout, would take every other page out of search.
    """
    if is_for_many_pages and f'href="{example.url}"' in markup:
        markup = _FULL_HREF.sub('href="…"', markup)
        return f"{markup}\n<!-- Build each full URL from the page's own address on the live site. -->"
    if needs_tls(example.site):  # The live site was audited.
        return markup
    own_url = re.compile(rf'{re.escape(origin_of(example.url))}(/[^"\s]*"?)')
    return own_url.sub(lambda url: url[0] if url[0] in example.snippet else f"https://…{url[1]}", markup)


def parent_of(markup: str | None) -> str | None:
    """Return a selector for the element that markup belongs in, if a page has only one place for it."""
    return "head" if markup and _HEAD_TAG.match(markup) else None
