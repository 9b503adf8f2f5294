import pytest

import siteproof
from tests.support.listed_site import CONFIG, routes
from tests.support.server import Server


@pytest.fixture(scope="package")
def shop(tmp_path_factory):
    """One audit that the tests only read."""
    folder, site = tmp_path_factory.mktemp("lists"), Server(routes())
    (folder / "siteproof.toml").write_text(CONFIG)
    settings = {"allow_private": True, "external_links": False, "render": "off", "attempts": 1}
    with siteproof.audit(site.url(), config=folder / "siteproof.toml", data_dir=folder, **settings) as audit:
        site.close()
        yield audit
