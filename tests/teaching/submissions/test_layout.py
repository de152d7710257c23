"""Sections and wrapper directories are distinguished from students."""

import pytest

from tests.support.cohort import build_stubs, build_zip, prefix_paths
from tests.support.teaching import build_modules, get_tags_by_student


def test_only_section_directories_are_flattened(read_download):
    files = {
        f"section/s_{user_id}_9{user_id}_a.zip": build_zip(build_modules(user_id))
        for user_id in (1, 2)
    }
    files |= {f"{name}/2027_01_final.zip": build_zip(build_modules(name)) for name in "ab"}
    assert get_tags_by_student(read_download(files)) == {"s_1": "1", "s_2": "2", "a": "a", "b": "b"}


def test_zipped_downloads_of_sections_are_opened(read_download):
    first = build_zip(
        {f"s_{user_id}_9{user_id}_a.zip": build_zip(build_modules(user_id)) for user_id in (1, 2)}
    )
    second = build_zip(
        {f"t_{user_id}_9{user_id}_a.zip": build_zip(build_modules(user_id)) for user_id in (3, 4)}
    )
    submissions = read_download({"submissions.zip": first, "submissions (1).zip": second})
    assert get_tags_by_student(submissions) == {"s_1": "1", "s_2": "2", "t_3": "3", "t_4": "4"}


def test_attempt_directories_are_not_taken_for_students(read_download):
    files = prefix_paths("ada/attempt1", build_modules("no")) | prefix_paths(
        "ada/attempt2", build_modules("x")
    )
    files |= prefix_paths("group1/old", build_stubs()) | prefix_paths(
        "group1/bovw", build_modules("y")
    )
    assert get_tags_by_student(read_download(files)) == {"ada": "x", "group1": "y"}


@pytest.mark.parametrize(
    ("files", "student"),
    [
        (prefix_paths("starter", build_modules("x")) | {"submission.json": "{}"}, "all"),
        (prefix_paths("one/starter", build_modules("x")) | {"one/notebooks/a.ipynb": ""}, "one"),
        (
            {
                "one.zip": build_zip(
                    prefix_paths("starter", build_modules("x")) | {"submission.json": "{}"}
                )
            },
            "one",
        ),
        (
            {
                "one.zip": build_zip(
                    prefix_paths("code", build_modules("x")) | {"README.txt": "", "b/c": ""}
                )
            },
            "one",
        ),
        ({"download.zip": build_zip({"one_1_2_s.zip": build_zip(build_modules("x"))})}, "one_1"),
    ],
)
def test_single_submission_gets_one_label(read_download, files, student):
    assert get_tags_by_student(read_download(files)) == {student: "x"}
