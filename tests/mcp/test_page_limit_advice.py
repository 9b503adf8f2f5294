from siteproof.mcp.envelope import reworded


def test_an_agent_is_not_told_to_give_more_than_max_urls_allows():
    advice = "The page limit was reached. Add --max-pages {} to read them all, or more if they link further."
    assert "Add max_urls 5000 to read" in reworded(advice.format(5000))
    assert reworded(advice.format(6000)).endswith(
        "reached. max_urls is at most 5000, so crawl one part of the site at a time, with include."
    )
