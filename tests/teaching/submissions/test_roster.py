"""Files are assigned to students by their names."""

from contextlib import ExitStack

import pytest

from scenewords import ScenewordsError
from scenewords.teaching.submissions.roster import read_submissions
from tests.support.cohort import build_zip, prefix_paths, write_files
from tests.support.teaching import build_modules, get_tags_by_student


@pytest.mark.parametrize("wrapper", ["", "submissions/", "all/section/"])
def test_canvas_download_is_grouped_by_student(read_download, wrapper):
    files = {
        "a_11_900_broken.zip": "PK",
        "a_11_901_submission.zip": build_zip(prefix_paths("starter", build_modules("old"))),
        "a_11_950_submission-1.zip": build_zip(prefix_paths("code", build_modules("new"))),
        "a_LATE_12_902_my_work_2.zip": build_zip(build_modules("same_name")),
        "b_c_13_903_histograms-2.py": build_modules("loose")["histograms.py"],
        "b_c_13_904_vocabulary.py": "def kmeans(): 0",
        "b_c_13_text.html": "Hello",
        "LATE_anon_x7Qz1_905_submission.zip": build_zip(build_modules("anonymous")),
    }
    selections = read_download({wrapper + name: contents for name, contents in files.items()})
    expected = {"a_11": "new", "a_12": "same_name", "b_c_13": "loose", "anon_x7Qz1": "anonymous"}
    assert get_tags_by_student(selections) == expected
    assert (
        "Graded submission-1.zip/code, and not submission.zip/starter"
        in selections["a_11"].notes[0]
    )
    assert list(selections["b_c_13"].sources) == ["histograms.py", "vocabulary.py"]


def test_moodle_download_is_grouped_by_student(read_download):
    selections = read_download(
        prefix_paths("学生 一_21_assignsubmission_file_", build_modules("first"))
        | {"学生 一_21_assignsubmission_onlinetext_/onlinetext.html": "Hello"}
        | {"Étudiant B_22_assignsubmission_file/submission.zip": build_zip(build_modules("second"))}
        | {"Student C_23_assignsubmission_file_submission.zip": build_zip(build_modules("third"))}
    )
    assert get_tags_by_student(selections) == {
        "学生 一_21": "first",
        "Étudiant B_22": "second",
        "Student C_23": "third",
    }


@pytest.mark.parametrize(
    "names",
    [
        ["hw2_1_40117_ada", "hw2_1_40252_bob", "hw2_2_40388_cy", "hw2_2_40419_di"],
        ["hw2_1_40117_ada", "hw2_1_40252_bob"],
        ["hw2_1_40117_ada", "hw2_2_40388_cy"],
        ["hw2_1_40117_submission", "hw2_1_40252_submission", "hw2_2_40388_submission"],
        ["mon_1_401_ada_hw", "mon_1_402_bob_hw", "tue_2_403_cy_hw", "tue_2_404_di_hw"],
        ["1_40117_ada", "1_40252_bob", "2_40388_cy"],
    ],
)
def test_names_that_resemble_canvas_get_one_row_each(read_download, names):
    submissions = read_download({f"{name}.zip": build_zip(build_modules(name)) for name in names})
    assert get_tags_by_student(submissions) == {name: name for name in names}


@pytest.mark.parametrize(("first", "second"), [("section1", "Section 2"), ("north", "south")])
def test_same_label_in_two_sections_gets_two_rows(read_download, first, second):
    files = {f"{first}/{name}.zip": build_zip(build_modules(f"{name}1")) for name in ("ada", "bob")}
    files |= prefix_paths(f"{second}/ada", build_modules("ada2")) | prefix_paths(
        f"{second}/cy/starter", build_modules("cy2")
    )
    expected = {f"{first}/ada": "ada1", f"{second}/ada": "ada2", "bob": "bob1", "cy": "cy2"}
    assert get_tags_by_student(read_download(files)) == expected


def test_zip_beside_directory_is_separate_only_if_its_work_differs(read_download):
    files = prefix_paths("ada", build_modules("directory")) | {
        "ada.zip": build_zip(build_modules("zip"))
    }
    files |= prefix_paths("bob", build_modules("same")) | {
        "bob.zip": build_zip(prefix_paths("starter", build_modules("same")))
    }
    files |= {"cy/report.pdf": "", "cy.zip": build_zip(build_modules("only")), "cy.rar": ""}
    assert get_tags_by_student(read_download(files)) == {
        "ada": "directory",
        "ada.zip": "zip",
        "bob": "same",
        "cy": "only",
    }


def test_names_that_differ_only_in_normalization_are_refused(tmp_path):
    names = ["Zo\N{LATIN SMALL LETTER E WITH DIAERESIS}", "Zoe\N{COMBINING DIAERESIS}"]
    write_files(
        tmp_path,
        {"all.zip": build_zip({f"{name}.zip": build_zip(build_modules("x")) for name in names})},
    )
    with ExitStack() as stack, pytest.raises(ScenewordsError, match="Zoë"):
        read_submissions(tmp_path / "all.zip", stack)


def test_other_names_are_labels_verbatim(read_download):
    files = {f"cs_101_2027_{name}.zip": build_zip(build_modules(name)) for name in "abc"}
    files |= (
        prefix_paths("007", build_modules("d"))
        | prefix_paths("starter", build_modules("e"))
        | {".DS_Store": ""}
    )
    files |= {"f.g@example.org.zip": build_zip(build_modules("f"))}
    expected = {f"cs_101_2027_{name}": name for name in "abc"}
    assert get_tags_by_student(read_download(files)) == expected | {
        "007": "d",
        "starter": "e",
        "f.g@example.org": "f",
    }
