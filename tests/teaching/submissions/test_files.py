"""Unsafe, oversized and damaged submissions are refused."""

import os
from contextlib import ExitStack
from zipfile import ZIP_BZIP2, ZipFile

import pytest

from scenewords.teaching.submissions.roster import read_submissions
from tests.support.cohort import ROOT, build_zip, prefix_paths, write_files
from tests.support.teaching import build_modules, get_tags_by_student, select_or_get_error


def test_refused_submission_does_not_affect_others(read_download, tmp_path, monkeypatch):
    monkeypatch.setattr("scenewords.teaching.submissions.files.MAX_SUBMISSION_BYTES", 10**7)
    with ZipFile(tmp_path / "b.zip", "w", ZIP_BZIP2) as other_method:
        other_method.writestr("histograms.py", "def word_histogram(): 0")
    refusals = {
        "up": (build_zip(build_modules("x") | {"a/../../x": ""}), "outside"),
        "root": (build_zip(build_modules("x") | {"/tmp/x": ""}), "outside"),
        "drive": (build_zip(build_modules("x") | {"C:\\x": ""}), "outside"),
        "bomb": (build_zip(build_modules("x") | {"zeros": bytes(2 * 10**7)}), "limit of 10 MB"),
        "code": (build_zip(build_modules("x") | {"table.py": bytes(3 * 10**6)}), "limit of 2 MB"),
        "cut": (build_zip(build_modules("x"))[:99], "damaged"),
        "method": ((tmp_path / "b.zip").read_bytes(), "no plain zip"),
    }
    selections = read_download(
        {f"{name}.zip": upload for name, (upload, _) in refusals.items()}
        | prefix_paths("ok", build_modules("x"))
    )
    assert get_tags_by_student({"ok": selections["ok"]}) == {"ok": "x"}
    for name, (_, message) in refusals.items():
        assert message in selections[name]


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_symlinks_are_not_followed(tmp_path):
    write_files(tmp_path, prefix_paths("regular", build_modules("x")) | {"file/notes.txt": ""})
    (tmp_path / "directory").symlink_to("regular")
    (tmp_path / "file/histograms.py").symlink_to(ROOT / "solutions/histograms.py")
    os.mkfifo(tmp_path / "file/vocabulary.py")
    with ExitStack() as stack:
        selections = {
            name: select_or_get_error(submission)
            for name, submission in read_submissions(tmp_path, stack).items()
        }
    assert [name for name, attempt in selections.items() if attempt.sources] == ["regular"]
    assert len(selections) == 3
