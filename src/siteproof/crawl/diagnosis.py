"""When nothing could be read: one cause, and what to do about it."""

import re

from siteproof.fetch.fetcher import Response
from siteproof.model.errors import InputError, SiteproofError, SiteUnreadableError
from siteproof.model.findings import Seen
from siteproof.model.outcomes import State
from siteproof.model.secrets import mask_secrets
from siteproof.model.urls import are_twins, host_of, origin_of, path_of

_SIGN_IN = re.compile(r"/(log-?in|sign[-_]?in|sso|wp-login\.php)(/|$)", re.IGNORECASE)
_NETWORK_ACTIONS = {
    "dns": "Check the spelling of the host name, and this machine's network.",
    "tls": "Mend the site's certificate, or add its authority to this machine's trust store. If it has no TLS, use http://.",
    "connection": "Check that the server is running, and that the scheme and port are right.",
    "timeout": "Check that the site is up, or allow it longer with --timeout.",
}


def private_address(origin: str, address: str | None) -> SiteproofError:
    return InputError(
        "private_address",
        f"{origin} is on a private address ({address}), which is refused by default.",
        "If this is your own machine or network, add --allow-private.",
    )


def sign_in_redirect(url: str, target: str) -> SiteproofError | None:
    """For a redirect of the start URL that leads to a sign-in page."""
    if not _SIGN_IN.search(path_of(target)) or _SIGN_IN.search(path_of(url)):
        return None
    message = f"{mask_secrets(url)} redirects to a sign-in page at {origin_of(target)}{path_of(target)}."
    return SiteUnreadableError("access_gateway", message, "Give a signed-in session with --header 'Cookie: ...'.")


def network_failure(url: str, response: Response) -> SiteproofError:
    """For a request that got no status."""
    if response.failure == "private_address":
        return private_address(origin_of(url), response.detail)
    code = response.failure if response.failure in _NETWORK_ACTIONS else "connection"
    assert code is not None
    message = f"{mask_secrets(url)} could not be read: {response.detail}."
    return SiteUnreadableError(code, message, _NETWORK_ACTIONS[code], retryable=code != "tls")


def robots_unavailable(origin: str, why: str) -> SiteproofError:
    return SiteUnreadableError(
        "robots_unavailable",
        f"{origin}/robots.txt could not be read: {why}. Until it can be, no page may be requested.",
        "Try again later. If the site is yours, make robots.txt answer 200 or 404.",
        retryable=True,
    )


def blocked_by_robots(url: str, line: Seen) -> SiteproofError:
    return SiteUnreadableError(
        "blocked_by_robots",
        f'robots.txt keeps siteproof from {mask_secrets(url)}. Line {line.line} says "{line.snippet}".',
        'If the site is yours, add a group with "User-agent: siteproof" and "Allow: /" to robots.txt.',
    )


def off_site_redirect(url: str, target: str) -> SiteproofError:
    shown = mask_secrets(target)
    next_action = f"Audit {shown} instead, if that is the site that you mean."
    if are_twins(url, target):
        next_action = f"Audit {shown} instead, or leave out --exact-origin."
    return SiteUnreadableError(
        "off_site_redirect", f"{mask_secrets(url)} redirects to {shown}, another origin.", next_action
    )


def endless_redirect(url: str, why: str) -> SiteproofError:
    next_action = "Mend the redirect, or start from the page that it should end at."
    return SiteUnreadableError("http_error", f"{mask_secrets(url)} {why}.", next_action)


def action_at_start(url: str) -> SiteproofError:
    message = f"The start URL redirects to {url}, which has a token or looks like an action."
    return SiteUnreadableError("http_error", message, "If it is safe to request, add --follow-actions.")


def out_of_time(url: str, seconds: float) -> SiteproofError:
    message = f"No page of {url} was read within the time limit of {seconds:g} s."
    return SiteUnreadableError("timeout", message, "Raise --max-time.", retryable=True)


def firewall(url: str, vendor: str) -> SiteproofError:
    return SiteUnreadableError(
        "blocked_by_firewall",
        f"{vendor} answers {host_of(url)} with a challenge, and siteproof never tries to pass one.",
        f'If the site is yours, let the user agent "siteproof" through in {vendor}\'s settings.',
    )


def start_failure(url: str, response: Response) -> SiteproofError | None:
    """Why the answer at the end of the start URL's redirects gives nothing to audit, if it does not."""
    shown = mask_secrets(url)
    if response.firewall:
        return firewall(url, response.firewall)
    if response.status is None:
        return network_failure(url, response)
    if response.status == 401:
        message = f"{shown} asks for a sign-in (it answered 401)."
        return SiteUnreadableError("access_gateway", message, "Audit an address that needs no sign-in.")
    if response.state is State.RATE_LIMITED or response.is_server_error:
        message = f"{shown} answered {response.status}."
        return SiteUnreadableError("http_error", message, "Try again later, when the site has recovered.", True)
    if response.status != 200:
        next_action = "Check the address in a browser, and start from a page that answers 200."
        return SiteUnreadableError("http_error", f"{shown} answered {response.status}.", next_action)
    if not response.is_html:
        message = f"{shown} is not an HTML page (its type is {response.media_type[:100] or 'not given'})."
        return SiteUnreadableError(
            "http_error", message, "Start from a page of the site. Give a sitemap with --sitemap."
        )
    return None
