"""`scenewords grade`, from the command to its files."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import scenewords
from scenewords.grading.cases import read_pack
from scenewords.teaching import sandbox
from scenewords.teaching.hidden_grader import HiddenCaseGrader
from tests.support.cohort import (
    build_answered_notebook,
    build_lookup_table_sources,
    build_solved_sources,
    build_sources_with_answers,
    build_sources_with_body,
    build_zip,
    prefix_paths,
    write_class_download,
    write_files,
)
from tests.support.course import COURSE
from tests.support.teaching import get_totals, read_grade_rows, read_output, write_submissions

INJECTION_TEXT = "=1+1 <img src=x onerror=alert(1)>"
LEAKING_BODY = (
    "assert len(args[0]) != 29 or {} == args[0].tolist(), f'saw {{args[0]}}'; return solved(*args)"
)


def test_grading_manual_scoring_and_regrading_end_to_end(run_grade, monkeypatch):
    stretched = build_sources_with_answers(word_histogram="wrong_stretched_bins")
    notebook = {
        "02_histograms.ipynb": build_answered_notebook(
            "02_histograms", INJECTION_TEXT, data="scenes15"
        )
    }
    download = {
        "007.zip": build_zip(build_solved_sources() | notebook),
        f"{INJECTION_TEXT}.zip": build_zip(
            build_sources_with_body("word_histogram", f"raise ValueError({INJECTION_TEXT!r})")
        ),
        "b.zip": build_zip(stretched | {"02_histograms.ipynb": "{"}),
        "c.zip": build_zip(stretched),
        "d.pdf": "",
    }
    Path("all.zip").write_bytes(build_zip(download))
    result = run_grade(source="all.zip")
    assert get_totals(result) == {"007": 20, f"'{INJECTION_TEXT}": 10, "b": 10, "c": 10, "d": 0}
    columns = ["student", "status", "total", "nearest_words", "word_histogram"]
    assert list(result.rows["b"])[:5] == columns
    assert (result.rows["d"]["status"], result.rows["007"]["data"]) == ("no code", "scenes15")
    assert "not a notebook" in result.rows["b"]["note"]
    assert (
        Path("out/code/007/histograms.py").read_bytes()
        == build_solved_sources()["histograms.py"].encode()
    )
    assert "lowest word to its highest" in read_output("feedback/b.html")
    assert re.search(
        r"(?s)teach again.*?>2</td>.*?lowest word.*?>1</td>", read_output("report.html")
    )
    pages = [*Path("out").glob("*.html"), *Path("out/feedback").iterdir()]
    assert len(pages) == 3 + 5
    assert not [path for path in pages if "<img src=x" in path.read_text(encoding="utf-8")]
    [first, _] = re.findall(
        r'(?s)data: scenes15.*?&lt;img.*?src="(.*?)"', read_output("answers.html")
    )
    assert Path("out", first).read_bytes().startswith(b"\x89PNG")

    scores = read_output("marks.csv").replace("\n007,,,,", "\n007,1,0.5,-3,Well put")
    scores = scores.replace(
        "\nb,,", "\nb,0,0"
    )  # The answers in a damaged notebook need scores too.
    Path("out/marks.csv").write_text(scores)
    Path("out/grades.csv").write_text("my edits")
    Path("assignment.toml").write_text("lessons = [2]\npoints.nearest_words = 5")
    with monkeypatch.context() as patch:
        # Neither manual scores nor points need the code to run.
        patch.delattr(HiddenCaseGrader, "grade_sources")
        assert get_totals(run_grade(source="all.zip"))["007"] == 15 + 1.5 - 3
    assert read_output("grades-edited-1.csv") == "my edits"
    assert "Well put" in read_output("feedback/007.html")

    write_submissions(b=build_solved_sources(), late=build_solved_sources())
    Path("book.csv").write_text("Name,Grade\n7,\nB,\n")
    result = run_grade("--gradebook", "book.csv")
    assert "3 are graded already, and 2 are to do" in result.out
    assert [get_totals(result)[student] for student in ("007", "b", "c", "late")] == [
        13.5,
        15,
        5,
        15,
    ]
    assert read_output("gradebook-filled.csv") == "Name,Grade\n7,13.5\nB,15\n"

    repeated = run_grade(source="all.zip")
    assert get_totals(repeated) == get_totals(result)
    assert "later work of b" in repeated.out
    write_files(
        Path("later"),
        {"007.zip": build_zip({"a.ipynb": build_answered_notebook("02_histograms", "Better")})},
    )
    row = run_grade(source="later").rows["007"]
    assert row["total"] == "12"
    assert "again: q2.1, q2.2" in row["note"]
    Path("assignment.toml").unlink()
    assert "--assignment" in run_grade().err


def test_hidden_cases_detect_a_lookup_table_and_do_not_leak(run_grade):
    visible_words = read_pack(COURSE, "word_histogram")[3].args["words"].tolist()
    imports_reference = build_sources_with_body(
        "nearest_words", "from local_clustering import nearest_centres as f; f(*args, 1)"
    )
    imports_reference["local_clustering.py"] = (
        "def nearest_centres(*args): raise NotImplementedError"
    )
    write_submissions(
        table=build_lookup_table_sources(),
        leaking=build_sources_with_body("word_histogram", LEAKING_BODY.format(visible_words)),
        imports_reference=imports_reference,
    )
    assert scenewords.check("word_histogram", "student work/table")
    assert get_totals(run_grade()) == {"table": 10, "leaking": 15, "imports_reference": 10}
    assert "table of stored answers" in read_output("feedback/table.html")
    assert "hidden case" in read_output("feedback/leaking.html")
    assert "saw" not in read_output("feedback/leaking.html")
    assert "Judged with a correct" not in read_output("feedback/imports_reference.html")


@pytest.mark.slow
def test_submission_timeout_preserves_points_of_other_exercises(run_grade):
    Path("assignment.toml").write_text("lessons = [2]\nlimits.minutes = 0.1")
    slow_sources = build_sources_with_body(
        "nearest_words", "import time; time.sleep(2); return solved(*args)"
    )
    write_submissions(a=slow_sources, b=build_solved_sources())
    assert get_totals(run_grade()) == {"a": 10, "b": 20}
    assert "running out of time" in read_output("feedback/a.html")


def test_missing_bubblewrap_requires_unconfined_option(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    sandbox.build_bubblewrap_command.cache_clear()
    Path("assignment.toml").write_text("lessons = [2]")
    write_submissions(a=build_solved_sources(), b={"notes.txt": ""})
    refused = cli("grade", "student work", "--out", "out")
    assert (refused.status, Path("out").exists()) == (1, False)
    assert re.search("bubblewrap.*--unconfined", refused.err)
    assert cli("grade", "student work", "--out", "out", "--unconfined").status == 0
    assert read_grade_rows(Path("out/grades.csv"))["a"]["total"] == "20"


def test_limits_that_the_solutions_cannot_meet_stop_the_run(run_grade):
    Path("assignment.toml").write_text("lessons = [2]\nlimits.minutes = 0")
    write_submissions(a=build_solved_sources(), b=build_solved_sources())
    result = run_grade()
    assert (result.status, result.rows) == (1, {})
    assert "Even the solution" in result.err


@pytest.mark.slow
@pytest.mark.bubblewrap
def test_interrupted_run_resumes_and_grades_every_profile_correctly(tmp_path):
    expected, _ = write_class_download(tmp_path / "submissions.zip", 24)
    (tmp_path / "assignment.toml").write_text("limits.seconds = 5")
    command = [sys.executable, "-m", "scenewords", "grade", "submissions.zip", "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path) as first:
        records = tmp_path / "out" / ".records"
        while sum(b'"share"' in path.read_bytes() for path in records.glob("*.json")) < 5:
            assert first.poll() is None
            time.sleep(0.1)
        first.send_signal(signal.SIGINT)
    assert first.returncode == 130
    assert b"are graded already" in subprocess.check_output(command, cwd=tmp_path)
    rows = read_grade_rows(tmp_path / "out" / "grades.csv")
    actual = {student: (row["status"], float(row["total"])) for student, row in rows.items()}
    assert actual == {student: outcome[1:] for student, outcome in expected.items()}


@pytest.mark.slow
@pytest.mark.bubblewrap
def test_dask_cluster_runs_grading_tuning_and_studies(run_grade, cli, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    from scenewords.vision.datasets.synthetic import render_scene
    from scenewords.vision.studies import infrared

    write_submissions(
        a=build_solved_sources(),
        b=build_sources_with_answers(word_histogram="wrong_empty"),
        c=prefix_paths("x", build_solved_sources()),
    )
    for name in ("coast", "forest"):
        (tmp_path / "images" / name).mkdir(parents=True)
        for number in range(10):
            render_scene(name, number).resize((96, 96)).save(f"images/{name}/{number}.png")
    methods = {name: infrared.METHODS[name] for name in ("EDH", "GP-DC", "D-SIFT")}
    monkeypatch.setattr(infrared, "METHODS", methods)
    monkeypatch.setattr(infrared, "EXTRA_METHODS", {})
    jobs = [
        ("run", "--data", "images", "--set", "words=20", "--no-cache", "--out", "run"),
        ("reproduce", "infrared", "--data", "images"),
    ]
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:

        def count_tasks():
            groups = cluster.scheduler.task_prefixes.values()
            return sum(group.state_counts["memory"] for group in groups)

        scheduler_options = "--scheduler", cluster.scheduler_address
        assert get_totals(run_grade(*scheduler_options)) == {"a": 20, "b": 17, "c": 20}
        assert count_tasks() >= 3
        for job in jobs:
            before = count_tasks()
            remote_result = cli(*job, *scheduler_options)
            assert count_tasks() > before
            assert (remote_result.status, remote_result.out) == (0, cli(*job).out), (
                remote_result.err
            )
