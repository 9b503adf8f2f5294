"""The static sites. Each builder works in `scratch`, writes the site to `out`, and says what it built."""

import re
import shutil
import sys
from pathlib import Path

from benchmarks.real_sites import origin_of
from benchmarks.real_sites.programs import run

MATERIAL = "mkdocs-material==9.8.3"
STARLETTE = "starlette==1.11.2"
DOCUSAURUS = "create-docusaurus@3.10.2"
FASTIFY = "fastify@5.12.10"


def build_mkdocs(scratch: Path, out: Path) -> str:
    generate_mkdocs(scratch, fetch_mkdocs(scratch), out, origin_of("mkdocs"))
    return f"the manual of {STARLETTE}, by {MATERIAL}; {_size(out)}"


def fetch_mkdocs(scratch: Path) -> Path:
    """Starlette's manual, with its own configuration, from its source distribution."""
    run(sys.executable, "-m", "venv", "tools", cwd=scratch)
    tools = scratch / "tools" / "bin"
    run(tools / "pip", "install", MATERIAL, "mkdocstrings[python]", cwd=scratch)
    run(tools / "pip", "download", "--no-deps", "--no-binary", "starlette", STARLETTE, cwd=scratch)
    project = _unpack(scratch, "starlette-*.tar.gz")
    _edit(project / "mkdocs.yml", {r"\n +inventories:(\n +- .*)+": ""})  # It would be downloaded.
    return project


def generate_mkdocs(scratch: Path, project: Path, out: Path, origin: str) -> None:
    _edit(project / "mkdocs.yml", {r"site_url: https://starlette.dev": f"site_url: {origin}"})
    run(scratch / "tools/bin/mkdocs", "build", "--no-strict", "--site-dir", out, cwd=project)


def build_hugo(scratch: Path, out: Path) -> str:
    generate_hugo(fetch_hugo(scratch), out, origin_of("hugo"))
    return f"Hugo's own site, by {' '.join(run('hugo', 'version', cwd=scratch).split()[:2])}; {_size(out)}"


def fetch_hugo(scratch: Path) -> Path:
    """Hugo's own site, with its theme, from the source of Debian's package."""
    _download_debian_source("hugo", scratch)
    project = _unpack(scratch, "hugo_*.orig.tar.*") / "docs"
    # The source has no git history, and the build must fetch nothing, which embedded posts would.
    _edit(project / "config/production/config.toml", {r"enableGitInfo = true": "enableGitInfo = false"})
    _edit(project / "config/_default/security.toml", {r"urls = .*": "urls = ['none']"})
    privacy = "[twitter]\ndisable = true\n[instagram]\ndisable = true\n"
    (project / "config/_default/privacy.toml").write_text(privacy, encoding="utf-8")
    return project


def generate_hugo(project: Path, out: Path, origin: str) -> None:
    run("hugo", "--minify", "--baseURL", f"{origin}/", "--destination", out, cwd=project, HUGO_ENV="production")


def build_docusaurus(scratch: Path, out: Path) -> str:
    """The classic starter, with Fastify's manual beside its tutorial."""
    run("npx", "--yes", DOCUSAURUS, "site", "classic", "--javascript", "--skip-install", cwd=scratch)
    run("npm", "pack", FASTIFY, cwd=scratch)
    project = scratch / "site"
    shutil.copytree(_unpack(scratch, "fastify-*.tgz") / "docs", project / "docs" / "fastify")
    # Fastify's files are plain Markdown, and link to some files that its package leaves out.
    lenient = "onBrokenLinks: 'warn', markdown: {format: 'detect'}"
    _edit(
        project / "docusaurus.config.js",
        {r"\burl: '.*'": f"url: '{origin_of('docusaurus')}'", r"onBrokenLinks: 'throw'": lenient},
    )
    run("npm", "install", "--no-audit", "--no-fund", cwd=project)
    run("npm", "run", "build", cwd=project, NO_UPDATE_NOTIFIER="1")
    shutil.move(project / "build", out)
    return f"the classic starter of {DOCUSAURUS}, with the manual of {FASTIFY}; {_size(out)}"


def _download_debian_source(package: str, scratch: Path) -> None:
    """Asks the mirror that the binary comes from, with lists of its own, so that the system's apt is left as it is."""
    mirror, release = re.findall(r"(\S+) (\S+)/main \S+ Packages", run("apt-cache", "madison", package, cwd=scratch))[0]
    (scratch / "lists" / "partial").mkdir(parents=True)
    (scratch / "sources.list").write_text(f"deb-src {mirror} {release} main\n", encoding="utf-8")
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "none", "State::Lists": "lists", "Cache": "."}
    options = [f"-oDir::{name}={scratch / place}" for name, place in places.items()]
    run("apt-get", *options, "update", cwd=scratch)
    run("apt-get", *options, "source", "--download-only", package, cwd=scratch)


def _unpack(scratch: Path, pattern: str) -> Path:
    """Returns the archive's one top folder."""
    folder = scratch / "unpacked"
    shutil.unpack_archive(next(scratch.glob(pattern)), folder)
    return next(folder.iterdir())


def _edit(file: Path, replacements: dict[str, str]) -> None:
    text = file.read_text(encoding="utf-8")
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text, count=1)
    file.write_text(text, encoding="utf-8")


def _size(site: Path) -> str:
    return f"{sum(1 for _ in site.rglob('*.html'))} HTML files"
