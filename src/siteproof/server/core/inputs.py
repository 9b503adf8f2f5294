"""The models of what a request may hold. The API's bodies and the dashboard's forms both become these."""

from base64 import b64encode
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, StringConstraints, create_model

from siteproof.model.config.server_settings import MACHINE_SETTINGS, OPERATOR_SETTINGS
from siteproof.model.config.setting_types import AcceptPatterns, Count, Patterns, no_regexes
from siteproof.model.config.settings import MEGABYTE, Settings
from siteproof.model.dates import checked_time_zone
from siteproof.model.text import printable, storable
from siteproof.server.records import ChannelKind, Notify

REQUEST_SETTINGS = tuple(
    name for name in Settings.model_fields if name not in (*OPERATOR_SETTINGS, *MACHINE_SETTINGS, "urls")
)
"""The settings that a request may give. None of them names a file, a program or a network."""

_MAX_BY_SETTING = {"max_body_bytes": 50 * MEGABYTE, "max_sitemap_bytes": 200 * MEGABYTE, "max_redirects": 20}
_MAX_NUMBER = 1_000_000_000


def _plain(text: str) -> str:
    if printable(text) != text:
        raise ValueError("must not hold a control character")
    return text


def _text(max_chars: int) -> tuple[Any, ...]:
    return StringConstraints(strip_whitespace=True, min_length=1, max_length=max_chars), AfterValidator(_plain)


Name = Annotated[str, *_text(200)]
Text = Annotated[str, *_text(1000)]
Url = Annotated[str, *_text(2000)]
Keep = Annotated[Count, Field(le=1000)]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


def _bounded(name: str) -> AfterValidator:
    """Return a validator that refuses a setting's value if it is absurdly large, or is not plain text."""
    largest = _MAX_BY_SETTING.get(name, _MAX_NUMBER)

    def check(value: Any) -> Any:
        if isinstance(value, int | float) and value > largest:
            raise ValueError(f"must be at most {largest:,}")
        for text in value if isinstance(value, tuple) else ():
            _plain(text)
        if isinstance(value, str) and storable(value) != value:
            raise ValueError("is not valid text")
        return value

    return AfterValidator(check)


def _settings_model() -> Any:
    """Build the model of the crawl settings that a request may give, with every field optional."""
    fields: dict[str, Any] = {}
    for name in REQUEST_SETTINGS:
        field = Settings.model_fields[name]
        kind: Any = Annotated[field.annotation, *field.metadata, _bounded(name)]
        if name in ("include", "exclude"):
            kind = Annotated[kind, AfterValidator(no_regexes)]
        fields[name] = (kind | None, Field(None, description=field.description))
    return create_model("CrawlSettings", __base__=Input, **fields)


if TYPE_CHECKING:
    CrawlSettings = Input
else:
    CrawlSettings = _settings_model()


def _user_name(text: str) -> str:
    if ":" in text:
        raise ValueError("must not hold a colon")
    return text


def _password(secret: SecretStr) -> SecretStr:
    _plain(secret.get_secret_value())
    return secret


class BasicAuth(Input):
    """The user name and password of HTTP Basic authentication. They become the header Authorization."""

    username: Annotated[Name, AfterValidator(_user_name)]
    password: Annotated[SecretStr, Field(max_length=1000), AfterValidator(_password)]

    def header(self) -> str:
        return "Basic " + b64encode(f"{self.username}:{self.password.get_secret_value()}".encode()).decode()


class WithSettings(CrawlSettings):
    basic_auth: BasicAuth | None = None

    def given_settings(self) -> dict[str, Any]:
        """Return the settings that were given, as JSON and without the headers. A null one is there as None."""
        return self.model_dump(mode="json", include=self.model_fields_set & set(REQUEST_SETTINGS) - {"headers"})

    def given_headers(self) -> dict[str, str]:
        headers = {name: value.get_secret_value() for name, value in (getattr(self, "headers", None) or {}).items()}
        if self.basic_auth is None:
            return headers
        others = {name: value for name, value in headers.items() if name.lower() != "authorization"}
        return others | {"Authorization": self.basic_auth.header()}


class NewSite(WithSettings):
    """A site, with its level and any other settings to keep for it."""

    url: Url
    name: Name | None = Field(None, description="By default its origin and start path.")
    start: bool = Field(True, description="Whether to start its first audit.")


class SiteChange(WithSettings):
    """Settings that are left out stay as they are, and null resets one. `headers` replaces them all."""

    name: Name | None = Field(None, description="A new name. Its audits, schedules and links stay with it.")
    keep: Keep | None = Field(None, description="How many of the server's audits of the site to keep.")


class AuditRequest(WithSettings):
    """A `url` or a `site_id`, and any settings for this audit alone."""

    url: Url | None = None
    site_id: Name | None = None


class Retry(Input):
    settings: Literal["recorded", "current"] = Field("recorded", description="The audit's own, or the site's of today.")


class PatternsToTry(Input):
    """A list that is left out is the site's saved one."""

    include: Annotated[Patterns, AfterValidator(no_regexes)] | None = None
    exclude: Annotated[Patterns, AfterValidator(no_regexes)] | None = None
    url: Url | None = Field(None, description="An address or a path to try, besides the known ones.")


class NewCompetitor(Input):
    url: Url


class NewAcceptance(Input):
    """Findings to accept. /old covers /old/a and not /older, and /old$ covers only itself."""

    rule: Name
    reason: Text
    url: Annotated[AcceptPatterns, AfterValidator(no_regexes)] = ()
    target: Annotated[AcceptPatterns, AfterValidator(no_regexes)] = ()
    expires: date | None = Field(default=None, description="The last day on which they are accepted.")
    time_zone: Annotated[Name, AfterValidator(checked_time_zone)] | None = Field(
        default=None, description="Where that day ends, as in Europe/Berlin. By default, where the server is."
    )


class NewSchedule(Input):
    cron: Name = Field(description="Five fields, as in `0 6 * * 1`, or @hourly, @daily, @weekly or @monthly.")
    time_zone: Name = Field(default="UTC", description="An IANA name, such as Europe/Berlin.")


class NewChannel(Input):
    kind: ChannelKind
    address: Url = Field(description="The URL of a webhook or of a chat's incoming webhook, or an email address.")
    site_id: Name | None = Field(None, description="By default every site.")
    notify: Notify = Field("new", description="After every audit, on new findings, or only on failures.")
    digest: bool = Field(False, description="Whether it gets the weekly digest.")


class NewToken(Input):
    name: Name
    role: Literal["full", "read"] = "read"


class Ceilings(Input):
    """The operator's limits. A site over one keeps its settings, and runs within it."""

    max_pages: Annotated[Count, Field(le=_MAX_NUMBER)] = 10_000
    allow_all_strategy: bool = True
    allow_rendering: bool = True
    require_verification: bool = Field(False, description="Whether a custom header alone earns no speed.")
