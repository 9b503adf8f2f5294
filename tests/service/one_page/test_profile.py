"""What is known of one URL."""

from siteproof.model.results.slices import Paging
from siteproof.service.stored.browse import BrowsedAudit
from tests.support.pages import page, robots
from tests.support.server import redirect


def test_each_url_says_why_it_cannot_be_indexed_and_what_points_at_it(serve, audit):
    routes = {
        "/hidden": page("/hidden", head='<meta name="robots" content="noindex">'),
        "/copy": page("/copy", canonical="{origin}/"),
        "/moved": redirect("/"),
        "/private": page("/private"),
        "/it's": page("/it's", body='<h2><img alt="Logo" src="/lost.png"></h2>'),
    }
    home = page("/", *routes, "/gone", "/gone-too")
    server = serve(routes | {"/": home, "/robots.txt": robots("User-agent: Googlebot\nDisallow: /private")})
    with BrowsedAudit(audit(server).path) as found:

        def failing(path):
            return [check.name for check in found.profile(path).indexing if check.passes is False]

        paths = ("/", "/hidden", "/copy", "/moved", "/private", "/gone")
        assert list(map(failing, paths)) == [[], ["noindex"], ["canonical"], ["response"], ["robots_txt"], ["response"]]
        assert [(one.level, one.text) for one in found.profile("/it's#top").headings][1:] == [(2, "Logo")]
        assert '"@type": "Organization"' in found.profile("/").structured_data[0].text
        assert found.profile("/lost.png").loaded_by == [server.url("/it's")]
        assert found.profile("/never") is None
        pointing = {
            path: [
                one.rule_id for one in found.findings_about(server.url(path), Paging()).items if "broken" in one.rule_id
            ]
            for path in ("/gone", "/lost.png", "/it's")
        }
        assert pointing == {"/gone": ["broken-internal-link"], "/lost.png": ["broken-resource"], "/it's": []}
