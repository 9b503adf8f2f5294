"""Makes the docs' pictures of the demo's report and dashboard. Run `python scripts/screenshot.py`; it needs Chromium.

Both use the reader's fonts. The pictures in the repository were made with Inter and Charis SIL installed.
"""

import sys
import tempfile
from pathlib import Path

from siteproof.demo.server import serve_demo

ROOT = Path(__file__).resolve().parent.parent
PICTURES = ROOT / "docs" / "images"
MAX_BYTES = 200_000
CAUSES_SHOWN = 1


def main() -> None:
    sys.path.insert(0, str(ROOT))
    from tests.support.api import add_site, audit_site
    from tests.support.browser import NO_CHROMIUM, Tab, chromium, find_chromium
    from tests.support.dashboard import Person
    from tests.support.installed import Served

    if not find_chromium():
        sys.exit(NO_CHROMIUM)
    with (
        tempfile.TemporaryDirectory() as folder,
        serve_demo() as url,
        Served(Path(folder), "--allow-private") as server,
        chromium() as browser,
    ):
        site_id = add_site(server, url, name="Example Tea", insights=True, render="auto")
        audit_id = audit_site(server, site_id)["audit_id"]
        report = Path(folder) / "report.html"
        report.write_bytes(server.http.get(f"/v1/audits/{audit_id}/report").content)
        page = Tab(browser, report, {"width": 1120, "height": 1400}).page
        opening = page.locator("#opening").bounding_box()
        bottom = opening["y"] + opening["height"] - 2  # The line under it is left out.
        save("report.png", page.screenshot(clip={"x": 0, "y": 0, "width": 1120, "height": bottom}))

        page = Person(browser, server, viewport={"width": 1200, "height": 1800}).sign_in().page
        page.goto(f"/audits/{audit_id}/causes")
        bottom = page.locator(".causes > li").nth(CAUSES_SHOWN).bounding_box()["y"]
        save("dashboard.png", page.screenshot(clip={"x": 0, "y": 0, "width": 1200, "height": bottom}))


def save(name: str, picture: bytes) -> None:
    if len(picture) > MAX_BYTES:
        sys.exit(f"{name} takes {len(picture):,} bytes, which is over {MAX_BYTES:,}.")
    (PICTURES / name).write_bytes(picture)
    print(f"Wrote docs/images/{name}, {len(picture):,} bytes.")


if __name__ == "__main__":
    main()
