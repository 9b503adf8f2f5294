"""Real receivers of webhooks and email, on loopback."""

import email
import email.policy
import json
import socket
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


@dataclass
class Posted:
    path: str
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Hooks:
    """A webhook receiver. `statuses` maps a path to the status codes of its first responses; the rest are 204."""

    def __init__(self):
        self.statuses = {}
        self.log = []
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.hooks = self
        self.port = self._http.server_address[1]
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def url(self, path):
        return f"http://127.0.0.1:{self.port}{path}"

    def at(self, path):
        return [posted for posted in self.log if posted.path == path]

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        hooks = self.server.hooks
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hooks.log.append(Posted(self.path, dict(self.headers), body))
        statuses = hooks.statuses.get(self.path)
        self.send_response_only(statuses.pop(0) if statuses else 204)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_POST


class Mailbox:
    """An SMTP server that requires a password and refuses mail to `nobody`. `options` go to aiosmtpd."""

    PASSWORD = "p@ss/word"

    def __init__(self, **options):
        self.log = []
        with socket.create_server(("127.0.0.1", 0)) as placeholder:
            self.port = placeholder.getsockname()[1]
        options = {"authenticator": self._authenticate, "auth_require_tls": False, "ready_timeout": 60} | options
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="mail.test", **options)
        self._controller.start()
        self.url = f"smtp://sender:p%40ss%2Fword@127.0.0.1:{self.port}"

    def to(self, address):
        raw = (envelope.content for envelope in self.log if envelope.rcpt_tos == [address])
        return [email.message_from_bytes(content, policy=email.policy.default) for content in raw]

    def close(self):
        self._controller.stop()

    def _authenticate(self, server, session, envelope, mechanism, given):
        return AuthResult(success=given.password == self.PASSWORD.encode(), handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not session.authenticated:
            return "530 Authentication required"
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.log.append(envelope)
        return "250 OK"
