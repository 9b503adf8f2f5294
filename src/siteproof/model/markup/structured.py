"""What a page says of itself to search engines and social sites."""

from msgspec import Struct

from siteproof.model.markup.located import Located


class Structured(Struct, kw_only=True, omit_defaults=True):
    inline_items: list[Located] = []  # Each item of microdata and RDFa, rewritten as JSON-LD.
    social: dict[str, Located] = {}  # The first of each Open Graph and X card tag that rules read.
    article_elements: int = 0
    # These two ignore structured data, and are read only on a page that may be an article.
    shows_author: bool = False
    shows_date: bool = False
    # The schema.org type that the content calls for: Recipe, JobPosting or Event. The snippet is what shows it.
    kind: Located | None = None
    has_breadcrumb: bool = False
