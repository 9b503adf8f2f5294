"""A real nginx on loopback that serves one folder, for the tests and the benchmark."""

import http.client
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

MANUAL = Path(os.environ.get("PYTHON_MANUAL_DIR", "/usr/share/doc/python3.11/html"))
NO_NGINX = "nginx is not installed (on Debian: apt install nginx; on macOS: brew install nginx)."
NO_MANUAL = "The Python manual is not installed (on Debian 12: apt install python3.11-doc; or set PYTHON_MANUAL_DIR)."

_PING = "/.ping"
_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
error_log error.log;
events {{}}
http {{
    types {{
        text/html html; text/css css; application/javascript js; application/json json; text/xml xml;
        text/plain txt; image/png png; image/svg+xml svg;
    }}
    default_type application/octet-stream;
    log_format brief '$request_method $request_uri $status';
    access_log access.log brief;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    {zone}
    server {{
        listen 127.0.0.1:{port};
        root "{root}";
        location / {{ {limit} }}
        location = {ping} {{ access_log off; return 204; }}
    }}
}}
"""


def find_nginx():
    # Debian keeps it in /usr/sbin, which is not on an ordinary user's path.
    return shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


def has_manual() -> bool:
    return (MANUAL / "index.html").is_file()


class Nginx:
    """An nginx that serves `root` during a `with` block, and refuses requests above `rate` a second."""

    def __init__(self, root, rate=None, refusal_status=None):
        self._zone = f"limit_req_zone $binary_remote_addr zone=all:1m rate={rate}r/s;" if rate else ""
        self._limit = "limit_req zone=all;" if rate else ""
        if refusal_status:
            self._limit += f" limit_req_status {refusal_status};"
        self._root = Path(root).resolve()

    def __enter__(self):
        with socket.create_server(("127.0.0.1", 0)) as placeholder:
            self._port = placeholder.getsockname()[1]
        self.origin = f"http://127.0.0.1:{self._port}"
        self._home = Path(tempfile.mkdtemp(prefix="nginx-"))
        self._log_lines_taken = 0
        config = _CONFIG.format(
            port=self._port, root=self._root.as_posix(), ping=_PING, zone=self._zone, limit=self._limit
        )
        (self._home / "nginx.conf").write_text(config, encoding="utf-8")
        self._process = subprocess.Popen([find_nginx(), "-p", self._home, "-c", "nginx.conf", "-e", "error.log"])
        try:
            self._wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self._process.terminate()
        self._process.wait()
        shutil.rmtree(self._home)

    def take_log(self):
        """Return the requests since the last call, each as "METHOD PATH STATUS"."""
        self._ping()  # nginx is one process here: once this is answered, whatever came before it is logged.
        lines = (self._home / "access.log").read_text(encoding="utf-8").splitlines()[self._log_lines_taken :]
        self._log_lines_taken += len(lines)
        return lines

    def _wait_until_ready(self):
        deadline = time.monotonic() + 30
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                return self._ping()
            except OSError:
                time.sleep(0.02)
        raise RuntimeError(f"nginx did not start: {(self._home / 'error.log').read_text(encoding='utf-8')}")

    def _ping(self):
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=30)
        try:
            connection.request("GET", _PING)
            connection.getresponse()
        finally:
            connection.close()
