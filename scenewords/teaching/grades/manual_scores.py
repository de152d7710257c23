"""Merge the manual scores of score files and markers, and expire those of replaced work."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.records import CONFIRMED, Record, RecordStore
from scenewords.teaching.grades.score_files import EXPIRED_PREFIX, ScoreEntry, read_score_files
from scenewords.teaching.marking.action_log import ActionLog
from scenewords.teaching.marking.marks import Outcome, QuestionMarks
from scenewords.teaching.marking.rubrics import read_rubrics
from scenewords.teaching.marking.snapshot import (
    Cell,
    create_cell,
    get_answer_ids,
    write_snapshot,
)
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import format_truncated_list


@dataclass(frozen=True)
class ManualScores:
    answers: dict[str, float]
    adjustment: float = 0
    comment: str = ""
    answer_comments: dict[str, str] = field(default_factory=dict)
    expired: dict[str, float] = field(default_factory=dict)  # Of answers not yet scored again.
    is_confirmed: bool = False
    conflicts: dict[str, str] = field(default_factory=dict)  # The cause, by question.


class ManualScoreBook:
    """All manual scores in the output directory. Of the score files, it writes only marks.csv."""

    def __init__(
        self,
        output_directory: Path,
        assignment: Assignment,
        students: Sequence[str],
        gradebook_path: Path | None = None,
    ) -> None:
        self.files = read_score_files(output_directory, assignment, students, gradebook_path)
        self.main_file = self.files[0]
        self.main_file.add_columns(["student", *assignment.questions, "adjustment", "comment"])
        self.main_file.add_rows(students)
        self._output_directory = output_directory
        self._assignment = assignment
        self._records = RecordStore(output_directory)
        self._action_log = ActionLog(output_directory)
        self._rubrics = read_rubrics(assignment)
        self._marks = {
            number: QuestionMarks(self._action_log, number, question.points, self._rubrics[number])
            for number, question in assignment.questions.items()
            if question.points
        }
        self._conflicts: dict[str, dict[str, str]] = {}  # By student, as last merged.

    @property
    def students(self) -> list[str]:
        """In the order of marks.csv."""
        return list(self.main_file.lines)

    def merge_scores(
        self, student: str, expired_scores: Mapping[str, list[float]] = frozendict()
    ) -> ManualScores:
        """Return a student's scores. A value in `expired_scores` counts only in marks.csv."""
        current, expired = self._merge_entries(student, expired_scores)
        values = {heading: entry.value for heading, entry in current.items()}
        comments = self._merge_comments(student)
        conflicts = {}
        record = self._records.get(student) if self._action_log.actions else None
        for number, outcome in self._compute_outcomes(record, current).items():
            if outcome.conflict:
                conflicts[number] = outcome.conflict
                values.pop(number, None)
            elif outcome.score is not None:
                values[number] = outcome.score
            if outcome.feedback:
                comments[number] = f"{outcome.feedback}\n{comments.get(number, '')}".strip()
        self._conflicts[student] = conflicts

        expired = {heading: value for heading, value in expired.items() if heading not in values}
        expired.pop(CONFIRMED, None)
        adjustment = values.pop("adjustment", 0)
        is_confirmed = bool(values.pop(CONFIRMED, 0))
        general_comment = comments.pop("", "")
        return ManualScores(
            values, adjustment, general_comment, comments, expired, is_confirmed, conflicts
        )

    def expire_scores(self, records: RecordStore) -> None:
        """Expire every score whose work has changed, and give `mark` the current answers."""
        changed_students = [
            record.student
            for record in records
            if record.scored_hashes != record.hash_scorable_work()
        ]
        expired_scores = {
            student: self._expire_record_scores(records[student]) for student in changed_students
        }
        self.main_file.save()  # First, so that a run that stops here expires them again.
        for student in changed_students:
            record = records[student]
            record.scored_hashes = record.hash_scorable_work()
            record.expired_scores = expired_scores[student]
            records.save(record)
        write_snapshot(
            self._output_directory, self._assignment, self._rubrics, self._list_cells(records)
        )

    def report_files(self, log: Callable[[str], object]) -> None:
        for file in self.files:
            if file is not self.main_file:
                log(f"Merged the manual scores in {file.path}")
            if file.ignored_headings:
                headings = ", ".join(f"'{heading}'" for heading in sorted(file.ignored_headings))
                log(f"{file.path.name}: the text under {headings} is not passed on to students.")
        if markers := sorted({action.marker for action in self._action_log.actions.values()}):
            log(f"Merged the marks of {', '.join(markers)}.")
        for line in [*self._action_log.list_warnings(), *self._list_conflicts()]:
            log(line)

    def _list_conflicts(self) -> Iterator[str]:
        students_by_conflict = defaultdict(list)
        for student, conflicts in self._conflicts.items():
            for conflict in conflicts.items():
                students_by_conflict[conflict].append(student)
        for (number, cause), students in sorted(students_by_conflict.items()):
            yield f"Conflict in {number} of {format_truncated_list(students)}: {cause}"
        if students_by_conflict:
            yield "A conflict holds the student's total. Resolve it in `scenewords mark`."

    def _merge_entries(
        self, student: str, expired_scores: Mapping[str, list[float]]
    ) -> tuple[dict[str, ScoreEntry], dict[str, float]]:
        """Return the current entries and the expired values of the score files, by heading."""
        current: dict[str, ScoreEntry] = {}
        expired: dict[str, float] = {}
        for file in self.files:
            for entry in file.entries.get(student, []):
                expired_values = expired_scores.get(entry.heading, [])
                is_listed_as_expired = file is not self.main_file and entry.value in expired_values
                if entry.is_expired or is_listed_as_expired:
                    expired.setdefault(entry.heading, entry.value)
                    continue
                first = current.setdefault(entry.heading, entry)
                if first.value != entry.value:
                    raise ScenewordsError(
                        f"{entry.heading} of '{student}' is {first.value:g} in {first.location}, "
                        f"but {entry.value:g} in {entry.location}. Delete one of the two."
                    )
        return current, expired

    def _list_cells(self, records: RecordStore) -> Iterator[tuple[Record, dict[str, Cell]]]:
        for record in records:
            entries, _ = self._merge_entries(record.student, record.expired_scores)
            yield record, self._create_cells(record, entries)

    def _create_cells(self, record: Record, entries: Mapping[str, ScoreEntry]) -> dict[str, Cell]:
        return {
            number: create_cell(record.student, answer_id, entry.value, entry.path.name)
            for number, answer_id in get_answer_ids(record, self._marks).items()
            if (entry := entries.get(number))
        }

    def _compute_outcomes(
        self, record: Record | None, entries: Mapping[str, ScoreEntry]
    ) -> dict[str, Outcome]:
        """Combine the markers' marks with `entries`. A label without a record has no answers."""
        if record is None:
            return {}
        cells = self._create_cells(record, entries)
        outcomes = {}
        for number, answer_id in get_answer_ids(record, self._marks).items():
            marks = self._marks[number]
            outcomes[number] = marks.compute_outcome(marks.merge_mark(answer_id), cells.get(number))
        return outcomes

    def _expire_record_scores(self, record: Record) -> dict[str, list[float]]:
        """Prefix the scores of changed work in marks.csv. Return those of the other files."""
        hashes = record.hash_scorable_work()
        expired_scores = {
            heading: list(values) for heading, values in record.expired_scores.items()
        }
        for file in reversed(self.files):  # marks.csv is last, so that its own score stays.
            entries = file.entries.get(record.student, [])
            for index, entry in enumerate(entries):
                is_changed = hashes.get(entry.heading) != record.scored_hashes.get(entry.heading)
                if not is_changed or entry.is_expired:
                    continue
                entries[index] = entry._replace(is_expired=True)
                if file is self.main_file:
                    self._write_expired_score(entry, entry.line)
                elif entry.value not in expired_scores.setdefault(entry.heading, []):
                    expired_scores[entry.heading].append(entry.value)
                    self._write_expired_score(entry, self.main_file.lines[record.student])
        self._expire_marks(record, hashes)
        return expired_scores

    def _expire_marks(self, record: Record, hashes: Mapping[str, str]) -> None:
        """Enter the mark of each replaced answer as expired, unless the score files have one."""
        headings = {
            entry.heading for file in self.files for entry in file.entries.get(record.student, [])
        }
        line = self.main_file.lines[record.student]
        for number, marks in self._marks.items():
            scored_hash = record.scored_hashes.get(number)
            if scored_hash is None or scored_hash == hashes.get(number) or number in headings:
                continue
            score = marks.merge_mark(scored_hash).score
            if score is not None:
                entry = ScoreEntry(number, score, True, self.main_file.path, line)
                self.main_file.entries.setdefault(record.student, []).append(entry)
                self._write_expired_score(entry, line)

    def _write_expired_score(self, entry: ScoreEntry, line: int) -> None:
        text = self.main_file.table.format_number(entry.value)
        if entry.heading == CONFIRMED:
            text = "yes" if entry.value else "no"
        self.main_file.set_cell(line, entry.heading, EXPIRED_PREFIX + text)

    def _merge_comments(self, student: str) -> dict[str, str]:
        """Return the distinct comments by question, with the general ones under ""."""
        texts = defaultdict(list)
        for file in self.files:
            for number, text in file.comments.get(student, []):
                texts[number].append(text)
        return {number: "\n".join(dict.fromkeys(parts)) for number, parts in texts.items()}
