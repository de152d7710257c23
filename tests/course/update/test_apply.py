"""`scenewords update` on a copy of a small release."""

import json
import os
import signal
from pathlib import Path

import pytest

from scenewords.course.update.apply import update_copy
from scenewords.course.update.snapshot import SNAPSHOT_FILE, Snapshot
from scenewords.utils import storage
from tests.support.cohort import build_zip, prefix_paths, write_files
from tests.support.releases import (
    MODULE,
    build_lesson_cells,
    encode_notebook,
    number_cells,
    solve_exercise,
)

NOTEBOOK = "notebooks/00_start.ipynb"
WORK = solve_exercise(MODULE, "l1", "return 1")
CORRECTED = MODULE.replace("Sum the", "Add the")
MERGED = WORK.replace("Sum the", "Add the").encode()


def build_release(release_time, files=frozendict(), **identity):
    identity = {"title": "Norms", "lessons": ["00_start"], "id": ""} | identity
    texts = {
        "README.md": "# Norms",
        "course/release.json": json.dumps({"assignment": identity}),
        "scenewords/module.py": "version = 1",
        "starter/norms.py": MODULE,
        NOTEBOOK: encode_notebook(number_cells(build_lesson_cells())).decode(),
    }
    release = {name: text.encode() for name, text in (texts | files).items()}
    return release | {SNAPSHOT_FILE: Snapshot.from_files(release, release_time).to_json()}


FIRST = build_release(1, {"scenewords/removed.py": "", "data.csv": "1"})
SECOND = build_release(
    2,
    {
        "scenewords/module.py": "version = 2",
        "starter/norms.py": CORRECTED,
        NOTEBOOK: FIRST[NOTEBOOK].decode().replace("lenght", "length"),
        "data.csv": "2",
    },
    title="Norms, corrected",
)


def read_tree():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def run_update(cli, tmp_path, monkeypatch):
    """Return a function that updates the current directory, a copy of FIRST with some work."""
    notebook = FIRST[NOTEBOOK].replace(b"size = 3", b"size = 30")
    work = {"starter/norms.py": WORK, "starter/mine.py": "1", "notes.txt": "2", NOTEBOOK: notebook}
    monkeypatch.chdir(write_files(tmp_path / "copy", FIRST | work))

    def run_update(files, *options):
        (tmp_path / "new.zip").write_bytes(build_zip(files))
        return cli("update", tmp_path / "new.zip", *options)

    return run_update


@pytest.mark.parametrize("directory", ["", "student"])
def test_update_keeps_work_and_a_second_run_changes_nothing(run_update, directory):
    before = read_tree()
    files = prefix_paths(directory, SECOND) if directory else SECOND
    assert run_update(files).status == 0
    after = read_tree()
    assert after["starter/norms.py"] == MERGED
    assert b"size = 30" in after[NOTEBOOK]
    assert b"length" in after[NOTEBOOK]
    for name in SECOND.keys() - {"starter/norms.py", NOTEBOOK}:
        assert after[name] == SECOND[name]
    for name in ("starter/norms.py", NOTEBOOK):
        assert after[f"updates/1/{name}.old"] == before[name]
    assert (after["starter/mine.py"], after["notes.txt"]) == (b"1", b"2")
    assert "scenewords/removed.py" not in after
    assert "up to date" in run_update(files).out
    assert read_tree() == after


def test_unpacked_release_is_accepted(run_update, cli, tmp_path):
    assert cli("update", write_files(tmp_path / "unpacked", SECOND)).status == 0
    assert read_tree()["starter/norms.py"] == MERGED


def test_edited_data_file_is_kept_and_named(run_update):
    Path("data.csv").write_text("mine")
    assert "data.csv" in run_update(SECOND).out
    assert (read_tree()["data.csv"], read_tree()["updates/1/data.csv.new"]) == (b"mine", b"2")


def test_module_with_a_syntax_error_is_merged_by_a_later_run(run_update):
    Path("starter/norms.py").write_text("def (")
    assert "starter/norms.py: not updated" in run_update(SECOND).out
    after = read_tree()
    assert "starter/norms.py: not updated" in run_update(SECOND).out
    assert read_tree() == after
    write_files(Path(), {"starter/norms.py": WORK})
    assert "Check" not in run_update(SECOND).out
    assert read_tree()["starter/norms.py"] == MERGED


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (build_release(2, title="Kernels", lessons=["01_vocabulary"]), '"Kernels" (lessons 01)'),
        (build_release(2, id="resit"), "id resit"),
        (build_release(0.5), "earlier release"),
        (SECOND | {"run_autograder": b""}, "not the student.zip"),
        ({"submission.json": b"{}"}, "not the student.zip"),
        (SECOND | {"../outside.py": b""}, "outside your copy"),
    ],
)
def test_wrong_zip_is_refused(run_update, files, cause):
    before = read_tree()
    result = run_update(files)
    assert result.status == 1
    assert cause in result.err
    assert read_tree() == before


@pytest.mark.parametrize("rename_count", range(9))
def test_failed_update_loses_nothing_and_can_be_repeated(run_update, monkeypatch, rename_count):
    remaining = iter(range(rename_count))

    def rename_path(source, target):
        if next(remaining, None) is None:
            raise KeyboardInterrupt
        return source.replace(target)

    with monkeypatch.context() as patch:
        patch.setattr(storage, "rename_path", rename_path)
        run_update(SECOND)
    assert b"return 1" in read_tree()["starter/norms.py"]
    assert "Check" not in run_update(SECOND).out
    after = read_tree()
    assert (after["starter/norms.py"], after[SNAPSHOT_FILE]) == (MERGED, SECOND[SNAPSHOT_FILE])
    assert len(json.loads(after[NOTEBOOK])["cells"]) == len(build_lesson_cells())
    assert b"size = 30" in after[NOTEBOOK]


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send SIGINT to one process")
def test_ctrl_c_cannot_leave_half_a_toolkit(tmp_path, monkeypatch):
    def rename_path(source, target):
        os.kill(os.getpid(), signal.SIGINT)
        return source.replace(target)

    monkeypatch.setattr(storage, "rename_path", rename_path)
    monkeypatch.chdir(write_files(tmp_path / "copy", FIRST))
    handler = signal.getsignal(signal.SIGINT)
    update_copy(Path.cwd(), write_files(tmp_path / "new", SECOND))
    assert read_tree() == SECOND
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize(
    "marker",
    [
        {"course/release.json": b'{"graded_lessons": ["00_start"]}'},
        {"scenewords/course/released.json": b'{"graded": ["00_start"]}'},
    ],
)
def test_copy_of_an_earlier_version_is_updated(run_update, tmp_path, marker):
    names = (SNAPSHOT_FILE, "course/release.json")
    original = {name: FIRST[name] for name in FIRST.keys() - names} | marker
    for name in names:
        Path(name).unlink()
    write_files(Path(), marker)
    assert "--original" in run_update(SECOND).out
    assert read_tree()["starter/norms.py"] == MERGED
    assert "scenewords/removed.py" not in read_tree()

    (tmp_path / "old.zip").write_bytes(build_zip(original))
    assert "Check" not in run_update(SECOND, "--original", tmp_path / "old.zip").out
    assert b"size = 30" in read_tree()[NOTEBOOK]
    assert b"length" in read_tree()[NOTEBOOK]
