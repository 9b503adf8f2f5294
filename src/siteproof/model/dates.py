"""The rules for dates. A moment is stored in UTC and shown with its zone. A day is that of whoever wrote it."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError


def today_in(time_zone: str | None) -> date:
    """Return today's date in a time zone, or in this machine's."""
    return datetime.now(UTC).astimezone(ZoneInfo(time_zone) if time_zone else None).date()


def checked_time_zone(name: str) -> str:
    """Return the name of a time zone, or raise ValueError if there is none by it."""
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError("must be a time zone, such as Europe/Berlin or UTC") from None
    return name


def in_utc(timestamp: str) -> str:
    """Return a stored moment as in "2026-03-01 09:30 UTC"."""
    return f"{datetime.fromisoformat(timestamp).astimezone(UTC):%Y-%m-%d %H:%M} UTC"
