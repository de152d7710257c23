"""Gradescope's exports and Blackboard's downloads."""

from contextlib import ExitStack

import pytest

from scenewords import ScenewordsError
from scenewords.teaching.submissions.roster import read_submissions
from tests.support.cohort import build_zip, prefix_paths, write_files
from tests.support.sites import build_gradescope_metadata
from tests.support.teaching import build_modules, get_tags_by_student

TIME = "2027-03-12 15:59:01.250000000 -08:00"


def build_export(submissions):
    files = {"submission_metadata.yml": build_gradescope_metadata(submissions)}
    for number in submissions:
        files |= prefix_paths(f"submission_{number}/starter", build_modules(number))
    return files


@pytest.mark.parametrize("directory", [".", "assignment_7_export"])
def test_gradescope_submissions_are_labelled_by_submitters(read_download, directory):
    files = build_export({1: (TIME, ["Ada"]), 2: (TIME, ["Cyrus", "Bo"])})
    assert get_tags_by_student(read_download(prefix_paths(directory, files))) == {
        "Ada Muster_003": "1",
        "Bo Muster_002 + Cyrus Muster_005": "2",
    }


def test_of_two_exports_the_later_submission_counts(read_download):
    earlier = build_export({9: ("2027-03-12 23:00:00 Z", ["Ada"]), 2: (TIME, ["Bo"])})
    later = prefix_paths("assignment_7_export", build_export({3: (TIME, ["Ada"])}))
    files = {"late.zip": build_zip(later)} | prefix_paths("assignment_7_export", earlier)
    assert get_tags_by_student(read_download(files)) == {
        "Ada Muster_003": "3",
        "Bo Muster_002": "2",
    }


def test_metadata_inside_a_submission_names_nobody(read_download):
    files = prefix_paths("ada", build_export({1: (TIME, ["Cyrus"])}))
    assert list(read_download(files | prefix_paths("bo", build_modules(2)))) == ["ada", "bo"]


@pytest.mark.parametrize(
    "text",
    [
        "a: [",
        "",
        "submission_1: {}",
        "!!python/object/apply:os.getcwd []",
        build_gradescope_metadata({1: ("yesterday", ["Ada"])}),
    ],
)
def test_invalid_metadata_is_refused(read_download, text):
    with pytest.raises(ScenewordsError, match=r"submission_metadata\.yml"):
        read_download(build_export({1: (TIME, ["Ada"])}) | {"submission_metadata.yml": text})


@pytest.mark.parametrize("has_receipts", [True, False])
def test_last_blackboard_attempt_counts_with_its_time(tmp_path, has_receipts):
    files = {}
    for user, day in [("a_smith", 5), ("a_smith", 6), ("b_smith", 5), ("40117", 5)]:
        prefix = f"Lab_4_{user}_attempt_2027-01-0{day}-10-00-00"
        files[f"{prefix}_day_{day}.zip"] = build_zip(build_modules(day))
        if has_receipts:
            files[f"{prefix}.txt"] = f"\ufeffName: Zoë (Z) Ng ({user})\r\nAssignment: Lab_4\r\n"
    with ExitStack() as stack:
        submissions = read_submissions(write_files(tmp_path / "all", files), stack)
    assert list(submissions) == ["40117", "a_smith", "b_smith"]
    submission = submissions["a_smith"]
    assert [file.path for file in submission.files] == ["day_6.zip"]
    assert submission.submitted_at == "2027-01-06T10:00:00"
    assert submission.name == ("Zoë (Z) Ng" if has_receipts else "a_smith")
