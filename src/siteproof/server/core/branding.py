"""The title, author, logo and colour of a site's reports."""

import base64
import binascii
from pathlib import Path

import msgspec
import sqlalchemy as sa
from pydantic import Field

from siteproof.inputs.logo import LogoError, logo_url, read_logo
from siteproof.model.config.report import ReportStyle
from siteproof.model.results.report_options import ReportOptions
from siteproof.server.context import ServerContext
from siteproof.server.core.sites import site_row
from siteproof.server.db.tables import brandings
from siteproof.server.errors import FieldError

_DEFAULT_KEY = "branding"


class Branding(msgspec.Struct, kw_only=True, frozen=True):
    """What a site's HTML and PDF reports carry. `logo` is the image file, in Base64."""

    title: str | None = None
    author: str | None = None
    colour: str | None = None
    logo: str | None = None


class BrandingChange(ReportStyle):
    """A key that is left out stays as it is, and null clears it."""

    logo: str | None = Field(None, description="A PNG, JPEG, WebP, GIF or SVG file of up to 500 KB, in Base64.")
    as_default: bool = Field(False, description="Use its author, logo and colour for sites with none of their own.")


def branding_of(context: ServerContext, site_id: str) -> Branding:
    """Return the site's own branding, or else the saved default, or else the [report] of the server's config."""
    site_row(context, site_id)
    own = context.db.first(sa.select(brandings).where(brandings.c.site_id == site_id))
    if saved := (own.value if own else context.db.get_state(_DEFAULT_KEY)):
        return msgspec.convert(saved, Branding)
    config = context.options.report
    logo = config.logo and read_logo(config.logo) and base64.b64encode(config.logo.read_bytes()).decode()
    return Branding(title=config.title, author=config.author, colour=config.colour, logo=logo or None)


def change_branding(context: ServerContext, site_id: str, change: BrandingChange) -> Branding:
    if change.logo:
        shown_logo(change.logo)
    given = change.model_dump(exclude_unset=True, exclude={"as_default"})
    branding = msgspec.structs.replace(branding_of(context, site_id), **given)
    value = msgspec.to_builtins(branding)
    insert = context.db.insert(brandings).values(site_id=site_id, value=value)
    context.db.write(insert.on_conflict_do_update(index_elements=["site_id"], set_={"value": value}))
    if change.as_default:
        context.db.set_state(_DEFAULT_KEY, value | {"title": None})  # A title may name this client.
    return branding


def shown_logo(encoded: str) -> str:
    """Return a logo as the data: URL that a report shows, or raise FieldError."""
    try:
        return logo_url(base64.b64decode("".join(encoded.split()), validate=True))
    except (binascii.Error, ValueError):
        raise FieldError({"logo": "The logo is not in Base64."}, "Send the file's bytes in Base64.") from None
    except LogoError as error:
        raise FieldError({"logo": f"The logo {error.problem}."}, error.next_action) from None


def report_options(context: ServerContext, site_id: str, folder: Path) -> ReportOptions:
    """Return the options of a site's report. Its logo is written to `folder`."""
    branding, logo = branding_of(context, site_id), None
    if branding.logo:
        logo = folder / "logo"
        logo.write_bytes(base64.b64decode(branding.logo))
    browser = context.options.settings.browser_text
    return ReportOptions(
        title=branding.title, author=branding.author, colour=branding.colour, logo=logo, browser=browser
    )
