"""The WordPress blog, with a plugin that tells the truth about each page."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.real_sites import origin_of, wordpress
from benchmarks.real_sites.application import PROJECTS, Application, Truth
from benchmarks.real_sites.apps.hosting import ask_truth, nginx, replace_origin

_RULES = """
root "{source}/public";
index index.php;
location / {{ try_files $uri $uri/ /index.php?$args; }}
location ~ \\.php$ {{
    try_files $uri =404;
    include /etc/nginx/fastcgi.conf;
    fastcgi_param HTTP_HOST $host:$server_port;
    fastcgi_param SITE_ORIGIN http://$host:$server_port;
    fastcgi_pass "unix:{source}/php.socket";
}}
"""


class WordPress(Application):
    name = "wordpress"

    def build(self) -> str:
        with tempfile.TemporaryDirectory() as scratch:
            description = wordpress.build(Path(scratch), self.home / "source")
        shutil.copytree(PROJECTS / self.name, self.home / "source/public/wp-content/mu-plugins")
        return description

    @contextmanager
    def run(self, source: Path, port: int, *, small: bool) -> Iterator[None]:
        rules = _RULES.format(source=source) + replace_origin(origin_of(self.name))
        with wordpress.database(source), wordpress.php(source), nginx(source, port, rules):
            yield

    def truth(self, url: str) -> Truth | None:
        return ask_truth(url)
