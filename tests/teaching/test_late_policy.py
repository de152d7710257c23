import tomllib
from datetime import datetime

import pytest

from scenewords import ScenewordsError
from scenewords.teaching.grades.lateness import assess_lateness
from scenewords.teaching.grades.moodle_dates import parse_moodle_date
from scenewords.teaching.grades.records import Record
from scenewords.teaching.late_policy import parse_late_policy

# New York moves from UTC-5 to UTC-4 on 14 March 2027, and back on 7 November.
ZONE = 'timezone = "America/New_York"\n'
DEADLINE = f"{ZONE}deadline = 2027-03-12 17:00:00\n"


def parse_policy(text):
    return parse_late_policy(tomllib.loads(text))


@pytest.mark.parametrize(
    ("deadline", "submitted_at", "expected_percent"),
    [
        ("2027-03-12 17:00:00", "2027-03-12T22:00:00Z", 0),
        ("2027-03-12 17:00:00", "2027-03-12T22:00:01Z", 15),
        ("2027-03-12 17:00:00", "2027-03-12T17:00:00", 0),
        ("2027-03-12 17:00:00", "2027-03-14T21:00:00Z", 25),
        ("2027-03-12 17:00:00", "2027-03-14T21:30:00Z", 35),  # After 47.5 hours.
        ("2027-11-06 17:00:00", "2027-11-07T21:30:00Z", 15),  # After 24.5 hours.
        ("2027-11-07 01:30:00-04:00", "2027-11-07T01:10:00-05:00", 15),
        ("2027-03-12 17:00:00", "2027-05-01T00:00:00Z", 50),
        ("2027-03-12 22:00:00Z", "2027-03-12T17:00:01", 15),
        ("2027-03-12", "2027-03-12T23:59:59", 0),
        ("2027-03-12", "2027-03-13T00:00:00", 15),
    ],
)
def test_penalty_counts_started_local_days(deadline, submitted_at, expected_percent):
    policy = parse_policy(
        f"{ZONE}deadline = {deadline}\npercent = 5\npercent_per_day = 10\nmax_percent = 50"
    )
    lateness = assess_lateness(Record("ada", submitted_at=submitted_at), policy)
    assert lateness.penalty_percent == expected_percent
    assert lateness.is_late == (expected_percent > 0)


@pytest.mark.parametrize(
    ("submitted_at", "expected_percent"), [("2027-03-14T17:10", 0), ("2027-03-14T17:11", 10)]
)
def test_extension_in_days_and_grace_period(submitted_at, expected_percent):
    policy = parse_policy(f"{DEADLINE}percent = 10\ngrace_minutes = 10\nextensions.ada = 2")
    record = Record("ada", submitted_at=submitted_at)
    lateness = assess_lateness(record, policy, [policy.extensions["ada"]])
    assert lateness.penalty_percent == expected_percent


@pytest.mark.parametrize(
    ("settings", "expected_percent", "is_held"),
    [
        ("percent = 20", 20, False),
        ("percent_per_day = 20", 0, True),
        ("percent = 20\nextensions.ada = 1", 0, True),
        ("", 0, False),
    ],
)
def test_late_flag_alone_never_yields_a_day_count(settings, expected_percent, is_held):
    policy = parse_policy(DEADLINE + settings)
    record = Record("ada", is_late=True, site="canvas")
    lateness = assess_lateness(record, policy, list(policy.extensions.values()))
    assert (lateness.penalty_percent, bool(lateness.review_reason)) == (expected_percent, is_held)
    assert "not by how much" in lateness.description


def test_description_has_the_terms_and_no_extension():
    policy = parse_policy(f"{DEADLINE}percent_per_day = 10\nmax_percent = 50\nextensions.ada = 1")
    assert policy.format_description() == (
        "The deadline is Fri 12 Mar 2027, 17:00 (America/New_York); late work loses 10% of the "
        "points earned for each day or part of a day, up to 50%."
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("deadline = 2027-03-12", "needs both"),
        ("deadline = 2027-03-12\ntimezone = 'EST'", "IANA name"),
        ("deadline = 2027-03-12\ntimezone = 'Europe/Londn'", "Europe/London"),
        (f"{ZONE}deadline = '3/4/2027'", "without quotes"),
        (f"{ZONE}deadline = 2027-03-14 02:30:00", "skips or repeats"),
        (f"{ZONE}deadline = 2027-11-07 01:30:00", "skips or repeats"),
        (f"{DEADLINE}percent = 101", "from 0 to 100"),
        (f"{DEADLINE}percent = '10%'", "from 0 to 100"),
        (f"{DEADLINE}percent_day = 1", "Did you mean 'percent_per_day'"),
        (f"{DEADLINE}extensions.ada = 2026-03-15", "before the deadline"),
        (f"{DEADLINE}extensions.ada = true", "must be a number"),
        (f"{DEADLINE}extensions.ada.muster = 1", "name in quotes"),
    ],
)
def test_invalid_policy_is_reported_with_its_cause(text, cause):
    with pytest.raises(ScenewordsError, match=cause):
        parse_policy(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Saturday, 13 March 2027, 12:05 AM", "2027-03-13 00:05"),
        ("Saturday, March 13, 2027, 12:05 PM", "2027-03-13 12:05"),
        ("2027年 03月 13日(土曜日) 10:15", "2027-03-13 10:15"),
        ("Samstag, 13. März 2027, 10:15", "2027-03-13 10:15"),
        ("sábado, 13 de marzo de 2027, 22:15", "2027-03-13 22:15"),
        ("samedi 13 mars 2027, 10:15", "2027-03-13 10:15"),
        pytest.param(
            "srijeda, 13. listopada 2027., 10:15", "2027-10-13 10:15", marks=pytest.mark.slow
        ),
        pytest.param(
            "sobota, 13 listopada 2027, 10:15", "2027-11-13 10:15", marks=pytest.mark.slow
        ),
        ("03/04/2027 10:15", None),
        ("-", None),
    ],
)
def test_moodle_date_is_parsed_in_its_language(text, expected):
    assert parse_moodle_date(text) == (expected and datetime.fromisoformat(expected))
