"""The Docusaurus site. A build takes minutes, so its built files serve as its source."""

import re
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.real_sites import origin_of, static
from benchmarks.real_sites.application import Application, Truth
from benchmarks.real_sites.apps.hosting import nginx, replace_origin

# Each page component of the theme names itself in a class of <html>. The first that matches counts.
_TYPES = {
    "docs-doc-page": "article",
    "mdx-page": "article",
    "blog-post-page": "article",
    "blog-list-page": "listing",
    "blog-tags-list-page": "listing",
    "blog-tags-post-list-page": "listing",
    "blog-authors-list-page": "listing",
    "blog-authors-posts-page": "listing",
    "plugin-blog": "listing",
    "plugin-pages": "home",
    "plugin-native": "error",
}


class Docusaurus(Application):
    name = "docusaurus"

    def build(self) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            return static.build_docusaurus(Path(scratch), self.home / "source")

    def run(self, source: Path, port: int, *, small: bool) -> AbstractContextManager[object]:
        rules = f'root "{source}"; error_page 404 /404.html; try_files $uri $uri/index.html =404;'
        return nginx(source, port, rules + replace_origin(origin_of(self.name)))

    def truth(self, url: str) -> Truth | None:
        file = self.home / "source" / urlsplit(url).path.strip("/") / "index.html"
        if not file.is_file():
            return None
        classes = re.findall(r'<html [^>]*class="([^"]*)', file.read_text(encoding="utf-8"))[0].split()
        if "docs-doc-page" in classes and not any(name.startswith("docs-doc-id-") for name in classes):
            return Truth("generated-index", "listing")
        return next((Truth(name, kind) for name, kind in _TYPES.items() if name in classes), None)
