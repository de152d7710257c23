"""Fill in a gradebook that Canvas, Moodle or Blackboard exported, or any list of names or ids."""

import html
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.grade_table import Grade
from scenewords.teaching.grades.identities import (
    BLACKBOARD_HEADING,
    IdentityMatcher,
    is_identity_heading,
)
from scenewords.teaching.grades.moodle_worksheet import Worksheet, has_participants
from scenewords.teaching.grades.output import GRADEBOOK_FILE, OutputDirectory, find_unused_path
from scenewords.teaching.submissions.submission import Student
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.utils.hashing import hash_value
from scenewords.utils.spreadsheets import Spreadsheet, encode_csv, parse_number, read_spreadsheet
from scenewords.utils.storage import rename_path, write_text
from scenewords.utils.text import casefold_name, format_truncated_list

HISTORY_FILE = "gradebook.history"  # JSON. In .records/, a name with .json is a student's.
MIN_WORKSHEET_COLUMN_COUNT = 4
MAX_LISTED_STUDENTS = 10
TEXT_CELL_REMARK = "Left as they were, since they hold text, such as EX for excused"
BLACKBOARD_PLACEHOLDER = re.compile(r"(?i)(needs (grading|marking)|in progress)(\(.*\))?")


class CellHistory(TypedDict):
    original: str  # Before `grade` filled it in.
    totals: list[float]  # All that `grade` has entered.


class History(TypedDict):
    source: str  # The path last given as --gradebook.
    column: str
    cells: dict[str, CellHistory]  # By column and row key.
    feedback_hashes: NotRequired[list[str]]  # Of all the feedback that `grade` has entered.


class Gradebook:
    """An exported gradebook. It is validated before grading starts, so errors appear early."""

    def __init__(self, path: Path, column: str | None, assignment: Assignment) -> None:
        self.path = path
        self.table = _read_table(path, column)
        self.identities = IdentityMatcher(self.table)
        self.worksheet = self.identities.worksheet
        column_index = self._find_column(column, assignment)
        self.column = self._append_column(assignment) if column_index is None else column_index
        heading = self.table.header[self.column]
        if self.column in self.identities.columns:
            raise ScenewordsError(f"In {path}, '{heading}' names the students.")
        max_with_bonus = round(assignment.points + assignment.answer_points, 2)
        for maximum in self._list_maximums():
            if maximum not in (assignment.max_points, max_with_bonus):
                raise ScenewordsError(
                    f"In {path}, '{heading}' is out of {maximum:g}, and the assignment "
                    f"is out of {assignment.max_points:g}. Change one of them."
                )

    def list_student_lines(self) -> list[int]:
        return [
            line
            for line, row in self.table.rows.items()
            if self.identities.get_student(line).label
            and not _is_canvas_maximum_row(row)
            and row[0] != "Student, Test"  # Canvas's student view.
        ]

    def write_totals(
        self,
        grades: Sequence[Grade],
        output: OutputDirectory,
        feedback_texts: Mapping[str, str] = frozendict(),
    ) -> None:
        """Write a copy with the final totals, and without any other that an earlier run entered."""
        students = [Student(grade.student, grade.name, grade.id, grade.logins) for grade in grades]
        lines = self.identities.match_lines(students)
        history = read_history(output)
        if history is None:
            history = History(source="", column="", cells={})
            self._adopt_format_1_totals(grades, lines, history, output)
        cells_before = {line: row[self.column] for line, row in self.table.rows.items()}
        for row in self.table.rows.values():
            cell = history["cells"].get(self._get_cell_key(row))
            if cell and parse_number(row[self.column]) in cell["totals"]:
                row[self.column] = cell["original"]

        feedback_column = self._find_feedback_column()
        feedback_hashes = history.setdefault("feedback_hashes", [])
        for row in self.table.rows.values():
            if feedback_column and _hash_feedback(row[feedback_column]) in feedback_hashes:
                row[feedback_column] = ""

        remarks: dict[str, list[str]] = defaultdict(list)
        for grade in grades:
            if not grade.is_final:
                continue
            if not lines.get(grade.student):
                remarks["Enter these by hand, as no single row matches them"].append(grade.student)
            else:
                student_remarks = set()
                for line in lines[grade.student]:
                    row = self.table.rows[line]
                    remark = self._enter_total(grade.total, row, cells_before[line], history)
                    student_remarks.add(remark)
                    text = feedback_texts.get(grade.student)
                    if feedback_column and text and remark != TEXT_CELL_REMARK:
                        student_remarks.add(
                            self._enter_feedback(text, row, feedback_column, history)
                        )
                for remark in sorted(student_remarks):
                    remarks[remark].append(grade.student)

        header = self.table.header
        filled_path = output.path / GRADEBOOK_FILE
        history["column"] = header[self.column]
        if self.path.resolve() != filled_path:
            history["source"] = str(self.path.resolve())
        write_text(output.records.directory / HISTORY_FILE, json.dumps(history))
        rows = [header, *self.table.rows.values()]
        contents = encode_csv(rows, self.table.separator, quote_all=self.identities.is_blackboard)
        output.write_bytes(GRADEBOOK_FILE, contents)
        output.log(f"Filled in '{header[self.column]}' in {filled_path}")
        if held_students := [grade.student for grade in grades if not grade.is_final]:
            names = format_truncated_list(held_students, MAX_LISTED_STUDENTS)
            output.log(f"Not entered, since their totals are not final: {names}.")
        for remark in filter(None, remarks):
            output.log(f"{remark}: {'; '.join(remarks[remark])}.")

    def _enter_total(self, total: float, row: list[str], cell_before: str, history: History) -> str:
        """Put a total into its row, and return any remark on that."""
        before = "" if BLACKBOARD_PLACEHOLDER.fullmatch(cell_before) else cell_before.strip(" -")
        if before and parse_number(before) is None:
            return TEXT_CELL_REMARK
        entered = min(total, self.worksheet.get_max_points(row) or total)
        cell = history["cells"].setdefault(
            self._get_cell_key(row), CellHistory(original="", totals=[])
        )
        cell["original"] = row[self.column]
        cell["totals"] = sorted({*cell["totals"], entered})
        row[self.column] = self.table.format_number(entered)
        if before and parse_number(before) != entered:
            return "These had another grade, which is replaced"
        return "Capped at the maximum, as Moodle accepts no more" if entered < total else ""

    def _find_feedback_column(self) -> int | None:
        """Blackboard's follows the grade, its notes and their format."""
        if not self.identities.is_blackboard:
            return self.worksheet.feedback_column
        headings = self.table.header[self.column + 1 : self.column + 5]
        if len(headings) < 4 or any(map(BLACKBOARD_HEADING.fullmatch, headings)):
            return None
        return self.column + 3 if "format" in headings[-1].casefold() else None

    def _enter_feedback(self, text: str, row: list[str], column: int, history: History) -> str:
        """Put `text` into an empty cell as HTML, which both sites expect. Return any remark."""
        if row[column].strip():
            return "These have other feedback in the gradebook, which is kept"
        row[column] = html.escape(text).replace("\n", "<br>")
        if self.identities.is_blackboard:
            row[column + 1] = "HTML"  # Its "Feedback Format".
        if (feedback_hash := _hash_feedback(row[column])) not in history["feedback_hashes"]:
            history["feedback_hashes"].append(feedback_hash)
        return ""

    def _adopt_format_1_totals(
        self,
        grades: Sequence[Grade],
        lines: dict[str, set[int]],
        history: History,
        output: OutputDirectory,
    ) -> None:
        """Format 1 has no history, but its filled copy has a total for all code that ran."""
        is_filled_copy = self.path.resolve() == output.path / GRADEBOOK_FILE
        if not is_filled_copy and not output.is_unedited(self.path):
            return
        for grade in grades:
            for line in lines.get(grade.student, ()):
                row = self.table.rows[line]
                total = parse_number(row[self.column])
                if total is not None and grade.status not in ("no code", "refused"):
                    cell = CellHistory(original="", totals=[total])
                    history["cells"][self._get_cell_key(row)] = cell

    def _get_cell_key(self, row: list[str]) -> str:
        heading = _normalize_assignment_heading(self.table.header[self.column])
        return f"{heading}|{self.identities.get_row_key(row)}"

    def _find_column(self, column: str | None, assignment: Assignment) -> int | None:
        """Return the index of `column`, or without one that of a default heading, if any."""
        header = self.table.header
        if not column and self.worksheet.grade_column:
            return self.worksheet.grade_column
        for name in [column] if column else [assignment.title, "scenewords", "grade"]:
            for normalize in (casefold_name, _normalize_assignment_heading):
                matches = [heading for heading in header if normalize(heading) == normalize(name)]
                if len(matches) > 1:
                    raise ScenewordsError(
                        f"{self.path} has {format_truncated_list(matches)}. Name one in full, "
                        "with --column."
                    )
                if matches:
                    return header.index(matches[0])
        if column:
            raise create_unknown_name_error(f"column in {self.path} called", column, header)
        grade_columns = [
            index for index, heading in enumerate(header) if re.match(r"(?i)grade \(", heading)
        ]
        if len(grade_columns) == 1:
            return grade_columns[0]
        is_moodle = self.worksheet.is_moodle or has_participants(self.table)
        if grade_columns or is_moodle or self.identities.is_blackboard:
            raise ScenewordsError(
                f"{self.path} has no column called '{assignment.title}', and the site would not "
                "take a new one as a grade. Name the column for the totals with --column."
            )
        return None

    def _append_column(self, assignment: Assignment) -> int:
        index = len(self.table.header)
        self.table.header.append(assignment.title)
        maximum = self.table.format_number(assignment.max_points)
        for row in self.table.rows.values():
            row.insert(index, maximum if _is_canvas_maximum_row(row) else "")
        return index

    def _list_maximums(self) -> Iterator[float]:
        match = BLACKBOARD_HEADING.fullmatch(self.table.header[self.column])
        if match and (maximum := parse_number(match["max"])):
            yield maximum
        for row in self.table.rows.values():
            if _is_canvas_maximum_row(row):
                maximum = parse_number(row[self.column])
            else:
                maximum = self.worksheet.get_max_points(row)
            if maximum:
                yield maximum


def read_history(output: OutputDirectory) -> History | None:
    path = output.records.directory / HISTORY_FILE
    return json.loads(path.read_bytes()) if path.exists() else None


def open_filled_gradebook(assignment: Assignment, output: OutputDirectory) -> Gradebook | None:
    """Return the filled copy of an earlier run. Rename it if it can no longer be updated."""
    path = output.path / GRADEBOOK_FILE
    if not path.exists():
        return None
    try:
        history = read_history(output)
        if history is None:
            raise ScenewordsError(f"There is no record of the column that was filled in {path}.")
        return Gradebook(path, history["column"], assignment)
    except ScenewordsError as error:
        outdated_path = rename_path(path, find_unused_path(path, "outdated"))
        output.log(f"{error} It is renamed to {outdated_path.name}; give --gradebook again.")
        return None


def _read_table(path: Path, column: str | None) -> Spreadsheet:
    """Find the header by a known heading, or else as that of a translated Moodle worksheet."""

    def has_known_heading(row: list[str]) -> bool:
        if any(is_identity_heading(text) or BLACKBOARD_HEADING.fullmatch(text) for text in row):
            return True
        headings = map(_normalize_assignment_heading, row)
        return _normalize_assignment_heading(column) in headings if column else False

    def is_wide(row: list[str]) -> bool:
        return len(list(filter(None, row))) >= MIN_WORKSHEET_COLUMN_COUNT

    description = "a column of names or ids"
    try:
        return read_spreadsheet(path, has_known_heading, description)
    except ScenewordsError:
        table = read_spreadsheet(path, is_wide, description)
        if not Worksheet(table).is_moodle:
            raise
        return table


def _hash_feedback(cell: str) -> str:
    """Hash only the letters and digits, since a site may export the text without its markup."""
    text = html.unescape(re.sub(r"</?(br|p)\b[^>]*>", "", cell))
    return hash_value("".join(filter(str.isalnum, text)))


def _is_canvas_maximum_row(row: list[str]) -> bool:
    return casefold_name(row[0]) == "points possible"


def _normalize_assignment_heading(heading: str) -> str:
    """Return a heading without what a site adds to an assignment's name."""
    if match := BLACKBOARD_HEADING.fullmatch(heading):
        return casefold_name(match["title"])
    return re.sub(r"^assignment: | \((\d+|real)\)$", "", casefold_name(heading))
