"""Short-lived records of submitted forms and API requests, so that a repeated one is carried out once.

Each is stored under the hash of a key and encrypted with that key. The key holds the caller's token or session, so
neither another caller nor a copy of the database can read a record.
"""

import hashlib
import time

import sqlalchemy as sa

from siteproof.server.context import ServerContext
from siteproof.server.db.encryption import Cipher
from siteproof.server.db.tables import submissions


def claim(context: ServerContext, key: str, seconds: float) -> bool:
    """Start an empty record that lasts for `seconds`. Return False if there is one already."""
    now = time.time()
    context.db.write(submissions.delete().where(submissions.c.expires_at < now))
    insert = context.db.insert(submissions).values(hash=_hash(key), expires_at=now + seconds)
    return bool(context.db.write(insert.on_conflict_do_nothing()))


def save(context: ServerContext, key: str, values: dict[str, str], seconds: float) -> None:
    columns = {"sealed": _cipher(key).encrypt(values), "expires_at": time.time() + seconds}
    insert = context.db.insert(submissions).values(hash=_hash(key), **columns)
    context.db.write(insert.on_conflict_do_update(index_elements=["hash"], set_=columns))


def read(context: ServerContext, key: str) -> dict[str, str] | None:
    """Return a record's values, which are empty until they are saved, or None if there is no record."""
    row = context.db.first(sa.select(submissions.c.sealed).where(submissions.c.hash == _hash(key)))
    return _cipher(key).decrypt(row.sealed) if row else None


def take(context: ServerContext, key: str) -> dict[str, str]:
    """Delete a record and return its values. Of two callers at once, only one gets them."""
    delete = submissions.delete().where(submissions.c.hash == _hash(key)).returning(*submissions.c)
    with context.db.writing() as connection:
        row = connection.execute(delete).first()
    return _cipher(key).decrypt(row.sealed) if row and row.expires_at >= time.time() else {}


def _hash(key: str) -> str:
    return hashlib.sha256(f"name {key}".encode(errors="replace")).hexdigest()


def _cipher(key: str) -> Cipher:
    return Cipher(f"key {key}".encode(errors="replace"))
