"""Follows a segment through a site's audits."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from siteproof.model.config.rule_config import Segment
from siteproof.model.errors import InputError, StoreError
from siteproof.model.lists.segments import SegmentPoint
from siteproof.service.stored.audit import Audit


def segment_trend(paths: Iterable[Path], name: str, segments: Sequence[Segment] = ()) -> list[SegmentPoint]:
    """Return the segment's figures in each of these audits, which come newest first.

    The newest says what the name means, or raises InputError, so that every point has the same definition. An earlier
    audit that lacks the segment, or whose file is gone, is left out.
    """
    return list(_points(iter(paths), name, segments))


def _points(paths: Iterator[Path], name: str, segments: Sequence[Segment]) -> Iterator[SegmentPoint]:
    if (newest := next(paths, None)) is None:
        return
    with Audit(newest) as audit:
        audit.use_segments(segments)
        point, segments = _point(audit, name), audit._lists.segments.defined
    yield point
    for path in paths:
        with suppress(InputError, StoreError), Audit(path) as audit:
            audit.use_segments(segments)
            yield _point(audit, point.segment.key)


def _point(audit: Audit, name: str) -> SegmentPoint:
    summary = audit.summary
    return SegmentPoint(
        audit_id=audit.id, started_at=summary.started_at, status=summary.status, segment=audit.segment(name)
    )
