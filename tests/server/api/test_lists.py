from tests.support.api import all_of, refusal
from tests.support.listed_site import routes


def test_the_lists_take_the_names_of_the_flags(api, serve):
    site = serve(routes())
    path = f"/v1/audits/{api.audit(site.url())['audit_id']}"
    deep = all_of(api, f"{path}/pages", "pages", 2, where="depth > 2 and indexable", columns="url")
    assert deep == [{"url": site.url("/blog/c")}]
    by_url = [one["url"] for one in all_of(api, f"{path}/pages", "pages", 5, sort="url")]
    assert by_url == sorted(by_url)
    assert len(all_of(api, f"{path}/links", "links", 2, to="/gone", **{"from": "/blog/*"})) == 2
    assert [one["status"] for one in all_of(api, f"{path}/assets", "assets", 2, where="broken")] == [404]
    german = next(one for one in all_of(api, f"{path}/segments", "segments", 3) if one["name"] == "de-at")
    assert len(all_of(api, f"{path}/causes", "causes", 2, segment=german["key"])) == german["causes"]
    export = api.http.get(f"{path}/links/export", params={"to": "/gone", "columns": "text", "sort": "text"})
    assert export.content.decode("utf-8-sig").splitlines() == ["text", "Old tea", "topic", "topic"]
    refusal(api.http.get(f"{path}/pages", params={"where": "exists (select 1 from urls)"}), 422, "invalid_argument")
    refusal(api.http.get(f"{path}/pages/export", params={"to": "/gone"}), 422, "invalid_argument")
    assert api.http.get(f"{path}/links/export", params={"too": "/gone"}).status_code == 422
