import random

from siteproof.server.dashboard.forms import Submission
from siteproof.server.dashboard.schedule_picker import picked_schedule, picker_values
from siteproof.server.records import Schedule

FIELDS = (
    ("0", "5", "59", "*", "*/15", "0,30"),
    ("0", "6", "23", "*", "8-18"),
    ("*", "*", "*", "1", "28", "31", "L", "1,15"),
    ("*", "*", "*", "*", "1", "*/3"),
    ("*", "*", "0", "7", "1-5", "MON", "1,4", "5#2"),
)


def test_any_schedule_that_is_opened_and_saved_stays_as_it_was():
    chance, repeats = random.Random(1), set()
    for _ in range(1000):
        cron = " ".join(map(chance.choice, FIELDS))
        unused = {"schedule_id": "", "site_id": None, "in_words": "", "next_at": "", "next_runs": []}
        values = picker_values(Schedule(cron=cron, time_zone="Asia/Tokyo", **unused))
        picked = picked_schedule(Submission(values))
        assert (picked.cron, picked.time_zone) == (cron, "Asia/Tokyo")
        repeats.add(values["repeat"])
    assert repeats == {"daily", "weekdays", "weekly", "monthly", "custom"}
