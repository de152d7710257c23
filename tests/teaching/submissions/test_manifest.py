"""A submission for another assignment is refused by name."""

import json

import pytest

from scenewords import ScenewordsError
from scenewords.course.identity import AssignmentIdentity
from scenewords.teaching.submissions.files import list_directory_files
from scenewords.teaching.submissions.manifest import exclude_other_assignments
from tests.support.cohort import build_solved_sources, prefix_paths, write_files
from tests.support.teaching import write_submissions

EXPECTED = AssignmentIdentity("Histograms", ["02_histograms"])


def build_submission(identity):
    manifest = json.dumps({"format_version": 1, "assignment": identity._asdict()})
    return {"submission.json": manifest, "starter/histograms.py": ""}


@pytest.fixture
def list_retained(tmp_path):
    def list_paths(files, expected=EXPECTED, notes=None):
        listed = [file for file in list_directory_files(write_files(tmp_path, files)) if file.open]
        retained = exclude_other_assignments(listed, expected, [] if notes is None else notes)
        return {file.path for file in retained}

    return list_paths


@pytest.mark.parametrize(
    "manifest",
    ["", "[]", '{"format_version": 1}', '{"assignment": {"title": 1}}', "[" * 10**5],
    ids=range(5),
)
def test_submission_without_a_record_is_kept(list_retained, manifest):
    files = {"submission.json": manifest, "a.py": ""}
    assert list_retained(files) == files.keys()


def test_title_may_change_and_with_an_id_so_may_the_lessons(list_retained):
    files = build_submission(EXPECTED._replace(title="Histogram"))
    assert list_retained(files) == files.keys()
    files = build_submission(AssignmentIdentity("Histograms", ["01_vocabulary"], "a1"))
    assert list_retained(files, EXPECTED._replace(id="a1")) == files.keys()


@pytest.mark.parametrize("change", [{"lessons": ["01_vocabulary"]}, {"id": "resit"}])
def test_other_assignment_is_refused_by_name(list_retained, change):
    files = build_submission(EXPECTED._replace(title="Words", **change)) | {"report.pdf": ""}
    with pytest.raises(ScenewordsError, match=r'"Words".*not "Histograms"'):
        list_retained(files)


def test_wrong_upload_beside_the_right_one_is_ignored(list_retained):
    right = prefix_paths("first", build_submission(EXPECTED))
    wrong = prefix_paths("second", build_submission(EXPECTED._replace(id="resit")))
    notes = []
    assert list_retained(right | wrong, notes=notes) == right.keys()
    assert "second" in notes[0]


@pytest.mark.slow
def test_grade_refuses_other_assignment_and_keeps_earlier_work(run_grade_mocked):
    right = build_solved_sources() | {
        "submission.json": build_submission(EXPECTED)["submission.json"]
    }
    wrong = build_submission(EXPECTED._replace(title="Resit", id="resit"))
    wrong["starter/histograms.py"] = "def word_histogram(): return 0"
    write_submissions(ada=right, bob=wrong)
    rows = run_grade_mocked().rows
    assert (rows["ada"]["total"], rows["bob"]["status"]) == ("20", "refused")
    assert '"Resit"' in rows["bob"]["note"]

    write_submissions("resubmitted", ada=wrong, bob=right)
    rows = run_grade_mocked(source="resubmitted").rows
    assert (rows["ada"]["total"], rows["bob"]["total"]) == ("20", "20")
    assert rows["ada"]["final"] == "no"
