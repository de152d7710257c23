"""One directory of modules is selected from each submission."""

import pytest

from tests.support.cohort import build_stubs, build_zip, prefix_paths
from tests.support.teaching import build_modules, get_tags_by_student


@pytest.mark.parametrize(
    "files",
    [
        prefix_paths("starter", build_modules("x"))
        | prefix_paths("starter - Copy", build_modules("no")),
        prefix_paths("attempt10", build_modules("x"))
        | prefix_paths("attempt9", build_modules("no")),
        prefix_paths("mine", build_modules("x")) | prefix_paths("starter", build_stubs()),
        prefix_paths("starter", build_modules("x"))
        | {"starter/histograms (1).py": build_modules("no")["histograms.py"]},
        build_modules("no") | {"histograms (2).py": build_modules("x")["histograms.py"]},
        prefix_paths(
            "starter", build_stubs() | {"histograms (1).py": build_modules("x")["histograms.py"]}
        ),
        build_modules("x") | {"histograms - Copy.py": build_modules("no")["histograms.py"]},
        {"hw\\starter\\Histograms.py": build_modules("x")["histograms.py"]},
        prefix_paths("a/b/c", build_modules("x"))
        | prefix_paths("env/lib/site-packages/z", build_modules("no")),
        prefix_paths("a", build_modules("x"))
        | prefix_paths("a/.ipynb_checkpoints", build_modules("no")),
        {
            "a.zip": build_zip({"b.zip": build_zip(build_modules("x"))}),
            "data/stray.zip": "not a zip",
        },
    ],
)
def test_highest_ranked_attempt_is_selected(read_download, files):
    assert get_tags_by_student(
        read_download({"s.zip": build_zip(files), "t.zip": build_zip(build_modules("y"))})
    ) == {"s": "x", "t": "y"}


def test_selection_neither_mixes_directories_nor_takes_the_reference(read_download):
    mixed = prefix_paths("old", build_modules("no")) | {
        "starter/histograms.py": build_modules("x")["histograms.py"]
    }
    clone = prefix_paths("solutions", build_modules("no")) | prefix_paths("starter", build_stubs())
    selections = read_download({"mixed.zip": build_zip(mixed), "clone.zip": build_zip(clone)})
    assert list(selections["mixed"].sources) == ["histograms.py"]
    assert b"still to do" in selections["clone"].sources["histograms.py"]


def test_exercises_in_an_unknown_module_are_noted(read_download):
    files = build_stubs() | {"histograms_final.py": build_modules("x")["histograms.py"]}
    selections = read_download(prefix_paths("s", files) | prefix_paths("t", files))
    assert "histograms_final.py has exercises too" in selections["s"].notes[0]


def test_helper_modules_are_included(read_download):
    files = build_modules("x") | {"myTools.py": "", "more/extra.py": "", "notes.txt": ""}
    selections = read_download(prefix_paths("s", files) | prefix_paths("t", files))
    assert set(selections["s"].sources) == set(files) - {"notes.txt"}
