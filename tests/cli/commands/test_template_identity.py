"""The ids and names of templates, and the config's say in them, in whole audits."""

from pathlib import Path

import pytest

import siteproof
from siteproof.analysis.structure.model import Template
from siteproof.analysis.structure.templates.names import name_templates
from siteproof.model.errors import InputError
from tests.support.templated_site import TemplatedSite


def routes(edit=lambda markup: markup, products=5):
    made = TemplatedSite(1, "named", "sections", products).pages
    everything = "".join(f'<a href="{one.path}">Page</a>' for one in made)
    return {one.path: edit(one.markup).replace("</footer>", f"{everything}</footer>") for one in made}


def ids_by_folder(audit):
    return {one.examples[0].split("/")[3]: one.id for one in audit.templates() if "*" in one.url_patterns[0]}


def test_ids_survive_small_edits_with_no_earlier_audit(serve, audit):
    first = audit(serve(routes()), store=False)

    def edit(markup):
        return (
            markup.replace("<h1>", '<div class="new"><h1>')
            .replace("</h1>", "</h1></div>")
            .replace('"product"', '"big product"')
        )

    second = audit(serve(routes(edit, products=7)), store=False)
    wanted = {folder: ids_by_folder(first)[folder] for folder in ("product", "category", "post")}
    assert wanted.items() <= ids_by_folder(second).items()
    products = next(first.templates())
    assert (products.name, products.pages, products.url_patterns) == ("product pages", 5, ["/product/*/"])


def test_a_template_keeps_its_id_when_its_pages_move_and_through_a_rerun(serve, audit, cli):
    server = serve(pages := routes())
    before = ids_by_folder(audit(server))["product"]
    stays = next(path for path in pages if path.startswith("/product/"))

    def moved(text):
        return text.replace("/product/", "/item/")

    server.routes |= {moved(path): moved(markup) for path, markup in pages.items()}
    server.routes["/terms/"] = server.routes["/terms/"].replace("</footer>", f'<a href="{stays}">Old</a></footer>')
    after = next(audit(server).templates())
    assert (after.url_patterns[0], after.id) == ("/item/*/", before)

    Path("siteproof.toml").write_text(
        f'[[template]]\nid = "{before}"\nname = "lamps"\n'
        '[[template]]\nurl = "/post/*"\npage_type = "tool"\n'
        '[[template]]\nexample = "/sign-in/"\nname = "the door"\n'
        '[[template]]\nurl = "/nowhere/*"\nname = "nothing"\n'
    )
    again = cli("report", "--rerun", "--json")
    found = {one["name"]: one for one in again.data["templates"]}
    assert (found["lamps"]["id"], found["tool pages"]["url_patterns"], found["the door"]["pages"]) == (
        before,
        ["/post/*/"],
        1,
    )
    assert 'The [[template]] with the url "/nowhere/*" matched no template.' in again.json["warnings"][0]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ('name = "a"', "needs exactly one of id, url and example"),
        ('id = "a"\nurl = "/a"\nname = "a"', "needs exactly one of id, url and example"),
        ('id = "a"', "needs a name, a page_type or both"),
        ('id = "a"\npage_type = "prodcut"', "home, article, product"),
        ('id = "a"\ntype = "product"', "page_type"),
    ],
)
def test_a_wrong_template_table_is_explained(serve, table, said):
    Path("siteproof.toml").write_text(f"[[template]]\n{table}")
    with pytest.raises(InputError) as raised:
        siteproof.audit(serve().url())
    assert said in f"{raised.value.message} {raised.value.next_action}"


def test_names_are_distinct_and_the_largest_template_has_the_shortest():
    def template(folder, path, name=""):
        kind, examples = siteproof.PageType.ARTICLE, [f"https://example.com{path}"]
        return Template(path, name, kind, pages=2, examples=examples, url_patterns=["/*"], folder=folder)

    templates = [template("/blog/", "/blog/a"), template("/blog/", "/blog/b"), template("", "/c"), template("", "/d")]
    name_templates(templates := [*templates, template("", "/e", "articles")])
    assert [one.name for one in templates] == [
        *("articles under /blog/", "articles like /blog/b", "articles like /c", "articles like /d", "articles")
    ]
