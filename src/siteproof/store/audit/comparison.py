"""Writes what a comparison with an earlier audit leaves in the new one."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from siteproof.store.audit.file import AuditFile
from siteproof.store.audit.packing import pack_ids
from siteproof.store.database import insert

Identities = dict[str, NDArray[np.uint64]]
"""Hashes of findings, by rule id. The same finding has the same hash in every audit."""

Mark = Literal["failing", "absent_before"]
"""A finding is `failing` if `new:` counts it, and `absent_before` if an audit before the last one proves it new."""


def pack_identities(identities: NDArray[np.uint64]) -> bytes:
    return identities.astype("<u8").tobytes()


def unpack_identities(packed: bytes) -> NDArray[np.uint64]:
    return np.frombuffer(packed, "<u8")


class FindingFields(NamedTuple):
    """A stored finding's fields, without its pages. They have the names of the columns of `carried`."""

    rule_id: str
    severity: str
    cause_id: str
    target: str | None
    key: str
    detail: str
    snippet: str
    accepted: str | None
    title: str
    signature: str | None


def carry_finding(file: AuditFile, fields: FindingFields, lines: list[int], paths: list[str], seen_as: bytes) -> None:
    """Store an earlier audit's finding that this one could not recheck, so that a later audit still can."""
    pages = {"lines": pack_ids(lines), "paths": file.packer.pack(paths), "seen_as": seen_as}
    insert(file.sql, "carried", fields._asdict() | pages)


def copy_carried(source: AuditFile, copy: AuditFile) -> None:
    """Give a copy of an audit that was analysed again the findings that the audit carried forward."""
    columns = (*FindingFields._fields, "lines", "paths", "seen_as")
    for row in source.rows(f"SELECT {', '.join(columns)} FROM carried ORDER BY id"):
        insert(copy.sql, "carried", dict(zip(columns, row, strict=True)))


def save_marks(file: AuditFile, marks: dict[Mark, Identities]) -> None:
    """Store the findings that a comparison marked for later use, such as "failing", in place of earlier marks."""
    file.sql.execute("DELETE FROM marked_findings")
    rows = ((mark, rule_id, pack_identities(one)) for mark in marks for rule_id, one in marks[mark].items())
    file.sql.executemany("INSERT INTO marked_findings (mark, rule_id, identities) VALUES (?, ?, ?)", rows)
