"""Parse the dates of a Moodle worksheet, which are in the language of whoever downloaded it."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from functools import cache

lazy from babel import Locale
lazy from babel.localedata import locale_identifiers

from scenewords.utils.text import casefold_name

CLOCK_TIME = re.compile(r"(\d\d?)[:.h时時]\s?(\d\d)(?::(\d\d))?(\D*)$")
YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")


@cache
def parse_moodle_date(text: str) -> datetime | None:
    """Return a naive local time, or None unless `text` has exactly one reading.

    >>> parse_moodle_date("Friday, 12 March 2027, 2:14 PM")
    datetime.datetime(2027, 3, 12, 14, 14)
    >>> parse_moodle_date("03/04/2027 10:15") is None
    True
    """
    text = casefold_name(text)
    clock_match = CLOCK_TIME.search(text)
    if not clock_match:
        return None
    hour, minute, second = (int(part or 0) for part in clock_match.groups()[:3])
    if meridiem := re.search(r"\b([ap])\.? ?m\b", clock_match[4]):
        hour = hour % 12 + (12 if meridiem[1] == "p" else 0)
    with suppress(ValueError):
        if calendar_date := _parse_date(text[: clock_match.start()]):
            return datetime.combine(calendar_date, time(hour, minute, second))
    return None


def _parse_date(text: str) -> date | None:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    if not YEAR.search(text):
        return None
    if len(numbers) == 3 and numbers[0] > 31:
        return date(*numbers)
    day, year = sorted(numbers)  # Raises ValueError unless the month is a word.
    # Languages share month names, as Czech and Croatian do, so the weekday must agree too.
    for language in _list_languages():
        months, weekdays = _compile_calendar_names(language)
        for month_pattern, month in months:
            if month_pattern.search(text):
                with suppress(ValueError):
                    candidate = date(year, month, day)
                    if language == "en" or weekdays[candidate.weekday()] in text:
                        return candidate
    return None


@cache
def _list_languages() -> list[str]:
    return ["en", *sorted(name for name in locale_identifiers() if len(name) == 2)]


@cache
def _compile_calendar_names(
    language: str,
) -> tuple[list[tuple[re.Pattern[str], int]], dict[int, str]]:
    """Return a pattern for each month's name with its number, and each weekday's name."""
    locale = Locale(language)
    months = [
        (re.compile(rf"(?<!\w){re.escape(name.casefold())}(?!\w)"), month)
        for context in ("format", "stand-alone")
        for month, name in locale.months[context]["wide"].items()
    ]
    weekdays = locale.days["stand-alone"]["wide"]
    return months, {index: name.casefold() for index, name in weekdays.items()}
