"""Collect what needs a person's attention. Nothing here affects a grade or a student's page."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from scenewords.course.notebook_format import get_tags, open_notebook
from scenewords.course.stubs import create_stubs
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.grade_table import Grade
from scenewords.teaching.grades.records import Record, RecordStore
from scenewords.teaching.grades.reference_copies import ReferenceMatcher
from scenewords.teaching.grades.shared_passages import (
    SharedPassage,
    WrittenAnswer,
    find_shared_passages,
)
from scenewords.teaching.release.notebooks import read_model_answers

UNGRADED_REASONS = {"refused": "The submission was refused.", "no code": "No work was found."}
FAILURE_DESCRIPTIONS = {
    "todo": "not written",
    "failed": "wrong results",
    "error": "errors",
    "timeout": "timeouts",
}

type StudentGroups = dict[str, list[str]]  # The students to whom each description applies.


class Triage(NamedTuple):
    zeros: StudentGroups
    unconfirmed_totals: StudentGroups
    reference_copies: StudentGroups
    # These two name each submission once, by its `record_student`.
    unscored_answers: StudentGroups
    shared_passages: list[SharedPassage]


def run_triage(grades: Sequence[Grade], assignment: Assignment, records: RecordStore) -> Triage:
    grades_by_record = {grade.record_student: grade for grade in grades}

    def read_answers() -> Iterator[WrittenAnswer]:
        for student, grade in grades_by_record.items():
            for number, answer in records[student].answers.items():
                if number in assignment.questions:
                    yield WrittenAnswer(student, number, answer["text"], grade.group)

    course_text = _read_course_text(assignment)
    matcher = ReferenceMatcher(assignment, course_text)
    zeros = []
    copies = []
    for grade in grades:
        record = records[grade.record_student]
        zeros += [(cause, grade.student) for cause in _list_zero_causes(grade, record, assignment)]
        if names := list(matcher.find_copies(record.code)):
            copies.append((", ".join(names), grade.student))
    return Triage(
        zeros=group_students(zeros),
        unconfirmed_totals=group_students(
            (reason, grade.student)
            for grade in grades
            if grade.needs_confirmation
            for reason in grade.review_reasons or [UNGRADED_REASONS.get(grade.status, grade.status)]
        ),
        unscored_answers=_group_unscored_answers(grades_by_record.values(), assignment),
        shared_passages=find_shared_passages(
            read_answers, read_model_answers(assignment), course_text
        ),
        reference_copies=group_students(copies),
    )


def group_students(pairs: Iterable[tuple[str, str]]) -> StudentGroups:
    """Group pairs of a description and a student by description, with the largest group first."""
    groups = defaultdict(list)
    for description, student in pairs:
        groups[description].append(student)
    return dict(sorted(groups.items(), key=lambda item: -len(item[1])))


def count_students(groups: StudentGroups) -> int:
    return len(set().union(*groups.values()))


def _group_unscored_answers(grades: Collection[Grade], assignment: Assignment) -> StudentGroups:
    groups: StudentGroups = {}
    for number in assignment.questions:
        groups[number] = [
            grade.record_student for grade in grades if number in grade.unscored_questions
        ]
        groups[f"{number}, with conflicting marks"] = [
            grade.record_student for grade in grades if number in grade.conflicting_questions
        ]
    return {description: students for description, students in groups.items() if students}


def _list_zero_causes(grade: Grade, record: Record, assignment: Assignment) -> Iterator[str]:
    """Yield why the total is 0, or all the exercises score 0, or one cannot even be loaded."""
    results = [
        result for result in record.get_results(assignment).values() if result.exercise.points
    ]
    unloaded = [result.exercise for result in results if not result.is_loaded]
    exercise_points = sum(grade.points.values())
    if record.status == "refused":
        yield f"The submission was refused. {' '.join(record.notes)}"
    elif grade.status == "error":
        yield "The grader failed on this code, and will try again at its next run."
    elif grade.total == 0 and exercise_points + grade.answer_points > 0:
        deductions = {"the late penalty": grade.late_penalty, "the adjustment": -grade.adjustment}
        names = " and ".join(name for name, points in deductions.items() if points > 0)
        yield f"All the points are lost to {names}."
    elif not assignment.points:
        if assignment.answer_points and grade.total == 0 and not grade.missing_score_reasons:
            has_answers = any(map(record.has_answer, assignment.questions))
            yield "Every answer was scored 0." if has_answers else "No answer was found."
    elif not record.sources:
        yield "No code was found."
    elif unloaded:
        for file in dict.fromkeys(exercise.file for exercise in unloaded):
            names = ", ".join(exercise.name for exercise in unloaded if exercise.file == file)
            yield f"Cannot be loaded from {file}: {names}."
    elif exercise_points == 0 and grade.review_reasons:
        yield " ".join(grade.review_reasons)
    elif exercise_points == 0:
        statuses = {result.status for result in results}
        failures = [text for status, text in FAILURE_DESCRIPTIONS.items() if status in statuses]
        yield f"Every exercise scores 0: {', '.join(failures)}."


def _read_course_text(assignment: Assignment) -> str:
    """Return the text that every student is given: the lessons, the stubs and the hints."""
    texts = list(create_stubs(assignment.solutions).values())
    for exercise in assignment.exercises.values():
        texts += exercise.hints
    for lesson in assignment.lessons:
        with open_notebook((assignment.notebooks / f"{lesson}.ipynb").read_bytes()) as notebook:
            texts += [
                cell.source
                for cell in notebook.cells
                if {"answer", "model-answer"}.isdisjoint(get_tags(cell))
            ]
    return "\n".join(texts)
