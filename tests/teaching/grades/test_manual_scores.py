"""Manual scores are parsed and merged, or refused with their location."""

import pytest
from openpyxl import Workbook

from scenewords import ScenewordsError
from scenewords.teaching.grades.manual_scores import ManualScoreBook, ManualScores
from tests.support.teaching import write_table


def read_scores(directory, default_assignment, students):
    score_book = ManualScoreBook(directory, default_assignment, students)
    scores = {student: score_book.merge_scores(student) for student in score_book.students}
    score_book.main_file.save()
    return scores


def test_scores_survive_excel_and_new_students(tmp_path, default_assignment):
    assert read_scores(tmp_path, default_assignment, ["007", "=b"]) == {
        "007": ManualScores({}),
        "=b": ManualScores({}),
    }
    assert "\n'=b," in (tmp_path / "marks.csv").read_text()
    rows = [
        ["Marked in week 4"],
        ["Student", "Q0.1", "5.2 (1 point)", "Adjustment", "comment", "marker"],
        ["7", "0,5", "1", "-10", "Très bien; déjà vu à côté", "A"],
        ["'=b", "0", "", "", "", ""],
    ]
    write_table(tmp_path / "marks.csv", rows, "cp1252", ";")
    expected = {
        "007": ManualScores({"q0.1": 0.5, "q5.2": 1}, -10, rows[2][4]),
        "=b": ManualScores({"q0.1": 0}),
        "new": ManualScores({}),
    }
    for _ in range(2):
        assert read_scores(tmp_path, default_assignment, ["007", "=b", "new"]) == expected
    text = (tmp_path / "marks.csv").read_text(encoding="utf-8-sig")
    assert text.startswith(
        "Marked in week 4\nStudent;Q0.1;5.2 (1 point);Adjustment;comment;marker;q0.2;"
    )
    assert (text.count("\nnew;"), text.count(";A;")) == (1, 1)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["a", "2"], "line 3: q0.1 needs a score from 0 to 1, not '2'"),
        (["a", "01-Feb"], "not '01-Feb'"),
        (["1.2E+11", "1"], "'1.2E.11'.*one student"),
        (["a", "0", "5"], "more cells than the header"),
        (["b", "0"], "q0.1 of 'b' is 1 in .*line 2, but 0 in .*line 3"),
    ],
)
def test_invalid_score_is_refused_and_the_file_is_unchanged(
    tmp_path, default_assignment, row, message
):
    before = write_table(
        tmp_path / "marks.csv", [["student", "q0.1"], ["b", "1"], row]
    ).read_bytes()
    with pytest.raises(ScenewordsError, match=message):
        read_scores(tmp_path, default_assignment, ["a", "b", "c"])
    assert (tmp_path / "marks.csv").read_bytes() == before


def test_scores_that_would_be_lost_stop_the_run(tmp_path, default_assignment):
    for text, message in [
        ("student,late penalty\na,-5\n", "under 'late penalty' would not count"),
        ('student,comment\na,"nice\nb,good\n', "never closed"),
    ]:
        (tmp_path / "marks.csv").write_text(text)
        with pytest.raises(ScenewordsError, match=message):
            read_scores(tmp_path, default_assignment, ["a", "b"])


def test_labels_match_after_lossy_encoding(tmp_path, default_assignment):
    (tmp_path / "marks.csv").write_bytes(
        "student,q0.1\n学生_1,1\nMuñoz_2,0\n".encode("cp1252", "replace")
    )
    scores = read_scores(tmp_path, default_assignment, ["Muñoz_2", "学生_1", "学生_3"])
    assert list(scores.items()) == [
        ("学生_1", ManualScores({"q0.1": 1})),
        ("Muñoz_2", ManualScores({"q0.1": 0})),
        ("学生_3", ManualScores({})),
    ]


def test_labels_match_across_unicode_variants(tmp_path, default_assignment):
    typed = "Zoe\N{COMBINING DIAERESIS}\N{NO-BREAK SPACE}O\N{RIGHT SINGLE QUOTATION MARK}Neil"
    write_table(tmp_path / "marks.csv", [["student", "q2.1"], [typed, "5E-01"]])
    assert read_scores(tmp_path, default_assignment, ["Zoë O'Neil"]) == {
        "Zoë O'Neil": ManualScores({"q2.1": 0.5})
    }


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("marks-ta2.csv", "utf-8"),
        ("marks (1).csv", "utf-16"),
        ("Marks copy.xlsx", "xlsx"),
        ("Copy of marks.csv", "utf-8"),
        ("ta2.csv", "utf-8"),
    ],
)
def test_score_files_are_merged(tmp_path, default_assignment, name, encoding):
    write_table(tmp_path / "marks.csv", [["student", "q0.1", "comment"], ["a", "1", "Good."]])
    header = ["student", "q0.1", "q0_2", "Feedback", "Q0.2 comment", "Remarks"]
    row = ["a", "1", "0.5", "Brief.", "Why?", "Private"]
    other_path = write_table(tmp_path / name, [header, row], encoding)
    before = other_path.read_bytes()
    (tmp_path / "~$marks.xlsx").write_bytes(b"Excel's lock file")
    expected = ManualScores({"q0.1": 1, "q0.2": 0.5}, 0, "Good.\nBrief.", {"q0.2": "Why?"})
    assert read_scores(tmp_path, default_assignment, ["a"]) == {"a": expected}
    assert other_path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("marks-ta2.csv", "student,q0.1\na,0", r"1 in .*marks.csv, line 2, but 0 in .*ta2.csv, li"),
        ("marks-ta2.csv", "name,q0.1\na,0", "marks-ta2.csv must be a CSV file with a column"),
        ("marks-ta2.ods", "", "Cannot read the scores in .*marks-ta2.ods"),
        ("marks.csv", "student,Q2\na,1", "under 'Q2' would not count"),
        ("marks.csv", "student,q0.9\na,1", "under 'q0.9' would not count"),
        ("marks.csv", "student,bonus\na,1/2", "under 'bonus' would not count"),
        ("marks.csv", "student,,\na,1,", "under '' would not count"),
        ("marks.csv", "student,comment q0.1\na,1", "under 'comment q0.1' would not count"),
        ("marks.csv", "student,comment q0.9\na,Good", "under 'comment q0.9' would not count"),
    ],
)
def test_scores_that_cannot_be_merged_are_refused_by_name(
    tmp_path, default_assignment, name, text, message
):
    (tmp_path / "marks.csv").write_text("student,q0.1\na,1")
    (tmp_path / name).write_text(text)
    with pytest.raises(ScenewordsError, match=message):
        read_scores(tmp_path, default_assignment, ["a"])


def test_scores_on_a_second_sheet_are_refused(tmp_path, default_assignment):
    workbook = Workbook()
    workbook.active.append(["student", "q0.1"])
    workbook.create_sheet("TA 2").append(["a", 1])
    workbook.save(tmp_path / "marks.xlsx")
    with pytest.raises(ScenewordsError, match="would not count: TA 2"):
        read_scores(tmp_path, default_assignment, ["a"])


@pytest.mark.parametrize("heading", ["Q0_1", "0.1 (1 point)", "Question 0.1"])
def test_score_file_is_recognised_by_any_form_of_heading(tmp_path, default_assignment, heading):
    write_table(tmp_path / "ta2.csv", [["student", heading], ["a", "1"]])
    assert read_scores(tmp_path, default_assignment, ["a"]) == {"a": ManualScores({"q0.1": 1})}


def test_filled_gradebook_is_not_a_score_file(tmp_path, default_assignment):
    write_table(tmp_path / "gradebook-filled.csv", [["Student", "Q0.1"], ["a", "1"]])
    assert read_scores(tmp_path, default_assignment, ["a"]) == {"a": ManualScores({})}
