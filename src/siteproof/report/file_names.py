"""Names a download after its site and date."""

import re
import unicodedata
from pathlib import PureWindowsPath

_MAX_PART_BYTES = 80  # Two such parts and the rest fit the 255 bytes that file systems allow.


def download_name(site: str, started_at: str, ending: str, segment: str | None = None) -> str:
    """Return a name such as "example.com-blog-2030-01-31-report.pdf".

    It keeps the letters of any script, and holds nothing that a header, a shell or a file system treats specially.
    """
    if re.match(r"/|[A-Za-z]:[\\/]", site):  # Of a folder, only its own name is the reader's business.
        site = PureWindowsPath(site).name
    parts = (_safe(re.sub("^https?://", "", site)) or "site", _safe(segment or ""), started_at[:10], ending)
    return "-".join(filter(None, parts))


def _safe(text: str) -> str:
    kept = "".join(
        char if char == "." or unicodedata.category(char)[0] in "LMN" else "-"
        for char in unicodedata.normalize("NFC", text)
    )
    joined = re.sub(r"[-.]{2,}", "-", kept).strip("-.")
    return joined.encode()[:_MAX_PART_BYTES].decode(errors="ignore").rstrip("-.")
