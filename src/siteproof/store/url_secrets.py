"""Masks the secrets of an audit's URLs where a page shows them alone, with nothing to mark them as secrets."""

import re
from collections import defaultdict
from urllib.parse import unquote

from msgspec.structs import replace

from siteproof.model.facts.source import Source
from siteproof.model.url.secrets import MASK, digest_secrets
from siteproof.store.audit.file import AuditFile
from siteproof.store.cache import cached
from siteproof.store.masking import Masker

_MAX_SECRETS = 200_000
_MAX_KEYS_TO_SCAN_FOR = 20  # With more, it is quicker to split the document into words.
# To mask one of these everywhere would hide the site's own words and figures.
_ORDINARY = re.compile(r"[A-Za-z][a-z]{,11}|[a-z_-]{,11}|[\d.]{,7}|.{,5}")
_ONLY_LETTERS_AND_DIGITS = bytes(byte if bytes([byte]).isalnum() else ord(" ") for byte in range(256))


class UrlSecrets:
    """The secrets in the URLs that one audit met."""

    def __init__(self, file: AuditFile) -> None:
        self._by_key: dict[bytes, set[bytes]] = defaultdict(set)  # A key is the longest run of letters and digits.
        is_public = Masker(file).is_public
        for (url,) in file.rows("SELECT url FROM urls"):
            digest_secrets(url, self._add, is_public)

    def _add(self, secret: str) -> None:
        for text in (secret, unquote(secret).rstrip("=")):
            if len(self._by_key) < _MAX_SECRETS and MASK not in text and not _ORDINARY.fullmatch(text):
                data = text.encode(errors="replace")
                if data.isascii() and (runs := data.translate(_ONLY_LETTERS_AND_DIGITS).split()):
                    self._by_key[max(runs, key=len)].add(data)

    def masked(self, source: Source) -> Source:
        """Return the document with a star for each character of these secrets, so that nothing moves."""
        if not self._by_key:
            return source
        # Joined text can run a secret into the next word, so the other two say which secrets the page has.
        found = sorted(self._secrets_in(source.html + b" " + source.text), key=len, reverse=True)
        html, text, joined_text = (_starred(one, found) for one in (source.html, source.text, source.joined_text))
        return replace(source, html=html, text=text, joined_text=joined_text)

    def _secrets_in(self, data: bytes) -> list[bytes]:
        if len(self._by_key) <= _MAX_KEYS_TO_SCAN_FOR:
            keys = {key for key in self._by_key if key in data}
        else:
            keys = self._by_key.keys() & data.translate(_ONLY_LETTERS_AND_DIGITS).split()
        return [secret for key in keys for secret in self._by_key[key]]


def _starred(data: bytes, secrets: list[bytes]) -> bytes:
    for secret in secrets:
        data = data.replace(secret, b"*" * len(secret))
    return data


def url_secrets(file: AuditFile) -> UrlSecrets:
    return cached(file, UrlSecrets)
