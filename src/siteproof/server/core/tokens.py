"""Access tokens and sign-in sessions. Only hashes are kept."""

import hashlib
import hmac
import secrets
import time
from dataclasses import dataclass

import sqlalchemy as sa

from siteproof.model.results.slices import Paging, Slice
from siteproof.server.context import ServerContext
from siteproof.server.core.rows import row_of, slice_of
from siteproof.server.db.database import Row, new_id, timestamp
from siteproof.server.db.tables import sessions, tokens
from siteproof.server.errors import conflict, forbidden
from siteproof.server.records import Role, Token

SESSION_SECONDS = 30 * 24 * 3600

_IS_OPERATORS = tokens.c.role == "operator"


@dataclass(frozen=True)
class Caller:
    name: str
    role: Role

    @property
    def may_change(self) -> bool:
        return self.role != "read"


def make_token(context: ServerContext, name: str, role: Role) -> tuple[Token, str]:
    """Create a token, and return it with its secret, which is never shown again."""
    with context.db.writing() as connection:
        return _insert_token(connection, name, role)


def first_token(context: ServerContext, *, replace: bool) -> str | None:
    """Create the operator's token if there is none or `replace` is set, and then return its secret."""
    with context.db.writing() as connection:  # In one transaction, so that there is never no operator.
        if replace:
            connection.execute(tokens.delete().where(_IS_OPERATORS))
        elif context.operator_token or context.db.first(sa.select(tokens).where(_IS_OPERATORS)):
            return None
        return _insert_token(connection, "Operator", "operator")[1]


def _insert_token(connection: sa.Connection, name: str, role: Role) -> tuple[Token, str]:
    secret = f"sp_{secrets.token_urlsafe(32)}"
    insert = tokens.insert().values(id=new_id(), name=name, role=role, hash=_hash(secret), created_at=timestamp())
    return _token_of(connection.execute(insert.returning(*tokens.c)).one()), secret


def last_operator_token(context: ServerContext) -> str | None:
    """Return the id of the operator's token if there is no other. Within a transaction, lock all of them."""
    rows = context.db.all(sa.select(tokens.c.id).where(_IS_OPERATORS).order_by(tokens.c.id).with_for_update())
    return rows[0].id if len(rows) == 1 and not context.operator_token else None


def list_tokens(context: ServerContext, paging: Paging) -> Slice[Token]:
    return slice_of(context, sa.select(tokens).order_by(tokens.c.created_at, tokens.c.id), paging, _token_of)


def revoke_token(context: ServerContext, caller: Caller, token_id: str) -> None:
    if row_of(context, tokens, token_id, "token").role == "operator" and caller.role != "operator":
        raise forbidden("Only the operator may revoke the operator's token.", "Ask the operator.")
    with context.db.writing() as connection:
        if token_id == last_operator_token(context):
            message = "This is the operator's only token, and without it nobody could change the ceilings."
            raise conflict(message, "To replace it, start the server with --new-token.")
        connection.execute(tokens.delete().where(tokens.c.id == token_id))


def caller_by_token(context: ServerContext, secret: str) -> Caller | None:
    return _caller(context, _hash(secret))


def caller_by_session(context: ServerContext, session: str) -> Caller | None:
    """Return who a session belongs to. None if it has expired, or its token was revoked."""
    query = sa.select(sessions).where(sessions.c.hash == _hash(session), sessions.c.expires_at > time.time())
    row = context.db.first(query)
    return _caller(context, row.token_hash) if row else None


def begin_session(context: ServerContext, secret: str) -> str | None:
    """Return the secret of a new session for a token, or None if the token is not valid."""
    if caller_by_token(context, secret) is None:
        return None
    session, now = secrets.token_urlsafe(32), time.time()
    context.db.write(sessions.delete().where(sessions.c.expires_at < now))
    context.db.write(
        sessions.insert().values(hash=_hash(session), token_hash=_hash(secret), expires_at=now + SESSION_SECONDS)
    )
    return session


def end_session(context: ServerContext, session: str) -> None:
    context.db.write(sessions.delete().where(sessions.c.hash == _hash(session)))


def _caller(context: ServerContext, token_hash: str) -> Caller | None:
    if context.operator_token and hmac.compare_digest(token_hash, _hash(context.operator_token)):
        return Caller("Operator", "operator")
    row = context.db.first(sa.select(tokens).where(tokens.c.hash == token_hash))
    return Caller(row.name, row.role) if row else None


def _hash(secret: str) -> str:
    """Hash a token or a session. They are long and random, so a slow hash would add nothing."""
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()


def _token_of(row: Row) -> Token:
    return Token(token_id=row.id, name=row.name, role=row.role, created_at=row.created_at)
