"""A class of nine, from `release` through `submit`, `grade` and `mark` to two sites' gradebooks.

The same uploads are downloaded from Canvas and from Moodle. If SCREENSHOTS names a directory,
the marking page, the report and a feedback page are saved there.
"""

import csv
import json
import os
import shutil
from contextlib import chdir
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import pytest

from scenewords.course.notebook_format import get_tags
from scenewords.course.workspace import initialize_workspace
from tests.support.answers import read_answers
from tests.support.cohort import build_answered_notebook, build_zip
from tests.support.marking import LAPTOP_VIEWPORT, launch_browser, open_marking_page
from tests.support.sites import LATE_SECTION, MOODLE_HEADER, read_zip
from tests.support.teaching import write_table

pytestmark = [pytest.mark.slow, pytest.mark.browser, pytest.mark.bubblewrap]

SETTINGS = """
title = "Lab 1"
lessons = [0]
provided = ["squared_distances"]
answers = "total"
points = {tiny_image = 10, knn_predict = 10, questions = 5}
"""
DEADLINE = datetime(2027, 3, 12, 23, 59, 59)  # That of LATE_SECTION, which deducts 10% a day.
SITE_NAMES = ("canvas", "moodle")
GROUPS = {"Ada": "Red", "Bo": "Red", "Cy": "Blue", "Dee": "Blue"}
STUDENTS = ["Ada", "Bo", "Cy", "Dee", "Eli", "Fay", "Gus", "Hal", "Zoë"]  # Hal submits nothing.
EXTENDED_STUDENT = "Eli"
SOLVED_CODE = {"tiny_image": "right_lanczos", "knn_predict": "right_loop"}

# The answers, with the key that a marker presses for each.
FULL_ANSWER = "Each image is **its own neighbour**, at $d = 0$, so this says nothing of new images."
NEIGHBOUR_ANSWER = "Every training image finds itself."
DISPUTED_ANSWER = "It has seen these images, and others may go worse."
WRONG_ANSWER = "The classifier is perfect."
REWRITTEN_ANSWER = "An image matches itself, so only unseen images can test the classifier."
SHIFT_ANSWER = "The layout stays and the texture goes. A small shift changes every pixel."
LAYOUT_ANSWER = "Coarse brightness survives, unlike texture."
MARKING_KEYS = {
    "its own neighbour": "1",
    NEIGHBOUR_ANSWER: "2",
    DISPUTED_ANSWER: "2",
    WRONG_ANSWER: "0",
    REWRITTEN_ANSWER: "1",
    SHIFT_ANSWER: "1",
    LAYOUT_ANSWER: "2",
}


class Upload(NamedTuple):
    time: datetime
    code: dict[str, str]  # The name of an answer in tests/grading/answers, by exercise.
    answers: tuple[str, str]
    release: str = "release"


FIRST_UPLOADS = {
    "Ada": Upload(datetime(2027, 3, 12, 23, 58), SOLVED_CODE, (FULL_ANSWER, SHIFT_ANSWER)),
    "Dee": Upload(
        datetime(2027, 3, 14, 10, 15),
        SOLVED_CODE | {"tiny_image": "wrong_antialias"},
        (NEIGHBOUR_ANSWER, LAYOUT_ANSWER),
    ),
    "Eli": Upload(datetime(2027, 3, 14, 20, 0), SOLVED_CODE, (NEIGHBOUR_ANSWER, SHIFT_ANSWER)),
    "Fay": Upload(
        datetime(2027, 3, 11, 9, 0), {"tiny_image": "right_zoom"}, (WRONG_ANSWER, LAYOUT_ANSWER)
    ),
    "Gus": Upload(datetime(2027, 3, 12, 12, 0), {}, ("", ""), release="practice"),
    "Zoë": Upload(datetime(2027, 3, 10, 8, 30), {}, (DISPUTED_ANSWER, WRONG_ANSWER)),
}
SECOND_UPLOADS = {
    "Fay": Upload(datetime(2027, 3, 13, 0, 5), SOLVED_CODE, (REWRITTEN_ANSWER, LAYOUT_ANSWER)),
    "Gus": Upload(datetime(2027, 3, 15, 16, 0), SOLVED_CODE, (FULL_ANSWER, "")),
}

# (code + q0.1 + q0.2) * late factor + adjustment. Key 2 is worth 2.5, until q0.1's becomes 3.
FIRST_TOTALS = {
    "Ada": "30",  # 20 + 5 + 5
    "Bo": "28",  # 20 + 5 + 5 - 2
    "Cy": "12.4",  # (10 + 3 + 2.5) * 0.8
    "Dee": "12.4",
    "Eli": "28",  # 20 + 3 + 5, within the extension
    "Fay": "12.5",  # 10 + 0 + 2.5
    "Zoë": "2.5",  # 0 + 2.5 + 0
}
FINAL_TOTALS = FIRST_TOTALS | {
    "Fay": "24.75",  # (20 + 5 + 2.5) * 0.9
    "Gus": "17.5",  # (20 + 5 + 0) * 0.7
}


def get_email(student):
    return f"s{STUDENTS.index(student)}@example.org"


def get_user_id(student):
    return str(101 + STUDENTS.index(student))


def get_moodle_group(student):
    """In Moodle's group assignments, a student who works alone is a group of one."""
    return GROUPS.get(student, f"Solo {student}")


def build_canvas_gradebook(totals):
    rows = [
        ["Student", "ID", "SIS Login ID", "Section", "Quiz (7)", "Lab 1 (8)"],
        ["Points Possible", "", "", "", "10", "30"],
    ]
    for student in STUDENTS:
        identity = [f"Muster, {student}", get_user_id(student), get_email(student)]
        rows.append([*identity, "Vision", "9.50", totals.get(student, "")])
    return rows


def build_moodle_worksheet(totals, uploads):
    times = {get_moodle_group(student): upload.time for student, upload in uploads.items()}
    rows = [MOODLE_HEADER]
    for student in STUDENTS:
        group = get_moodle_group(student)
        status = "Submitted for grading" if group in times else "No submission"
        if student == EXTENDED_STUDENT:
            status += " - Extension granted until: Monday, 15 March 2027, 11:59 PM"
        time = f"{times[group]:%A, %d %B %Y, %I:%M %p}" if group in times else "-"
        identity = [f"Participant {get_user_id(student)}", f"{student} Muster", get_email(student)]
        grade = totals.get(student, "")
        rows.append([*identity, status, group, grade, "30.00", "Yes", time, "-", ""])
    return rows


def read_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def choose_marking_key(answer_text):
    return next((key for text, key in MARKING_KEYS.items() if text in answer_text), "0")


class Rehearsal:
    """Runs the commands in the instructor's workspace, and holds the sites' uploads."""

    def __init__(self, cli):
        self.cli = cli
        self.uploads = {}
        self.canvas_files = {}  # The name and contents, by student.
        self.moodle_files = {}
        self.upload_count = 0

    def run_command(self, *arguments):
        result = self.cli(*arguments)
        assert result.status == 0, result.err
        return result.out

    def submit_work(self, student, upload):
        """Unzip a release, edit it as a student does, and upload the zip to both sites."""
        self.upload_count += 1
        directory = Path.cwd().with_name(f"student {self.upload_count}")
        shutil.unpack_archive(f"{upload.release}/student.zip", directory)
        with (directory / "starter/baselines.py").open("a", encoding="utf-8") as file:
            for exercise, answer_name in upload.code.items():
                file.write(f"\n{read_answers(exercise)[answer_name].source}\n")
        notebook = json.loads(build_answered_notebook("00_start", ""))
        answer_cells = [cell for cell in notebook["cells"] if "answer" in get_tags(cell)]
        for cell, text in zip(answer_cells, upload.answers, strict=True):
            cell["source"] = text
        (directory / "notebooks/00_start.ipynb").write_text(json.dumps(notebook))
        with chdir(directory):
            self.run_command("submit")

        contents = (directory / "submission.zip").read_bytes()
        late_flag = "LATE_" if upload.time > DEADLINE else ""
        prefix = f"muster{student.lower()}_{late_flag}{get_user_id(student)}"
        suffix = "-1" if student in self.uploads else ""
        name = f"{prefix}_{900 + self.upload_count}_submission{suffix}.zip"
        self.canvas_files[student] = (name, contents)
        group_id = STUDENTS.index(student) + 1
        directory_name = f"{get_moodle_group(student)}_{group_id}_assignsubmission_file"
        self.moodle_files[f"{directory_name}/submission.zip"] = contents
        self.uploads[student] = upload

    def download_class(self):
        """Write each site's download, gradebook and assignment file."""
        Path("canvas.zip").write_bytes(build_zip(dict(self.canvas_files.values())))
        Path("moodle.zip").write_bytes(build_zip(self.moodle_files))
        write_table(Path("canvas.csv"), build_canvas_gradebook({}))
        write_table(Path("moodle.csv"), build_moodle_worksheet({}, self.uploads))

        # Canvas's download has no groups, extensions or times, so the instructor supplies them.
        group_rows = [[get_email(student), group] for student, group in GROUPS.items()]
        write_table(Path("groups.csv"), [["student", "group"], *group_rows])
        lines = [SETTINGS, 'groups = "groups.csv"', LATE_SECTION]
        lines += [f'extensions."{get_email(EXTENDED_STUDENT)}" = 3', "[late.submitted]"]
        for student, upload in self.uploads.items():
            if upload.time > DEADLINE:
                lines.append(f'"{student} Muster" = {upload.time}')
        Path("canvas.toml").write_text("\n".join(lines), encoding="utf-8")
        Path("moodle.toml").write_text(SETTINGS + LATE_SECTION)

    def grade_and_assert_totals(self, totals):
        """Grade both downloads, compare every cell of both gradebooks, and return the outputs."""
        outputs = [
            self.run_command(
                *("grade", f"{site}.zip", "--out", site),
                *("--assignment", f"{site}.toml", "--gradebook", f"{site}.csv"),
            )
            for site in SITE_NAMES
        ]
        assert read_rows("canvas/gradebook-filled.csv") == build_canvas_gradebook(totals)
        rows = read_rows("moodle/gradebook-filled.csv")
        for student, row in zip(STUDENTS, rows[1:], strict=True):
            if student in totals:
                assert row[-1].startswith(f"Total: {totals[student]} of 30 points<br>")
                row[-1] = ""
        assert rows == build_moodle_worksheet(totals, self.uploads)
        return outputs


def collect_marks(directory, marker):
    """A mark belongs to an answer's text, so one marker's file serves both sites' grades."""
    for site in SITE_NAMES:
        if site != directory:
            shutil.copy(f"{directory}/marking/{marker}.jsonl", f"{site}/marking")


def save_screenshots(browser, **paths):
    if directory := os.getenv("SCREENSHOTS"):
        page = browser.new_page(viewport=LAPTOP_VIEWPORT)
        for name, path in paths.items():
            page.goto(Path(path).resolve().as_uri())
            page.screenshot(path=Path(directory, f"rehearsal-{name}.png"), full_page=True)
        page.close()


@pytest.fixture
def browser():
    with launch_browser() as browser:
        yield browser


def test_class_ends_in_the_expected_canvas_and_moodle_gradebooks(cli, browser, monkeypatch):
    initialize_workspace(Path("instructor"))
    monkeypatch.chdir("instructor")
    rehearsal = Rehearsal(cli)
    Path("assignment.toml").write_text(SETTINGS + LATE_SECTION)
    rehearsal.run_command("release", "--out", "release")
    Path("practice.toml").write_text('title = "Practice"\nid = "practice"\nlessons = [0]')
    rehearsal.run_command("release", "--out", "practice", "--assignment", "practice.toml")

    for student, upload in FIRST_UPLOADS.items():
        rehearsal.submit_work(student, upload)
    rehearsal.download_class()
    for output in rehearsal.grade_and_assert_totals({}):
        assert "1 without a submission: " in output
        assert "8 students get a grade.\n7 graded.\n1 refused: " in output
        assert "run `scenewords mark`" in output

    # Two markers work at once, each on a copy. Both mark one answer, with different items.
    for marker in ("ann", "ben"):
        for name in ("marking", "figures"):
            shutil.copytree(f"canvas/{name}", f"../{marker}/{name}")
    with (
        open_marking_page(browser, "../ann", "ann", "--questions", "0.1") as ann,
        open_marking_page(browser, "../ben", "ben") as ben,
    ):
        ann.find_answer("its own neighbour")
        ann.write_comment("Well argued.")
        ann.save_screenshot("rehearsal-marking")
        ben.find_answer(DISPUTED_ANSWER)
        ben.press_keys("3")
        ann.mark_remaining_answers(choose_marking_key)
        ben.open_question("q0.2")
        ben.mark_remaining_answers(choose_marking_key)
        ann.edit_item(1, points=3)
    collect_marks("../ann", "ann")
    collect_marks("../ben", "ben")
    for site, label in [("canvas", get_email("Bo")), ("moodle", "Bo Muster_102")]:
        rows = [["student", "adjustment", "comment"], [label, "-2", "Missed the oral check."]]
        write_table(Path(site, "marks-instructor.csv"), rows)
    undisputed_totals = {name: total for name, total in FIRST_TOTALS.items() if name != "Zoë"}
    for output in rehearsal.grade_and_assert_totals(undisputed_totals):
        assert output.count("Conflict in q0.1") == 1
        assert "still need a score" not in output
    assert "q0.1, with conflicting marks" in Path("moodle/report.html").read_text("utf-8")
    save_screenshots(browser, first_report="moodle/report.html")

    with open_marking_page(browser, "canvas", "instructor") as instructor:
        assert instructor.get_text("#answer") == DISPUTED_ANSWER
        assert instructor.get_text("#answer-status") == "Conflict"
        instructor.save_screenshot("rehearsal-conflict")
        instructor.click_button("ben: ")
        collect_marks("canvas", "instructor")
        rehearsal.grade_and_assert_totals(FIRST_TOTALS)

        # Fay's total is withdrawn. Gus's answer equals Ada's, so it already has a mark.
        for student, upload in SECOND_UPLOADS.items():
            rehearsal.submit_work(student, upload)
        rehearsal.download_class()
        canvas_output, _ = rehearsal.grade_and_assert_totals(
            {name: total for name, total in FINAL_TOTALS.items() if name != "Fay"}
        )
        assert "from 12.5 to 20.25 (resubmission; late penalty)" in canvas_output
        assert "musterfay_106, mustergus_107 submitted more than once" in canvas_output
        instructor.page.reload()
        instructor.wait_until_idle()
        instructor.open_question("q0.1")
        assert instructor.get_text("#answer") == REWRITTEN_ANSWER
        instructor.mark_remaining_answers(choose_marking_key)
    collect_marks("canvas", "instructor")
    for output in rehearsal.grade_and_assert_totals(FINAL_TOTALS):
        assert "not final" not in output
        assert "from 20.25 to 24.75 (manual scores)" in output
    assert "from 2.5 to 7.5, less 10% for lateness" in read_rows("moodle/grade-changes.csv")[1][-1]

    canvas_feedback = read_zip("canvas/feedback-canvas.zip")
    assert canvas_feedback.keys() == dict(rehearsal.canvas_files.values()).keys()
    moodle_feedback = read_zip("moodle/feedback-moodle.zip")
    assert len(moodle_feedback) == len(rehearsal.uploads)
    for page in [
        read_zip(BytesIO(canvas_feedback[rehearsal.canvas_files["Ada"][0]]))["feedback.html"],
        moodle_feedback["Red_1_assignsubmission_file_/feedback.html"],
    ]:
        assert b"<b>30</b> of 30 points" in page
        assert b"Well argued." in page
        assert b"oral check" not in page
    save_screenshots(
        browser,
        report="canvas/report.html",
        feedback="canvas/feedback/musterdee_104.html",
        resubmission="moodle/feedback/Fay Muster_106.html",
    )
