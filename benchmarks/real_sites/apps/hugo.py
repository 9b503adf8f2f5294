"""Hugo's own site, rebuilt from its source for each edit."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.real_sites import static
from benchmarks.real_sites.application import Application, Truth
from benchmarks.real_sites.apps.hosting import nginx
from benchmarks.real_sites.changes import hugo as changes

_LEFT_OUT = "commands|content-management|contribute|functions|hosting-and-deployment|maintenance|templates|variables"
_TYPES = {"index.html": "home", "404.html": "error", "single.html": "article"}


class Hugo(Application):
    name = "hugo"
    faults, pairs, remedies = changes.FAULTS, changes.PAIRS, changes.REMEDIES

    def build(self) -> str:
        source = self.home / "source"
        with tempfile.TemporaryDirectory() as folder:
            project, out = static.fetch_hugo(Path(folder)), Path(folder) / "out"
            for layout in project.glob("**/layouts/**/*.html"):  # Two builds must give the same pages.
                layout.write_text(re.sub(r" *\| *shuffle", "", layout.read_text(encoding="utf-8")), encoding="utf-8")
            shutil.copytree(project, source)
            # In this build alone, each layout writes its name in its pages.
            for layout in project.glob("**/layouts/**/*.html"):
                mark = f"((layout {layout.as_posix().rpartition('/layouts/')[2]}))"
                text = re.sub(r'define "main" *-?}}', rf"\g<0>{mark}", layout.read_text(encoding="utf-8"))
                layout.write_text(text, encoding="utf-8")
            static.generate_hugo(project, out, "http://127.0.0.1")
            layouts = {
                f"/{page.relative_to(out)}".removesuffix("index.html"): found[1]
                for page in out.rglob("*.html")
                if (found := re.search(r"\(\(layout (\S+)\)\)", page.read_text(encoding="utf-8")))
            }
            # The resized images are kept, since making them takes most of a build's time.
            shutil.copytree(project / "resources", source / "resources", dirs_exist_ok=True)
        (self.home / "layouts.json").write_text(json.dumps(layouts), encoding="utf-8")
        return f"Hugo's own site; {len(layouts)} pages"

    @contextmanager
    def run(self, source: Path, port: int, *, small: bool) -> Iterator[None]:
        if small:
            _shrink(source)
        out = source.with_name("out")
        static.generate_hugo(source, out, f"http://127.0.0.1:{port}")
        with nginx(source, port, f'root "{out}"; error_page 404 /404.html;'):
            yield

    def truth(self, url: str) -> Truth | None:
        layout = self._layouts.get(urlsplit(url).path)
        return Truth(layout, _TYPES.get(Path(layout).name, "listing")) if layout else None

    @cached_property
    def _layouts(self) -> dict[str, str]:
        return dict(json.loads((self.home / "layouts.json").read_text(encoding="utf-8")))


def _shrink(source: Path) -> None:
    """Leaves out the biggest sections, and makes the links to them external."""
    content = source / "content" / "en"
    dropped = [content / name for name in _LEFT_OUT.split("|")]
    dropped += [path for path in content.glob("news/[0-9]*") if not path.name.startswith("0.89")]
    dropped += sorted(content.glob("showcase/*/"))[6:]
    for path in dropped:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for file in [*content.rglob("*.md"), *source.glob("config/**/*.toml")]:
        text = re.sub(rf'(?<=[(" ])/({_LEFT_OUT})\b', r"https://gohugo.io\g<0>", file.read_text(encoding="utf-8"))
        file.write_text(re.sub(r'\{\{< *(?:rel)?ref "?([^" ]+)"? *>}}', r"\1", text), encoding="utf-8")
