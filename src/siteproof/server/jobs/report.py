"""Writes a report in a process of its own, since a large one takes minutes."""

import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from siteproof.model.config.rule_config import Segment
from siteproof.model.errors import InputError, SiteproofError
from siteproof.model.lists.segments import SegmentName
from siteproof.model.results.report_options import ReportOptions
from siteproof.report.envelopes import Error
from siteproof.server.advice import in_dashboard_words
from siteproof.server.jobs.processes import die_with_parent, start_module

if TYPE_CHECKING:
    from siteproof.service.stored.audit import Audit

_READ_BY_PEOPLE = ("html", "pdf", "markdown", "xlsx")
_slots = threading.BoundedSemaphore(2)


def write_report(
    audit_file: Path,
    format_name: str,
    target: Path,
    site: str,
    options: ReportOptions,
    segment: SegmentName | None = None,
) -> None:
    """`site` is the site's name today, which the audit's file may not have."""
    limit = (
        (segment.key, segment.definition.model_dump_json() if segment.kind == "custom" else "") if segment else ("", "")
    )
    with _slots, start_module(__name__, str(audit_file), format_name, str(target), site) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        # The options are no argument, since a remote browser's URL may hold a token.
        with suppress(BrokenPipeError):
            os.write(process.stdin.fileno(), msgspec.json.encode((options, *limit), enc_hook=str) + b"\n")
        output = process.stdout.read()
        process.wait()  # This comes before stdin is closed, which the child takes for the server's end.
    if output:
        error = msgspec.json.decode(output, type=Error)
        kind = InputError if process.returncode == InputError.exit_code else SiteproofError
        raise kind(error.code, error.message, error.next_action, error.retryable)
    if process.returncode:
        raise SiteproofError("internal_error", "The report could not be written.", "See the server's log.", True)


def main(
    audit_file: str, format_name: str, target: str, site: str, options: ReportOptions, segment: str, definition: str
) -> int:
    """Write the report, of the segment with this key if there is one. A saved segment comes with its definition."""
    from siteproof.service.stored.audit import Audit

    try:
        with Audit(Path(audit_file)) as audit:
            audit.summary = msgspec.structs.replace(audit.summary, site=site)
            audit.report_options = options
            audit.use_segments([Segment.model_validate_json(definition)] if definition else [])
            shown = audit.limited_to(segment) if segment else audit
            if format_name in _READ_BY_PEOPLE:
                _use_dashboard_words(shown)
            shown.write_report(target, format_name)
    except SiteproofError as error:
        sys.stdout.buffer.write(msgspec.json.encode(Error.of(error)))
        return error.exit_code
    return 0


def _use_dashboard_words(audit: "Audit") -> None:
    """Reword the report's advice for a reader with no terminal. This process writes no other report."""
    from siteproof.report.html.environment import environment, reword_with

    reword_with(environment(), in_dashboard_words)
    audit.limitations = list(map(in_dashboard_words, audit.limitations))
    audit.warnings = list(map(in_dashboard_words, audit.warnings))
    audit.rules = {
        rule_id: msgspec.structs.replace(one, reason=one.reason and in_dashboard_words(one.reason))
        for rule_id, one in audit.rules.items()
    }


def _end_with_the_server() -> None:
    """Exit once stdin is closed, which means that the server is gone."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    die_with_parent()
    given = msgspec.json.decode(
        sys.stdin.buffer.readline(), type=tuple[ReportOptions, str, str], dec_hook=lambda kind, text: kind(text)
    )
    audit_file, format_name, target, site = sys.argv[1:]
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    sys.exit(main(audit_file, format_name, target, site, *given))
