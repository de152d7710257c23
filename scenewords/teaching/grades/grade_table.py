"""Compute each student's total and whether it is final, and write grades.csv."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.lateness import Lateness
from scenewords.teaching.grades.manual_scores import ManualScores
from scenewords.teaching.grades.output import GRADES_FILE, OutputDirectory
from scenewords.teaching.grades.records import Record
from scenewords.teaching.submissions.anomalies import is_other_assignment
from scenewords.utils.text import format_truncated_list

NEEDS_REVIEW = "needs review"
OTHER_ID = "STUDENT_ID is not a known id of the submitter"
UNSCORED = "Not scored yet"
CONFLICTING = "The markers have yet to agree on"
EXPIRED = "Rewritten after scoring, and to be scored again"
UNLOCATED = "Not found in the notebook, and to be scored from it"
MISSING_SCORE_REASONS = (UNSCORED, CONFLICTING, EXPIRED, UNLOCATED)


class Grade(NamedTuple):
    student: str
    status: str
    total: float
    points: Mapping[str, float] = frozendict()  # By exercise.
    answer_points: float = 0
    adjustment: float = 0
    name: str = ""
    id: str = ""
    is_late: bool = False
    datasets: str = ""
    note: str = ""
    review_reasons: Sequence[str] = ()  # Why the total must be confirmed.
    missing_score_reasons: Sequence[str] = ()  # Which manual scores the total lacks.
    is_confirmed: bool = False
    late_penalty: float = 0  # The points deducted, so never negative.
    record_student: str = ""  # The label of the record. Members of a group share it.
    feedback_stem: str = ""  # The student's page is feedback/STEM.html.
    group: str = ""
    logins: tuple[str, ...] = ()  # As in `Student`.
    needs_submission_time: bool = False
    late_percent: float = 0  # Of the points earned.
    unscored_questions: Sequence[str] = ()  # Those that hold the total, other than conflicts.
    conflicting_questions: Sequence[str] = ()

    @property
    def needs_confirmation(self) -> bool:
        return self.status in (NEEDS_REVIEW, "no code", "refused") and not self.is_confirmed

    @property
    def has_other_id(self) -> bool:
        return any(reason.startswith(OTHER_ID) for reason in self.review_reasons)

    @property
    def is_final(self) -> bool:
        return not (self.status == "error" or self.needs_confirmation or self.missing_score_reasons)

    @property
    def full_note(self) -> str:
        reasons = [*self.review_reasons, *self.missing_score_reasons]
        return " ".join(["Not final.", *reasons, self.note]).strip() if reasons else self.note


def compute_grade(
    record: Record,
    scores: ManualScores,
    assignment: Assignment,
    lateness: Lateness,
    group_conflict: str = "",
) -> Grade:
    """`group_conflict` is a review reason that holds the total even if `scores` confirms it."""
    results = record.get_results(assignment)
    points = {
        name: results[name].points if name in results else 0 for name in assignment.scored_exercises
    }
    answer_points = round(sum(scores.answers.values()), 2)
    earned_points = sum(points.values()) + answer_points
    late_penalty = round(earned_points * lateness.penalty_percent / 100, 2)
    total = earned_points - late_penalty + scores.adjustment
    is_confirmed = scores.is_confirmed and not group_conflict
    missing = dict(_list_missing_scores(record, scores, assignment))
    time_reason = lateness.review_reason if earned_points or missing else ""  # 0 has no penalty.
    reasons = [*_list_review_reasons(record, assignment), time_reason, group_conflict]
    review_reasons = [] if is_confirmed else list(filter(None, reasons))
    status = record.get_status(assignment)
    return Grade(
        student=record.student,
        status=NEEDS_REVIEW if review_reasons and status == "graded" else status,
        total=round(max(0, total), 2),
        points=points,
        answer_points=answer_points,
        adjustment=scores.adjustment,
        name=record.name,
        id=record.id,
        is_late=lateness.is_late,
        datasets=record.datasets,
        note=" ".join([*record.get_notes(assignment), lateness.description]).strip(),
        review_reasons=review_reasons,
        missing_score_reasons=[
            f"{reason}: {', '.join(numbers)}."
            for reason in MISSING_SCORE_REASONS
            if (numbers := [number for number in missing if missing[number] == reason])
        ],
        is_confirmed=is_confirmed,
        late_penalty=late_penalty,
        record_student=record.student,
        feedback_stem=record.stem,
        needs_submission_time=time_reason in review_reasons,
        late_percent=lateness.penalty_percent,
        unscored_questions=[number for number in missing if missing[number] != CONFLICTING],
        conflicting_questions=[number for number in missing if missing[number] == CONFLICTING],
    )


def write_grades(grades: Sequence[Grade], assignment: Assignment, output: OutputDirectory) -> None:
    header = ["student", "status", "total", *assignment.scored_exercises]
    header += ["answers", "adjustment", "name", "id", "late", "data", "note", "final"]
    header += ["late_penalty", "group"]
    rows = [
        [
            grade.student,
            grade.status,
            grade.total,
            *grade.points.values(),
            grade.answer_points,
            grade.adjustment,
            grade.name,
            grade.id or next(iter(grade.logins), ""),
            "late" if grade.is_late else "",
            grade.datasets,
            grade.full_note,
            "yes" if grade.is_final else "no",
            grade.late_penalty,
            grade.group,
        ]
        for grade in grades
    ]
    output.write_table(GRADES_FILE, [header, *rows])


def _list_review_reasons(record: Record, assignment: Assignment) -> Iterator[str]:
    anomalies = record.anomalies
    credited = record.credited_exercises
    misplaced = {
        name: anomalies.misplaced_exercises[name]
        for name, exercise in assignment.scored_exercises.items()
        if name in anomalies.misplaced_exercises and name not in credited and exercise.points
    }
    if misplaced:
        exercise_names = format_truncated_list(list(misplaced))
        file_names = format_truncated_list(sorted(set(misplaced.values())))
        yield f"The code of {exercise_names} is in {file_names}, where it is not graded."
    elif not credited and is_other_assignment(
        record.code, assignment, anomalies.has_only_other_answers
    ):
        yield "It appears to be for another assignment: none of this one's exercises is written."
    for name, task in assignment.scored_tasks.items():
        details = record.get_task_details(name, assignment)
        if task.points and details.get("pool_matches") is False:
            yield f"{task.file} is from a release with another secret seed or pool_size."
        has_other_id = details.get("id_matches") is False
        if has_other_id and task.points and record.get_results(assignment)[name].status != "todo":
            yield f"{OTHER_ID}, so {task.file} earns nothing. It may be a typing error."
    if anomalies.has_ignored_resubmission:
        yield "A resubmission appears to be for another assignment, so the earlier code is graded."
    if anomalies.has_refused_resubmission:
        yield "A resubmission was refused, so the earlier code is graded."
    if anomalies.conflicting_authors:
        names = format_truncated_list(anomalies.conflicting_authors)
        yield f"It contains {names}, which may be different students' work."


def _list_missing_scores(
    record: Record, scores: ManualScores, assignment: Assignment
) -> Iterator[tuple[str, str]]:
    """Yield each question that holds the total, with one of `MISSING_SCORE_REASONS`."""
    for number, question in assignment.questions.items():
        if not question.points or number in scores.answers:
            continue
        if number in scores.conflicts:
            yield number, CONFLICTING
        elif number in scores.expired:
            yield number, EXPIRED
        elif record.has_answer(number):
            yield number, UNSCORED
        elif number in record.anomalies.unlocated_answers:
            yield number, UNLOCATED
