"""Keeps passwords and tokens in URLs out of what siteproof shows."""

import re

MASK = "***"

_PASSWORD = re.compile(r"(?<![^/\s\"'=])([^/\s:@\"'<>?#=]{0,200}):(?!//)[^/\s\"<>]{1,500}@(?=[\w\[])")
_TOKEN_NAMES = (
    r"(?:[\w.-]{0,40}(?:token|secret|password|passwd|signature|credential|api[_-]?key|access[_-]?key|nonce"
    r"|sessid|session[_-]?id|bypass)|sig|pwd|jwt|auth|authorization|sid|session)"
)
# `key` and `code` name harmless things too, so only a long value counts.
_TOKEN_VALUE = re.compile(
    rf"([?&;](?:{_TOKEN_NAMES}=|(?:key|code)=(?=[\w%.~-]{{16}})))[^&#\s\"'<>]*[^&#\s\"'<>.,:;)”]", re.IGNORECASE
)


def mask_passwords(text: str) -> str:
    """The text with the password of each `user:password@host` masked."""
    if "@" not in text:
        return text
    return _PASSWORD.sub(lambda match: match[0] if match[1] == "mailto" else f"{match[1]}:{MASK}@", text)


def mask_secrets(text: str) -> str:
    """The text with passwords and token-like query values masked in every URL in it."""
    text = mask_passwords(text)
    return _TOKEN_VALUE.sub(rf"\1{MASK}", text) if "=" in text else text
