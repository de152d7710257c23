"""Read the instructor's table of groups, which has a row for each student or for each group."""

import re
from pathlib import Path
from typing import NamedTuple

from scenewords.teaching.grades.identities import is_identity_heading
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.spreadsheets import read_spreadsheet
from scenewords.utils.text import casefold_name, normalize_name

GROUP_HEADING = re.compile(r"(group|team|pair)([ _-]?(name|number|no\.?|id|code))?")
MEMBER_HEADING = re.compile(r"(member|student|partner|name)[ _-]?\d+")
NAME_PART_HEADING = re.compile(r"(first|last|given|family|sur|vor|nach)[ _-]?name")
HEADER_DESCRIPTION = "the columns 'group' and 'student', or 'group', 'member 1', 'member 2', ..."


class GroupEntry(NamedTuple):
    group: str  # "" for a student who works alone.
    names: list[str]  # All that identify one student. The first is the label of a non-submitter.
    location: str


def read_group_file(path: Path) -> list[GroupEntry]:
    if not path.is_file():
        raise ScenewordsError(f"There is no file {path}, which 'groups' names in assignment.toml.")
    table = read_spreadsheet(path, _is_header, HEADER_DESCRIPTION)
    if table.unread_sheets:
        raise ScenewordsError(f"{path} has several sheets. Save the groups as a separate file.")
    group_column = _find_columns(table.header, GROUP_HEADING)[0]
    member_columns = _find_columns(table.header, MEMBER_HEADING)
    name_part_columns = _find_columns(table.header, NAME_PART_HEADING)
    identity_columns = [
        column
        for column, heading in enumerate(table.header)
        if _is_student_heading(heading) and column not in name_part_columns
    ]

    entries = []
    group_names: dict[str, str] = {}  # The first spelling of each.
    for line, row in table.rows.items():
        location = f"{path}, line {line}"
        cells = [" ".join(normalize_name(cell).split()) for cell in row]
        if any(cells[len(table.header) :]):
            raise ScenewordsError(
                f"{location} has more cells than the header. Quote text with commas."
            )
        group = group_names.setdefault(casefold_name(cells[group_column]), cells[group_column])
        if member_columns:
            students = [[cells[column]] for column in member_columns if cells[column]]
        else:
            full_name = " ".join(cells[column] for column in name_part_columns).strip()
            names = [*(cells[column] for column in identity_columns), full_name]
            students = [list(filter(None, names))] if any(names) else []
        entries += [GroupEntry(group, names, location) for names in students]
    if not entries:
        raise ScenewordsError(f"{path} names no students.")
    return entries


def _is_header(row: list[str]) -> bool:
    has_students = any(map(_is_student_heading, row)) or _find_columns(row, MEMBER_HEADING)
    return bool(has_students and _find_columns(row, GROUP_HEADING))


def _is_student_heading(heading: str) -> bool:
    is_other_id = casefold_name(heading) in ("member", "sid", "canvas_user_id")
    return is_other_id or is_identity_heading(heading)


def _find_columns(header: list[str], pattern: re.Pattern[str]) -> list[int]:
    return [index for index, text in enumerate(header) if pattern.fullmatch(casefold_name(text))]
