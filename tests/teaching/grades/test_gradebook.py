"""Gradebooks, as Canvas and Moodle export them and as spreadsheets save them."""

import csv
from io import StringIO

import pytest

from scenewords import ScenewordsError
from scenewords.teaching.grades.grade_table import Grade
from scenewords.teaching.grades.gradebook import Gradebook
from scenewords.teaching.grades.output import GRADEBOOK_FILE, OutputDirectory
from tests.support.teaching import write_table

CANVAS = [
    ["Student", "ID", "SIS User ID", "Section", "Quiz (7)", "Scenes (8)"],
    ["    Points Possible", "", "", "", "10", "100"],
    ["Ähnlich, Schüler", "11", "00501", "A", "9", ""],
    ["Ähnlich, Schüler", "12", "00011", "A", "8", ""],
    ["=Absent, Student", "13", "00503", "A", "-1", "EX"],
]
MOODLE = [
    ["Identifier", "Full name", "Email address", "Grade", "Maximum Grade"],
    ["Participant 11", "Student A", "a@example.org", "", "100.00"],
    ["Participant 12", "Student B", "b@example.org", "", "100.00"],
]


def build_grade(name, user_id, total):
    return Grade(f"{name}_{user_id}", "graded", total, name=name, id=user_id)


@pytest.fixture
def fill_gradebook(tmp_path, default_assignment):
    def fill(rows, grades, column=None, encoding="utf-8", separator=","):
        gradebook = Gradebook(
            write_table(tmp_path / "book", rows, encoding, separator), column, default_assignment
        )
        messages = []
        output = OutputDirectory(tmp_path, messages.append)
        output.initialize()
        gradebook.write_totals(grades, output)
        text = (tmp_path / GRADEBOOK_FILE).read_text(encoding="utf-8-sig")
        return list(csv.reader(StringIO(text), delimiter=separator)), " ".join(messages)

    return fill


@pytest.mark.parametrize(
    ("encoding", "separator", "decimal_text"),
    [
        ("utf-8", ",", "87.5"),
        ("utf-8-sig", ";", "87,5"),
        ("cp1252", ";", "87,5"),
        ("utf-16", "\t", "87.5"),
        ("xlsx", ",", "87.5"),
    ],
)
def test_canvas_is_filled_in_by_id(fill_gradebook, encoding, separator, decimal_text):
    grades = [build_grade("ahnlichschuler", "12", 87.5), build_grade("hnlichschler", "11", 100)]
    grades.append(build_grade("dropped", "99", 1))
    rows, messages = fill_gradebook(
        [["Autumn"], [], *CANVAS, [""] * 6], grades, "scenes", encoding, separator
    )
    assert [row[-1] for row in rows] == ["Scenes (8)", "100", "100", decimal_text, "EX"]
    assert [row[:-1] for row in rows[2:4]] == [row[:-1] for row in CANVAS[2:4]]
    assert rows[4][0] in ("'=Absent, Student", "Absent, Student")
    assert rows[4][4] == "-1"
    assert "by hand, as no single row matches them: dropped_99" in messages


def test_column_is_appended_if_none_matches(fill_gradebook, default_assignment):
    rows, _ = fill_gradebook(CANVAS, [build_grade("ahnlichschuler", "11", 5)])
    assert [row[-1] for row in rows] == [default_assignment.title, "100", "5", "", ""]


def test_moodle_worksheet_is_matched_by_participant(fill_gradebook):
    rows, _ = fill_gradebook(
        MOODLE, [build_grade("Participant", "12", 7), build_grade("Student A", "11", 104)]
    )
    assert [row[3] for row in rows] == ["Grade", "100", "7"]


def test_other_numbers_are_not_taken_for_ids(fill_gradebook):
    rows = [["Full name", "ID number", "Grade"], ["A", "1", "3"], ["B", "2", "EX"], ["C", "3", ""]]
    filled, messages = fill_gradebook(
        rows, [build_grade("A", "3", 20), build_grade("B", "1", 10), build_grade("C", "2", 0)]
    )
    assert [row[-1] for row in filled[1:]] == ["20", "EX", "0"]
    assert "which is replaced: A_3" in messages
    rows[0][1] = "ID"
    assert "no single row matches them: C_2" in fill_gradebook(rows, [build_grade("C", "2", 0)])[1]


def test_other_gradebooks_are_matched_by_unambiguous_name(fill_gradebook):
    rows = [
        ["First name", "Last name", "ID number", "Email address", "Grade"],
        ["Élève", "Un", "", "", ""],
        ["Student", "Two", "7", "", ""],
        ["Student", "Three", "", "s3@example.org", ""],
        ["Student", "Twin", "", "", ""],
        ["Student", "Twin", "", "", ""],
    ]
    names = ["uneleve", "007", "S3", "Student Twin"]
    filled, messages = fill_gradebook(
        rows, [build_grade(name, "", total) for total, name in enumerate(names, 1)]
    )
    assert [row[-1] for row in filled[1:]] == ["1", "2", "3", "", ""]
    assert "matches them: Student Twin" in messages


@pytest.mark.parametrize(
    ("rows", "column", "message"),
    [
        (CANVAS, "Quiz", "out of 10, and the assignment is out of 100"),
        (CANVAS, "Scene", "Did you mean 'Scenes .8.'"),
        (CANVAS, "ID", "names the students"),
        ([["Name", "Scenes (1)", "Scenes (2)"]], "Scenes", "Name one in full"),
        ([["a", "b"]], None, "a column of names or ids"),
    ],
)
def test_invalid_gradebook_is_refused(fill_gradebook, rows, column, message):
    with pytest.raises(ScenewordsError, match=message):
        fill_gradebook(rows, [], column)


def test_moodle_group_grade_goes_to_each_member(fill_gradebook):
    groups = ["Team_Red", "Team_Red", "Team 1/2", "Team 1/2", "Absent"]
    rows = [["Identifier", "Full name", "Group", "Grade"]]
    rows += [
        [f"Participant {index}", f"Person {index}", group, ""]
        for index, group in enumerate(groups, 1)
    ]
    grades = [
        build_grade("Team Red", "3", 90),
        build_grade("Team 12", "5", 40),
        build_grade("Gone", "1", 10),
    ]
    filled, messages = fill_gradebook(rows, grades)
    assert [row[-1] for row in filled[1:]] == ["90", "90", "40", "40", ""]
    assert "matches them: Gone_1" in messages


@pytest.mark.parametrize(
    ("name", "row_name", "expected"),
    [
        ("Team Red", "Ed Smith", ""),
        ("Team Red", "学生 一", ""),
        ("Ada Smith", "Bob Smith", ""),
        ("Student B", "Student D", ""),
        ("smithada", "Smith, Ada Mary", "7"),
        ("Team Red-Ada Smith", "Ada Smith", "7"),
    ],
)
def test_id_counts_only_if_the_name_agrees(fill_gradebook, name, row_name, expected):
    rows = [["Identifier", "Full name", "Grade"], ["Participant 3", row_name, ""]]
    assert fill_gradebook(rows, [build_grade(name, "3", 7)])[0][1][-1] == expected


@pytest.mark.parametrize(
    ("heading", "cell", "name", "expected"),
    [
        ("Nom complet", "Ada Smith", "Team Red", ""),
        ("Nom complet", "Ada Smith", "Ada Smith", "7"),
        ("Statut", "", "Team Red", ""),
        ("Statut", "Remis", "Participant", "7"),
    ],
)
def test_group_id_matches_no_participant_in_a_translated_worksheet(
    fill_gradebook, heading, cell, name, expected
):
    rows = [["Identifiant", heading, "Note"], ["Participant 3", cell, ""]]
    filled, _ = fill_gradebook(rows, [build_grade(name, "3", 7)], "Note")
    assert filled[1][-1] == expected


@pytest.mark.parametrize(
    ("header", "prefix"),
    [
        ("ID;Vollständiger Name;Bewertung;Bestwertung;Änderbar", "Teilnehmer/in"),
        ("Identifiant;Nom complet;Note;Note maximale;Modifiable", "Participant"),
        ("ID;フルネーム;評定;最大評点;評定変更可能", "参加者"),
        ("Identifier;Full name;Grade (Lab 4);Maximum grade;Can be changed", "Participant "),
    ],
)
def test_translated_worksheet_is_filled_and_its_maximum_checked(fill_gradebook, header, prefix):
    def build_rows(maximum):
        return [header.split(";"), [f"{prefix}3", "Ada Smith", "50,00", maximum, "Ja"]]

    filled, _ = fill_gradebook(build_rows("100,00"), [build_grade("Ada Smith", "3", 7.5)])
    assert filled == [header.split(";"), [f"{prefix}3", "Ada Smith", "7,5", "100,00", "Ja"]]
    assert fill_gradebook(build_rows("100"), [build_grade("Team", "3", 7)])[0][1][2] == "50,00"
    for column in (None, header.split(";")[2]):
        with pytest.raises(ScenewordsError, match="out of 50, and the assignment is out of 100"):
            fill_gradebook(build_rows("50,00"), [], column)


@pytest.mark.parametrize(
    ("rows", "column", "message"),
    [
        ([["ID", "Name", "Bewertung", "Skala"], ["Teilnehmer/in3", "A", "", "gut"]], None, "--col"),
        ([["Name", "ID", "Bewertung"], ["A", "Teilnehmer/in3", ""]], None, "--column"),
        ([["Username", "Lab [Total Pts: 100 Score] |7"], ["a", ""]], None, "--column"),
        ([["Username", "Lab [Total Pts: 10 Score] |7"], ["a", ""]], "Lab", "out of 10,"),
    ],
)
def test_site_gradebook_never_gains_a_column(fill_gradebook, rows, column, message):
    with pytest.raises(ScenewordsError, match=message):
        fill_gradebook(rows, [], column)


def test_logins_tell_namesakes_apart_and_are_not_canvas_ids(fill_gradebook):
    grades = [
        Grade("a", "graded", 7, name="Schüler Ähnlich", logins=("00011", "a@example.org")),
        Grade("b", "graded", 8, name="Schüler Ähnlich", logins=("999", "b@example.org")),
    ]
    filled, messages = fill_gradebook(CANVAS, grades, "Scenes")
    assert [row[-1] for row in filled[2:4]] == ["", "7"]
    assert "matches them: b" in messages
