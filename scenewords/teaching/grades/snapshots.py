"""A snapshot of the grades and of what they were computed from, to compare with the next run."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.grade_table import Grade
from scenewords.teaching.grades.output import GRADES_FILE, OutputDirectory
from scenewords.teaching.grades.records import Record
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.hashing import hash_value
from scenewords.utils.spreadsheets import parse_number, read_spreadsheet

HASH_LENGTH = 12
IMPORT_STATEMENT = re.compile(r"(?m)^.*\bimport(?: *\([\w\s,]*|.*)")
# What the versions without snapshots wrote into grades.csv and report.html.
RESUBMISSION_NOTE = "It replaces an earlier "
MAX_POINTS_CELL = re.compile(r'<code>(\w+)</code></td><td class="number">[\d.]+ of ([\d.]+)<')


@dataclass
class GradeSnapshot:
    """A field is empty if the snapshot comes from a row of grades.csv, which lacks it."""

    total: float
    status: str
    points: dict[str, float]  # By exercise, as are `statuses` and `code_hashes`.
    answer_points: float
    adjustment: float
    late_penalty: float
    submission_count: int | None  # None stands for 2 or more.
    late_percent: float | None = None
    record_student: str = ""
    grading_key: str = ""
    statuses: dict[str, str] = field(default_factory=dict)
    code_hashes: dict[str, str] = field(default_factory=dict)
    answer_hashes: dict[str, str] = field(default_factory=dict)


@dataclass
class ClassSnapshot:
    grades: dict[str, GradeSnapshot]  # By student.
    max_points: dict[str, float]  # By exercise and question, where known.

    @classmethod
    def from_json(cls, contents: Mapping[str, Any]) -> Self:
        grades = {student: GradeSnapshot(**row) for student, row in contents["grades"].items()}
        return cls(grades, contents["max_points"])


def create_snapshot(
    grades: Sequence[Grade], assignment: Assignment, output: OutputDirectory
) -> ClassSnapshot:
    scored_items = assignment.scored_exercises | assignment.questions
    return ClassSnapshot(
        grades={
            grade.student: _create_grade_snapshot(
                grade, output.records[grade.record_student], assignment
            )
            for grade in grades
        },
        max_points={name: item.points for name, item in scored_items.items()},
    )


def recover_snapshot(output: OutputDirectory) -> ClassSnapshot | None:
    """Return what grades.csv and report.html tell of the last run, or None if there was none."""
    path = output.path / GRADES_FILE
    if not path.exists():
        return None
    try:
        table = read_spreadsheet(path, lambda row: "student" in row, "a column 'student'")
        rows = [dict(zip(table.header, row, strict=False)) for row in table.rows.values()]
        grades = {_parse_label(row): _parse_row(row) for row in rows}
    except ScenewordsError, KeyError, ValueError:
        output.log(f"Cannot list the grades that changed, as {path} has been edited.")
        return None
    report_path = output.path / "report.html"
    report = report_path.read_text("utf-8", "replace") if report_path.is_file() else ""
    max_points = {name: float(points) for name, points in MAX_POINTS_CELL.findall(report)}
    return ClassSnapshot(grades, max_points)


def _create_grade_snapshot(grade: Grade, record: Record, assignment: Assignment) -> GradeSnapshot:
    files = {name: exercise.file for name, exercise in assignment.scored_exercises.items()}
    file_hashes = {file: _hash_module(file, record.sources) for file in set(files.values())}
    work_hashes = record.scored_hashes  # `expire_scores` has just updated them.
    return GradeSnapshot(
        total=grade.total,
        status=record.get_status(assignment),
        points=dict(grade.points),
        answer_points=grade.answer_points,
        adjustment=grade.adjustment,
        submission_count=len(record.versions),
        late_penalty=grade.late_penalty,
        late_percent=grade.late_percent,
        record_student=record.student,
        grading_key=record.grading_key[:HASH_LENGTH],
        statuses={name: result.status for name, result in record.get_results(assignment).items()},
        code_hashes={name: file_hashes[file] for name, file in files.items()},
        answer_hashes={
            number: work_hashes.get(number, "")[:HASH_LENGTH] for number in assignment.questions
        },
    )


def _hash_module(file: str, sources: Mapping[str, str]) -> str:
    """Hash a submitted module, and the submitted modules that it imports, directly or not."""
    files = [file]
    for current_file in files:  # The list grows during the loop.
        statements = IMPORT_STATEMENT.findall(sources.get(current_file, "").replace("\0", ""))
        names = set(re.findall(r"\w+", " ".join(statements)))
        files += [
            path
            for path in sources
            if path not in files and names.intersection(path.removesuffix(".py").split("/"))
        ]
    return hash_value([sources.get(path) for path in sorted(files)])[:HASH_LENGTH]


def _parse_label(row: Mapping[str, str]) -> str:
    """Remove the apostrophe that `encode_csv` puts before text that starts like a formula."""
    return re.sub(r"^'(?=[=+@-])", "", row["student"])


def _parse_row(row: Mapping[str, str]) -> GradeSnapshot:
    def parse_cell(heading: str) -> float:
        value = parse_number(row[heading])
        if value is None:
            raise ValueError(f"'{heading}' is not a number.")
        return value

    headings = list(row)
    exercise_names = headings[headings.index("total") + 1 : headings.index("answers")]
    return GradeSnapshot(
        total=parse_cell("total"),
        status=row["status"],
        points={name: parse_cell(name) for name in exercise_names},
        answer_points=parse_cell("answers"),
        adjustment=parse_cell("adjustment"),
        late_penalty=parse_cell("late_penalty") if "late_penalty" in row else 0,
        submission_count=None if RESUBMISSION_NOTE in row["note"] else 1,
        record_student="" if row.get("group") else _parse_label(row),
    )
