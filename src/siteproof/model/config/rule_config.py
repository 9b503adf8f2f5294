"""What siteproof.toml says about rules: changes to them, accepted findings, custom checks, columns and templates."""

from collections.abc import Callable, Iterable
from datetime import date
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from siteproof.model.config.setting_types import AcceptPatterns, Patterns
from siteproof.model.dates import checked_time_zone, today_in
from siteproof.model.results.findings import Severity
from siteproof.model.results.structure import PageType
from siteproof.model.url.patterns import Pattern, PatternSet

MAX_ENTRIES = 200

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
_PAGES = "A pattern, or a list of them, for the pages. By default every page."
RULE_ID = r"^[a-z0-9]+([-_][a-z0-9]+)*$"


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class _OnPages(_Table):
    BY_SEGMENT: ClassVar[bool] = False  # Whether a prefix ends at a path segment, so that /old does not match /older.

    url: Patterns = Field((), description=_PAGES)

    @classmethod
    def pattern_set(cls, texts: Iterable[str]) -> PatternSet:
        return PatternSet(Pattern(text, by_segment=cls.BY_SEGMENT) for text in texts)

    @classmethod
    def matcher(cls, texts: Iterable[str]) -> Callable[[str], bool]:
        """Return a test of whether any of the patterns matches a URL. With no pattern, every URL matches."""
        patterns = cls.pattern_set(texts)
        return patterns.matches if patterns else lambda url: True

    @cached_property
    def covers(self) -> Callable[[str], bool]:
        """A function that says whether this table applies to a URL."""
        return self.matcher(self.url)


class RuleChange(_Table):
    """One entry of [rules]. Any other key is one of the rule's thresholds."""

    model_config = ConfigDict(extra="allow")

    enabled: bool = True
    severity: Severity | None = None

    @property
    def thresholds(self) -> dict[str, Any]:
        return self.model_extra or {}


def _spelled_out(value: Any) -> Any:
    """Expand a short entry of [rules], such as "off" or "high", into its table."""
    if isinstance(value, bool) or value in ("on", "off"):
        return {"enabled": value in (True, "on")}
    return {"severity": value} if isinstance(value, str) else value


_ShortChange = bool | Literal["on", "off"] | Severity | RuleChange


class Accept(_OnPages):
    """Findings that stay visible, and stop counting."""

    BY_SEGMENT: ClassVar[bool] = True

    url: AcceptPatterns = Field((), description=_PAGES)
    rule: str = Field(description="The id of the rule.")
    target: AcceptPatterns = Field((), description="A pattern, or a list of them, for the finding's target.")
    reason: _Words = Field(description="Why they are accepted. It is shown with them.")
    expires: date | None = Field(None, description="The last day on which they are accepted.")
    time_zone: Annotated[str, AfterValidator(checked_time_zone)] | None = Field(
        None, description="Where that day ends, as in Europe/Berlin. By default, where this machine is."
    )

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires < today_in(self.time_zone)


class Query(_OnPages):
    selector: _Words | None = Field(None, description="A CSS selector.")
    xpath: _Words | None = Field(None, description="An XPath 1.0 expression.")

    @property
    def phrase(self) -> str | None:
        """The text to look for, if the query is not a selector or an XPath expression."""
        return None

    @cached_property
    def key(self) -> str:
        """The name under which the query's facts are stored, so that a changed query is not taken for the old one."""
        kinds = {"selector": self.selector, "xpath": self.xpath, "text": self.phrase}
        return "; ".join(f"{kind} {query}" for kind, query in kinds.items() if query is not None)


class Check(Query):
    """A rule of your own: something that must, or must not, be on the pages."""

    id: str = Field(pattern=RULE_ID, max_length=60, description="The rule's id, such as price-missing.")
    text: _Words | None = Field(None, description="A phrase in the visible text. Letter case is ignored.")
    expect: Literal["present", "absent"] = Field("present", description="Whether a page must have it, or must not.")
    severity: Severity = Field(Severity.MEDIUM, description="The severity of its findings.")
    message: _Words | None = Field(None, description="The sentence of a finding.")
    fix: _Words | None = Field(None, description="What to do about it.")

    @property
    def phrase(self) -> str | None:
        return self.text

    @model_validator(mode="after")
    def _has_one_query(self) -> Self:
        if [self.selector, self.xpath, self.text].count(None) != 2:
            raise ValueError("needs exactly one of selector, xpath and text")
        return self


class Extract(Query):
    """A column of your own: the values that a query finds on each page."""

    name: Annotated[_Words, Field(max_length=60)] = Field(description="The name of the column.")
    attribute: _Words | None = Field(None, description="Take this attribute of each match, rather than its text.")

    @model_validator(mode="after")
    def _has_one_query(self) -> Self:
        if (self.selector is None) == (self.xpath is None):
            raise ValueError("needs exactly one of selector and xpath")
        return self


class TemplateChange(_OnPages):
    """A name or a page type of your own for one of the site's templates."""

    id: _Words | None = Field(None, description="The template's id, as `siteproof templates` shows it.")
    url: Patterns = Field((), description="A pattern, or a list of them, that most of the template's pages match.")
    example: _Words | None = Field(None, description="The path or URL of one of the template's pages.")
    name: Annotated[_Words, Field(max_length=100)] | None = Field(None, description="What to call the template.")
    page_type: PageType | None = Field(None, description="The type of all its pages.")

    @model_validator(mode="after")
    def _chooses_and_changes(self) -> Self:
        if [self.id, self.url or None, self.example].count(None) != 2:
            raise ValueError("needs exactly one of id, url and example")
        if self.name is None and self.page_type is None:
            raise ValueError("needs a name, a page_type or both")
        return self


class Segment(_OnPages):
    """A name for some pages. With both `url` and `where`, a page must match both."""

    name: Annotated[_Words, Field(max_length=100)] = Field(description="What to call it.")
    url: Patterns = Field((), description="A pattern, or a list of them, for its pages.")
    where: _Words | None = Field(None, description="An SQL condition over the columns of pages.")

    @model_validator(mode="after")
    def _chooses(self) -> Self:
        if not self.url and not self.where:
            raise ValueError("needs url, where or both")
        return self


class RuleConfig(_Table):
    rules: dict[str, Annotated[RuleChange, BeforeValidator(_spelled_out, json_schema_input_type=_ShortChange)]] = Field(
        default={}, description='By rule id: "off", a severity, or a table of enabled, severity and thresholds.'
    )
    accept: list[Accept] = Field(default=[], max_length=10 * MAX_ENTRIES, description="Findings that do not count.")
    check: list[Check] = Field(default=[], max_length=MAX_ENTRIES, description="Rules of your own.")
    extract: list[Extract] = Field(default=[], max_length=MAX_ENTRIES, description="Columns of your own.")
    template: list[TemplateChange] = Field(
        default=[], max_length=MAX_ENTRIES, description="Names and types of templates."
    )
    segment: list[Segment] = Field(default=[], max_length=MAX_ENTRIES, description="Names for sets of pages.")
