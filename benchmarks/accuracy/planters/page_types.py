"""Pages that serve a visitor who is already on the site, and that search engines may index."""

from benchmarks.accuracy.edits import NOINDEX, at, fresh, unlisted
from benchmarks.accuracy.plot import Edit, Planter, Plot, edit

SIGN_IN = (
    '<form method="post"><label>Name <input name="n"></label><label>Word <input type="password" name="w"></label>'
    "<button>Enter</button></form>"
)
EDITOR = (
    '<form method="post"><label>Text <textarea name="t">The whole text of the page $slug, to be changed.</textarea>'
    "</label><button>Save</button></form>"
)


@edit
def view_of_a_shelf(plot: Plot, query: str) -> None:
    """Adds a listing of real pages, and goes on at a view of it that has the same items, or some, in another order."""
    paths = plot.rng.sample(plot.site.real_pages, 6)

    def shelf(path: str, shown: list[str]) -> Edit:
        cards = "".join(f'<li><h2><a href="{one}">Chapter {one}</a></h2><p>Updated in 2024.</p></li>' for one in shown)
        return fresh(path, f"<ul>{cards}</ul>")

    at("$path", shelf("/racks/$slug/", paths)).apply(plot)
    (shelf(f"/racks/$slug/?{query}", paths[:1:-1]) + unlisted()).apply(plot)


PLANTERS = [
    Planter(
        "facet-indexable",
        [view_of_a_shelf("colour=red"), view_of_a_shelf("reihenfolge=neu")],
        near=[view_of_a_shelf("size=2") + NOINDEX],
    ),
    Planter(
        "utility-page-indexable",
        [fresh("/door/$slug/", SIGN_IN) + unlisted(), fresh("/desk/$slug/", EDITOR) + unlisted()],
        near=[fresh("/door/$slug/", SIGN_IN) + unlisted() + NOINDEX],
    ),
]
