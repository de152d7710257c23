"""Downloads and gradebooks in the sites' formats, for an assignment on lesson 02 (20 points)."""

import csv
from io import StringIO
from pathlib import Path
from zipfile import ZipFile

from tests.support.teaching import read_output, write_table

SOLVED = {"histograms.py": "def word_histogram(): 1\ndef nearest_words(): 1\n"}
HALF_SOLVED = {"histograms.py": "def word_histogram(): 1\n"}
MOODLE_HEADER = [
    *("Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum grade"),
    *("Grade can be changed", "Last modified (submission)", "Last modified (grade)"),
    "Feedback comments",
]
GERMAN_MOODLE_HEADER = [
    *("ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Gruppe", "Bewertung", "Bestwertung"),
    *("Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)"),
    *("Zuletzt geändert (Bewertung)", "Feedback als Kommentar"),
]
LATE_SECTION = """
[late]
deadline = 2027-03-12 23:59:59
timezone = "America/New_York"
percent_per_day = 10
"""


def write_assignment(text=""):
    Path("assignment.toml").write_text(f'title = "Lab"\nlessons = [2]\n{text}', encoding="utf-8")


def build_gradescope_metadata(submissions):
    """`submissions` maps a number to its time and its submitters' first names."""
    lines = ["---"]
    for number, (created_at, names) in submissions.items():
        lines += [f"submission_{number}:", "  :submitters:"]
        for name in names:
            lines += [f"  - :name: {name} Muster", f"    :sid: 00{len(name)}"]
            lines += [f"    :email: {name.lower()}@example.org"]
        lines += [f"  :created_at: {created_at}", "  :results: !ruby/hash:Results {}"]
    return "\n".join(lines)


def write_worksheet(students, header=MOODLE_HEADER, prefix="Participant "):
    """Write worksheet.csv. Each student is a first name, a group, a time and a status."""
    rows = [
        [
            *(f"{prefix}{number}", f"{name} Muster", f"{name.lower()}@example.org", status, group),
            *("", "20.00", "Yes", time, "-", ""),
        ]
        for number, (name, group, time, status) in enumerate(students, 1)
    ]
    return write_table(Path("worksheet.csv"), [header, *rows])


def read_filled_column(heading, separator=","):
    rows = csv.DictReader(StringIO(read_output("gradebook-filled.csv")), delimiter=separator)
    return [row[heading] for row in rows]


def read_zip(file):
    with ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
