import pytest

from tests.support.agent import call, data_of
from tests.support.listed_site import routes

pytestmark = pytest.mark.anyio


async def test_the_lists_take_the_names_of_the_flags(connect, serve):
    site = serve(routes())
    async with connect() as client:
        await data_of(client, "seo_crawl_site", start_url=site.url(), max_issues=0)
        pages = await data_of(client, "seo_list_pages", where="depth > 2 and indexable", columns=["url"])
        links = await data_of(client, "seo_list_links", to="/gone", columns="text", **{"from": "/"})
        assets = await data_of(client, "seo_list_assets", sort="status", descending=True, limit=1)
        issues = await data_of(client, "seo_list_issues", segment="de", where="not accepted", columns="url")
        segments = await data_of(client, "seo_list_segments")
        refused = await call(client, "seo_list_pages", segment="nothing")
    assert (pages["pages"], links["links"]) == ([{"url": site.url("/blog/c")}], [{"text": "Old tea"}])
    assert (assets["total"], [one["status"] for one in assets["assets"]]) == (3, [404])
    assert {one["url"] for one in issues["issues"]} == {site.url("/b%C3%BCcher")}
    assert "language:de-at" in [one["key"] for one in segments["segments"]]
    assert "siteproof segments" not in refused["error"]["next_action"]
