import random

import pytest

from siteproof.model.url.language_marks import split_language

GERMAN = frozenset({"de"})
SPELLINGS = (
    "https://site.test/de{}",
    "https://site.test/de-AT{}",
    "https://de.site.test{}",
    "https://site.test{}?hl=de",
)


def test_versions_share_a_key_and_other_pages_do_not():
    rng = random.Random(7)
    words = ("tea", "green-tea", "2024", "a.html", "Tassen", "%C3%BC")
    for _ in range(200):
        path = "/" + "/".join(rng.choices(words, k=rng.randint(1, 4)))
        key, mark = split_language(f"https://www.site.test{path}", frozenset({"en"}))
        assert mark == ""
        for spelling in SPELLINGS:
            version_key, version_mark = split_language(spelling.format(path), GERMAN)
            assert (version_key, version_mark[:2]) == (key, "de")
            assert split_language(spelling.format(f"{path}/more"), GERMAN)[0] != key


@pytest.mark.parametrize(
    ("path", "original"),
    [
        ("/tea.de.html", "/tea.html"),
        ("/tea_de", "/tea"),
        ("/tea/de/", "/tea/"),
        ("/index.de.html", "/"),
        ("/deutsch/", "/"),
    ],
)
def test_a_mark_may_come_last(path, original):
    assert split_language(f"https://a.test{path}", GERMAN)[0] == split_language(f"https://a.test{original}", GERMAN)[0]


def test_a_suffix_counts_only_in_the_language_of_the_page():
    assert split_language("https://a.test/just-do-it", GERMAN)[1] == ""
