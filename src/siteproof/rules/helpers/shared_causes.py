"""Changes to a site's configuration that end the findings of several rules at once."""

from siteproof.model.results.findings import SharedCause

SECURITY_HEADERS = SharedCause(
    "security headers",
    "The server leaves out several security headers",
    "Add the missing headers in one block of the server's or CDN's config. Try a Content-Security-Policy as "
    "Content-Security-Policy-Report-Only first, allow the sites that must frame yours, and send "
    "Strict-Transport-Security only once all of the host works over https.",
)
NO_404_STATUS = SharedCause(
    "no 404 status",
    "The server answers 200 for pages that do not exist",
    "Answer 404 for a path that has no page, with the error page as the body.",
)


def robots_line_cause(line: str) -> SharedCause:
    """Return the cause of all that one line of robots.txt blocks."""
    return SharedCause(f"robots.txt {line}")


def base_url_cause(origin: str, fewest: int = 1) -> SharedCause:
    """Return the cause of the site's own URLs being written with another origin."""
    title = f"The site writes its own URLs with {origin}"
    fix = "Set the base URL in the site's configuration to the address that it is served at, and build it again."
    return SharedCause(f"base URL {origin}", title, fix, fewest)
