"""Prints HTML as a PDF, in a Chromium that runs no script and reaches no network."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

from siteproof.fetch.browser.chromium import find_executable, is_remote, start
from siteproof.model.errors import InputError, SiteproofError
from siteproof.model.text import printable, shorten
from siteproof.model.url.secrets import mask_secrets

_TIMEOUT_SECONDS = 600
_OTHERWISE = "The HTML report needs no browser, and can be printed."


def check_can_print(browser: str | None) -> None:
    """Raise InputError if something that a PDF needs is not installed."""
    if find_spec("playwright") is None or find_spec("pypdf") is None:
        problem, fix = "the browser extra is not installed", "In siteproof's folder, run `pip install '.[browser]'`."
    elif is_remote(browser) or find_executable(browser):
        return
    elif browser:
        problem, fix = "the browser that was named is not a program", "Give the path of Chromium or Chrome."
    else:
        problem, fix = "none was found", "Install it, as with `apt install chromium`, or set SITEPROOF_BROWSER."
    raise InputError("no_browser", f"A PDF needs Chromium or Chrome, and {problem}.", f"{fix} {_OTHERWISE}")


def print_pdf(html: str, footer: str, revise: Callable[[bytes], str | None], browser: str | None) -> bytes:
    """Print a document. `revise` sees each result, and returns the HTML to print in its place, or None to keep it."""
    check_can_print(browser)
    # The caller's thread may already run an event loop, as a notebook's does.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(lambda: asyncio.run(_print(html, footer, revise, browser))).result()


async def _print(html: str, footer: str, revise: Callable[[bytes], str | None], named: str | None) -> bytes:
    from playwright.async_api import Error, async_playwright

    try:
        async with (
            asyncio.timeout(_TIMEOUT_SECONDS),
            async_playwright() as playwright,
            await start(playwright, named, with_own_proxy=False) as browser,
        ):
            page = await browser.new_page(java_script_enabled=False, offline=True)
            while True:
                await page.set_content(html, timeout=0)
                pdf = await page.pdf(
                    prefer_css_page_size=True,
                    print_background=True,
                    display_header_footer=True,
                    header_template="<span></span>",
                    footer_template=footer,
                    tagged=True,
                    outline=True,
                )
                if (revised := revise(pdf)) is None:
                    return pdf
                html = revised
    except (Error, TimeoutError) as error:
        # A remote browser's URL may hold a token.
        first_line = str(error).partition("\n")[0].replace(named or "\0", "the browser")
        reason = shorten(printable(mask_secrets(first_line)), 200).rstrip(".") or "it took too long"
        next_action = f"Check that the browser starts, or name another in SITEPROOF_BROWSER. {_OTHERWISE}"
        raise SiteproofError("no_browser", f"Chromium did not print the PDF: {reason}.", next_action) from None
