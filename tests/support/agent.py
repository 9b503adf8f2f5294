"""Drives an MCP client as a coding agent would, over any transport."""

import json
import shutil
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

import siteproof.demo
from siteproof.demo.server import serve_demo

FOOTER_LINK = '<a href="/careers">Careers</a>'


@contextmanager
def demo_copy(folder):
    """Serve a copy of the demo site from `folder`, which must not exist yet, and yield its URL."""
    shutil.copytree(Path(siteproof.demo.__file__).parent, folder)
    with serve_demo(folder) as url:
        yield url


@asynccontextmanager
async def over_http(url, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(url, http_client=http), **options) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    """Call an MCP tool and return its envelope. The SDK checks a success against the tool's output schema."""
    result = await client.call_tool(tool, arguments)
    envelope = result.structured_content
    assert json.loads(result.content[0].text) == envelope
    assert result.is_error is not envelope["ok"]
    return envelope


async def data_of(client, tool, **arguments):
    envelope = await call(client, tool, **arguments)
    assert envelope["ok"], envelope["error"]
    return envelope["data"]


async def audit_fix_and_recheck(client, url, folder):
    """Audit a `demo_copy`, remove its broken footer link, and check that the fix is seen.

    The MCP server must allow private addresses.
    """
    first = await data_of(client, "seo_crawl_site", start_url=url, external_links=False, wait_s=100)
    assert first["status"] == "complete"
    cause = next(one for one in first["causes"] if one["rule_id"] == "broken-internal-link")
    named = {"audit_id": first["audit_id"], "cause_id": cause["id"]}

    issues = (await data_of(client, "seo_list_issues", **named))["issues"]
    assert len(issues) == cause["count"] == 13
    assert {issue["target"] for issue in issues} == {f"{url}careers"}
    assert (await data_of(client, "seo_recheck", **named))["verdict"] == "persisting"

    layout = folder / "layout.html"
    assert FOOTER_LINK.startswith(issues[0]["evidence"]["snippet"])
    layout.write_text(layout.read_text("utf-8").replace(FOOTER_LINK, ""), "utf-8")
    recheck = await data_of(client, "seo_recheck", **named)
    assert (recheck["verdict"], recheck["pages_seen"], recheck["findings"]["fixed"]) == ("fixed", 13, 13)

    await data_of(client, "seo_crawl_site", start_url=url, external_links=False, wait_s=100)
    diff = await data_of(client, "seo_diff_audits", change="fixed")
    assert diff["changes"]["old_audit_id"] == first["audit_id"]  # Neither recheck became the baseline.
    assert [issue["cause_id"] for issue in diff["issues"]].count(cause["id"]) == 13
