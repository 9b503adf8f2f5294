import random

from siteproof.model.parameters.kinds import ends_with_page_number, family_of, parts_of, pieces_of, spelling_of
from siteproof.model.url.parsing import resolve

PIECES = (
    "/",
    "/",
    "?",
    "&",
    "=",
    "=",
    "-",
    ":",
    ",",
    "%",
    "%5B0%5D",
    "+",
    "page",
    "color",
    "2",
    "٣",
    "é",
    "index.html",
)


def test_any_url_comes_apart_and_each_parameter_only_takes_away():
    rng = random.Random(1)
    for _ in range(2000):
        url = resolve("http://site.test/", "/a" + "".join(rng.choices(PIECES, k=rng.randrange(12))))
        assert (family_of(url) is None) == ("?" in url)
        for part in parts_of(url, lambda known: len(known) % 3 > 0):
            if part.kind.form == "query":
                assert pieces_of(part.rest) <= pieces_of(url)
                assert spelling_of(part, url)[:-1] in url.replace("&", "?")
            elif part.kind.form != "tool":
                assert spelling_of(part, url).startswith("/")
                assert part.rest.startswith("http://site.test/")


def test_a_path_is_read_as_a_parameter_only_under_a_page():
    def readings(path, *known):
        parts = parts_of(f"http://s.test{path}", lambda url: url.removeprefix("http://s.test") in known)
        return [(part.kind.name, *part.values) for part in parts if part.kind.form != "tool"]

    assert readings("/shoes/color/red/", "/shoes/") == [("color", "red")]
    assert readings("/shoes/filter/color-red", "/shoes")[0] == ("color", "red")
    assert readings("/shoes/color/red/") == []
    assert [ends_with_page_number(f"http://s.test{path}") for path in ("/a/page/2/", "/page2.html", "/item/2")] == [
        True,
        True,
        False,
    ]
