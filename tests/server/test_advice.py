"""Every sentence that an audit can put on a screen names a control, and no flag or internal term."""

import ast
from pathlib import Path

import siteproof
from siteproof.model.errors import InputError
from siteproof.server.advice import in_dashboard_words
from siteproof.server.errors import with_server_advice
from tests.support.dashboard_words import JARGON

SOURCE = Path(siteproof.__file__).parent
SPEAKING = (
    "analysis",
    "crawl",
    "rules/builtin",
    "rules/helpers",
    "service/lists",
    "service/sources",
    "service/one_page",
)


def sentences(path):
    """Yield a module's texts, with 7 for each value that is filled in. Of the docstrings, only rules' help counts."""
    tree = ast.parse(path.read_text("utf-8"))
    nodes = list(ast.walk(tree))
    skipped = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    skipped |= {id(part) for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            yield "".join(part.value if isinstance(part, ast.Constant) else "7" for part in node.values)
        elif isinstance(node, ast.Constant) and (id(node) not in skipped or "Fix:" in str(node.value)):
            yield " ".join(str(node.value).split())


def test_no_warning_limitation_error_or_advice_keeps_its_flag():
    paths = [path for folder in SPEAKING for path in (SOURCE / folder).rglob("*.py")]
    texts = [text for path in paths for text in sentences(path) if " " in text and "SELECT" not in text]
    assert sum(bool(JARGON.search(text)) for text in texts) > 30
    assert [text for text in map(in_dashboard_words, texts) if JARGON.search(text)] == []


def test_an_error_that_was_stored_in_the_apis_words_is_reworded_too():
    stored = with_server_advice(InputError("a", "b", "Audit it instead, or leave out --exact-origin.")).next_action
    assert "exact_origin" in stored
    assert "tick “Follow the start" in in_dashboard_words(stored)


def test_a_sites_own_text_keeps_its_flags():
    title = "How to use --max-pages and --pace in good standing"
    assert in_dashboard_words(title) == title
