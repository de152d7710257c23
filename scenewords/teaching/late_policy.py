"""The [late] section of assignment.toml: the deadline, the penalty and the extensions."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from math import ceil
from typing import Any
from zoneinfo import ZoneInfo, available_timezones
lazy from difflib import get_close_matches

from scenewords.utils.errors import ScenewordsError, create_unknown_name_error

MAX_VALUES = {"percent": 100, "percent_per_day": 100, "max_percent": 100, "grace_minutes": 1440}
SETTING_NAMES = ("deadline", "timezone", *MAX_VALUES, "extensions", "submitted")
MAX_EXTENSION_DAYS = 366
TIME_EXAMPLE = "2027-03-12 23:59:59"


@dataclass(frozen=True)
class LatePolicy:
    deadline: datetime  # In the course's time zone, as are all times here.
    percent: float = 0  # Of the points earned, deducted once.
    percent_per_day: float = 0
    max_percent: float = 100
    grace_minutes: float = 0
    extensions: Mapping[str, datetime] = frozendict()  # By the name that the instructor typed.
    submission_times: Mapping[str, datetime] = frozendict()  # They override the download's.

    @property
    def has_penalty(self) -> bool:
        return self.compute_penalty_percent(1) > 0

    def localize_time(self, timestamp: datetime) -> datetime:
        """Convert `timestamp` to the course's time zone. A naive one is already in that zone."""
        if timestamp.tzinfo is None:
            return timestamp.replace(tzinfo=self.deadline.tzinfo)
        return timestamp.astimezone(self.deadline.tzinfo)

    def count_late_days(self, submitted_at: datetime, deadline: datetime) -> int:
        """Count started days. Each ends at the deadline's local time, so DST does not shift it."""
        delay = submitted_at.astimezone(UTC) - deadline.astimezone(UTC)
        if delay <= timedelta(minutes=self.grace_minutes):
            return 0
        # Subtraction within one time zone uses local time.
        return max(1, ceil((self.localize_time(submitted_at) - deadline) / timedelta(days=1)))

    def compute_penalty_percent(self, late_day_count: int) -> float:
        if not late_day_count:
            return 0
        return min(self.percent + self.percent_per_day * late_day_count, self.max_percent)

    def format_description(self) -> str:
        """Return one sentence for students. It names no extension."""
        text = f"The deadline is {format_time(self.deadline)}"
        if not self.has_penalty:
            return f"{text}."
        if self.grace_minutes:
            text += f", with a grace period of {self.grace_minutes:g} minutes"
        text += f"; late work loses {self.percent or self.percent_per_day:g}% of the points earned"
        if self.percent and self.percent_per_day:
            text += f", and {self.percent_per_day:g}% more"
        if self.percent_per_day:
            text += " for each day or part of a day"
        if self.max_percent < 100:
            text += f", up to {self.max_percent:g}%"
        return f"{text}."


def format_time(timestamp: datetime) -> str:
    clock_time = timestamp.time().isoformat("seconds").removesuffix(":00")
    return f"{timestamp:%a} {timestamp.day} {timestamp:%b %Y}, {clock_time} ({timestamp.tzinfo})"


def parse_late_policy(section: Mapping[str, Any]) -> LatePolicy | None:
    """Validate the [late] section. Return None if it is empty."""
    if not section:
        return None
    settings = {name.lower(): value for name, value in section.items()}
    for name in settings:
        if name not in SETTING_NAMES:
            raise create_unknown_name_error("setting under [late] called", name, SETTING_NAMES)
    if not {"deadline", "timezone"} <= settings.keys():
        raise ScenewordsError(
            f'[late] needs both deadline = {TIME_EXAMPLE} and timezone = "Europe/London", with '
            "your own values."
        )
    zone = _parse_timezone(str(settings["timezone"]))
    deadline = _parse_time("deadline", settings["deadline"], zone)
    numbers = {
        name: _validate_number(name, settings[name], max_value)
        for name, max_value in MAX_VALUES.items()
        if name in settings
    }
    extensions = {
        name: _parse_extension(name, value, deadline, zone)
        for name, value in _get_student_table(settings, "extensions").items()
    }
    submission_times = {
        name: _parse_time(name, value, zone)
        for name, value in _get_student_table(settings, "submitted").items()
    }
    return LatePolicy(deadline, extensions=extensions, submission_times=submission_times, **numbers)


def _parse_timezone(name: str) -> ZoneInfo:
    # An abbreviation such as EST is ambiguous, and may lack daylight saving time.
    names = {key.lower(): key for key in available_timezones() if "/" in key or key == "UTC"}
    if name.lower() in names:
        return ZoneInfo(names[name.lower()])
    matches = get_close_matches(name.lower(), names, n=1)
    example = names[matches[0]] if matches else "America/New_York"
    raise ScenewordsError(f"'timezone' must be an IANA name such as '{example}', not '{name}'.")


def _parse_time(name: str, value: object, zone: ZoneInfo) -> datetime:
    """Return a TOML date-time in `zone`. A date alone means the end of that day."""
    if not isinstance(value, date):
        raise ScenewordsError(
            f"'{name}' must be a date and time without quotes, such as {TIME_EXAMPLE}, "
            f"not {value!r}."
        )
    if not isinstance(value, datetime):
        return datetime.combine(value, time.max, zone)
    if value.tzinfo:
        return value.astimezone(zone)
    timestamp = value.replace(tzinfo=zone)
    if timestamp.utcoffset() != timestamp.replace(fold=1).utcoffset():
        raise ScenewordsError(
            f"'{name}' is {value}, which daylight saving time skips or repeats in {zone}. Add its "
            f"UTC offset, as in {timestamp}."
        )
    return timestamp


def _parse_extension(name: str, value: object, deadline: datetime, zone: ZoneInfo) -> datetime:
    """Return the extended deadline, from a date-time or a number of days."""
    if isinstance(value, int | float):
        return deadline + timedelta(days=_validate_number(name, value, MAX_EXTENSION_DAYS))
    extended_deadline = _parse_time(name, value, zone)
    if extended_deadline < deadline:
        raise ScenewordsError(f"The extension of '{name}' ends before the deadline: {value}.")
    return extended_deadline


def _get_student_table(settings: Mapping[str, Any], name: str) -> dict[str, object]:
    table = settings.get(name, {})
    if not isinstance(table, dict) or any(isinstance(value, dict) for value in table.values()):
        raise ScenewordsError(
            f"[late.{name}] must be a section with each student's name in quotes, as in "
            f'"ada@example.org" = {TIME_EXAMPLE}.'
        )
    return table


def _validate_number(name: str, value: Any, max_value: int) -> float:
    if type(value) not in (int, float) or not 0 <= value <= max_value:
        raise ScenewordsError(f"'{name}' must be a number from 0 to {max_value:,}, not {value!r}.")
    return value
