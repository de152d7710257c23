"""`release` and `grade` follow the instructor's workspace, and preserve the instructor's files."""

import csv
import json
import shutil
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

from scenewords import ScenewordsError
from scenewords.course.workspace import initialize_workspace
from scenewords.grading.cases import deserialize_pack
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.release.contents import collect_student_files
from scenewords.teaching.release.leak_check import find_leaks
from scenewords.teaching.release.stubs import generate_stubs, reject_starter_docstring_edits
from tests.support.cohort import build_zip
from tests.support.commands import run_module
from tests.support.files import create_symlink


@pytest.fixture
def workspace(cli, tmp_path, monkeypatch):
    root = tmp_path / "course"
    initialize_workspace(root)
    (root / "assignment.toml").write_text("lessons = [0]")
    monkeypatch.chdir(root)
    return root


def replace_text(name, old, new):
    text = Path(name).read_text(encoding="utf-8")
    assert old in text
    Path(name).write_text(text.replace(old, new, 1), encoding="utf-8")


def add_markdown(text, tags=()):
    path = Path("notebooks/00_start.ipynb")
    notebook = json.loads(path.read_bytes())
    notebook["cells"].append({"cell_type": "markdown", "metadata": {"tags": tags}, "source": text})
    path.write_text(json.dumps(notebook))


def create_files(files):
    for name, contents in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(contents)


def test_linked_files_are_released(workspace):
    linked = {
        "notebooks/figures/a b.png": b"\x89PNG",
        "images/b.svg": b"<svg/>",
        "notebooks/slides.pdf": b"%PDF",
        "notes/extra.md": b"![nested](c.jpg)",
        "notes/c.jpg": b"\xff\xd8",
    }
    create_files(linked | {"notebooks/unlinked.png": b"", "notebooks/answer.png": b""})
    add_markdown(
        "![a](figures/a%20b.png 'title') <img width=9 src='../images/b.svg'> [slides][1] "
        "[more](../notes/extra.md#top) [web](https://example.org/x.png) [top](#top) "
        "[later](./07_floating_search.ipynb#end) [code](../starter/) $f[i](x)$ `![b](no.png)`"
        "\n\n[1]: slides.pdf"
    )
    add_markdown("![only for markers](answer.png)", ["model-answer", "q0.1"])
    assignment = read_assignment()
    files = collect_student_files(assignment, {})
    assert linked.items() <= files.items()
    assert not {"notebooks/unlinked.png", "notebooks/answer.png"} & files.keys()
    assert not list(find_leaks({name: files[name] for name in linked}, assignment))


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("missing.png", "does not exist"),
        ("../../outside.png", "outside the workspace"),
        ("/images/a.png", "outside the workspace"),
        ("file:///images/a.png", "outside the workspace"),
        ("../solutions/roc.py", "not for students"),
        ("../starter/roc.py", "not for students"),
        ("../secret-seed.txt", "not for students"),
        ("../.env", "not for students"),
        ("../grades/grades.csv", "not for students"),
        ("../notebooks/09_gaussian_scenes.ipynb", "outside this assignment"),
    ],
)
def test_invalid_link_is_rejected_by_name(workspace, link, cause):
    names = ["../outside.png", "secret-seed.txt", ".env", "grades/grades.csv", "grades/.records/a"]
    create_files(dict.fromkeys(names, b"1"))
    add_markdown(f'<a href="{link}">file</a>')
    with pytest.raises(ScenewordsError, match=f"00_start.*{Path(link).name}.*{cause}"):
        collect_student_files(read_assignment(), {})


def test_symbolic_link_to_solutions_is_rejected(workspace):
    create_symlink(Path("notebooks/figure.png"), workspace / "solutions/roc.py")
    add_markdown("![figure](figure.png)")
    with pytest.raises(ScenewordsError, match="not for students"):
        collect_student_files(read_assignment(), {})


def test_scan_finds_solutions_in_linked_files(workspace):
    source = Path("solutions/roc.py").read_text(encoding="utf-8")
    files = {
        "notes/a.txt": source.encode("utf-16"),
        "notes/b.zip": build_zip({"code.py": source}),
        "notes/c.tar.gz": b"",
    }
    findings = " ".join(find_leaks(files, read_assignment()))
    assert all(name in findings for name in files)


def test_docstring_edit_counts_in_solutions_and_is_rejected_in_starter(workspace):
    replace_text("starter/baselines.py", "You may", "In Vision 101 you may")
    with pytest.raises(ScenewordsError, match="docstring of tiny_image"):
        reject_starter_docstring_edits(read_assignment())
    replace_text("solutions/baselines.py", "You may", "In Vision 101 you may")
    reject_starter_docstring_edits(read_assignment())
    assert b"In Vision 101" in collect_student_files(read_assignment(), {})["starter/baselines.py"]


def test_solution_without_markers_is_rejected(workspace):
    for marker in ("    # BEGIN SOLUTION\n", "    # END SOLUTION\n"):
        replace_text("solutions/baselines.py", marker, "")
    with pytest.raises(ScenewordsError, match=r"baselines\.py lacks"):
        generate_stubs(read_assignment())


def test_assignment_file_selects_its_workspace(workspace, tmp_path, monkeypatch):
    replace_text("solutions/baselines.py", "You may", "In Vision 101 you may")
    monkeypatch.chdir(tmp_path)
    assert read_assignment(workspace / "assignment.toml").solutions == workspace / "solutions"
    initialize_workspace(tmp_path / "other")
    monkeypatch.chdir(tmp_path / "other")
    with pytest.raises(ScenewordsError, match="solutions differ"):
        read_assignment(workspace / "assignment.toml")


@pytest.mark.parametrize("name", ["rubric.md", "model-answers.md", "student.zip"])
def test_release_rejects_foreign_file(workspace, cli, name):
    create_files({f"out/{name}": b"mine"})
    process = cli("release", "--out", "missing/../out")
    assert process.status == 1
    assert name in process.err
    assert [path.read_bytes() for path in Path("out").iterdir()] == [b"mine"]


@pytest.mark.slow
def test_release_replaces_only_unedited_outputs(workspace, cli):
    assert cli("release", "--out", "out").status == 0
    Path("out/.generated.json").unlink()  # As earlier versions left the directory.
    assert cli("release", "--out", "out").status == 0
    Path("assignment.toml").write_text("lessons = [0]\ntitle = 'Second'")
    assert cli("release", "--out", "out").status == 0
    replace_text("out/rubric.md", "Second", "Edited")
    assert "rubric.md" in cli("release", "--out", "out").err
    assert "Edited" in Path("out/rubric.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_release_rejects_stubs_that_do_not_load(workspace, cli):
    Path("solutions/tools.py").write_text("SCALE = 1")
    replace_text("solutions/baselines.py", "import numpy", "from .tools import SCALE\nimport numpy")
    assert "does not load" in cli("release", "--out", "out").err


@pytest.mark.slow
def test_edited_behaviour_reaches_every_output(workspace, cli, tmp_path):
    Path("assignment.toml").write_text("lessons = [2]")
    shutil.copytree("solutions", "class/original")
    run_grade = ["grade", "class", "--out", "grades", "--unconfined"]
    cli(*run_grade)
    replace_text("solutions/histograms.py", "/ max(len(words), 1)", "* 2 / max(len(words), 1)")
    shutil.copytree("solutions", "class/edited")

    process = cli("release", "--out", "out")
    assert process.status == 0, process.err
    with ZipFile("out/gradescope.zip") as archive:
        assert b"* 2 / max" in archive.read("solutions/histograms.py")
        cases = deserialize_pack(archive.read("course/packs/word_histogram.pack"))
    assert {round(case.expected.sum()) for case in cases if case.is_hidden} - {0} == {2}
    with ZipFile("out/student.zip") as archive:
        names = [name for name in archive.namelist() if "/precomputed/" in name]
        results = [np.load(BytesIO(archive.read(name)))["arr_0"] for name in names]
    assert any(array.ndim == 2 and np.allclose(array.sum(axis=1), 2) for array in results)

    student_copy = tmp_path / "student"
    shutil.unpack_archive("out/student.zip", student_copy)
    for name, status in [("edited", 0), ("original", 1)]:
        options = ["word_histogram", "--submission", workspace / "class" / name]
        assert run_module("scenewords", "check", *options, cwd=student_copy).returncode == status

    cli(*run_grade)
    with Path("grades/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        points = {row["student"]: float(row["word_histogram"]) for row in csv.DictReader(file)}
    assert points == {"edited": 10, "original": 0}


@pytest.mark.parametrize(
    ("member", "is_replaced"), [("scenewords/course/released.json", True), ("notes.txt", False)]
)
def test_release_recognises_the_zip_of_version_0_1(workspace, cli, member, is_replaced):
    contents = build_zip({member: "{}"})
    create_files({"out/student.zip": contents})
    assert (cli("release", "--out", "out").status == 0) == is_replaced
    assert (Path("out/student.zip").read_bytes() != contents) == is_replaced
