"""A real forward proxy on loopback. Whatever host it is asked for, it dials only the test's own server."""

import contextlib
import socket
import socketserver
import threading
from base64 import b64encode
from urllib.parse import urlsplit


class ProxyServer(socketserver.ThreadingTCPServer):
    """`answer`, if given, is the bytes that it sends in place of doing its job."""

    daemon_threads = True

    def __init__(self, site, credentials=None, answer=None, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.site, self.answer, self.log, self.heads = site, answer, [], []
        self.authorization = credentials and f"Proxy-Authorization: Basic {b64encode(credentials.encode()).decode()}"
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"{'https' if tls else 'http'}://{self.address}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError):
            head = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
            if head:
                self._serve(*head)

    def _serve(self, request_line, *headers):
        proxy = self.server
        method, target, version = request_line.split()
        proxy.log.append(f"{method} {target}")
        proxy.heads.append("\n".join(headers))
        if proxy.answer is not None:
            self.wfile.write(proxy.answer)
        elif proxy.authorization and proxy.authorization not in headers:
            self.wfile.write(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
        else:
            with socket.create_connection(("127.0.0.1", proxy.site.port)) as site:
                if method == "CONNECT":
                    self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
                    threading.Thread(target=_copy, args=(self.connection, site), daemon=True).start()
                    _copy(site, self.connection)
                else:
                    path = urlsplit(target)._replace(scheme="", netloc="").geturl()
                    kept = [line for line in headers if not line.startswith("Proxy-")]
                    site.sendall(
                        "\r\n".join([f"{method} {path} {version}", *kept, "Connection: close\r\n\r\n"]).encode()
                    )
                    with site.makefile("rb") as answer:
                        self.wfile.write(answer.read().replace(b"\r\n", b"\r\nConnection: close\r\n", 1))


def _copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
