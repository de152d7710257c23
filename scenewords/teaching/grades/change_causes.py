"""List the totals that differ between two snapshots, with the causes of each difference."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from scenewords.teaching.grades.snapshots import ClassSnapshot, GradeSnapshot

RESUBMISSION = "resubmission"
OTHER_SUBMISSION = "another member's submission"
MANUAL_SCORES = "manual scores"
ADJUSTMENT = "adjustment"
ROUNDING_TOLERANCE = 0.005  # Points have two decimal places.

type Cause = tuple[str, str]  # A category, and the details.
type MaxPoints = Mapping[str, float]


class GradeChange(NamedTuple):
    student: str
    old_total: float | None  # None if the student had no grade.
    new_total: float | None
    causes: dict[str, str]  # The details, by category.

    def format_causes(self) -> str:
        return " ".join(
            f"{category.capitalize()}: {details}." for category, details in self.causes.items()
        )


def list_changes(old: ClassSnapshot, new: ClassSnapshot) -> Iterator[GradeChange]:
    compared_labels = set()
    for student, new_grade in new.grades.items():
        # A submission that had one row under its own label may now have one for each member.
        is_relabelled = student not in old.grades and new_grade.record_student not in new.grades
        old_label = new_grade.record_student if is_relabelled else student
        compared_labels.add(old_label)
        old_grade = old.grades.get(old_label)
        if old_grade is None:
            yield GradeChange(student, None, new_grade.total, {"added": "had no grade before"})
        elif old_grade.total != new_grade.total:
            details = defaultdict(list)
            for category, text in _list_causes(
                old_grade, new_grade, old.max_points, new.max_points
            ):
                details[category].append(text)
            if new_grade.late_percent and new_grade.late_percent == old_grade.late_percent:
                for category in details.keys() - {ADJUSTMENT}:
                    details[category].append(f"less {new_grade.late_percent:g}% for lateness")
            causes = {category: ", ".join(texts) for category, texts in details.items()}
            causes = causes or {"total": "the earlier one was not the sum of its parts"}
            yield GradeChange(student, old_grade.total, new_grade.total, causes)
    for student, old_grade in old.grades.items():
        if student not in compared_labels:
            yield GradeChange(student, old_grade.total, None, {"removed": "has no grade now"})


def _list_causes(
    old: GradeSnapshot, new: GradeSnapshot, old_max_points: MaxPoints, new_max_points: MaxPoints
) -> Iterator[Cause]:
    for name in new.points | old.points:
        old_max = old_max_points.get(name) if name in old.points else 0
        yield from _list_exercise_causes(name, old, new, old_max, new_max_points.get(name, 0))
    if old.answer_points != new.answer_points:
        yield from _list_answer_causes(old, new, old_max_points, new_max_points)
    for category, old_value, new_value in [
        (MANUAL_SCORES, old.answer_points, new.answer_points),
        (ADJUSTMENT, old.adjustment, new.adjustment),
    ]:
        if old_value != new_value:
            yield category, _format_difference(old_value, new_value)
    # At an unchanged percentage, the penalty only follows the points earned.
    if old.late_penalty != new.late_penalty and old.late_percent != new.late_percent:
        yield "late penalty", _format_difference(old.late_penalty, new.late_penalty)


def _list_exercise_causes(
    name: str, old: GradeSnapshot, new: GradeSnapshot, old_max: float | None, new_max: float
) -> Iterator[Cause]:
    old_points = old.points.get(name, 0)
    new_points = new.points.get(name, 0)
    details = f"{name} {_format_difference(old_points, new_points)}"
    if old_max is None:
        if old_points != new_points:
            yield "result or points", details
        return
    if old_max != new_max and (old_points or new_points):
        yield "changed points", _format_max_points(name, old_max, new_max)
    # Compare the fractions of the points by cross-multiplication, as either maximum may be 0.
    tolerance = ROUNDING_TOLERANCE * (old_max + new_max) if old_max != new_max else 0
    if abs(old_points * new_max - new_points * old_max) > tolerance:
        category = _classify_new_result(name, old, new)
        old_status = old.statuses.get(name)
        new_status = new.statuses.get(name)
        if category != RESUBMISSION and old_status and new_status and old_status != new_status:
            details += f" ({new_status}, was {old_status})".replace("todo", "to do")
        yield category, details


def _classify_new_result(name: str, old: GradeSnapshot, new: GradeSnapshot) -> str:
    if "error" in (old.status, new.status):
        return "grader failure" if new.status == "error" else "retry after a grader failure"
    is_changed: bool | None
    if old.code_hashes:
        is_changed = old.code_hashes[name] != new.code_hashes[name]
    else:
        is_changed = _has_other_record(old, new) or _was_resubmitted(old, new)
    if is_changed is None:
        return "resubmission or new result"
    if not is_changed:
        return "same code, new result"
    if _has_other_record(old, new):
        return OTHER_SUBMISSION
    if old.grading_key and old.grading_key != new.grading_key:
        return "resubmission, with new tests or limits"
    return RESUBMISSION


def _list_answer_causes(
    old: GradeSnapshot, new: GradeSnapshot, old_max_points: MaxPoints, new_max_points: MaxPoints
) -> Iterator[Cause]:
    """Yield what may have led to a change of the manual scores."""
    if not old.answer_hashes and _was_resubmitted(old, new):
        yield RESUBMISSION, "the score of any rewritten answer expired"
    for number, answer_hash in new.answer_hashes.items():
        if old.answer_hashes.get(number, answer_hash) != answer_hash:
            category = OTHER_SUBMISSION if _has_other_record(old, new) else RESUBMISSION
            yield category, f"a new answer to {number}"
        new_max = new_max_points[number]
        old_max = old_max_points.get(number, new_max)
        if old_max != new_max:
            yield "changed points", _format_max_points(number, old_max, new_max)


def _has_other_record(old: GradeSnapshot, new: GradeSnapshot) -> bool:
    return old.record_student not in ("", new.record_student)


def _was_resubmitted(old: GradeSnapshot, new: GradeSnapshot) -> bool | None:
    """Return None if the snapshots cannot tell."""
    if old.submission_count is None:
        return False if new.submission_count == 2 else None
    return old.submission_count != new.submission_count


def _format_difference(old_value: float, new_value: float) -> str:
    return f"from {old_value:g} to {new_value:g}"


def _format_max_points(name: str, old_max: float, new_max: float) -> str:
    return f"{name} is worth {new_max:g} instead of {old_max:g}"
