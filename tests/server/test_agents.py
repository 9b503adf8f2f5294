"""The MCP tools at /mcp, on the server's own queue and history."""

import pytest

from siteproof.server.advice import in_dashboard_words
from tests.support.agent import audit_fix_and_recheck, call, data_of, demo_copy, over_http
from tests.support.api import HeldPage, add_site, all_of
from tests.support.installed import TOKEN
from tests.support.pages import page
from tests.support.server import Reply

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


async def test_an_agent_audits_fixes_and_rechecks(api, tmp_path):
    with demo_copy(tmp_path / "demo") as url:
        async with over_http(f"{api.url}/mcp", TOKEN) as client:
            await audit_fix_and_recheck(client, url, tmp_path / "demo")
    runs = [run for run in all_of(api, "/v1/audits", "audits") if run["summary"]["start_url"] == url]
    assert [run["summary"]["status"] for run in runs] == ["complete", "complete"]


async def test_an_agent_gets_the_sites_settings_and_asking_twice_starts_one_audit(api, serve):
    held = HeldPage("/")
    site = serve({"/": held})
    site_id = add_site(api, site.url(), headers={"X-Key": "lets it in"})
    async with over_http(f"{api.url}/mcp", TOKEN) as client:
        first, again = [await data_of(client, "seo_crawl_site", start_url=site.url(), wait_s=0) for _ in range(2)]
        held.released.set()
        done = await data_of(client, "seo_audit_status", audit_id=first["audit_id"][:8], wait_s=100)
    assert first["status"] in ("queued", "running")
    assert (again["audit_id"], done["summary"]["standing"]) == (first["audit_id"], "authorised")
    assert api.data("GET", "/v1/audits", site_id=site_id)["total"] == 1


async def test_a_read_only_token_reads_and_starts_nothing(api, serve):
    site = serve({"/": page("/", title=None)})
    audit_id = api.audit(site.url())["audit_id"]
    secret = api.data("POST", "/v1/tokens", {"name": "Reader", "role": "read"})["secret"]
    audits_before = api.data("GET", "/v1/audits")["total"]
    site.log.clear()
    async with over_http(f"{api.url}/mcp", secret) as client:
        cause = (await data_of(client, "seo_list_issues", audit_id=audit_id))["causes"][0]
        sending = {
            "seo_crawl_site": {"start_url": site.url(), "external_links": False},
            "seo_check_access": {"url": site.url()},
            "seo_recheck": {"cause_id": cause["id"]},
        }
        assert {tool.name for tool in (await client.list_tools()).tools if tool.annotations.open_world_hint} == {
            *sending
        }
        for tool, arguments in sending.items():
            assert (await call(client, tool, **arguments))["error"]["code"] == "forbidden"
    assert (site.log, api.data("GET", "/v1/audits")["total"]) == ([], audits_before)


async def test_no_tool_reads_a_folder_under_the_server(api, tmp_path):
    async with over_http(f"{api.url}/mcp", TOKEN) as client:
        assert (await call(client, "seo_crawl_site", start_url=str(tmp_path)))["error"]["code"] == "invalid_folder"


async def test_an_agent_can_use_the_segments_saved_with_a_site(api, serve):
    site = serve({"/": page("/", "/a"), "/a": page("/a")})
    site_id = add_site(api, site.url())
    audit_id = api.audit(site.url())["audit_id"]
    api.data("POST", f"/v1/sites/{site_id}/segments", {"name": "Inner", "where": "depth > 0"})
    async with over_http(f"{api.url}/mcp", TOKEN) as client:
        pages = await data_of(client, "seo_list_pages", audit_id=audit_id, segment="Inner")
        found = await data_of(client, "seo_search", audit_id=audit_id, query="<title>", segment="Inner")
    assert [one["url"] for one in pages["pages"] + found["matches"]] == [site.url("/a")] * 2


async def test_the_server_never_advises_a_password_in_a_url(api, serve):
    site = serve({"/": Reply("", 401, headers={"WWW-Authenticate": 'Basic realm="staging"'})})
    async with over_http(f"{api.url}/mcp", TOKEN) as client:
        errors = [(await call(client, "seo_check_access", url=site.url()))["error"]]
    errors.append(api.data("POST", "/v1/access", {"url": site.url()})["error"])
    assert {error["next_action"] for error in errors} == {"Set the site's basic_auth, with its username and password."}
    assert "Password and headers" in in_dashboard_words(errors[0]["next_action"])
