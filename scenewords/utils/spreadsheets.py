"""Read CSV and Excel files as people save them, and write CSV without formula injection."""

import csv
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO
from pathlib import Path
from zipfile import is_zipfile

lazy from openpyxl import load_workbook

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write, read_saved_text

MAX_BYTES = 100 * 10**6
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
NUMBER_OR_DASH = re.compile(r"\s*[+-]?[\d.,]*%?")  # These start like a formula, but are none.
SEPARATORS = ",;\t|"


@dataclass
class Spreadsheet:
    header: list[str]
    rows: dict[int, list[str]]  # By line number. No row is empty or shorter than the header.
    separator: str = ","
    title_rows: list[list[str]] = field(default_factory=list)  # Those above the header.
    unread_sheets: list[str] = field(default_factory=list)  # Names of further non-empty sheets.

    def format_number(self, value: float) -> str:
        """Format `value` with the decimal mark that this file uses."""
        return f"{value:g}".replace(".", self._decimal_mark)

    @cached_property
    def _decimal_mark(self) -> str:
        cells = "\n".join(cell for row in self.rows.values() for cell in row)
        has_commas = re.search(r"^\d+,\d\d?$", cells, re.M)
        has_points = re.search(r"^\d+\.\d\d?$", cells, re.M)
        return "," if not has_points and (has_commas or self.separator == ";") else "."


def read_spreadsheet(
    path: Path, is_header: Callable[[list[str]], object], header_description: str
) -> Spreadsheet:
    """Read a CSV or Excel file, whose header is the first row that `is_header` accepts.

    The separator is the one that splits the header into most columns.
    """
    if path.stat().st_size > MAX_BYTES:
        raise ScenewordsError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB.")
    unread_sheets: list[str] = []
    if is_zipfile(path):
        rows, unread_sheets = _read_workbook(path)
        candidates = [_split_at_header(enumerate(rows, 1), is_header, ",")]
    else:
        text = read_saved_text(path)
        candidates = [
            _split_at_header(_parse_csv(path, text, separator), is_header, separator)
            for separator in SEPARATORS
        ]
    if not any(candidates):
        raise ScenewordsError(f"{path} must be a CSV file with {header_description}.")
    spreadsheet = max(filter(None, candidates), key=lambda candidate: len(candidate.header))
    last_row = spreadsheet.rows[max(spreadsheet.rows)] if spreadsheet.rows else []
    if any(cell.endswith("\n\n") for cell in last_row):
        raise ScenewordsError(f"{path} has a quotation mark that is never closed.")
    spreadsheet.unread_sheets = unread_sheets
    return spreadsheet


def write_spreadsheet(path: Path, rows: Iterable[Iterable[object]], separator: str = ",") -> None:
    with atomic_write(path) as temporary_path:
        temporary_path.write_bytes(encode_csv(rows, separator))


def encode_csv(
    rows: Iterable[Iterable[object]], separator: str = ",", *, quote_all: bool = False
) -> bytes:
    file = StringIO()
    writer = csv.writer(
        file, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    )
    writer.writerows(map(_escape_cell, row) for row in rows)
    text = file.getvalue()  # Without a byte order mark, Excel assumes the local code page.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def parse_number(cell: str) -> float | None:
    """Parse a score, or return None. A comma is a decimal mark, since no score reaches 1,000.

    >>> parse_number("0,5"), parse_number(" -2 "), parse_number("5,00E-01"), parse_number("nan")
    (0.5, -2.0, 0.5, None)
    """
    text = cell.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    return float(text) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]\d\d)?", text) else None


def _escape_cell(value: object) -> str:
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return f"'{text}" if FORMULA.match(text) and not NUMBER_OR_DASH.fullmatch(text) else text


def _split_at_header(
    numbered_rows: Iterable[tuple[int, list[str]]],
    is_header: Callable[[list[str]], object],
    separator: str,
) -> Spreadsheet | None:
    spreadsheet = None
    title_rows: list[list[str]] = []
    for line_number, row in numbered_rows:
        if spreadsheet is None and is_header(row):
            spreadsheet = Spreadsheet(row, {}, separator, title_rows)
        elif spreadsheet is None:
            title_rows.append(row)
        elif "".join(row).strip() and row != spreadsheet.header:
            spreadsheet.rows[line_number] = row + [""] * (len(spreadsheet.header) - len(row))
    return spreadsheet


def _parse_csv(path: Path, text: str, separator: str) -> Iterable[tuple[int, list[str]]]:
    # An unclosed quote puts the two added line ends into its cell, where they reveal it.
    lines = StringIO(f"{text}\n\n", newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return [(reader.line_num, row) for row in reader]
    except csv.Error as error:
        raise ScenewordsError(f"{path}, line {reader.line_num}: {error}.") from None


def _read_workbook(path: Path) -> tuple[list[list[str]], list[str]]:
    """Return the rows of the first sheet, and the titles of the other non-empty sheets."""
    try:
        with path.open("rb") as file:
            first, *others = load_workbook(file, read_only=True, data_only=True).worksheets
            rows = [["" if cell is None else str(cell) for cell in row] for row in first.values]
            return rows, [sheet.title for sheet in others if any(map(any, sheet.values))]
    except Exception as error:  # A damaged workbook can raise nearly anything.
        raise ScenewordsError(f"Cannot read {path}. Save it as CSV or as .xlsx.") from error
