"""Keeps passwords and tokens in URLs out of what siteproof shows."""

import re

MASK = "***"

_AT_INSIDE_A_WORD = re.compile(r'@(?<=[^\s"]@)')  # A quick way past JSON-LD's "@type".
# No repeat below can run across the start of another match, so masking takes linear time.
_PASSWORD = re.compile(
    r"""
    ( /\\?/ [^\s/\\?#:"'<>\[]*+ : )     # The user name. JSON may escape the slashes before it.
    (?! \d*+ [/\\?#] )                  # A port, not a password.
    (?: [^\s"<>@/] | /(?!\\?/) )++
    (?: @ [^\s"<>@/\\?#]*+ (?=@) )*+    # People leave an @ in a password unescaped.
    (?= @[\w\[] )
    """,
    re.VERBOSE,
)
# With no scheme, only a port or a path tells `user:password@host` from `Contact:me@example.com`.
_SCHEMELESS_PASSWORD = re.compile(
    r"""(?<![^\s"'(])(?!mailto:|sips?:|xmpp:|acct:)([\w.-]++:)[^\s"'(<>@/]++(?=@[\w.-]++(?::\d|/))""", re.IGNORECASE
)
_SECRET_PARAMETER = re.compile(
    r"""
    ( (?: [?&;#] | %3F | %26 )  # Escaped, in a URL that is another's parameter.
      (?: (?: [\w.-]{0,40}
              (?: token | secret | password | passwd | passphrase | signature | credential | nonce | bypass
                | api[_-]?key | access[_-]?key | sessid | session[_-]?id | sesskey | [cx]srf[\w-]{0,20} )
            | sig | hmac | pwd | jwt | auth | authorization ) (?: = | %3D )
        # These name harmless things too, so only a long value counts, and not one made of words.
        | (?: key | code | sid | session ) = (?= [\w%.~-]{16} ) (?! (?-i: [a-z]++ (?:[-_.][a-z]++)++ ) (?![\w%-]) )
        | [\w.-]{1,40} = (?= (?-i: eyJ[\w-]{8,500}\.eyJ ) )  # A JSON Web Token, under any name.
      )
    )
    [^&#\s"'<>\\]* [^&#\s"'<>\\.,:;)”]
    """,
    re.IGNORECASE | re.VERBOSE,
)


def mask_passwords(text: str) -> str:
    """The text with the password of each `user:password@host` in a URL masked."""
    if "@" not in text or not _AT_INSIDE_A_WORD.search(text):
        return text
    return _SCHEMELESS_PASSWORD.sub(rf"\1{MASK}", _PASSWORD.sub(rf"\1{MASK}", text))


def mask_secrets(text: str) -> str:
    """The text with passwords and token-like query values masked in every URL in it."""
    text = mask_passwords(text)
    return _SECRET_PARAMETER.sub(rf"\1{MASK}", text) if "=" in text or "%3" in text else text
