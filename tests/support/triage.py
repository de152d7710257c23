"""Synthetic prose, and readers of the class report and of the log of changed grades."""

import csv
from io import StringIO
from random import Random
from string import ascii_lowercase

lazy from bs4 import BeautifulSoup

from tests.support.teaching import read_output


def generate_prose(seed, word_count):
    """Return random words, of which another seed shares no run."""
    rng = Random(seed)
    return " ".join("".join(rng.choices(ascii_lowercase, k=5)) for _ in range(word_count))


def read_report_rows(section):
    """Return the text of each cell, by row, in a section of report.html."""
    page = BeautifulSoup(read_output("report.html"), "html.parser")
    rows = [row.select("td") for row in page.select(f"#{section} tr")]
    return [[" ".join(cell.text.split()) for cell in row] for row in rows if row]


def read_changes():
    """Return the student, the old and new totals and the cause of each row of the CSV file."""
    return [row[1:] for row in csv.reader(StringIO(read_output("grade-changes.csv")))][1:]
