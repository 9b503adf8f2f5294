"""Redmine from Debian's package, with its stock theme, and parts of the Python manual as its issues, news and wiki."""

import json
import re
import secrets
import shutil
import sqlite3
from contextlib import AbstractContextManager, closing
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from benchmarks.real_sites.application import Application, Change, Edit, Pair, Truth
from benchmarks.real_sites.aside.content import Section, read_sections
from benchmarks.real_sites.aside.server import ask_template, listening
from benchmarks.real_sites.programs import MissingError, run

PACKAGE = Path("/usr/share/redmine")

# Each project's name, the files of its issues and of its news, and its size. The small tracker has only the first.
_PROJECTS = {
    "language": ("Language", "faq/design.html", "whatsnew/3.11.html", 1),
    "library": ("Standard library", "library/a*.html", "whatsnew/3.10.html", 4),
    "extensions": ("Extension modules", "c-api/*.html", "whatsnew/3.9.html", 3),
}
_INSTANCE = "instances/default"
_DATABASE = f"{_INSTANCE}/redmine.sqlite3"
_SQL = "edits.sql"  # An edit of the data is a statement in this file.
_TYPES = {
    "welcome/index": "home",
    "search/index": "search",
    "common/error": "error",
    **dict.fromkeys(("issues/show", "news/show", "wiki/show", "messages/show", "documents/show"), "article"),
    **dict.fromkeys(("wiki/history", "wiki/diff", "wiki/annotate", "journals/diff"), "tool"),
    **dict.fromkeys(("account/login", "account/register", "account/lost_password", "users/show"), "account"),
    **dict.fromkeys(("projects/index", "issues/index", "news/index", "documents/index", "files/index"), "listing"),
    **dict.fromkeys(("boards/index", "boards/show", "versions/index", "versions/show", "activities/index"), "listing"),
    **dict.fromkeys(("wiki/index", "wiki/date_index", "timelog/index"), "listing"),
}
_FILTERS = {"sort", "set_filter", "sort_by", "query_id", "completed", "user_id"}

_LAYOUT = "app/views/layouts/base.html.erb"


def _append(name: str, view: str, markup: str) -> Change:
    return Change(name, Edit(f"app/views/{view}.html.erb", r"\Z", f"{markup}\n"))


def _in_head(name: str, view: str, markup: str) -> Change:
    return _append(name, view, f"<% content_for :header_tags do %>{markup}<% end %>")


def _sql(name: str, statement: str) -> Change:
    return Change(name, Edit(_SQL, r"\Z", f"{statement};\n"))


_FOOTER_LINK = Change("dead link in the footer", Edit(_LAYOUT, "(?=Powered by)", '<a href="/imprint">Imprint</a> '))
_SHARE_LINK = _append(
    "dead share link for each issue", "issues/show", '<p class="share"><a href="/s/<%= @issue.id %>">Short link</a></p>'
)
_NEWS_LINK = _sql(
    "dead link in one news item",
    """UPDATE news SET description = description || char(10, 10) || '"Release notes":/notes/3-11' WHERE id = 1""",
)
_WIKI_LINK = _append("dead link in the wiki's sidebar", "wiki/_sidebar", '<a href="/wiki-rules">Rules of the wiki</a>')
_NEWS_NOINDEX = _in_head("news is noindex", "news/show", "<%= robot_exclusion_tag %>")
_TOPIC_NOINDEX = _in_head("forum topics are noindex", "messages/show", "<%= robot_exclusion_tag %>")
_ISSUE_IMAGE = _append("image with no alt in issues", "issues/show", '<img src="/images/fav.png" width=16 height=16>')
_WIKI_IMAGE = _append("image with no alt in the wiki", "wiki/show", '<img src="/images/help.png" width=16 height=16>')
_NOINDEX = '<meta name="robots" content="noindex,follow">'


class Redmine(Application):
    name = "redmine"
    faults = (
        _FOOTER_LINK,
        _SHARE_LINK,
        _NEWS_LINK,
        _NEWS_NOINDEX,
        _ISSUE_IMAGE,
        Change("layout loses its lang", Edit(_LAYOUT, ' lang="<%= current_language %>"', "")),
        Change("layout loses its description", Edit(_LAYOUT, '<meta name="description".*', "")),
        Change("issues lose their own titles", Edit("app/views/issues/show.html.erb", "<% html_title .*", "")),
        Change("stylesheet is deleted", Edit("public/stylesheets/scm.css", None, None)),
        Change("robots.txt blocks issues", Edit("app/views/welcome/robots.text.erb", r"\Z", "Disallow: /issues/\n")),
        _in_head(
            "wiki pages name the project as canonical",
            "wiki/show",
            '<link rel="canonical" href="<%= project_url(@project) %>">',
        ),
    )
    pairs = (
        Pair("broken-internal-link", _FOOTER_LINK, _SHARE_LINK),
        Pair("broken-internal-link", _NEWS_LINK, _WIKI_LINK),
        Pair("noindex-on-200", _NEWS_NOINDEX, _TOPIC_NOINDEX),
        Pair("image-alt-missing", _ISSUE_IMAGE, _WIKI_IMAGE),
    )
    remedies = (
        Change(
            "noindex on history, diff and annotate",
            *(_in_head("", f"wiki/{view}", _NOINDEX).edits[0] for view in ("history", "diff", "annotate")),
        ),
        _in_head("noindex on sorted forums", "boards/show", f"<% if params[:sort] %>{_NOINDEX}<% end %>"),
        _in_head("noindex on profiles", "users/show", _NOINDEX),
        Change("disallow sorted views", Edit("app/views/welcome/robots.text.erb", r"\Z", "Disallow: /*?sort=\n")),
        Change(
            "canonicals without parameters",
            Edit(_LAYOUT, "(?=</head>)", '<link rel="canonical" href="<%= request.base_url + request.path %>">\n'),
        ),
    )

    def build(self) -> str:
        if not PACKAGE.is_dir():
            raise MissingError("Redmine is not installed. --help lists what is needed.")
        source = self.home / "source"
        shutil.copytree(PACKAGE, source, ignore=shutil.ignore_patterns("instances", "database.yml"))
        for folder in ("config", "log", "tmp", "files"):
            (source / _INSTANCE / folder).mkdir(parents=True)
        files = {
            f"{_INSTANCE}/config/database.yml": f"production: {{adapter: sqlite3, database: {_DATABASE}, pool: 40}}\n",
            f"{_INSTANCE}/config/secret_key.txt": secrets.token_hex(64),
            "config/additional_environment.rb": "config.log_level = :warn\n",
            "Gemfile.local": "gem 'puma'\n",
            _SQL: "",
        }
        for name, text in files.items():
            (source / name).write_text(text, encoding="utf-8")
        shutil.copy(Path(__file__).with_name("redmine_template.rb"), source / "config" / "initializers")
        content = _content()
        (self.home / "content.json").write_text(json.dumps(content), encoding="utf-8")
        fill = Path(__file__).with_name("redmine_fill.rb")
        output = run("ruby", fill, self.home / "content.json", self.home / "small.sqlite3", cwd=source)
        shutil.move(source / _DATABASE, self.home / "full.sqlite3")
        return f"Redmine {output.split()[-1]}; {len(_PROJECTS)} projects"

    def run(self, source: Path, port: int, *, small: bool) -> AbstractContextManager[object]:
        shutil.copy(self.home / f"{'small' if small else 'full'}.sqlite3", source / _DATABASE)
        with closing(sqlite3.connect(source / _DATABASE)) as database:
            database.executescript((source / _SQL).read_text(encoding="utf-8"))
        # A thread waits on its idle connection, so there must be one for each connection of the crawl.
        flags = ["--environment", "production", "--threads", "32:32", "--bind", f"tcp://127.0.0.1:{port}"]
        return listening("puma", *flags, cwd=source, port=port)

    def truth(self, url: str) -> Truth | None:
        view, parts = ask_template(url), urlsplit(url)
        if not view:
            return None
        page_type = _TYPES.get(view, "other")
        if view == "wiki/show" and re.search(r"/wiki/[^/]+/\d+$", parts.path):  # An older revision.
            page_type = "tool"
        if page_type == "listing" and _FILTERS & parse_qs(parts.query).keys():
            page_type = "facet"
        return Truth(view, page_type)


def _content() -> dict[str, object]:
    guides = iter(read_sections("howto/*.html", 60))
    questions = iter(read_sections("faq/programming.html", 30))
    projects = [
        {
            "identifier": identifier,
            "name": name,
            "description": _entry(next(guides))[1],
            "issues": [_entry(section) for section in read_sections(issues, 8 * size)],
            "news": [_entry(section) for section in read_sections(news, 3 + size)],
            "wiki": [_entry(next(guides)) for _ in range(3 * size)],
            "documents": [_entry(next(guides)) for _ in range(1 + size)],
            "topics": [_entry(next(questions)) for _ in range(2 + size)],
        }
        for identifier, (name, issues, news, size) in _PROJECTS.items()
    ]
    return {"welcome": _entry(read_sections("faq/general.html", 1)[0])[1], "projects": projects}


def _entry(section: Section) -> tuple[str, str, str]:
    """Returns a title, and the two halves of the text in Textile."""
    blocks = [f"<pre>\n{text}\n</pre>" if tag == "pre" else text for tag, text in section.blocks]
    half = (len(blocks) + 1) // 2
    return section.title, "\n\n".join(blocks[:half]), "\n\n".join(blocks[half:]) or blocks[0]
