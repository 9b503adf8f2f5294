"""Builds the error for a site that could not be read: one cause, and what to do about it."""

from siteproof.crawl.access.gateways import Gateway, gateway_at, gateway_in
from siteproof.fetch.fetcher import Response
from siteproof.model.config.headers import ORDINARY_HEADERS
from siteproof.model.config.settings import Settings
from siteproof.model.errors import InputError, SiteproofError, SiteUnreadableError
from siteproof.model.facts.outcomes import State
from siteproof.model.results.findings import Seen
from siteproof.model.url.parsing import are_twins, host_of, origin_of, path_of
from siteproof.model.url.secrets import mask_secrets

_NETWORK_ACTIONS = {
    "dns": "Check the spelling of the host name, and this machine's network.",
    "tls": "Check the server's TLS setup. If this port has no TLS, use http://.",
    "connection": "Check that the server is running, and that the scheme and port are right.",
    "timeout": "Check that the site is up, or allow it longer with --timeout.",
}
# The first entry whose words are in the failure's detail applies. Each system words a certificate's fault its way.
_SPECIFIC_ACTIONS = (
    (("answered 407",), "Give the proxy's user name and password in its URL, as user:password@ before the host."),
    (("the proxy",), "Check the proxy that --proxy, HTTPS_PROXY or HTTP_PROXY names, or go without it."),
    (
        ("expired", "not yet valid", "validity period"),
        "Renew the certificate. If it is current, set this machine's clock.",
    ),
    (("mismatch", "not match"), "Use a host name that the certificate covers, or have one issued for this name."),
    (
        ("certificate",),
        "Make the server send its whole certificate chain. For a private authority, name its file in SSL_CERT_FILE.",
    ),
)
_FIREWALL_RULES = {
    "Cloudflare": "a WAF custom rule with the Skip action",
    "Vercel": "a firewall rule with the Bypass action",
    "AWS WAF": "an Allow rule above the one that challenges",
    "Anubis": "an ALLOW rule in its bot policy",
}


class GatewayError(SiteUnreadableError):
    """The site is behind a sign-in."""

    gateway: Gateway


def fit_advice(error: SiteproofError, settings: Settings) -> None:
    """Adjust an error's next action to the headers that were sent, so that nobody is told to give them again."""
    sent = [name for name in settings.headers if name.lower() not in ORDINARY_HEADERS]
    if isinstance(error, GatewayError) and sent:
        gateway = error.gateway
        if missing := [name for name in gateway.headers if name.lower() not in map(str.lower, sent)]:
            error.next_action = (
                f"siteproof sent {', '.join(sent)}, but not {' or '.join(missing)}. {gateway.how_to_sign_in}"
            )
        else:
            error.next_action = f"siteproof sent {', '.join(sent)}, and was refused. {gateway.if_refused}"
    elif error.code == "blocked_by_firewall":
        if sent:
            error.next_action += f" It was sent {', '.join(sent)}, so any rule for that did not match."
        if settings.source_address:
            error.next_action += f" Requests come from {', '.join(settings.source_address)}."


def is_refusal_of_headers(error: SiteproofError) -> bool:
    """Whether the site turned the crawler away, so that any headers it sent did not sign it in."""
    is_forbidden = error.code == "http_error" and error.message.endswith(" answered 403.")
    return is_forbidden or error.code in ("access_gateway", "blocked_by_firewall")


def _gateway_error(gateway: Gateway, message: str) -> GatewayError:
    error = GatewayError("access_gateway", message, gateway.how_to_sign_in)
    error.gateway = gateway
    return error


def _specific_action(detail: str | None) -> str | None:
    return next((action for words, action in _SPECIFIC_ACTIONS if any(word in (detail or "") for word in words)), None)


def private_address(origin: str, address: str | None) -> SiteproofError:
    return InputError(
        "private_address",
        f"{origin} is on a private address ({address}), which is refused by default.",
        "If this is your own machine or network, add --allow-private.",
    )


def sign_in_redirect(url: str, target: str) -> SiteproofError | None:
    """Return the error for a redirect that leads to a sign-in page, or None if it leads elsewhere."""
    if (gateway := gateway_at(url, target)) is None:
        return None
    place = origin_of(target) + path_of(target)
    return _gateway_error(gateway, f"{mask_secrets(url)} is behind {gateway.name}: it redirects to {place}.")


def network_failure(url: str, response: Response) -> SiteproofError:
    """Return the error for a request that got no HTTP status."""
    if response.failure == "private_address":
        return private_address(origin_of(url), response.detail)
    code = response.failure if response.failure in _NETWORK_ACTIONS else "connection"
    assert code is not None
    message = f"{mask_secrets(url)} could not be read: {response.detail}."
    next_action = _specific_action(response.detail) or _NETWORK_ACTIONS[code]
    return SiteUnreadableError(
        code, message, next_action, code != "tls" and "answered 407" not in (response.detail or "")
    )


def robots_unavailable(origin: str, why: str) -> SiteproofError:
    return SiteUnreadableError(
        "robots_unavailable",
        f"{origin}/robots.txt could not be read: {why}. Until it can be, no page may be requested.",
        _specific_action(why) or "Try again later. If the site is yours, make robots.txt answer 200 or 404.",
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
    next_action = "Fix the redirect, or start from the page that it should end at."
    return SiteUnreadableError("http_error", f"{mask_secrets(url)} {why}.", next_action)


def action_at_start(url: str) -> SiteproofError:
    """Return the error for a start URL that redirects to a URL which may change something, such as /logout."""
    message = f"The start URL redirects to {url}, which has a token or looks like an action."
    return SiteUnreadableError("http_error", message, "If it is safe to request, add --follow-actions.")


def out_of_time(url: str, seconds: float) -> SiteproofError:
    message = f"No page of {url} was read within the time limit of {seconds:g} s."
    return SiteUnreadableError("timeout", message, "Raise --max-time.", retryable=True)


def firewall(url: str, vendor: str) -> SiteproofError:
    rule = _FIREWALL_RULES.get(vendor, "an exception")
    return SiteUnreadableError(
        "blocked_by_firewall",
        f"{vendor} answers {host_of(url)} with a challenge, and siteproof never tries to pass one.",
        f'If the site is yours, add {rule} in {vendor}, for the user agent "siteproof" or for a secret --header.',
    )


def start_failure(url: str, response: Response) -> SiteproofError | None:
    """Return why the final response to the start URL gives nothing to audit, or None if it is an HTML page."""
    shown = mask_secrets(url)
    if response.firewall:
        return firewall(url, response.firewall)
    if response.status is None:
        return network_failure(url, response)
    if gateway := gateway_in(response):
        return _gateway_error(gateway, f"{shown} is behind {gateway.name}: it answered {response.status}.")
    if response.status == 403:
        next_action = 'If it opens in a browser, have the user agent "siteproof" and this machine\'s address let in.'
        return SiteUnreadableError("http_error", f"{shown} answered 403.", next_action)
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
