"""Writes report files atomically, and checks before the crawl that each can be written."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from siteproof.model.config.gate import parse_conditions
from siteproof.model.errors import InputError, SiteproofError
from siteproof.model.text import printable
from siteproof.report.registry import AUDIT_FILE, format_named, format_of, writer_of
from siteproof.report.source import Reportable
from siteproof.service.outputs.protected import ProtectedFiles
from siteproof.store.audit.export import export_audit

STDOUT = "-"


@dataclass(frozen=True)
class Output:
    """One report to write: its destination and its format."""

    path: Path | None  # None for standard output.
    format: str

    def write(
        self, audit: Reportable, audit_file: Path, protected: ProtectedFiles, stdout: BinaryIO | None = None
    ) -> list[Path]:
        """Write the report, and return its files: several for a large sitemap, and none for standard output."""
        if self.path is None:
            assert stdout is not None
            self._write_to(stdout, audit, audit_file)
            return []
        protected.check(self.path)
        with _output_errors(self.path):
            if self.format == "sitemap" and _is_replaceable(self.path):
                return _write_sitemap(self.path, audit, protected)
            with _replacing(self.path) as file:
                self._write_to(file, audit, audit_file)
        return [self.path]

    def _write_to(self, out: BinaryIO, audit: Reportable, audit_file: Path) -> None:
        if self.format == AUDIT_FILE:
            if audit.segment_name:
                message = "A .sqlite file is a copy of the whole audit, so it cannot be limited to a segment."
                raise InputError("invalid_argument", message, "Choose another format, or leave out the segment.")
            export_audit(audit_file, out, _failed_findings(audit, audit_file))
        else:
            writer_of(self.format)(out, audit)


def _failed_findings(audit: Reportable, audit_file: Path) -> dict[str, list[int]]:
    """Return the identities of the findings that failed the audit's gate, by rule id, for an exported audit file."""
    if not (failed := parse_conditions(result.condition for result in audit.gate if result.tripped)):
        return {}
    from siteproof.service.stored.failed_gates import failing_findings
    from siteproof.service.stored.finished import opened  # Imported late, as these load every rule.

    with opened(audit_file) as one:
        for_new_findings = any(condition.only_new for condition in failed)
        failing = failing_findings(one.file, one.record, audit.changes, for_new_findings=for_new_findings)
    return {rule_id: identities.tolist() for rule_id, identities in failing.items()}


def plan_outputs(paths: Sequence[str | os.PathLike[str]], format_name: str | None) -> list[Output]:
    """Return an output for each path, or raise if one cannot be written.

    A format with no path goes to standard output.
    """
    named = format_named(format_name) if format_name else None
    outputs = []
    for text in dict.fromkeys([os.fspath(path) for path in paths] or [STDOUT] * bool(named)):
        if text == STDOUT:
            if named is None:
                raise InputError("unknown_format", "Standard output has no name to tell a format by.", "Add --format.")
            outputs.append(Output(None, named))
        else:
            path = _writable_path(text)
            outputs.append(Output(path, named or format_of(path)))
    return outputs


def write_file(name: str | os.PathLike[str], protected: ProtectedFiles, write: Callable[[BinaryIO], None]) -> None:
    """Write one file atomically, unless it is protected."""
    path = _writable_path(os.fspath(name))
    protected.check(path)
    with _output_errors(path), _replacing(path) as file:
        write(file)


def _writable_path(text: str) -> Path:
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises on an unknown ~name)
    _check_writable(path, names_folder=text.endswith(("/", os.sep)) or not text)
    return path


def _write_sitemap(path: Path, audit: Reportable, protected: ProtectedFiles) -> list[Path]:
    """Write a sitemap and its parts. No file is replaced until all are written, and the index is replaced last."""
    from siteproof.report.formats.sitemap import Sitemap, is_own_part

    sitemap = Sitemap(audit)
    parts = [path.with_name(name) for name in sitemap.part_names(path.name)]
    for part in parts:
        protected.check(part)
        if part.exists() and not is_own_part(part):
            message = f"The sitemap needs {printable(str(part))} for a part, and another file has that name."
            raise InputError("output_unwritable", message, "Move that file, or give -o another name.")
    with ExitStack() as files:
        main = files.enter_context(_replacing(path))
        for part in parts:
            sitemap.write_next_part(files.enter_context(_replacing(part)))
        if parts:
            sitemap.write_index(main, path.name)
        else:
            sitemap.write_next_part(main)
    return [path, *parts]


def _check_writable(path: Path, *, names_folder: bool) -> None:
    """Raise if the path cannot be written. Nothing is left behind."""
    with _output_errors(path):
        if names_folder or path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise PermissionError(errno.EACCES, "permission denied")
        if _is_replaceable(path):
            # Missing folders are made only when there is a report to put in them.
            folder = next(parent for parent in path.resolve().parents if parent.exists())
            probe = _temporary_sibling(folder / path.name)
            probe.touch(exist_ok=False)
            probe.unlink()


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` if the block succeeds. A pipe or a device is opened directly."""
    if not _is_replaceable(path):
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()  # So that a symbolic link keeps pointing to the report.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _temporary_sibling(path)
    try:
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _is_replaceable(path: Path) -> bool:
    """Whether a rename can replace the path. A pipe or a device, such as /dev/stdout, can only be written to."""
    return not path.exists() or (path.is_file() and path.parent.as_posix() not in ("/dev", "/dev/fd"))


def _temporary_sibling(path: Path) -> Path:
    return path.with_name(f".siteproof-{secrets.token_hex(4)}.part")


@contextmanager
def _output_errors(path: Path) -> Iterator[None]:
    """Turn an OSError into an error for the user that names the file."""
    shown = printable(str(path))
    try:
        yield
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise SiteproofError(
                "disk_full", f"The disk is full, so {shown} was not written.", "Free some space.", True
            ) from None
        why = (error.strerror or "it cannot be used").lower()
        raise InputError("output_unwritable", f"{shown} cannot be written: {why}.", "Give -o another file.") from None
