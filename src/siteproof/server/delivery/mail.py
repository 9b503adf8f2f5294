"""Email, through the operator's SMTP server."""

import os
import re
import smtplib
import ssl
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate
from typing import Self
from urllib.parse import SplitResult, unquote, urlsplit

from siteproof.model.errors import InputError
from siteproof.model.url.hosts import is_loopback

ADDRESS = re.compile(r"[A-Za-z0-9.!#$%&'*+/^_`{|}~-]{1,64}@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*")
_TIMEOUT_SECONDS = 20


def refusal_in(error: OSError) -> tuple[int, str] | None:
    """Return the mail server's code and message, if it refused the recipient or the email."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code, message = next(iter(error.recipients.values()))
        return code, message.decode(errors="replace")
    if isinstance(error, smtplib.SMTPDataError):
        reply = error.smtp_error
        return error.smtp_code, reply.decode(errors="replace") if isinstance(reply, bytes) else reply
    return None


@dataclass(frozen=True)
class Mailer:
    server: SplitResult = field(repr=False)
    sender: str

    @classmethod
    def from_environment(cls) -> Self | None:
        """Read the mail server from the variables, or return None. Its URL may hold a password, so it is no flag."""
        url, sender = (os.environ.get(name, "").strip() for name in ("SITEPROOF_SMTP_URL", "SITEPROOF_MAIL_FROM"))
        if not url:
            return None
        try:
            server = urlsplit(url)
            has_host = bool((server.hostname or "").encode("idna"))
            is_valid = server.scheme in ("smtp", "smtps") and has_host and server.port != 0
        except ValueError:
            is_valid = False
        if not is_valid:
            next_action = "Write it as smtp://USER:PASSWORD@HOST:587, or with smtps:// for port 465."
            raise InputError("invalid_setting", "SITEPROOF_SMTP_URL is not the URL of a mail server.", next_action)
        if not unquote(f"{server.username}{server.password}").isascii():  # smtplib can send no other.
            message = "The user name or password in SITEPROOF_SMTP_URL is not ASCII."
            raise InputError("invalid_setting", message, "Use one that is.")
        if not ADDRESS.fullmatch(sender):
            next_action = "Set it to the address that the mail should come from."
            raise InputError("invalid_setting", "SITEPROOF_MAIL_FROM is not an email address.", next_action)
        return cls(server, sender)

    def send(self, delivery_id: str, to: str, subject: str, text: str) -> None:
        """Send one email. Raise OSError, which includes SMTP's errors, if that fails."""
        message = EmailMessage()
        message["From"], message["To"] = self.sender, to
        message["Subject"] = subject.replace("=?", "= ?")  # Python would decode an encoded word, line breaks and all.
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = f"<{delivery_id}@{self.sender.partition('@')[2]}>"
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(text, cte="quoted-printable")  # Not every server takes 8 bits.
        with self._connect() as smtp:
            if self.server.scheme == "smtp" and self._needs_starttls(smtp):
                smtp.starttls(context=ssl.create_default_context())
            if self.server.username:
                smtp.login(unquote(self.server.username), unquote(self.server.password or ""))
            smtp.send_message(message)

    def _needs_starttls(self, smtp: smtplib.SMTP) -> bool:
        """A password never leaves this machine in the clear. A relay on it gets TLS only if signing in needs that."""
        smtp.ehlo()
        if is_loopback(self.server.hostname or ""):  # Its certificate is seldom for this name.
            return bool(self.server.username) and smtp.has_extn("starttls") and not smtp.has_extn("auth")
        return bool(self.server.username) or smtp.has_extn("starttls")

    def _connect(self) -> smtplib.SMTP:
        host, own_name = self.server.hostname or "", self.sender.partition("@")[2]
        if self.server.scheme == "smtps":
            context = ssl.create_default_context()
            return smtplib.SMTP_SSL(host, self.server.port or 465, own_name, timeout=_TIMEOUT_SECONDS, context=context)
        return smtplib.SMTP(host, self.server.port or 587, own_name, timeout=_TIMEOUT_SECONDS)
