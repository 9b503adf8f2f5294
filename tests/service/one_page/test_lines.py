"""Cutting source into rows, marking a spot, and comparing two documents."""

import random

from siteproof.service.one_page.lines import rows_of, side_by_side, spot_at, spot_of_text

PIECES = ("<p>", "</p>", "<img src=a>", "Grüße 😀", "\n", "<b>", "x" * 1000, " ", "\x0c")


def test_rows_hold_every_character_at_its_position():
    generator = random.Random(1)
    for _ in range(100):
        html = "".join(generator.choices(PIECES, k=40)) + "."
        lines, rows = html.split("\n"), rows_of(html)
        assert "".join(row.text for row in rows) == "".join(lines)
        assert all(lines[row.line - 1].startswith(row.text, row.column - 1) for row in rows)
        for number, line in enumerate(lines, 1):
            if (start := line.rfind("<img")) >= 0:
                spot = spot_at(rows, number, start + 1)
                assert rows[spot.row].text[spot.start : spot.end] == "<img src=a>"
        assert spot_at(rows, len(lines) + 1, None) is None


def test_a_phrase_is_marked_in_any_case():
    rows = rows_of("<p>a</p>" * 100 + "<p>Find Me</p>")
    spot = spot_of_text(rows, 1, "find me")
    assert rows[spot.row].text[spot.start : spot.end] == "Find Me"


def test_one_edit_of_a_minified_page_is_one_changed_row():
    old = "".join(f"<li>Item {number}</li>" for number in range(200))
    pairs = side_by_side(rows_of(old), rows_of(old.replace("Item 100", "A longer item")))
    changed = [(pair.old.text, pair.new.text) for pair in pairs if pair.is_changed]
    assert changed == [("<li>Item 100</li>", "<li>A longer item</li>")]
    assert sum(pair.skipped or 1 for pair in pairs) == 200
    assert side_by_side(rows_of(old), rows_of(old)) == []
