"""The file in which `grade` gives `mark` the questions and answers, without students' names.

So a marker needs no workspace. Its first line has the questions, and each further line has one
student's answer to one question, so that `grade` never holds the class in memory.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.records import Record
from scenewords.teaching.marking.action_log import MARKING_DIRECTORY
from scenewords.teaching.marking.rubrics import Rubric, RubricItem
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.hashing import hash_value
from scenewords.utils.storage import atomic_write
lazy from scenewords.teaching.release.notebooks import read_model_answers

FORMAT_VERSION = 1
SNAPSHOT_FILE = f"{MARKING_DIRECTORY}/answers.ndjson"
BLANK_ID = "blank"


class Cell(NamedTuple):
    """One student's score for one answer in marks.csv or another spreadsheet."""

    id: str  # It changes with the score and with the answer.
    score: float
    file_name: str


@dataclass
class AnswerGroup:
    """The identical answers to a question, which are marked once."""

    id: str  # The hash of the answer, or `BLANK_ID`.
    text: str
    data: str
    figures: list[str]
    cells: list[Cell]
    student_count: int = 1


@dataclass
class SnapshotQuestion:
    text: str
    points: float
    model_answer: str
    rubric: Rubric
    groups: dict[str, AnswerGroup] = field(default_factory=dict)  # By id, in the order of marking.
    unlocated_count: int = 0  # Of the answers that were not found in their notebooks.


class MarkingSnapshot(NamedTuple):
    title: str
    questions: dict[str, SnapshotQuestion]


def get_answer_ids(record: Record, numbers: Iterable[str]) -> dict[str, str]:
    """Return the id of each answer of `record`. One that was not found in its notebook has none.

    `ManualScoreBook.expire_scores` keeps `scored_hashes` current, so nothing is hashed again.
    """
    hashes = record.scored_hashes
    return {
        number: hashes.get(number, BLANK_ID)
        for number in numbers
        if number in hashes or number not in record.anomalies.unlocated_answers
    }


def create_cell(student: str, answer_id: str, score: float, file_name: str) -> Cell:
    return Cell(hash_value(f"{student}\n{answer_id}\n{score:g}")[:16], score, file_name)


def write_snapshot(
    output_directory: Path,
    assignment: Assignment,
    rubrics: Mapping[str, Rubric],
    records: Iterable[tuple[Record, Mapping[str, Cell]]],
) -> None:
    """`records` pairs each record with its spreadsheet cells, by question number."""
    model_answers = read_model_answers(assignment)
    questions = {
        number: [question.text, question.points, model_answers.get(number, ""), rubrics[number]]
        for number, question in assignment.questions.items()
        if question.points
    }
    header = {"format_version": FORMAT_VERSION, "title": assignment.title, "questions": questions}
    with (
        atomic_write(output_directory / SNAPSHOT_FILE) as temporary_path,
        temporary_path.open("w", encoding="ascii", newline="\n") as file,
    ):
        print(json.dumps(header), file=file)
        for record, cells in records:
            answer_ids = get_answer_ids(record, questions)
            for number in questions:
                group = None
                if number in answer_ids:
                    group = asdict(_create_group(record, number, answer_ids[number], cells))
                print(json.dumps([number, group]), file=file)


def read_snapshot(output_directory: Path) -> MarkingSnapshot:
    path = output_directory / SNAPSHOT_FILE
    remedy = "Name the --out directory of `scenewords grade`, or run that command again."
    try:
        with path.open("rb") as file:
            return _parse_snapshot(map(json.loads, file), path)
    except FileNotFoundError, NotADirectoryError:
        raise ScenewordsError(f"{output_directory} has no {SNAPSHOT_FILE}. {remedy}") from None
    except ScenewordsError:
        raise
    except ValueError, LookupError, TypeError:
        raise ScenewordsError(f"{path} is damaged. Copy it again, or run `grade` again.") from None


def _create_group(
    record: Record, number: str, answer_id: str, cells: Mapping[str, Cell]
) -> AnswerGroup:
    own_cells = [cells[number]] if number in cells else []
    if answer_id == BLANK_ID:
        return AnswerGroup(answer_id, "", "", [], own_cells)
    answer = record.answers[number]
    return AnswerGroup(answer_id, answer["text"], answer["data"], answer["figures"], own_cells)


def _parse_snapshot(lines: Iterable[Any], path: Path) -> MarkingSnapshot:
    header, *answers = lines
    if header["format_version"] > FORMAT_VERSION:
        raise ScenewordsError(f"{path} was written by a later version of scenewords.")
    questions = {}
    for number, (text, points, model_answer, items) in header["questions"].items():
        rubric = {item_id: RubricItem(*item) for item_id, item in items.items()}
        questions[number] = SnapshotQuestion(text, points, model_answer, rubric)

    for number, fields in answers:
        question = questions[number]
        if fields is None:
            question.unlocated_count += 1
            continue
        group = AnswerGroup(**fields | {"cells": [Cell(*cell) for cell in fields["cells"]]})
        first_group = question.groups.setdefault(group.id, group)
        if first_group is not group:
            first_group.student_count += 1
            first_group.cells = sorted(first_group.cells + group.cells)
    for question in questions.values():
        # Hash order is unrelated to the students' order, and differs between questions.
        answer_ids = sorted(question.groups, key=lambda name: (name == BLANK_ID, name))
        question.groups = {answer_id: question.groups[answer_id] for answer_id in answer_ids}
    return MarkingSnapshot(header["title"], questions)
