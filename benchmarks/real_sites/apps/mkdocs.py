"""Starlette's manual in Material for MkDocs, rebuilt from its source for each edit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.real_sites import static
from benchmarks.real_sites.application import Application, Truth
from benchmarks.real_sites.apps.hosting import nginx
from benchmarks.real_sites.changes import mkdocs as changes


class MkDocs(Application):
    name = "mkdocs"
    faults, pairs, remedies = changes.FAULTS, changes.PAIRS, changes.REMEDIES

    def build(self) -> str:
        static.fetch_mkdocs(self.home).rename(self.home / "source")
        return f"the manual of {static.STARLETTE}, by {static.MATERIAL}"

    @contextmanager
    def run(self, source: Path, port: int, *, small: bool) -> Iterator[None]:
        out = source.with_name("out")
        static.generate_mkdocs(self.home, source, out, f"http://127.0.0.1:{port}")
        with nginx(source, port, f'root "{out}"; error_page 404 /404.html;'):
            yield

    def truth(self, url: str) -> Truth | None:
        """MkDocs renders every Markdown file with main.html."""
        name = urlsplit(url).path.strip("/")
        if not (self.home / "source" / "docs" / f"{name or 'index'}.md").is_file():
            return None
        return Truth("main.html", "article" if name else "home")
