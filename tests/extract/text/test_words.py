import random
import re

import pytest

from siteproof.extract.text.words import count_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", 0),
        (" It's a well-known\nfact - 42 ! ", 5),
        ("one\xa0two—three · four ¶", 4),
        ("don’t “quote” hy\xadphen", 3),
        ("Съешь ещё этих булок", 4),
        ("한국어 문장 하나", 3),
        ("日本語の本。" * 150, 375),
        ("Python入門 guide", 3),
        ("ภาษาไทยงาม" * 4, 10),
        ("a".join(map(chr, range(0x2190, 0x21B0))), 31),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_count_words(text, words):
    assert count_words(text.encode()) == words


@pytest.mark.parametrize(("unit", "words"), [("three more words ", 3), ("déjà\xa0vu ", 2), ("日本語の", 2)])
def test_long_text_is_counted_exactly(unit, words):
    assert count_words(unit.encode() * 40_000) == words * 40_000


def test_words_are_counted_as_a_split_at_separators_would():
    rng = random.Random(3)
    for _ in range(300):
        text = "".join(rng.choices("abé’ж -.\n\xa0¶—", k=rng.randrange(30)))
        assert count_words(text.encode()) == len(re.sub("[¶—]", " ", re.sub("[-.]", "", text)).split()), text
