"""A report's title, author, logo and colour, ready for a template."""

from pathlib import PureWindowsPath
from typing import NamedTuple

from markupsafe import Markup

from siteproof.inputs.logo import read_logo
from siteproof.model.results.report_options import ReportOptions
from siteproof.report.source import Reportable

Rgb = tuple[int, ...]

_DEFAULT_COLOUR = "#1c558c"
_MIN_CONTRAST = 4.5  # WCAG's level AA for text.
_BLACK, _WHITE = (0, 0, 0), (255, 255, 255)
# `--panel` of base.css, which in each theme is the background with the least contrast.
_LIGHT_PANEL, _DARK_PANEL = (0xF4, 0xF2, 0xED), (0x1F, 0x22, 0x28)


class Branding(NamedTuple):
    title: str
    author: str | None
    logo: Markup | None  # A data: URL, marked so that a template does not shorten it.
    style: str


def branding_of(options: ReportOptions) -> Branding:
    """Read the logo and work out the colours. Raise InputError if the logo cannot be used."""
    logo = Markup(read_logo(options.logo)) if options.logo else None
    return Branding(options.title or "Site audit", options.author, logo, _style(options.colour or _DEFAULT_COLOUR))


def site_name(audit: Reportable) -> str:
    """Return the site's name as a heading shows it."""
    site = audit.summary.site
    if site == audit.folder:  # Where it lies on the auditor's disk is not the reader's business.
        return PureWindowsPath(site).name or site  # This splits at either kind of slash.
    return site.removeprefix("https://").removeprefix("http://").rstrip("/")


def _style(colour: str) -> str:
    """Return CSS variables: the colour itself, a colour for text on it, and its nearest shade that reads as text."""
    brand = tuple(bytes.fromhex(colour[1:]))
    on_brand = max(_WHITE, _BLACK, key=lambda text: _contrast(text, brand))
    light, dark = _readable(brand, _LIGHT_PANEL, _BLACK), _readable(brand, _DARK_PANEL, _WHITE)
    return (
        f":root {{ --brand: {_hex(brand)}; --on-brand: {_hex(on_brand)}; --brand-text: {_hex(light)}; }}\n"
        f"@media screen and (prefers-color-scheme: dark) {{ :root {{ --brand-text: {_hex(dark)}; }} }}\n"
    )


def _readable(colour: Rgb, background: Rgb, towards: Rgb) -> Rgb:
    shades = (
        tuple(round(start + (end - start) * step / 50) for start, end in zip(colour, towards, strict=True))
        for step in range(51)
    )
    return next(shade for shade in shades if _contrast(shade, background) >= _MIN_CONTRAST)


def _contrast(one: Rgb, other: Rgb) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(colour: Rgb) -> float:
    red, green, blue = (part / 3294.6 if part <= 10 else ((part / 255 + 0.055) / 1.055) ** 2.4 for part in colour)
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _hex(colour: Rgb) -> str:
    return "#" + bytes(colour).hex()
