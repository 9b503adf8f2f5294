from tests.support.api import all_of, refusal
from tests.support.pages import page


def test_source_is_sent_as_json_and_a_search_is_paged(api, serve):
    server = serve({"/": page("/", "/a", "/b"), "/a": page("/a"), "/b": page("/b")})
    path = f"/v1/audits/{api.audit(server.url())['audit_id']}"
    response = api.http.get(f"{path}/source", params={"url": "/a"}, headers={"Accept": "text/html"})
    assert response.headers["content-type"] == "application/json"
    assert "<h1>Heading of /a</h1>" in response.json()["data"]["html"]
    matches = all_of(api, f"{path}/search", "matches", 2, query="heading of", within="text")
    assert [match["url"] for match in matches] == [server.url(one) for one in ("/", "/a", "/b")]
    refusal(api.http.get(f"{path}/source", params={"url": "/nothing"}), 404, "page_not_found")
    refusal(api.http.get(f"{path}/search", params={"query": "(", "regex": True}), 422, "invalid_argument")
