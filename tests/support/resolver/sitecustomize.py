"""With this folder on PYTHONPATH, a process asks only the DNS server at 127.0.0.1 on the port in TEST_DNS_PORT."""

import os
import socket
import sys

import dns.exception
import dns.resolver

_resolver = dns.resolver.default_resolver = dns.resolver.Resolver(configure=False)
_resolver.port = int(os.environ["TEST_DNS_PORT"])
_resolver.nameservers = ["127.0.0.1"]
_numeric_getaddrinfo = socket.getaddrinfo


def _getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
    try:
        address = host if host == "127.0.0.1" else _resolver.resolve(host, search=False)[0].address
    except dns.exception.DNSException as error:
        raise socket.gaierror(socket.EAI_NONAME, str(error)) from None
    return _numeric_getaddrinfo(address, port, socket.AF_INET, type, proto, socket.AI_NUMERICHOST)


socket.getaddrinfo = _getaddrinfo
sys.modules["uvloop"] = sys.modules["aiodns"] = None  # These would look names up in C.
