"""Converts between the schedule picker's fields and a cron expression. One that it cannot show is kept as typed."""

import calendar
import re
from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from siteproof.server.core.inputs import NewSchedule
from siteproof.server.core.schedules import describe
from siteproof.server.dashboard.forms import Submission
from siteproof.server.errors import FieldError
from siteproof.server.records import Schedule

_WEEKDAYS = dict(zip("1234560", calendar.day_name, strict=True))
_MONTH_DAYS = {str(day): f"Day {day}" for day in range(1, 29)} | {"L": "The last day"}

_DEFAULTS = {"repeat": "weekly", "weekday": "1", "day": "1", "time": "06:00"}
_TIME = re.compile(r"([01]?[0-9]|2[0-3])[:.]([0-5][0-9])")


def picker_values(schedule: Schedule | None) -> dict[str, Any]:
    """Return the values that the picker shows for a schedule, or for a new one."""
    if schedule is None:
        return dict(_DEFAULTS)
    values = _DEFAULTS | {"repeat": "custom", "cron": schedule.cron, "time_zone": schedule.time_zone}
    minute, hour, day, month, weekday = schedule.cron.split()
    if month != "*" or not (time := _TIME.fullmatch(f"{hour}:{minute:0>2}")):
        return values
    values["time"] = f"{time[1]:0>2}:{time[2]}"
    if day == "*" and weekday in ("*", "1-5"):
        return values | {"repeat": "daily" if weekday == "*" else "weekdays"}
    if day == "*" and weekday in _WEEKDAYS:
        return values | {"repeat": "weekly", "weekday": weekday}
    if weekday == "*" and day in _MONTH_DAYS:
        return values | {"repeat": "monthly", "day": day}
    return values


def picked_schedule(sent: Submission) -> NewSchedule:
    days = {
        "daily": "* * *",
        "weekdays": "* * 1-5",
        "weekly": f"* * {sent.text('weekday')}",
        "monthly": f"{sent.text('day')} * *",
    }.get(sent.text("repeat") or "")
    if days is None:
        return sent.read(NewSchedule, "cron", "time_zone")
    if not (time := _TIME.fullmatch(sent.text("time") or "")):
        raise FieldError({"time": "That is not a time of day."}, "Write it as 06:00 or 18:30.")
    return sent.read(NewSchedule, "time_zone", cron=f"{int(time[2])} {int(time[1])} {days}")


def _in_zone(timestamp: str, time_zone: str) -> str:
    """Return a time as the clocks of a schedule's time zone show it."""
    local = datetime.fromisoformat(timestamp).astimezone(ZoneInfo(time_zone))
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}"


def _preview(values: Mapping[str, str]) -> dict[str, Any]:
    """Return the picked schedule in words and its next times, or why it would be refused."""
    sent = Submission(values)
    with sent:
        new = picked_schedule(sent)
        in_words, next_runs = describe(new)
        return {"refusal": None, "in_words": in_words, "next_runs": next_runs, "time_zone": new.time_zone}
    return {"refusal": sent.error}


@cache
def picker() -> dict[str, Any]:
    """Return what picker.html needs."""
    lists = {"weekdays": _WEEKDAYS, "month_days": _MONTH_DAYS, "time_zones": sorted(available_timezones())}
    return lists | {"in_zone": _in_zone, "preview": _preview}
