"""Keeps what is needed to score any set of an audit's pages later."""

from siteproof.model.lists.segments import ScoreInputs
from siteproof.store.audit.file import AuditFile
from siteproof.store.database import insert


def save_score_inputs(file: AuditFile, inputs: ScoreInputs) -> None:
    insert(file.sql, "score_inputs", {"inputs": file.packer.pack(inputs)})


def read_score_inputs(file: AuditFile) -> ScoreInputs | None:
    """Return the inputs, or None for an audit of format 1."""
    for (packed,) in file.rows("SELECT inputs FROM score_inputs"):
        with file.errors():
            return file.packer.unpack(packed, ScoreInputs)
    return None
