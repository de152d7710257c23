"""Match each student to rows of a gradebook, by id, login, name or group."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import permutations

from scenewords.teaching.grades.moodle_worksheet import PARTICIPANT, Worksheet
from scenewords.teaching.submissions.submission import Student
from scenewords.utils.spreadsheets import Spreadsheet
from scenewords.utils.text import casefold_name, normalize_name

IDENTITY_HEADING = re.compile(
    r"((student|sis|user|login|full|first|last|given|family|sur|vor|nach|net)[ _-]?)*"
    r"(name|id|id number|number)?|identifier|e-?mail( address)?"
)
NAME_HEADING = re.compile(r"student|(?!.*(?:user|login|group|team|file|section)).*name")
GROUP_HEADINGS = ("group", "gruppe", "groupe", "grupo", "gruppo", "groep")
# As in "Lab 4 [Total Pts: 100 Score] |409581", in any language.
BLACKBOARD_HEADING = re.compile(
    r"(?P<title>.+)\s\[[^\]:]+:[^\]\d]*(?P<max>\d[\d.,]*)[^\]]*\](?:\s*\|\d+)?\s*"
)


class IdentityMatcher:
    def __init__(self, table: Spreadsheet) -> None:
        self.table = table
        self.headings = [casefold_name(heading) for heading in table.header]
        self.columns = [
            index
            for index, heading in enumerate(self.headings)
            if index == 0 or is_identity_heading(heading)
        ]
        self.name_columns = [
            index for index, heading in enumerate(self.headings) if NAME_HEADING.fullmatch(heading)
        ]
        self.worksheet = Worksheet(table)
        self.is_blackboard = any(map(BLACKBOARD_HEADING.fullmatch, table.header))
        self.is_canvas = self.headings[:2] == ["student", "id"] and not self.worksheet.is_moodle
        has_only_ids = "id" in self.headings and not self.worksheet.is_moodle
        if self.is_blackboard and not self.name_columns:  # Last name, first name, user name.
            self.name_columns = [0, 1] if len(self.headings) > 3 else []
        elif not self.name_columns and len(self.headings) > 1 and not has_only_ids:
            self.name_columns = [1]  # In a Moodle worksheet of any language, the full name.
        self.login_columns = list(filter(self._is_login_column, range(len(self.headings))))

    def get_row_key(self, row: list[str]) -> str:
        """Return what identifies a row in another export, or after a spreadsheet has saved it."""
        return "|".join(normalize_identity(row[index]) for index in self.columns)

    def get_student(self, line: int) -> Student:
        """Describe the student of a row, with the label that a download would give them."""
        row = [" ".join(normalize_name(cell).split()) for cell in self.table.rows[line]]
        name = " ".join(row[index] for index in self.name_columns).strip()
        logins = tuple(row[index] for index in self.login_columns if row[index])
        user_id = self._get_cell(row, "id") if self.is_canvas else ""
        if self.worksheet.is_moodle:
            user_id = match[2] if (match := PARTICIPANT.fullmatch(row[0])) else ""
            if not self._has_names():
                name = self.worksheet.participant_prefix.strip()
        label = "_".join(filter(None, [name, user_id or next(iter(logins), "")]))
        return Student(label, name, user_id, logins)

    def match_lines(self, students: Sequence[Student]) -> dict[str, set[int]]:
        """Return each student's line, or a group's lines. Ambiguous matches are omitted."""
        candidates = self.find_candidates(students)
        group_lines = self.match_group_lines(students)
        claim_counts = Counter(line for lines in candidates.values() for line in lines)
        return {
            label: lines
            for label, lines in candidates.items()
            if (len(lines) <= 1 or label in group_lines)
            and all(claim_counts[line] == 1 for line in lines)
        }

    def find_candidates(self, students: Sequence[Student]) -> dict[str, set[int]]:
        """Return all the lines that each student or group may have, by label."""
        by_id = self._build_index(self._list_ids)
        by_name = self._build_index(self._list_names)
        by_login = self._build_index(self._list_logins)
        login_lines = {student.label: _match_logins(student, by_login) for student in students}
        has_ids = any(student.id in by_id for student in students)
        has_logins = any(login_lines.values())
        candidates = {}
        for student in students:
            lines = by_name.get(normalize_identity(student.name), set())
            if has_ids and student.id:
                id_lines = by_id.get(student.id, set())
                named_lines = {line for line in id_lines if self._matches_name(line, student.name)}
                lines = lines & id_lines if lines else named_lines
            elif has_logins and student.logins and student.logins != (student.name,):
                lines = lines & login_lines[student.label] or login_lines[student.label]
            candidates[student.label] = lines or login_lines[student.label]
        return candidates | self.match_group_lines(students)

    def match_group_lines(self, students: Sequence[Student]) -> dict[str, set[int]]:
        """Return the members' lines for each of `students` that is named after a group."""
        column = self.find_group_column(students)
        if column is None:
            return {}
        by_group = self._build_index(lambda row: [normalize_group(row[column])])
        by_name = self._build_index(self._list_names)
        return {
            student.label: by_group[group]
            for student in students
            if (group := normalize_group(student.name)) in by_group
            and (student.id or normalize_identity(student.name) not in by_name)
        }

    def find_group_column(self, students: Sequence[Student]) -> int | None:
        """Find it by its heading, or in a Moodle worksheet by the names of the submissions."""
        for column, heading in enumerate(self.headings):
            if heading in GROUP_HEADINGS:
                return column
        rows = self.table.rows.values()
        names = {normalize_group(student.name) for student in students if student.id}
        names -= {"", *(normalize_group(row[index]) for row in rows for index in self.name_columns)}
        for column in range(2, self.worksheet.grade_column or 0):
            if any(normalize_group(row[column]) in names for row in rows):
                return column
        return None

    def _is_login_column(self, column: int) -> bool:
        heading = self.headings[column]
        is_site_id = (self.is_canvas and heading == "id") or (
            self.worksheet.is_moodle and not column
        )
        if is_site_id or column in self.name_columns:
            return False
        cells = [row[column].strip() for row in self.table.rows.values()]
        has_addresses = any(re.fullmatch(r"\S+@\S+", cell) for cell in cells)
        is_user_name = self.is_blackboard and self.name_columns == [0, 1] and column == 2
        return column in self.columns or heading == "sid" or has_addresses or is_user_name

    def _has_names(self) -> bool:
        """With blind marking, the second column of a Moodle worksheet is the status."""
        return not self.headings[1].startswith(("statu", "estado", "stato"))

    def _list_logins(self, row: list[str]) -> list[str]:
        return [key for index in self.login_columns for key in list_login_keys(row[index])]

    def _matches_name(self, line: int, name: str) -> bool:
        """Tell whether the row's name and `name` agree, if one may have more words."""
        row = self.table.rows[line]
        anonymous_name = row[0].rstrip("0123456789 ")  # Such as "Participant".
        if normalize_identity(name) == normalize_identity(anonymous_name):
            return True
        words = re.findall(r"[^\s,-]+", " ".join(row[index] for index in self.name_columns))
        if not words:  # Moodle's number alone is not enough, since `name` may be a group's.
            return "id" in self.headings
        remainder, unused_words = _remove_words(normalize_identity(name), words)
        # Canvas may drop the letters outside ASCII from a file name.
        ascii_words = [word.encode("ascii", "ignore").decode() for word in words]
        ascii_remainder, _ = _remove_words(normalize_identity(name), ascii_words)
        return not remainder or not unused_words or not ascii_remainder

    def _get_cell(self, row: list[str], heading: str) -> str:
        return row[self.headings.index(heading)].strip() if heading in self.headings else ""

    def _list_ids(self, row: list[str]) -> list[str]:
        """Canvas heads them "ID". Moodle starts a row with "Participant 17", in any language."""
        return [self._get_cell(row, "id"), *re.findall(r"^\D+(\d+)$", row[0].strip())]

    def _list_names(self, row: list[str]) -> list[str]:
        """Return the ways to name a row: by a cell, a user name, or two names in either order."""
        cells = [row[index].partition("@")[0] for index in {*self.columns, *self.name_columns}]
        reversed_names = ["".join(reversed(cell.split(","))) for cell in cells]
        joined_names = [first + second for first, second in permutations(cells, 2)]
        return [normalize_identity(name) for name in cells + reversed_names + joined_names]

    def _build_index(self, list_keys: Callable[[list[str]], list[str]]) -> dict[str, set[int]]:
        lines = defaultdict(set)
        for line, row in self.table.rows.items():
            for key in filter(None, list_keys(row)):
                lines[key].add(line)
        return dict(lines)


def is_identity_heading(heading: str) -> bool:
    return bool(heading.strip() and IDENTITY_HEADING.fullmatch(casefold_name(heading)))


def list_login_keys(login: str) -> set[str]:
    """Return the keys of a login. The start of an e-mail address may be the user name."""
    return {normalize_identity(login), normalize_identity(login.partition("@")[0])} - {""}


def _match_logins(student: Student, by_login: Mapping[str, set[int]]) -> set[int]:
    """Return the lines that agree with most of the student's logins."""
    keys = {key for login in student.logins for key in list_login_keys(login)}
    counts = Counter(line for key in keys for line in by_login.get(key, ()))
    return {line for line, count in counts.items() if count == max(counts.values())}


def normalize_group(name: str) -> str:
    """Drop what Moodle drops from a group's name to make a file name."""
    return casefold_name(re.sub(r"""[&<>"`|':\\/*?]""", "", name.replace("_", " ")))


def _remove_words(letters: str, words: list[str]) -> tuple[str, list[str]]:
    """Return what is left of `letters` without `words`, and the words that it does not contain."""
    unused_words = []
    for word in sorted(map(normalize_identity, words), key=len, reverse=True):
        if word not in letters:
            unused_words.append(word)
        letters = letters.replace(word, "", 1)
    return letters, unused_words


def normalize_identity(name: str) -> str:
    """Keep only letters and digits, without accents, case or a number's leading zeros."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
    return letters.lstrip("0") if letters.isdigit() else letters
