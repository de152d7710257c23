"""Find the columns of a Moodle grading worksheet by their order, since headings are translated.

The order is: participant, name, ..., status, ..., grade, maximum, ..., time submitted, ...,
time graded, feedback comments.
"""

import re
from collections import Counter
from collections.abc import Callable

from scenewords.teaching.grades.moodle_dates import YEAR, parse_moodle_date
from scenewords.utils.spreadsheets import Spreadsheet, parse_number
from scenewords.utils.text import casefold_name

PARTICIPANT = re.compile(r"(\D+)(\d+)")
PARTICIPANT_WORD = re.compile(r"(?i)part[ie]cip|teilnehm|deelnem")


class Worksheet:
    """The column indices of `table`. Each is None if there is no such column."""

    def __init__(self, table: Spreadsheet) -> None:
        self.table = table
        self.headings = [casefold_name(heading) for heading in table.header]
        self.participant_prefix = _find_participant_prefix(table)
        self.max_column = self._find_heading("maximum grade") or self._find_max_column()
        time_columns = self._find_time_columns()
        self.is_moodle = bool(self.participant_prefix) and bool(
            self.max_column or time_columns or PARTICIPANT_WORD.match(self.participant_prefix)
        )
        self.grade_column = self.max_column - 1 if self.max_column and self.is_moodle else None
        self.time_column = self._find_heading("last modified (submission)")
        if len(time_columns) == 2:
            self.time_column = time_columns[0]
        self.feedback_column = self._find_heading("feedback comments")
        if time_columns and not self.feedback_column:
            next_column = time_columns[-1] + 1
            self.feedback_column = next_column if any(self.headings[next_column:]) else None

    def get_max_points(self, row: list[str]) -> float | None:
        return parse_number(row[self.max_column]) if self.max_column else None

    def get_submission_time(self, row: list[str]) -> str:
        """Return ISO 8601, or "" if the cell is not an unambiguous time."""
        timestamp = parse_moodle_date(row[self.time_column]) if self.time_column else None
        return timestamp.isoformat() if timestamp else ""

    def get_extension(self, row: list[str]) -> str:
        """Return the end of an extension or override that was granted in Moodle, or ""."""
        # The status ends in " - Extension granted until: TIME".
        cells = [cell.rpartition(" - ")[2] for cell in row[: self.grade_column] if " - " in cell]
        if due_column := self._find_heading("due date"):
            common_due_date, _ = Counter(self._list_cells(due_column)).most_common(1)[0]
            if row[due_column].strip() != common_due_date:
                cells.append(row[due_column])
        timestamps = filter(None, map(parse_moodle_date, cells))
        return max((timestamp.isoformat() for timestamp in timestamps), default="")

    def _find_heading(self, heading: str) -> int | None:
        return self.headings.index(heading) if heading in self.headings else None

    def _list_cells(self, column: int) -> list[str]:
        return [
            row[column].strip()
            for row in self.table.rows.values()
            if row[0].strip().startswith(self.participant_prefix)
        ]

    def _all_cells_satisfy(self, column: int, predicate: Callable[[str], object]) -> bool:
        return all(map(predicate, self._list_cells(column)))

    def _find_max_column(self) -> int | None:
        """Find one positive number for all rows, between optional numbers and required text."""
        if not self.participant_prefix:
            return None
        for column in range(2, len(self.headings) - 1):
            values = set(map(parse_number, self._list_cells(column)))
            is_constant = len(values) == 1 and (values.pop() or 0) > 0
            if (
                is_constant
                and self._all_cells_satisfy(column - 1, _is_number_or_empty)
                and not any(map(_is_number_or_empty, self._list_cells(column + 1)))
                and not self._all_cells_satisfy(column + 1, lambda cell: "@" in cell)
            ):
                return column
        return None

    def _find_time_columns(self) -> list[int]:
        if not self.participant_prefix:
            return []
        return [
            column
            for column in range((self.max_column or 1) + 1, len(self.headings))
            if self._all_cells_satisfy(column, _is_time_or_dash)
        ]


def has_participants(table: Spreadsheet) -> bool:
    """Recognise a worksheet even if its columns were rearranged."""
    cells = (cell.strip() for row in table.rows.values() for cell in row)
    return any(PARTICIPANT.fullmatch(cell) and PARTICIPANT_WORD.match(cell) for cell in cells)


def _find_participant_prefix(table: Spreadsheet) -> str:
    """Return the text before the number that starts most rows, such as "Participant ", or ""."""
    matches = [PARTICIPANT.fullmatch(row[0].strip()) for row in table.rows.values()]
    counts = Counter(match[1] if match else "" for match in matches)
    return next((prefix for prefix, count in counts.items() if count > len(matches) / 2), "")


def _is_number_or_empty(cell: str) -> bool:
    return not cell or parse_number(cell) is not None


def _is_time_or_dash(cell: str) -> bool:
    return cell == "-" or bool(len(cell) < 60 and YEAR.search(cell) and re.search(r"\d.\d\d", cell))
