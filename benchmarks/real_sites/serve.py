"""Serves the built sites, each on its own port."""

import signal
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks.real_sites import APPLICATION_PORTS, PORTS, origin_of, wordpress
from benchmarks.real_sites.applications import application
from benchmarks.real_sites.apps.hosting import nginx_in
from benchmarks.real_sites.programs import MissingError
from tests.support.nginx import MANUAL

_PHP = """
index index.php;
location / {{ try_files $uri $uri/ /index.php?$args; }}
location ~ \\.php$ {{
    try_files $uri =404;
    include /etc/nginx/fastcgi.conf;
    fastcgi_param HTTP_HOST $host:$server_port;
    fastcgi_pass "unix:{site}/php.socket";
}}
"""


def serve(folder: Path, names: list[str]) -> None:
    roots = {name: root for name in names if name in PORTS and (root := _root(folder, name)).is_dir()}
    apps = [app for name in names if name in APPLICATION_PORTS and (app := application(folder, name)).home.is_dir()]
    if not roots and not apps:
        raise MissingError(f"None of these sites is built in {folder}. Run this without --serve first.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the servers are stopped too.
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if "wordpress" in roots:
            stack.enter_context(wordpress.database(folder / "wordpress"))
            stack.enter_context(wordpress.php(folder / "wordpress"))
        servers = "\n".join(_server(name, root) for name, root in roots.items())
        nginx = stack.enter_context(nginx_in(home, servers))
        urls = {name: f"{origin_of(name)}/" for name in roots}
        urls |= {app.name: stack.enter_context(app.serve(APPLICATION_PORTS[app.name])) for app in apps}
        for name in names:
            print(f"{name}: {urls.get(name, 'not built')}", flush=True)
        nginx.wait()


def _root(folder: Path, name: str) -> Path:
    return {"python": MANUAL, "wordpress": folder / name / "public"}.get(name, folder / name)


def _server(name: str, root: Path) -> str:
    if name == "wordpress":
        rules = _PHP.format(site=root.parent)
    else:
        rules = "error_page 404 /404.html;" if (root / "404.html").is_file() else ""
    if name == "docusaurus":  # Its links have no final slash, and it expects a host that does not add one.
        rules += " try_files $uri $uri/index.html =404;"
    return f'server {{ listen 127.0.0.1:{PORTS[name]}; root "{root}"; {rules} }}'
