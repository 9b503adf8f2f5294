"""A WordPress blog from Debian's packages, with sections of the Python tutorial as its posts."""

import html
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from benchmarks.real_sites import origin_of
from benchmarks.real_sites.programs import IS_ROOT, MissingError, run, running
from tests.support.nginx import MANUAL, NO_MANUAL, has_manual

PACKAGE = Path("/usr/share/wordpress")
POSTS = 48
TAGS = ("list", "string", "function", "module", "exception", "class", "file", "loop")

_AS_USER = ["--user=root"] if IS_ROOT else []
_CONFIG = """<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/database/socket');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', getenv('SITE_ORIGIN') ?: '{origin}');
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', 'twentytwentythree');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
"""
_POOL = """[global]
error_log = {home}/php.log
[site]
listen = {home}/php.socket
listen.mode = 0600
pm = static
pm.max_children = 4
"""


def build(scratch: Path, out: Path) -> str:
    if not PACKAGE.is_dir():
        raise MissingError("WordPress is not installed. --help lists what is needed.")
    if not has_manual():
        raise MissingError(NO_MANUAL)
    # Debian links to shared libraries by relative paths, which only cp follows as it should.
    out.mkdir()
    run("cp", "--recursive", "--dereference", PACKAGE, out / "public", cwd=scratch)
    (out / "public" / "wp-config.php").write_text(_CONFIG.format(origin=origin_of("wordpress")), encoding="utf-8")
    posts = list(_posts())[:POSTS]
    content = {"password": secrets.token_urlsafe(), "posts": posts}
    (scratch / "content.json").write_text(json.dumps(content), encoding="utf-8")

    (out / "database").mkdir(mode=0o700)
    run("mariadb-install-db", "--no-defaults", f"--datadir={out}/database", *_AS_USER, cwd=scratch)
    with database(out):
        run("mariadb", "--no-defaults", f"--socket={out}/database/socket", "-e", "CREATE DATABASE wordpress", cwd=out)
        for step in ("install", "publish"):
            output = run(
                "php", Path(__file__).with_name("fill.php"), step, scratch / "content.json", cwd=out / "public"
            )
    return f"WordPress {output.split()[-1]} with Twenty Twenty-Three; {len(posts)} posts"


def database(site: Path) -> AbstractContextManager[object]:
    """It has no passwords, and so is reached only by a socket in a folder that no other user can enter."""
    home = site / "database"
    places = [f"--datadir={home}", f"--socket={home}/socket", f"--log-error={home}/error.log"]
    flags = ["--skip-networking", "--skip-grant-tables", *_AS_USER]
    return running("mariadbd", "--no-defaults", *places, *flags, ready=home / "socket")


def php(site: Path) -> AbstractContextManager[object]:
    (site / "php.conf").write_text(_POOL.format(home=site), encoding="utf-8")
    flags = ["--nodaemonize", *(["--allow-to-run-as-root"] if IS_ROOT else [])]
    return running("php-fpm", "--fpm-config", site / "php.conf", *flags, ready=site / "php.socket")


def _posts() -> Iterator[dict[str, object]]:
    for file in sorted((MANUAL / "tutorial").glob("*.html")):
        opening, *sections = file.read_text(encoding="utf-8").partition('class="sphinxsidebar"')[0].split("<h2>")
        chapter = _heading(opening.partition("<h1>")[2])
        for section in sections:
            blocks = [_block(tag, inner) for tag, inner in re.findall(r"(?s)<(p|pre|h3)>(.*?)</\1>", section)]
            if len(blocks) >= 5:
                tags = [tag for tag in TAGS if section.count(f" {tag}") >= 3]
                yield {"title": _heading(section), "category": chapter, "tags": tags, "blocks": blocks}


def _block(tag: str, inner: str) -> str:
    """As the block editor saves it."""
    if tag == "h3":
        return f"<!-- wp:heading --><h2>{html.escape(_heading(inner))}</h2><!-- /wp:heading -->"
    text = re.sub(r"<(?!/?(code|em|strong)\b)[^>]*>| class=\"[^\"]*\"", "", inner)
    if tag == "pre":
        return f'<!-- wp:code --><pre class="wp-block-code"><code>{text}</code></pre><!-- /wp:code -->'
    return f"<!-- wp:paragraph --><p>{' '.join(text.split())}</p><!-- /wp:paragraph -->"


def _heading(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup.partition("¶")[0])).lstrip("0123456789. ")
