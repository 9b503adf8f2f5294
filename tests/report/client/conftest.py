from contextlib import closing

import pytest

import siteproof
from tests.support.client_site import client_routes
from tests.support.installed import LIGHT
from tests.support.isolation import isolate
from tests.support.server import Server

CONFIG = '[[accept]]\nrule = "broken-internal-link"\ntarget = "/known"\nreason = "It comes back in spring."\n'


@pytest.fixture(scope="session")
def repaired_file(tmp_path_factory):
    """The file of a site's second audit, before which one fault was fixed."""
    folder = tmp_path_factory.mktemp("client")
    (folder / "siteproof.toml").write_text(CONFIG)
    with pytest.MonkeyPatch.context() as patch, closing(Server(client_routes())) as server:
        isolate(patch, folder)
        siteproof.audit(server.url(), allow_private=True, **LIGHT).close()
        server.routes.update(client_routes(repaired=True))
        with siteproof.audit(server.url(), allow_private=True, **LIGHT) as audit:
            return audit.path


@pytest.fixture
def repaired(repaired_file):
    with siteproof.open_audit(repaired_file) as audit:
        yield audit
