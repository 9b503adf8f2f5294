"""Which certificates to trust: the system's, or those in SSL_CERT_FILE."""

import os
import ssl
import sys

import truststore


def client_context() -> ssl.SSLContext:
    has_native_store = sys.platform in ("win32", "darwin") and not os.environ.get("SSL_CERT_FILE")
    if has_native_store or not ssl.get_default_verify_paths().cafile:
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # truststore would use this same file, but read it again for every connection, at 27 ms of CPU each.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_default_verify_paths()
    return context
