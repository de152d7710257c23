"""Apply the late policy to a submission, from what the site reported about its time."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from scenewords.teaching.grades.records import Record
from scenewords.teaching.late_policy import LatePolicy, format_time


class Lateness(NamedTuple):
    is_late: bool = False
    penalty_percent: float = 0
    description: str = ""
    review_reason: str = ""  # Why the penalty cannot be computed.


def assess_lateness(
    record: Record,
    policy: LatePolicy | None,
    extensions: Sequence[datetime] = (),
    entered_times: Sequence[datetime] = (),
) -> Lateness:
    """`extensions` and `entered_times` are those of [late] for any author of `record`."""
    if policy is None:
        return Lateness(record.is_late)
    deadline = max([policy.deadline, *extensions, *_parse_times(record.extended_until, policy)])
    submitted_at = max(entered_times or _parse_times(record.submitted_at, policy), default=None)
    if submitted_at is None:
        return _assess_without_time(record, policy, has_extension=deadline > policy.deadline)

    day_count = policy.count_late_days(submitted_at, deadline)
    description = f"Submitted on {format_time(submitted_at)}"
    deadline_name = "extended deadline" if deadline > policy.deadline else "deadline"
    if day_count:
        description += f", on day {day_count} after the {deadline_name}, {format_time(deadline)}."
    elif policy.count_late_days(submitted_at, policy.deadline):
        description += ", within an extension."
    else:
        description = ""
    return Lateness(day_count > 0, policy.compute_penalty_percent(day_count), description)


def is_time_unknown(record: Record) -> bool:
    """Tell whether the download says nothing about lateness, as a plain directory does not."""
    return not (record.site or record.submitted_at or record.is_late or record.upload_id)


def _assess_without_time(record: Record, policy: LatePolicy, has_extension: bool) -> Lateness:
    review_reason = ""
    if not record.is_late:
        if policy.has_penalty and record.site not in ("", "canvas"):
            review_reason = "The late penalty needs the time of submission, which is missing."
        return Lateness(review_reason=review_reason)
    if policy.has_penalty and (policy.percent_per_day or policy.grace_minutes or has_extension):
        review_reason = "The late penalty needs the time of submission."
    percent = 0 if has_extension else min(policy.percent, policy.max_percent)
    description = "Canvas reports that it is late, but not by how much."
    return Lateness(True, percent, description, review_reason)


def _parse_times(text: str, policy: LatePolicy) -> list[datetime]:
    return [policy.localize_time(datetime.fromisoformat(text))] if text else []
