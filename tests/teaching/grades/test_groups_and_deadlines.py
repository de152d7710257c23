"""Groups, deadlines and feedback, from a site's download to its gradebook."""

import json
import re
from io import BytesIO
from pathlib import Path

import pytest

from tests.support.cohort import (
    build_answered_notebook,
    build_stubs,
    build_zip,
    prefix_paths,
    write_files,
)
from tests.support.course import LESSONS
from tests.support.sites import (
    GERMAN_MOODLE_HEADER,
    HALF_SOLVED,
    LATE_SECTION,
    SOLVED,
    build_gradescope_metadata,
    read_filled_column,
    read_zip,
    write_assignment,
    write_worksheet,
)
from tests.support.teaching import get_totals, read_output, write_submissions, write_table

pytestmark = pytest.mark.slow

ON_TIME = "2027-03-12 10:00:00 Z"
ONE_DAY_LATE = "2027-03-13 10:00:00 Z"
ANSWERED = SOLVED | {"02_histograms.ipynb": build_answered_notebook("02_histograms", "Because.")}
SCORE_HEADER = "student,q2.1,q2.2,adjustment,comment,confirmed\n"


def write_scores(*rows):
    Path("out/marks.csv").write_text(SCORE_HEADER + "\n".join(rows))


def write_export(directory, submissions, files):
    write_submissions(directory, **{f"submission_{number}": files for number in submissions})
    Path(directory, "submission_metadata.yml").write_text(build_gradescope_metadata(submissions))


def read_page_text(stem):
    return " ".join(re.sub(r"<[^>]+>", "", read_output(f"feedback/{stem}.html")).split())


def test_gradescope_group_shares_scores_and_extension_but_not_adjustments(run_grade_mocked):
    write_assignment(f'{LATE_SECTION}extensions = {{"bo@example.org" = 1, Emile = 1, Eva = 1}}')
    submissions = {1: (ONE_DAY_LATE, ["Ada", "Bo"]), 2: (ONE_DAY_LATE, ["Cyrus"])}
    write_export("student work", submissions, ANSWERED)
    rows = [["Name", "SID", "Email", "Lab"], ["Cy M.", "5", "", ""], ["Ada Muster", "3", "", ""]]
    rows += [["Bo Muster", "", "bo@example.org", ""], ["Emile M.", "9", "emile@example.org", ""]]
    result = run_grade_mocked("--gradebook", write_table(Path("book.csv"), rows))
    assert "1 without a submission: Emile M. (9)" in result.out
    assert "'Eva' matches no student" in result.out
    assert "'Emile' matches" not in result.out
    assert read_output("answers.html").count("Because.") == 2 * 2

    write_scores(
        "Ada Muster_003 + Bo Muster_002,1,0.5,-1,For both",
        "Bo Muster_002,,,-5,For Bo alone",
        "Cyrus Muster_005,0,0,1",
    )
    result = run_grade_mocked()
    assert read_filled_column("Lab") == ["19", "20.5", "15.5", ""]
    assert [row["late_penalty"] for row in result.rows.values()] == ["0", "0", "2"]
    ada_page, bo_page = map(read_page_text, ["Ada Muster_003", "Bo Muster_002"])
    assert "20 of 20 points, plus a bonus of 0.5" in ada_page
    assert "For both" in ada_page
    assert "For Bo alone" not in ada_page
    assert "For both For Bo alone" in bo_page

    write_scores("Bo Muster_002,1")
    assert "in the row of 'Ada Muster_003 + Bo Muster_002'" in run_grade_mocked().err


def test_format_2_record_keeps_its_scores_through_a_resubmission(run_grade_mocked):
    write_assignment(LATE_SECTION)
    write_submissions(submission_1=ANSWERED, submission_2=ANSWERED)
    run_grade_mocked()
    for path in Path("out/.records").glob("submission_*.json"):
        contents = json.loads(path.read_bytes()) | {"format_version": 2}
        for key in ("site", "upload_name", "submitted_at", "extended_until", "members", "group"):
            del contents[key]
        path.write_text(json.dumps(contents))
    write_scores("submission_1,1,1", "submission_2,0,1")
    metadata = build_gradescope_metadata({1: (ON_TIME, ["Ada", "Bo"]), 2: (ON_TIME, ["Cyrus"])})
    Path("student work/submission_metadata.yml").write_text(metadata)
    result = run_grade_mocked()
    assert list(get_totals(result).values()) == [22, 22, 21]
    assert not any(row["note"] for row in result.rows.values())

    write_export("second", {7: (ONE_DAY_LATE, ["Cyrus", "Dorian"])}, ANSWERED | HALF_SOLVED)
    assert list(get_totals(run_grade_mocked(source="second")).values()) == [22, 22, 9.9, 9.9]
    assert list(get_totals(run_grade_mocked()).values()) == [22, 22, 9.9, 9.9]


def test_two_submissions_of_a_group_are_held_until_one_is_confirmed(run_grade_mocked):
    write_assignment('groups = "groups.csv"')
    Path("groups.csv").write_text(
        "Student;Team\nada;Red\nBO;red\ncy;Red\ndee;Blue\neve;Blue\nfay;Green\ngus;Grey\n"
    )
    write_submissions(ada=SOLVED, bo=HALF_SOLVED, dee=SOLVED, eve=SOLVED, Green=HALF_SOLVED)
    result = run_grade_mocked()
    final_students = [student for student, row in result.rows.items() if row["final"] == "yes"]
    assert final_students == ["dee", "eve", "fay"]
    assert "ada, bo differ" in result.rows["cy"]["note"]
    assert "1 without a submission: gus." in result.out

    write_scores("bo,,,2,,yes", "Red,,,1")
    result = run_grade_mocked()
    assert get_totals(result) == {"ada": 11, "bo": 13, "cy": 11, "dee": 20, "eve": 20, "fay": 10}
    assert {row["final"] for row in result.rows.values()} == {"yes"}
    write_scores("bo,,,,,yes", "ada,,,,,yes")
    assert run_grade_mocked().rows["cy"]["final"] == "no"


def test_german_moodle_groups_get_penalties_comments_and_a_feedback_zip(run_grade_mocked):
    write_assignment(LATE_SECTION)
    write_submissions(
        **{"Rot_3_assignsubmission_file": SOLVED, "Blau_1_assignsubmission_file": HALF_SOLVED}
    )
    assert {row["final"] for row in run_grade_mocked().rows.values()} == {"no"}
    assert not Path("out/feedback-moodle.zip").exists()

    time = "Sonntag, 14. März 2027, 10:15"
    extension = "Abgegeben - Verlängert bis: Montag, 15. März 2027, 00:00"
    students = [("Ada", "Rot", time, "Abgegeben"), ("Bo", "Rot", time, "Abgegeben")]
    students += [("Cy", "Blau", time, extension), ("Dee", "Grün", "-", "Keine Abgabe")]
    worksheet_path = write_worksheet(students, GERMAN_MOODLE_HEADER, "Teilnehmer/in")
    write_scores("Bo Muster_2,,,-1,<b>Private")
    assert "without a submission: Dee" in run_grade_mocked("--gradebook", worksheet_path).out
    assert read_filled_column("Bewertung") == ["16", "15", "10", ""]
    comments = read_filled_column("Feedback als Kommentar")
    assert ["&lt;b&gt;Private" in comment for comment in comments] == [False, True, False, False]
    files = read_zip("out/feedback-moodle.zip")
    assert b"<b>16</b>" in files["Rot_3_assignsubmission_file_/feedback.html"]
    assert len(files) == 2
    assert not any(b"Private" in page for page in files.values())

    write_submissions("again", **{"Rot_3_assignsubmission_file": HALF_SOLVED})
    run_grade_mocked(source="again")  # The stored time is that of the earlier submission.
    assert read_filled_column("Bewertung") == ["", "", "10", ""]
    assert [bool(cell) for cell in read_filled_column("Feedback als Kommentar")] == [0, 0, 1, 0]


def test_canvas_late_flag_is_held_until_a_time_is_entered(run_grade_mocked):
    settings = f'groups = "groups.csv"\n{LATE_SECTION}'
    write_assignment(settings)
    Path("groups.csv").write_text("group,member 1,member 2\n1,ada@example.org,Bo Muster\n")
    upload_names = ["musterada_LATE_11_901_submission.zip", "mustercy_13_902_submission.zip"]
    write_files(Path("student work"), dict.fromkeys(upload_names, build_zip(SOLVED)))
    rows = [["Student", "ID", "SIS Login ID", "Lab (8)"], ["Points Possible", "", "", "20"]]
    rows += [
        [f"Muster, {name}", str(user_id), f"{name.lower()}@example.org", ""]
        for user_id, name in enumerate(["Ada", "Bo", "Cy"], 11)
    ]
    result = run_grade_mocked("--gradebook", write_table(Path("book.csv"), rows))
    assert read_filled_column("Lab (8)") == ["20", "", "", "20"]
    assert "[late.submitted]" in result.out
    assert "'confirmed'" not in result.out
    assert "without a submission" not in result.out

    write_assignment(f"{settings}submitted.ada = 2027-03-15 08:00:00")
    write_scores("musterada_11,,,1,Private")
    run_grade_mocked()
    assert read_filled_column("Lab (8)") == ["20", "15", "14", "20"]
    files = read_zip("out/feedback-canvas.zip")
    assert sorted(files) == upload_names
    page = read_zip(BytesIO(files[upload_names[0]]))["feedback.html"]
    assert b"<b>14</b>" in page
    assert b"Private" not in page


def test_late_submission_without_points_needs_no_time(run_grade_mocked):
    write_assignment(LATE_SECTION)
    files = {
        "ada_LATE_11_901_submission.zip": build_zip(build_stubs()),
        "bo_LATE_12_902_submission.zip": b"Damaged",
    }
    write_files(Path("student work"), files)
    result = run_grade_mocked()
    assert [row["final"] for row in result.rows.values()] == ["yes", "no"]
    assert "needs a time" not in result.out
    assert "See the notes on bo_12" in result.out


def test_blackboard_gradebook_gets_totals_and_keeps_other_feedback(run_grade_mocked):
    write_assignment(LATE_SECTION)
    for user, day in [("am12", 12), ("bs34", 13)]:
        prefix = f"Lab_{user}_attempt_2027-03-{day}-23-00-00"
        files = {
            f"{prefix}.txt": f"Name: Sam Muster ({user})",
            f"{prefix}_a.zip": build_zip(SOLVED),
        }
        write_files(Path("student work"), files)
    heading = "Lab [Total Pts: 20 Score] |409581"
    header = ["Last Name", "First Name", "Username", heading, "Grading Notes", "Notes Format"]
    rows = [
        [*header, "Feedback to Learner", "Feedback Format"],
        ["Muster", "Sam", "bs34", "Needs Grading", "", "", "", ""],
        ["Muster", "Sam", "am12", "Needs Grading", "", "", "See me", "SMART_TEXT"],
    ]
    run_grade_mocked("--gradebook", write_table(Path("book.xls"), rows, "utf-16", "\t"))
    assert read_filled_column(heading, "\t") == ["18", "20"]
    assert read_filled_column("Feedback Format", "\t") == ["HTML", "SMART_TEXT"]
    new_feedback, old_feedback = read_filled_column("Feedback to Learner", "\t")
    assert new_feedback.startswith("Total: 18 of 20 points")
    assert old_feedback == "See me"


def test_assignment_without_exercises_is_out_of_its_answers(run_grade_mocked):
    write_assignment("provided = [2]")
    write_submissions(ada={"02_histograms.ipynb": ANSWERED["02_histograms.ipynb"]}, bo=ANSWERED)
    run_grade_mocked()
    write_scores("ada,1,0.5", "bo,1,1")
    result = run_grade_mocked()
    assert {(row["status"], row["final"]) for row in result.rows.values()} == {("graded", "yes")}
    assert "1.5 of 2 points" in read_page_text("ada")
    assert not any(row["note"] for row in result.rows.values())


def test_exercises_can_become_provided_between_runs(run_grade_mocked):
    write_assignment()
    notebook = {"02_histograms.ipynb": ANSWERED["02_histograms.ipynb"]}
    write_submissions(ada=notebook, bo=ANSWERED, cy=SOLVED)
    first_result = run_grade_mocked()
    write_assignment("provided = [2]")
    write_scores("ada,1,0.5", "bo,1,1")
    result = run_grade_mocked()
    assert get_totals(result) == {"ada": 1.5, "bo": 2, "cy": 0}
    assert [row["status"] for row in result.rows.values()] == ["graded", "graded", "no code"]
    assert "replaces an earlier" not in read_output("grades.csv")

    write_assignment()
    write_scores()
    assert run_grade_mocked().rows == first_result.rows


@pytest.mark.parametrize(
    ("first_settings", "second_settings", "is_accepted"),
    [
        ("lessons = [1, 2]", "lessons = [1, 2]\nprovided = [1]", True),
        ("lessons = [1, 2]\nprovided = [1]", "lessons = [1, 2]", True),
        ("lessons = [2]", "lessons = [2, 5]", True),
        ("lessons = [5]", "lessons = [11]", False),
        ("lessons = [5]", "lessons = [2]", False),
        ("lessons = [2]", "lessons = [2]\nid = 'resit'", False),
        ("lessons = [2]\nid = 'typo'", "lessons = [2]\nid = 'lab'", True),
    ],
)
def test_output_directory_accepts_only_its_own_assignment(
    run_grade_mocked, first_settings, second_settings, is_accepted
):
    files = ANSWERED | {"05.ipynb": build_answered_notebook(LESSONS[5], "Because.")}
    if "typo" in first_settings:  # The first run then refuses the submission.
        identity = {"title": "Lab", "lessons": ["02_histograms"], "id": "lab"}
        files["submission.json"] = json.dumps({"assignment": identity})
    write_submissions(ada=files)
    Path("assignment.toml").write_text(first_settings)
    assert run_grade_mocked().status == 0
    Path("assignment.toml").write_text(second_settings)
    result = run_grade_mocked()
    assert (result.status == 0) == is_accepted, result.err
    assert ("grades of another assignment" in result.err) != is_accepted


def test_late_upload_for_another_assignment_is_refused_and_costs_nothing(run_grade_mocked):
    write_assignment(LATE_SECTION)
    write_export("student work", {1: (ON_TIME, ["Ada"])}, SOLVED)
    run_grade_mocked()
    manifest = json.dumps({"assignment": {"title": "Lab 4", "lessons": ["04_confusion"], "id": ""}})
    submissions = {2: (ONE_DAY_LATE, ["Ada"]), 3: (ON_TIME, ["Bo"])}
    write_export("second", submissions, HALF_SOLVED | {"submission.json": manifest})
    ada, bo = run_grade_mocked(source="second").rows.values()
    assert (ada["total"], ada["final"], bo["status"]) == ("20", "no", "refused")
    assert "Lab 4" in bo["note"]


def test_answers_can_be_part_of_the_total(run_grade_mocked):
    write_assignment('answers = "total"')
    write_files(Path("student work"), prefix_paths("ada", ANSWERED))
    write_table(Path("book.csv"), [["Name", "Grade", "Maximum grade"], ["ada", "", "20"]])
    assert "assignment is out of 22" in run_grade_mocked("--gradebook", "book.csv").err
    run_grade_mocked()
    write_scores("ada,1,0")
    run_grade_mocked()
    assert "21 of 22 points" in read_page_text("ada")


@pytest.mark.parametrize(
    ("groups", "settings", "cause"),
    [
        ("student,group\nAda Muster,1", "", "may be any of Ada Muster_1, Ada Muster_2"),
        ("student,group\nbo,1\nbo,2", "", "line 3: 'bo' is in the group '2', but also in '1'"),
        ("student,tutor\nbo,1", "", "columns 'group' and 'student'"),
        ("student,group", "", "names no students"),
        ("student,group\nbo,1", f"{LATE_SECTION}extensions.'Ada Muster' = 1", "may be any of"),
    ],
)
def test_ambiguous_names_are_refused(run_grade_mocked, groups, settings, cause):
    write_assignment(f'groups = "groups.csv"\n{settings}')
    Path("groups.csv").write_text(groups)
    write_submissions(**{f"Ada Muster_{number}_assignsubmission_file": SOLVED for number in (1, 2)})
    assert cause in run_grade_mocked().err
