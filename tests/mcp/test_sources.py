import pytest

from tests.support.agent import call, data_of
from tests.support.pages import page

pytestmark = pytest.mark.anyio


async def test_a_search_leads_to_a_passage_of_a_long_line(connect, serve):
    server = serve({"/": page("/", body="<b>needle</b>" + "<i>x</i>" * 1000)})
    async with connect() as client:
        await data_of(client, "seo_crawl_site", start_url=server.url(), max_issues=0)
        (match,) = (await data_of(client, "seo_search", query="needle", within="text"))["matches"]
        first = await data_of(client, "seo_get_source", url=match["url"], line=match["line"])
        rest = await data_of(client, "seo_get_source", url="/", line=first["next_line"], column=first["next_column"])
        refused = await call(client, "seo_get_source", url="/nothing")
    texts = ["".join(piece["text"] for piece in part["pieces"]) for part in (first, rest)]
    assert "<b>needle</b>" in texts[0]
    assert len(texts[0]) <= 6000
    assert ("".join(texts).count("<i>x</i>"), rest["next_line"]) == (1000, None)
    assert "siteproof pages" not in refused["error"]["next_action"]
