"""Find the files of manual scores in the output directory, and parse each into entries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from zipfile import is_zipfile

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.output import GRADEBOOK_FILE
from scenewords.teaching.grades.records import CONFIRMED
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.spreadsheets import (
    Spreadsheet,
    parse_number,
    read_spreadsheet,
    write_spreadsheet,
)
from scenewords.utils.text import casefold_name, format_truncated_list, normalize_name

MAIN_FILE = "marks.csv"
EXPIRED_PREFIX = "was "  # Before the score of work that the student has since replaced.
SCORE_FILE_NAME = re.compile(r"(?i)(?<![a-z])marks")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm")
UNREADABLE_SUFFIXES = (".xls", ".xlsb", ".ods", ".fods", ".numbers", ".gsheet")
QUESTION_NUMBER = re.compile(r"(?:q|question)?[ _]?(\d+)[.,_-](\d+)(?![.,-]?\d)")
COMMENT_WORD = re.compile(r"comments?|feedback")
SCORE_WITH_UNIT = re.compile(r"(.+?) ?(?:%|/ ?\d+|(?:out )?of \d+|pts?\.?|points?|marks?)")
YES_WORDS = ("yes", "y", "x", "ok", "true", "1")
NO_WORDS = ("no", "n", "false", "0")
CONFIRMATIONS = dict.fromkeys(YES_WORDS, 1.0) | dict.fromkeys(NO_WORDS, 0.0)


class ScoreEntry(NamedTuple):
    """A cell with a score, an adjustment or a confirmation."""

    heading: str
    value: float
    is_expired: bool
    path: Path
    line: int

    @property
    def location(self) -> str:
        return _format_location(self.path, self.line)


@dataclass
class ScoreFile:
    path: Path
    table: Spreadsheet
    lines: dict[str, int] = field(default_factory=dict)  # Each student's first.
    entries: dict[str, list[ScoreEntry]] = field(default_factory=dict)
    comments: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # Question or "", text
    ignored_headings: set[str] = field(default_factory=set)
    is_modified: bool = False

    @property
    def headings(self) -> list[str]:
        return [normalize_heading(text) for text in self.table.header]

    def add_columns(self, headings: Sequence[str]) -> None:
        existing_headings = self.headings
        for heading in headings:
            if heading not in existing_headings:
                self.table.header.append(heading)
                for row in self.table.rows.values():
                    row.append("")
                self.is_modified = True

    def add_rows(self, students: Sequence[str]) -> None:
        headings = self.headings
        new_students = [student for student in students if student not in self.lines]
        for line, student in enumerate(new_students, max(self.table.rows, default=0) + 1):
            self.table.rows[line] = [student if name == "student" else "" for name in headings]
            self.lines[student] = line
            self.is_modified = True

    def set_cell(self, line: int, heading: str, text: str) -> None:
        self.add_columns([heading])
        self.table.rows[line][self.headings.index(heading)] = text
        self.is_modified = True

    def save(self) -> None:
        if self.is_modified:
            rows = [*self.table.title_rows, self.table.header, *self.table.rows.values()]
            write_spreadsheet(self.path.resolve(), rows, self.table.separator)  # It may be a link.


def read_score_files(
    directory: Path, assignment: Assignment, students: Sequence[str], gradebook_path: Path | None
) -> list[ScoreFile]:
    """Return marks.csv, which need not exist, and then the other score files in `directory`."""
    main_path = directory / MAIN_FILE
    if gradebook_path and gradebook_path.resolve() == main_path.resolve():
        raise ScenewordsError(f"{main_path} is reserved for manual scores. Rename the gradebook.")
    if is_zipfile(main_path):
        raise ScenewordsError(f"{main_path} is a workbook. Rename it to marks.xlsx.")
    main_table = _read_table(main_path) if main_path.exists() else Spreadsheet([], {})
    files = [ScoreFile(main_path, main_table)]
    for path in sorted([*directory.glob("*"), *directory.glob("marks*/*", case_sensitive=False)]):
        is_other_file = path.exists() and not (main_path.exists() and path.samefile(main_path))
        is_export = gradebook_path and path.resolve() == gradebook_path.resolve()
        is_gradebook = is_export or path.name.startswith(Path(GRADEBOOK_FILE).stem)
        if is_other_file and not is_gradebook and _is_score_file(path, directory, assignment):
            files.append(ScoreFile(path, _read_table(path)))
    labels = _index_labels(students)
    for file in files:
        _parse_rows(file, assignment, labels)
    return files


def normalize_heading(text: str) -> str:
    """Return the standard form of a column's heading.

    >>> [normalize_heading(text) for text in ("Q2.1 (1 point)", "2,1", "Feedback on q2_1", "TA")]
    ['q2.1', 'q2.1', 'comment q2.1', 'ta']
    """
    name = casefold_name(text)
    if name.startswith("#"):
        return name
    is_comment = bool(COMMENT_WORD.search(name))
    remainder = re.sub(r"^[\W_]*(?:on |for )?", "", COMMENT_WORD.sub("", name))
    if number := QUESTION_NUMBER.match(remainder):
        question = f"q{number[1]}.{number[2]}"
        return f"comment {question}" if is_comment else question
    return "comment" if COMMENT_WORD.fullmatch(name) else name


def _is_score_file(path: Path, directory: Path, assignment: Assignment) -> bool:
    """Identify a score file by its name, or else by a question in its header."""
    if path.name.startswith((".", "~$")):  # A spreadsheet's lock file.
        return False
    suffix = path.suffix.lower()
    has_score_file_name = SCORE_FILE_NAME.search(path.relative_to(directory).as_posix())
    if has_score_file_name and suffix in UNREADABLE_SUFFIXES:
        raise ScenewordsError(
            f"Cannot read the scores in {path}. Save it as CSV or .xlsx, then move it away."
        )
    if not path.is_file() or suffix not in TABLE_SUFFIXES:
        return False
    if has_score_file_name:
        return True
    try:
        header = _read_table(path).header
    except ScenewordsError:
        return False
    return any(
        normalize_heading(text).removeprefix("comment ") in assignment.questions
        or re.fullmatch(r"(comment )?q\d+\.\d+", casefold_name(text))
        for text in header
    )


def _read_table(path: Path) -> Spreadsheet:
    return read_spreadsheet(
        path, lambda row: "student" in map(casefold_name, row), "a column 'student'"
    )


def _parse_rows(file: ScoreFile, assignment: Assignment, labels: dict[str, str | None]) -> None:
    headings = file.headings
    if sheets := [title for title in file.table.unread_sheets if not title.startswith("#")]:
        raise ScenewordsError(
            f"{file.path} has further sheets, which would not count: "
            f"{format_truncated_list(sheets)}. Save each as a separate file, or start its title "
            "with # to have it ignored."
        )
    numeric_headings = [*assignment.questions, "adjustment", CONFIRMED]
    if duplicates := [name for name in ["student", *numeric_headings] if headings.count(name) > 1]:
        raise ScenewordsError(f"{file.path} has the column '{duplicates[0]}' duplicates.")
    question_by_heading = {f"comment {number}": number for number in assignment.questions}

    for line, row in file.table.rows.items():
        location = _format_location(file.path, line)
        if len(row) > len(headings):
            raise ScenewordsError(
                f"{location} has more cells than the header. Quote text with commas."
            )
        entries = []
        comments = []
        for heading, original_heading, text in _list_cells(headings, file.table.header, row):
            if heading in numeric_headings:
                entries.append(_parse_entry(heading, text, assignment, file.path, line))
            elif heading == "comment":
                comments.append(("", text.removeprefix("'")))
            elif heading in question_by_heading and not _is_score(text):
                comments.append((question_by_heading[heading], text.removeprefix("'")))
            elif _is_score(text) or COMMENT_WORD.search(heading) or re.search(r"\bq ?\d", heading):
                raise ScenewordsError(
                    f"{location}: '{text}' under '{original_heading}' would not count. Scores go "
                    f"under a question ({format_truncated_list(list(assignment.questions))}) or "
                    "'adjustment', and text under 'comment' or 'comment QUESTION'. Start the "
                    "heading with # to have the column ignored."
                )
            else:
                file.ignored_headings.add(original_heading)

        label = row[headings.index("student")].strip()
        if student := labels.get(label) or labels.get(_simplify_label(label)):
            file.lines.setdefault(student, line)
            file.entries.setdefault(student, []).extend(entries)
            file.comments.setdefault(student, []).extend(comments)
        elif entries or comments:
            raise ScenewordsError(
                f"{location}: '{label}' does not identify one student of grades.csv."
            )


def _list_cells(
    headings: list[str], header: list[str], row: list[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield the heading, original heading and text of each non-empty cell that may count."""
    for heading, original_heading, cell in zip(headings, header, row, strict=True):
        if cell.strip() and heading != "student" and not heading.startswith("#"):
            yield heading, original_heading, cell.strip()


def _parse_entry(
    heading: str, text: str, assignment: Assignment, path: Path, line: int
) -> ScoreEntry:
    value_text = text.casefold().removeprefix(EXPIRED_PREFIX)
    is_expired = value_text != text.casefold()
    if heading == CONFIRMED:
        expected = "yes or no"
        value = CONFIRMATIONS.get(value_text)
    elif heading == "adjustment":
        expected = "a number"
        value = parse_number(text)
    else:
        max_points = assignment.questions[heading].points
        expected = f"a score from 0 to {max_points:g}"
        value = parse_number(value_text)
        if value is not None and not is_expired and not 0 <= value <= max_points:
            value = None
    if value is None:
        location = _format_location(path, line)
        raise ScenewordsError(f"{location}: {heading} needs {expected}, not '{text}'.")
    return ScoreEntry(heading, value, is_expired, path, line)


def _format_location(path: Path, line: int) -> str:
    return f"{path}, line {line}"


def _is_score(text: str) -> bool:
    """Tell whether `text` is a number, perhaps with a unit as in "1/2" or "-5 points"."""
    match = SCORE_WITH_UNIT.fullmatch(text.casefold())
    return parse_number(match[1] if match else text) is not None


def _index_labels(students: Sequence[str]) -> dict[str, str | None]:
    """Map exact and simplified labels to students, and an ambiguous label to None."""
    index: dict[str, str | None] = {"": None}
    for student in students:
        key = _simplify_label(student)
        index[key] = None if key in index else student
    return index | {student: student for student in students}


def _simplify_label(student: str) -> str:
    """Drop what a spreadsheet may change: leading zeros, case, quotes and non-ASCII characters."""
    text = re.sub(r"[^!-~]|[?']", "", normalize_name(student)).casefold()
    return text.lstrip("0") if text.isdigit() else text
