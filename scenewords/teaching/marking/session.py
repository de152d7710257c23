"""What one marker's page reads and writes, as JSON-serializable values without students' names."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from scenewords.teaching.marking.action_log import ActionLog, Change, Key
from scenewords.teaching.marking.marks import Mark, QuestionMarks
from scenewords.teaching.marking.rendering import render_markdown
from scenewords.teaching.marking.snapshot import SNAPSHOT_FILE, AnswerGroup, read_snapshot
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.utils.text import normalize_name

ANSWER_FIELDS = ("items", "comment")
ITEM_FIELDS = ("text", "fraction")

type JsonObject = dict[str, Any]


class MarkingSession:
    def __init__(self, output_directory: Path, marker: str, numbers: Collection[str] = ()) -> None:
        """`numbers` restricts the page to those questions."""
        self.output_directory = output_directory
        self.marker = " ".join(normalize_name(marker).split())
        if not self.marker:
            raise ScenewordsError("--marker needs a name.")
        self.snapshot = read_snapshot(output_directory)
        self._snapshot_time = self._get_snapshot_time()
        if not self.snapshot.questions:
            raise ScenewordsError("This assignment has no written question that is worth points.")
        self._selected_numbers = [f"q{number.lower().removeprefix('q')}" for number in numbers]
        for number in self._selected_numbers:
            if number not in self.snapshot.questions:
                raise create_unknown_name_error("question", number, self.snapshot.questions)
        self.log = ActionLog(output_directory)
        self._cached_progress: dict[str, JsonObject] = {}

    def read_overview(self) -> JsonObject:
        """Read what `grade` and other markers have written. Return the progress by question."""
        snapshot_time = self._get_snapshot_time()
        if snapshot_time != self._snapshot_time:
            self.snapshot = read_snapshot(self.output_directory)
            self._snapshot_time = snapshot_time
        self.log.read_files()
        numbers = self._selected_numbers or self.snapshot.questions
        return {
            "title": self.snapshot.title,
            "marker": self.marker,
            "questions": [
                self._get_progress(number)
                for number in self.snapshot.questions
                if number in numbers
            ],
        }

    def describe_question(self, number: str) -> JsonObject:
        marks = self._create_marks(number)
        question = self.snapshot.questions[number]
        return {
            "number": number,
            "revision": self._get_revision(number),
            "points": question.points,
            "html": render_markdown(question.text),
            "modelAnswerHtml": render_markdown(question.model_answer),
            "unlocatedCount": question.unlocated_count,
            "items": [self._describe_item(marks, item_id) for item_id in marks.rubric],
            "answers": [self._describe_answer(marks, group) for group in question.groups.values()],
        }

    def render_answer(self, number: str, answer_id: str) -> JsonObject:
        group = self._get_group(number, answer_id)
        return {
            "html": render_markdown(group.text),
            "source": group.text,
            "data": group.data,
            "figures": group.figures,
        }

    def save_changes(self, number: str, answer_id: str, changes: Sequence[Change]) -> JsonObject:
        """Append one action. Return the new state of the answer, if `answer_id` is not empty."""
        group = self._get_group(number, answer_id) if answer_id else None
        previous_revision = self._get_revision(number)
        self.log.append_action(self.marker, changes)
        return {
            "previousRevision": previous_revision,
            "revision": self._get_revision(number),
            "answer": group and self._describe_answer(self._create_marks(number), group),
        }

    def undo_last_action(self) -> JsonObject:
        """Return the key of the change that was undone, which is empty if there was none."""
        action = self.log.undo_last_action(self.marker)
        return action.changes[0].key._asdict() if action else {}

    def _get_snapshot_time(self) -> int:
        return (self.output_directory / SNAPSHOT_FILE).stat().st_mtime_ns

    def _get_revision(self, number: str) -> str:
        return f"{self._snapshot_time}-{self.log.revisions[number]}"

    def _get_group(self, number: str, answer_id: str) -> AnswerGroup:
        question = self.snapshot.questions.get(number)
        if question is None or answer_id not in question.groups:
            raise ScenewordsError("`grade` has replaced this answer. Reload the page.")
        return question.groups[answer_id]

    def _create_marks(self, number: str) -> QuestionMarks:
        if number not in self.snapshot.questions:
            raise create_unknown_name_error("question", number, self.snapshot.questions)
        question = self.snapshot.questions[number]
        return QuestionMarks(self.log, number, question.points, question.rubric)

    def _get_progress(self, number: str) -> JsonObject:
        revision = self._get_revision(number)
        if self._cached_progress.get(number, {}).get("revision") != revision:
            marks = self._create_marks(number)
            counts: Counter[str] = Counter()
            markers: set[str] = set()
            for group in self.snapshot.questions[number].groups.values():
                mark = marks.merge_mark(group.id)
                counts[_get_status(marks, mark, group)] += 1
                markers.update(version.marker for version in mark.versions)
            self._cached_progress[number] = {
                "number": number,
                "revision": revision,
                "answerCount": counts.total(),
                "markedCount": counts["marked"],
                "conflictCount": counts["conflict"] + len(marks.conflicting_item_ids),
                "markers": sorted(markers),
            }
        return self._cached_progress[number]

    def _describe_item(self, marks: QuestionMarks, item_id: str) -> JsonObject:
        conflicts = {}
        for field in ITEM_FIELDS:
            versions = marks.get_versions(field, item_id)
            if len({version.value for version in versions}) > 1:
                conflicts[field] = [version._asdict() for version in versions]
        return marks.rubric[item_id]._asdict() | {
            "id": item_id,
            "conflicts": conflicts,
            "seen": self._list_seen_ids(marks, ITEM_FIELDS, item_id),
        }

    def _describe_answer(self, marks: QuestionMarks, group: AnswerGroup) -> JsonObject:
        mark = marks.merge_mark(group.id)
        return {
            "id": group.id,
            "studentCount": group.student_count,
            "status": _get_status(marks, mark, group),
            "score": mark.score,
            "items": mark.item_ids,
            "comment": mark.comment,
            "conflict": mark.conflict,
            "versions": [version._asdict() for version in mark.versions],
            "seen": self._list_seen_ids(marks, ANSWER_FIELDS, group.id),
            "cells": [
                {
                    "id": cell.id,
                    "score": cell.score,
                    "fileName": cell.file_name,
                    "differs": mark.differs_from(cell),
                    "precedence": marks.get_precedence(cell),
                    "seen": self._list_seen_ids(marks, ["precedence"], cell.id),
                }
                for cell in group.cells
            ],
        }

    def _list_seen_ids(
        self, marks: QuestionMarks, fields: Sequence[str], target: str
    ) -> dict[str, list[str]]:
        """The page sends these back, so that it replaces only the versions that it has shown."""
        return {
            field: self.log.list_action_ids(Key(marks.number, field, target)) for field in fields
        }


def _get_status(marks: QuestionMarks, mark: Mark, group: AnswerGroup) -> str:
    if mark.conflict or any(marks.compute_outcome(mark, cell).conflict for cell in group.cells):
        return "conflict"
    is_scored = mark.score is not None or len(group.cells) == group.student_count
    return "marked" if is_scored else "unmarked"
