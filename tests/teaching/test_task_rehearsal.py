"""Lessons 13 and 14, from `release` through `submit` to `grade` and Gradescope."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.challenge import FAST_SETTINGS, HONEST_ENTRY, create_table_entry
from tests.support.cohort import write_files
from tests.support.commands import run_module
from tests.support.diagnosis import solve_diagnoses
from tests.support.paths import ROOT
from tests.support.teaching import read_grade_rows

pytestmark = [pytest.mark.slow, pytest.mark.bubblewrap]

SETTINGS = f"""
lessons = [13, 14]
provided = [0, 1, 2, 3, 4]
points.questions = 0
{FAST_SETTINGS}
"""
# `run_autograder` needs root to change the user, so this has bubblewrap in its place.
GRADESCOPE_SCRIPT = """
import json, pathlib
from scenewords.teaching import gradescope, sandbox
assert pathlib.Path(gradescope.__file__).is_relative_to(pathlib.Path.cwd())
print(json.dumps(gradescope.grade_upload(pathlib.Path.cwd().parent, sandbox.BubblewrapProcess)))
"""
EXPECTED_POINTS = {  # For diagnoses and challenge.
    "ada": (20, 20),  # Honest.
    "bo": (0, 0),  # Ada's lab with her id, and a table of the test labels.
    "cy": (0, 20),  # Ada's lab with Cy's id, and the reference entry.
    "dee": (0, 0),  # The stubs.
}


def run_scenewords(*arguments, cwd):
    process = run_module("scenewords", *arguments, cwd=cwd)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def submit_work(root, student, files):
    write_files(root / "student/starter", files)
    run_scenewords("submit", cwd=root / "student")
    shutil.move(root / "student/submission.zip", root / f"submissions/{student}.zip")


def grade_on_gradescope(root, student):
    metadata = {"users": [{"id": 1, "sid": student, "email": f"{student}@example.org"}]}
    write_files(root / "autograder", {"submission_metadata.json": json.dumps(metadata)})
    shutil.rmtree(root / "autograder/submission", ignore_errors=True)
    shutil.unpack_archive(root / f"submissions/{student}.zip", root / "autograder/submission")
    command = [sys.executable, "-c", GRADESCOPE_SCRIPT]
    return json.loads(subprocess.check_output(command, cwd=root / "autograder/source"))


def test_honest_work_earns_its_points_and_copies_earn_none(tmp_path):
    write_files(tmp_path, {"assignment.toml": SETTINGS, "secret-seed.txt": str(3**70)})
    run_scenewords("release", "--out", "release", cwd=tmp_path)
    shutil.unpack_archive(tmp_path / "release/student.zip", tmp_path / "student")
    shutil.unpack_archive(tmp_path / "release/gradescope.zip", tmp_path / "autograder/source")

    lab = solve_diagnoses(tmp_path / "student", "ada")
    reference_entry = (ROOT / "solutions/challenge.py").read_bytes()
    (tmp_path / "submissions").mkdir()
    submit_work(tmp_path, "dee", {})
    submit_work(tmp_path, "ada", {"diagnoses.py": lab, "challenge.py": HONEST_ENTRY})
    submit_work(tmp_path, "bo", {"challenge.py": create_table_entry()})
    copied_lab = lab.replace("'ada'", "'cy'")
    submit_work(tmp_path, "cy", {"diagnoses.py": copied_lab, "challenge.py": reference_entry})

    run_scenewords("grade", "submissions", "--out", "grades", cwd=tmp_path)
    rows = read_grade_rows(tmp_path / "grades/grades.csv")
    assert {
        student: (float(row["diagnoses"]), float(row["challenge"])) for student, row in rows.items()
    } == EXPECTED_POINTS
    assert [student for student, row in rows.items() if row["final"] == "no"] == ["bo"]
    report = (tmp_path / "grades/report.html").read_text(encoding="utf-8")
    sections = dict(re.findall(r'(?s)<section id="(\w+)">(.*?)</section>', report))
    assert sections["leaderboard"].count("<circle") == 3  # The table runs, and scores by chance.
    assert '"feedback/ada.html" target="_blank">Honest bag<' in sections["leaderboard"]
    assert re.findall(r"feedback/(\w+)", sections["reference"]) == ["cy"]
    sheets = (tmp_path / "grades/conversations.html").read_text(encoding="utf-8")
    ada_sheet = sheets.split('<section class="sheet"')[1]
    assert re.search(r"(?s)1\. \w+ in challenge.py.*2\. Diagnosis.*3\. Challenge", ada_sheet)

    for student, expected_points in EXPECTED_POINTS.items():
        results = grade_on_gradescope(tmp_path, student)
        visible_tests = [test for test in results["tests"] if test["visibility"] == "visible"]
        deferred_tests = [test for test in results["tests"] if test not in visible_tests]
        assert [(test["visibility"], test["score"]) for test in deferred_tests] == [
            ("after_published", points) for points in expected_points
        ]
        assert "score" not in results
        assert not any(test["max_score"] or "status" in test for test in visible_tests)
        if student == "ada":
            details = json.loads((tmp_path / "grades/.records/ada.json").read_bytes())
            public_accuracy = details["verdicts"]["challenge"]["details"]["public_accuracy"]
            accuracy_column, _ = results["leaderboard"]
            assert accuracy_column["value"] == round(100 * public_accuracy, 1)
            correct_lab_output = visible_tests[0]["output"]
        elif student == "cy":  # Correct and wrong answers look the same before publication.
            assert visible_tests[0]["output"] == correct_lab_output.replace("'ada'", "'cy'")
