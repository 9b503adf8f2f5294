"""A real server, with a mail server that demands STARTTLS and a sign-in, and a DNS server that holds its token."""

import os
import ssl
from contextlib import closing
from pathlib import Path

import pytest
import trustme

from siteproof.server.delivery.mail import Mailer
from tests.support.api import add_site, audit_site
from tests.support.dns import local_dns
from tests.support.installed import Served, eventually
from tests.support.pages import page
from tests.support.receivers import Mailbox

pytestmark = pytest.mark.xdist_group("mail-and-dns")

SENDER = "siteproof@audits.test"


@pytest.fixture(scope="module")
def names():
    with pytest.MonkeyPatch.context() as patch, local_dns(patch) as server:
        yield server


@pytest.fixture(scope="module")
def authority():
    issuer = trustme.CA()
    with issuer.cert_pem.tempfile() as path:
        yield issuer, path


@pytest.fixture(scope="module")
def mailbox(authority):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority[0].issue_cert("site.test", "127.0.0.1").configure_cert(tls)
    with closing(Mailbox(tls_context=tls, require_starttls=True, auth_require_tls=True)) as receiver:
        yield receiver


@pytest.fixture(scope="module")
def api(tmp_path_factory, names, mailbox, authority, processes):
    """Admitted as a network, a site on loopback is a stranger's until it is verified."""
    paths = [str(Path(__file__).parents[1] / "support" / "resolver"), os.environ.get("PYTHONPATH")]
    variables = {
        "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        "TEST_DNS_PORT": str(names.server_address[1]),
        "SSL_CERT_FILE": authority[1],
        "SITEPROOF_SMTP_URL": mailbox.url.replace("127.0.0.1", "site.test"),
        "SITEPROOF_MAIL_FROM": SENDER,
    }
    with Served(tmp_path_factory.mktemp("server"), "--allow-network", "127.0.0.1", **variables) as served:
        yield served


def test_mail_is_sent_over_starttls_after_a_sign_in_and_a_refused_one_is_logged(api, mailbox, monkeypatch):
    channel = api.data("POST", "/v1/channels", {"kind": "email", "address": "team@example.test"})["channel"]
    monkeypatch.setattr(mailbox, "PASSWORD", "another")
    api.data("POST", f"/v1/channels/{channel['channel_id']}/test")
    error = eventually(lambda: api.data("GET", "/v1/deliveries")["deliveries"][0]["last_error"])
    assert ("535" in error, Mailbox.PASSWORD in error + api.output, mailbox.log) == (True, False, [])

    monkeypatch.undo()
    api.data("POST", f"/v1/channels/{channel['channel_id']}/test")
    mail = eventually(lambda: mailbox.to("team@example.test"))[0]
    assert (mail["From"], mail["Subject"]) == (SENDER, "A test from siteproof")


def test_a_relay_on_this_machine_may_demand_starttls_too(mailbox, authority, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", authority[1])
    monkeypatch.setenv("SITEPROOF_SMTP_URL", mailbox.url)
    monkeypatch.setenv("SITEPROOF_MAIL_FROM", SENDER)
    Mailer.from_environment().send("1", "local@example.test", "Subject", "Text")
    assert len(mailbox.to("local@example.test")) == 1


def test_a_dns_record_verifies_a_site_until_it_is_taken_down(api, names, serve):
    site_id = add_site(api, f"http://site.test:{serve({'/': page()}).port}/", single=True, pace=4)

    def verify():
        checks = api.data("POST", f"/v1/sites/{site_id}/verify")["checks"]
        is_verified = api.data("GET", f"/v1/sites/{site_id}")["verified_at"] is not None
        return is_verified, next(check for check in checks if check["method"] == "dns")

    is_verified, check = verify()
    assert (is_verified, check["place"]) == (False, "site.test")
    names.records["site.test", "TXT"] = ['"v=spf1 -all"', f'"{check["content"]}"']
    assert verify()[0]
    assert audit_site(api, site_id)["summary"]["standing"] == "owner"

    names.records["site.test", "TXT"] = ['"siteproof-verification=another"']
    eventually(lambda: api.http.post(f"/v1/sites/{site_id}/verify").status_code == 200)  # The audit frees the host.
    is_verified, check = verify()
    assert (is_verified, check["reason"]) == (False, "its record holds another token")
