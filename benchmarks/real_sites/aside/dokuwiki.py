"""DokuWiki from Debian's package, with its stock template, and parts of the Python manual as its pages."""

import json
import os
import shutil
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from benchmarks.real_sites.application import Application, Change, Edit, Pair, Truth
from benchmarks.real_sites.aside.content import Section, read_sections
from benchmarks.real_sites.aside.server import ask_template, listening
from benchmarks.real_sites.programs import MissingError, run

PACKAGE = Path("/usr/share/dokuwiki")

# Each namespace's title, its files in the manual, and its number of pages. The small wiki has only the first two.
_NAMESPACES = {
    "tutorial": ("Tutorial", "tutorial/controlflow.html", 3),
    "faq": ("Questions", "faq/design.html", 3),
    "howto": ("Guides", "howto/*.html", 14),
    "using": ("Setup and usage", "using/*.html", 10),
    "reference": ("Language reference", "reference/*.html", 10),
}
_FULL_ONLY = ("howto", "using", "reference", "wiki", "playground")
_CONFIG = """<?php
$conf['title'] = 'Python handbook';
$conf['license'] = '';
$conf['savedir'] = './data';
$conf['useacl'] = 1;
$conf['useheading'] = 1;
$conf['indexdelay'] = 0;
$conf['dnslookups'] = 0;
"""
_SMALL_CONFIG = "<?php\n$conf['disableactions'] = 'media,recent,index,register,resendpwd';\n"
_TYPES = {
    "show": "article",
    "missing": "error",
    "denied": "error",
    "index": "listing",
    "recent": "listing",
    "search": "search",
    **dict.fromkeys(("login", "register", "resendpwd"), "account"),
    **dict.fromkeys(("edit", "source", "revisions", "diff", "backlink", "media", "detail", "export"), "tool"),
}

_MAIN, _HEADER, _FOOTER = (f"lib/tpl/dokuwiki/{name}.php" for name in ("main", "tpl_header", "tpl_footer"))
_SIDEBAR, _FAQ = "data/pages/sidebar.txt", "data/pages/faq/start.txt"
_BUTTONS, _INFO, _METAS = '<div class="buttons">', '<div class="docInfo">', r"<\?php tpl_metaheaders\(\) \?>"


def _before(name: str, file: str, marker: str, markup: str) -> Change:
    return Change(name, Edit(file, f"(?={marker})", markup))


def _setting(name: str, line: str) -> Change:
    return Change(name, Edit("conf/local.php", r"\Z", f"{line}\n"))


_FOOTER_LINK = _before("dead link in the footer", _FOOTER, _BUTTONS, '<a href="/imprint.html">Imprint</a>')
_PDF_LINK = _before(
    "dead PDF link for each page",
    _MAIN,
    _INFO,
    """<?php if ($ACT == 'show'): ?><a class="pdf" href="/pdf/<?php echo strtr($ID, ':', '-') ?>.html">"""
    "Printable version</a><?php endif ?>",
)
_LOGO_ALT = Change("logo loses its alt", Edit(_HEADER, ' alt=""', ""))
_BADGE_ALT = Change("footer badge loses its alt", Edit(_FOOTER, ' alt="Donate"', ""))
_PAGE_LINK = Change("dead link in one page", Edit(_FAQ, r"\Z", "\nSee the [[this>archive/faq.html|older answers]].\n"))
_SIDEBAR_LINK = Change("dead link in the sidebar", Edit(_SIDEBAR, r"\Z", "  * [[this>downloads.html|Downloads]]\n"))
_SCRIPT = _before("missing script in the head", _MAIN, "</head>", '<script defer src="/lib/stats.js"></script>')
_BADGE_FILE = Change("footer badge is deleted", Edit("lib/tpl/dokuwiki/images/button-php.gif", None, None))


class DokuWiki(Application):
    name = "dokuwiki"
    faults = (
        _FOOTER_LINK,
        _PDF_LINK,
        _LOGO_ALT,
        _PAGE_LINK,
        _SCRIPT,
        Change("layout loses its viewport", Edit(_MAIN, '<meta name="viewport"[^>]*>', "")),
        Change("one title for every page", Edit(_MAIN, r"<\?php tpl_pagetitle\(\) \?>", "Documentation")),
        _before("stray element in the head", _MAIN, _METAS, '<div class="consent"></div>'),
        Change("every canonical names the home page", Edit("inc/template.php", r"\$ID == \$conf\['start'\]", "true")),
        _setting("indexing is delayed for a century", "$conf['indexdelay'] = 60*60*24*36500;"),
    )
    pairs = (
        Pair("broken-internal-link", _FOOTER_LINK, _PDF_LINK),
        Pair("broken-internal-link", _PAGE_LINK, _SIDEBAR_LINK),
        Pair("image-alt-missing", _LOGO_ALT, _BADGE_ALT),
        Pair("broken-resource", _SCRIPT, _BADGE_FILE),
    )
    remedies = (
        Change("disallow actions", Edit("robots.txt", None, "User-agent: *\nDisallow: /*do=\nDisallow: /*rev=\n")),
        _setting("send 404 for pages that do not exist", "$conf['send404'] = 1;"),
        Change("disallow sign-in pages", Edit("robots.txt", None, "User-agent: *\nDisallow: /*do=login\n")),
        Change(
            "noindex on media details",
            Edit("inc/template.php", r"defined\('DOKU_MEDIADETAIL'\)(?=\) \{\s+\$head)", "false"),
        ),
    )

    def build(self) -> str:
        if not PACKAGE.is_dir():
            raise MissingError("DokuWiki is not installed. --help lists what is needed.")
        source = self.home / "source"
        for original, copy in ((PACKAGE, ""), ("/etc/dokuwiki", "conf"), ("/var/lib/dokuwiki/data", "data")):
            run("cp", "--recursive", "--dereference", original, source / copy, cwd=self.home)
        shutil.copy(Path(__file__).with_name("dokuwiki.php"), source / "inc" / "preload.php")
        (source / "conf" / "local.php").write_text(_CONFIG, encoding="utf-8")
        (source / "conf" / "acl.auth.php").write_text("* @ALL 1\n", encoding="utf-8")
        (source / "conf" / "users.auth.php").write_text("", encoding="utf-8")
        revisions = _revisions()
        (self.home / "pages.json").write_text(json.dumps(revisions), encoding="utf-8")
        run("php", Path(__file__).with_name("dokuwiki_fill.php"), self.home / "pages.json", cwd=source)
        shutil.rmtree(source / "data" / "cache")
        (source / "data" / "cache").mkdir()
        return f"DokuWiki {(source / 'VERSION').read_text().split()[0]}; {len(revisions['created'])} pages"

    def run(self, source: Path, port: int, *, small: bool) -> AbstractContextManager[object]:
        pages = source / "data" / "pages"
        if small:
            (source / "conf" / "local.protected.php").write_text(_SMALL_CONFIG, encoding="utf-8")
            for namespace in _FULL_ONLY:
                shutil.rmtree(pages / namespace)
            for name in ("start", "sidebar"):
                Edit(f"data/pages/{name}.txt", rf"  \* \[\[:?({'|'.join(_FULL_ONLY)}):.*\n", "").apply(source)
        for page in pages.rglob("*.txt"):  # A newer file would be one more revision, with URLs of its own.
            saved = (self.home / "source" / page.relative_to(source)).stat().st_mtime
            os.utime(page, (saved, saved))
        flags = ["-d", "opcache.enable_cli=1", "-d", "display_errors=0", "-S", f"127.0.0.1:{port}"]
        return listening("php", *flags, cwd=source, port=port)

    def truth(self, url: str) -> Truth | None:
        view, query = ask_template(url) or "", parse_qs(urlsplit(url).query)
        view = "export" if view.startswith("export") else view
        if view not in _TYPES:
            return None
        if view == "show" and "rev" in query:
            return Truth(view, "tool")
        if view == "show" and query.get("id", ["start"]) == ["start"]:
            return Truth(view, "home")
        return Truth(view, _TYPES[view])


def _revisions() -> dict[str, dict[str, str]]:
    """Returns the text of the pages that each round of edits saves, by the round's summary."""
    created, expanded = {}, {}
    for namespace, (title, pattern, count) in _NAMESPACES.items():
        sections = read_sections(pattern, count)
        links = "".join(f"  * [[{namespace}:{section.slug}]]\n" for section in sections)
        introduction = _markup(Section(title, sections[-1].blocks[:1]))
        created[f"{namespace}:start"] = f"{introduction}\n===== Pages =====\n\n{links}"
        for number, section in enumerate(sections):
            name = f"{namespace}:{section.slug}"
            created[name] = _markup(section)
            if number % 3 == 0:
                created[name], expanded[name] = _markup(Section(section.title, section.blocks[:1])), created[name]
    menu = "".join(f"  * [[:{namespace}:start]]\n" for namespace in _NAMESPACES) + "  * [[:wiki:syntax]]\n"
    welcome = _markup(Section("Python handbook", read_sections("faq/general.html", 1)[0].blocks))
    created["start"] = f"{welcome}\n{{{{wiki:dokuwiki-128.png|The wiki's logo}}}}\n\n{menu}"
    created["sidebar"] = f"  * [[:start]]\n{menu}"
    return {"created": created, "expanded": expanded}


def _markup(section: Section) -> str:
    blocks = (f"<code python>\n{text}\n</code>" if tag == "pre" else f"%%{text}%%" for tag, text in section.blocks)
    return f"====== {section.title} ======\n\n" + "\n\n".join(blocks) + "\n"
