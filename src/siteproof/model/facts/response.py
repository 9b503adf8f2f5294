"""What an audit keeps of a response. Rules see nothing else.

These records are stored by field name (or by position, where `array_like`), so a field may be added
at the end with a default, but never renamed, moved or removed. Raise FACTS_VERSION in each release that adds one.
"""

from msgspec import Struct, field

from siteproof.model.markup.anchors import Anchors
from siteproof.model.markup.controls import Controls
from siteproof.model.markup.custom import Custom
from siteproof.model.markup.exposure import Exposure
from siteproof.model.markup.head import Head
from siteproof.model.markup.loading import Asset, Loading
from siteproof.model.markup.located import Located
from siteproof.model.markup.prose import Prose
from siteproof.model.markup.rendering import Lab, Rendering
from siteproof.model.markup.signs import Signs
from siteproof.model.markup.structure import Structure
from siteproof.model.markup.structured import Structured
from siteproof.model.markup.stylesheet import Stylesheet
from siteproof.model.markup.traces import Traces

FACTS_VERSION = 2
GOOGLEBOT_MAX_BYTES = 2 * 1024 * 1024  # How much Googlebot reads of a page, script or stylesheet, uncompressed.

Headers = list[tuple[str, str]]
"""Response headers in order, with names in lower case."""


def header_values(headers: Headers, name: str) -> list[str]:
    return [value for key, value in headers if key == name]


def first_header(headers: Headers, name: str) -> str | None:
    """Return the first value of a header, whose name must be in lower case."""
    for key, value in headers:
        if key == name:
            return value
    return None


class Alternate(Struct, array_like=True, frozen=True, gc=False):
    """One hreflang entry, from the head, a Link header or a sitemap."""

    language: str
    url: str
    line: int | None
    snippet: str
    is_relative: bool = False
    column: int | None = None


class RobotsTag(Struct, array_like=True, frozen=True, gc=False):
    """Directives for one robot, or for "robots" (all), from a meta tag or X-Robots-Tag."""

    agent: str
    directives: tuple[str, ...]
    line: int | None
    snippet: str
    column: int | None = None

    @property
    def is_noindex(self) -> bool:
        return self.agent in ("robots", "googlebot", "bingbot") and bool({"noindex", "none"} & set(self.directives))


class Html(Struct, kw_only=True, omit_defaults=True):
    """Facts from an HTML document's markup."""

    encoding: str = "UTF-8"
    bytes_read: int = 0  # After decompression.
    truncated: bool = False  # Only the start of the document was read.
    head_complete: bool = True  # False if the document was cut off before its body began.
    is_shell: bool = False  # The page is empty until its scripts run.
    lang: Located = Located("", None, "<html>")
    titles: list[Located] = []
    descriptions: list[Located] = []
    h1s: list[Located] = []
    stray_canonicals: list[Located] = []  # Canonicals in the body, where search engines ignore them.
    refresh: Located | None = None  # The URL that a meta refresh leads to.
    json_ld: list[Located] = []
    json_ld_incomplete: bool = False  # There was more structured data, in any syntax, than is kept.
    images_without_alt: list[Located] = []
    assets: list[Asset] = []
    word_count: int = 0
    main_word_count: int = 0
    main_internal_links: int = 0
    main_has_media: bool = False  # The main content has a form, a video or a picture.
    content_hash: int = 0  # A hash of the main content's text.
    head: Head = field(default_factory=Head)
    anchors: Anchors = field(default_factory=Anchors)
    controls: Controls = field(default_factory=Controls)
    loading: Loading = field(default_factory=Loading)
    exposure: Exposure = field(default_factory=Exposure)
    structured: Structured = field(default_factory=Structured)
    prose: Prose = field(default_factory=Prose)
    traces: Traces = field(default_factory=Traces)
    custom: Custom = field(default_factory=Custom)
    structure: Structure = Structure()
    signs: Signs = field(default_factory=Signs)


class Facts(Struct, kw_only=True, omit_defaults=True):
    """Facts from one response. What both headers and markup can declare is merged, headers first."""

    headers: Headers = []
    robots: list[RobotsTag] = []
    canonicals: list[Located] = []
    relative_canonicals: list[Located] = []
    alternates: list[Alternate] = []
    stack_trace: Located | None = None  # The value is its language or framework.
    is_disguised_html: bool = False  # Its Content-Type says text or bytes, and its body starts as HTML does.
    html: Html | None = None
    rendering: Rendering | None = None
    raw: "Facts | None" = None  # For a rendered page, the facts of the HTML that the server sent.
    vitals: Lab | None = None
    # Canonicals in Link headers that Google ignores. Each value is the attribute that causes this, such as "media".
    ignored_canonicals: list[Located] = []
    unpacked_size: int | None = None  # A script's or stylesheet's size. Counting stops just past GOOGLEBOT_MAX_BYTES.
    stylesheet: Stylesheet | None = None
    body_hash: int | None = None  # Kept for a page with an ETag or a date, to check those in the next audit.

    @property
    def noindex(self) -> RobotsTag | None:
        """The tag that keeps the URL out of search results, if there is one."""
        return next((tag for tag in self.robots if tag.is_noindex), None)

    @property
    def is_rendered(self) -> bool:
        """Whether a browser loaded the page without failing."""
        return self.rendering is not None and not self.rendering.failure
