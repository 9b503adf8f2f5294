"""The pace, as a server would see it."""

import pytest

from siteproof.fetch.host import retry_after
from siteproof.model.outcomes import State
from tests.fetch.simulation import EPOCH, Simulation, answer, failure


def quick(_):
    return answer(seconds=0.02)


def once(at, response):
    """A quick server that gives one other answer."""
    return lambda number: response if number == at else quick(number)


def test_polite_rises_from_one_a_second_to_four_over_thirty_answers():
    site = Simulation(quick, "polite")
    site.crawl(60, workers=8)
    assert 0.9 <= site.gaps[0] <= 1
    assert site.gaps == sorted(site.gaps, reverse=True)
    assert site.gaps[25] > 0.25
    assert set(site.gaps[30:]) == {0.25}


@pytest.mark.parametrize("rate", [0.01, 0.5, 4.0, 50.0])
def test_a_number_is_that_many_a_second(rate):
    site = Simulation(quick, rate)
    site.crawl(20, workers=8)
    assert set(site.gaps) == {1 / rate}


def test_fast_never_waits():
    site = Simulation(quick)
    site.crawl(80, workers=30)
    assert site.now() == pytest.approx(10 * 0.02)


@pytest.mark.parametrize(
    ("pace", "options", "most"),
    [
        ("polite", {}, 3),
        ("polite", {"concurrency": 2}, 2),
        ("polite", {"concurrency": 50, "private": True}, 3),
        ("fast", {}, 8),
        ("fast", {"private": True}, 16),
    ],
)
def test_requests_in_flight(pace, options, most):
    site = Simulation(lambda _: answer(seconds=10), pace, **options)
    site.crawl(60, workers=30)
    assert site.most_in_flight == most


def test_crawl_delay_is_a_floor_on_the_gap():
    site = Simulation(quick)
    site.pacer.crawl_delay = 7
    site.crawl(5, workers=5)
    assert set(site.gaps) == {7}
    assert site.pacer.slow_because(site.now()) == "robots.txt asks for 7 s between requests"


@pytest.mark.parametrize("bad", [answer(500), answer(503), failure("timeout")])
def test_an_error_slows_at_once_and_the_pace_recovers(bad):
    site = Simulation(once(40, bad), "polite")
    site.crawl(80)
    assert (site.gaps[39], site.gaps[40], site.gaps[-1]) == (0.25, 0.5, 0.25)


def test_fast_recovers_in_full_too():
    site = Simulation(once(200, answer(500)))
    site.crawl(500, workers=8)
    assert max(site.gaps[200:220]) > 0
    assert (site.pacer.gap, site.pacer.concurrency, site.pacer.slow_because(site.now())) == (0, 8, None)


def test_one_broken_page_slows_once_and_not_for_each_retry():
    site = Simulation(lambda _: answer(500 if site.urls[-1].endswith("/5") else 200), 4.0)
    site.crawl(10)
    assert site.gaps[5:9] == [0.5, 0.75, 2.0, 0.5]


def test_an_outage_keeps_the_pace_low_and_is_not_throttling():
    site = Simulation(lambda number: answer(200 if number < 5 else 503), 4.0)
    site.crawl(30, workers=3)
    assert min(site.gaps[20:]) >= 1
    assert not site.pacer.gave_up
    assert site.pacer.slow_because(site.now()) == "the site is answering with errors"


def test_slower_answers_lower_the_pace_until_the_site_recovers():
    site = Simulation(lambda number: answer(seconds=0.2 if 10 <= number < 30 else 0.02), 4.0)
    site.crawl(50)
    assert set(site.gaps[12:30]) == {1.0}
    assert site.gaps[-1] == 0.25


@pytest.mark.parametrize(
    "server", [lambda number: answer(seconds=0.001 if number < 5 else 0.009), once(10, answer(seconds=0.24))]
)
def test_neither_jitter_nor_one_slow_page_is_a_slowdown(server):
    site = Simulation(server, 4.0)
    site.crawl(30)
    assert set(site.gaps) == {0.25}


def test_time_spent_on_our_own_work_is_not_blamed_on_the_site():
    site = Simulation(lambda number: answer(seconds=0.02 if number < 5 else 0.2), 4.0)
    site.cpu_share = 0.9
    site.crawl(30)
    assert set(site.gaps) == {0.25}


@pytest.mark.parametrize("status", [429, 503])
def test_a_refusal_pauses_the_whole_host_and_halves_the_pace_for_good(status):
    site = Simulation(once(40, answer(status, retry_after="30")), "polite")
    responses = site.crawl(200, workers=3)
    assert {response.status for response in responses} == {200}
    assert site.gaps[40] == 30
    assert set(site.gaps[41:]) == {0.5}


def test_fast_halves_the_rate_that_it_really_had():
    site = Simulation(once(800, answer(429, 0.02, retry_after="1")))  # 8 in flight for 20 ms each: 400 a second.
    site.crawl(1200, workers=8)
    assert 1 / site.gaps[-1] == pytest.approx(200, rel=0.05)


def test_refusals_of_requests_already_in_flight_count_as_one():
    site = Simulation(lambda number: answer(429 if number < 16 else 200, seconds=0.02), private=True)
    assert {response.status for response in site.crawl(40, workers=16)} == {200}
    assert site.pacer.rate == 8


def test_ten_refusals_in_a_row_stop_the_crawl_after_slowing_to_one_in_twenty_seconds():
    site = Simulation(lambda _: answer(429), 1.0)
    responses = site.crawl(5)
    assert site.gaps == [2, 4, 8, 16, 20, 20, 20, 20, 20]
    assert site.pacer.gave_up
    assert [response.state for response in responses] == [State.RATE_LIMITED] * 3 + [State.UNVISITED] * 2


def test_a_good_answer_ends_a_row_of_refusals():
    site = Simulation(lambda number: answer(429 if number % 3 else 200), 1.0)
    assert {response.status for response in site.crawl(20)} == {200}


@pytest.mark.parametrize(("seconds", "requests"), [("600", 4), ("601", 1), ("9" * 400, 1)])
def test_a_wait_of_over_ten_minutes_stops_the_crawl(seconds, requests):
    site = Simulation(once(0, answer(429, retry_after=seconds)), "polite")
    site.crawl(3, workers=3)
    assert len(site.times) == requests
    assert "asked" in site.pacer.slow_because(site.now())


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry_after": "120"}, 120),
        ({"retry_after": "1.5"}, 1.5),
        ({"retry_after": "Tue, 14 Nov 2023 22:14:20 GMT"}, 60),
        ({"retry_after": "Tuesday, 14-Nov-23 22:14:20 GMT"}, 60),
        ({"retry_after": "Tue Nov 14 22:14:20 2023"}, 60),
        ({"retry_after": "Mon, 01 Jan 2001 00:00:30 GMT", "date": "Mon, 01 Jan 2001 00:00:00 GMT"}, 30),
        ({"retry_after": "Mon, 01 Jan 2001 00:00:30 GMT"}, 0),
        *[({"retry_after": text}, None) for text in ("", "soon", "-5", "nan", "²", "Tue, 99 Nov 2023 22:14:20 GMT")],
    ],
)
def test_retry_after(headers, seconds):
    assert retry_after(answer(429, **headers), EPOCH) == seconds
