import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


def read_result(directory):
    return json.loads(Path(directory, "result.json").read_text())


def test_default_run_uses_and_names_the_synthetic_sample(cli):
    process = cli("run")
    assert process.status == 0
    assert "synthetic" in process.out
    assert "scenewords data fetch scenes15" in process.out
    result = read_result("runs/classic-sample")
    assert result["dataset"] == "sample"
    assert result["n_train"] == 600
    assert result["n_test"] == 400
    assert 0.75 < result["accuracy"] < 0.95
    assert np.sum(result["confusion"], axis=1).tolist() == [40] * len(result["classes"])
    assert Path("runs/classic-sample/report.html").exists()

    cli("run", "tiny", "--no-report")
    assert 0.2 < read_result("runs/tiny-sample")["accuracy"] < result["accuracy"] - 0.15


@pytest.mark.real_data("scenes15")
@pytest.mark.slow
def test_classic_on_scenes15_is_accurate_and_repeatable(cli):
    for out in "ab":
        assert "training file: 11" in cli("run", "--no-cache", "--no-report", "--out", out).out
    result = read_result("a")
    assert result["dataset"] == "scenes15"
    assert result["n_train"] == 1500
    assert result["n_test"] == 2974
    assert result["accuracy"] >= 0.67
    np.testing.assert_equal(dict(np.load("a/model.npz")), dict(np.load("b/model.npz")))


@pytest.mark.vlfeat
def test_sift_back_ends_give_the_same_confusion_matrix(cli, split_directory):
    for sift in ("numba", "vlfeat"):
        cli(
            "run",
            "--data",
            split_directory,
            "--set",
            f"sift={sift}",
            "--set",
            "words=12",
            "--out",
            sift,
        )
    assert read_result("vlfeat")["params"]["sift"] == "vlfeat"
    assert read_result("vlfeat")["confusion"] == read_result("numba")["confusion"]


def test_run_overwrites_another_only_with_out(cli, split_directory):
    for _ in range(2):
        cli("run", "tiny", "--data", split_directory)
    first, second = sorted(Path("runs").iterdir())
    cli("run", "--data", split_directory, "--no-report", "--out", first)
    assert read_result(first)["recipe"] == "classic"
    assert read_result(second)["recipe"] == "tiny"
    assert not (first / "report.html").exists()


def test_predict_labels_readable_images_and_reports_others(cli, split_directory):
    cli("run", "--data", split_directory, "--no-report", "--out", "out")
    (split_directory / "train/forest/broken.jpg").write_text("no image")
    process = cli(
        "predict",
        "out/model.npz",
        split_directory / "train/coast/00.png",
        split_directory / "train/forest",
    )
    assert [line.split("\t")[1] for line in process.out.splitlines()] == ["coast"] + ["forest"] * 8
    assert process.status == 1
    assert "broken.jpg: it is damaged" in process.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run clasic", "Did you mean 'classic'"),
        ("run --set wrods=5", "Did you mean 'words'"),
        ("run --set words", "KEY=VALUE"),
        ("run --set words=2.5", "an integer"),
        ("run --set C=nan", "C must be a number"),
        ("run --set fast=maybe", "true or false"),
        ("run --seed -1", "seed must be"),
        ("run tiny --set encoding=histogram", "histogram needs a descriptor for each patch"),
        ("run --set vocabulary=floating", "from 2 to 64 words here, not 200"),
        ("run realtime --set descriptor=edges --set words=8", "'words' has no effect"),
        ("run realtime --data DATA --set per_image=2", "400 candidates from 48 sampled"),
        ("run realtime --data DATA --set shrink=16", "needs 112 x 112"),
        ("run tiny --set words=5", "'words' has no effect"),
        ("run --impl nowhere", "no directory 'nowhere'"),
        ("run --data scenes", "Did you mean 'scenes15'"),
        ("run --data roads", "scenewords data fetch roads"),
        ("run --data DATA --set words=9999", "9,999 words from 2,904 sampled"),
        ("run --data DATA --set size=40", "too small: it is read as 96 x 96"),
        ("run tiny --data DATA --set k=99", "more than the 24 training images"),
        ("run --data DATA --folds 1", "folds must be from 2 to 36"),
        ("predict missing.npz DATA", "missing.npz"),
        ("data fetch termal", "Did you mean 'thermal'"),
        ("data fetch poznan --from missing.zip", "no file missing.zip"),
    ],
)
def test_invalid_input_gives_a_one_line_error(cli, split_directory, arguments, cause):
    process = cli(*(split_directory if word == "DATA" else word for word in arguments.split()))
    assert process.status == 1
    assert len(process.err.splitlines()) == 1
    assert cause in process.err
    assert not Path("runs").exists()


@pytest.mark.parametrize("partition", ["train", "test"])
def test_run_rejects_an_invalid_image_by_name(cli, split_directory, partition):
    invalid_path = split_directory / partition / "coast/bad.png"
    invalid_path.write_bytes(b"")
    assert "bad.png: it is damaged" in cli("run", "--data", split_directory).err
    Image.new("L", (9, 300)).save(invalid_path)
    assert "bad.png is too small" in cli("run", "--data", split_directory).err


@pytest.mark.parametrize(
    ("fixture_name", "options", "is_suggested"),
    [
        ("dataset_directory", [], True),
        ("dataset_directory", ["--folds", 4], False),
        ("split_directory", [], False),
    ],
)
def test_small_holdout_suggests_folds(cli, request, fixture_name, options, is_suggested):
    directory = request.getfixturevalue(fixture_name)
    process = cli("run", "tiny", "--data", directory, "--no-report", *options)
    assert process.status == 0
    assert ("Only 9 images were tested" in process.out) == is_suggested
    assert ("--folds 4" in process.out) == is_suggested


def test_version_is_that_of_the_installed_distribution(cli):
    process = cli("--version")
    assert (process.status, process.out) == (0, f"scenewords {version('scenewords')}\n")


def test_unencodable_character_is_escaped():
    command = [sys.executable, "-m", "scenewords", "data", "list"]
    output = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert rb"Pozna\u0144" in output


def test_help_does_not_load_the_numerical_stack():
    command = [sys.executable, "-X", "importtime", "-m", "scenewords", "--help"]
    process = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "predict" in process.stdout
    assert "numpy" not in process.stderr


@pytest.mark.slow
def test_submit_does_not_load_the_url_grammar(workspace):
    command = [sys.executable, "-X", "importtime", "-m", "scenewords", "submit"]
    process = subprocess.run(command, cwd=workspace, capture_output=True, text=True, check=True)
    assert "jsonschema" in process.stderr
    assert "rfc3987_syntax.syntax_helpers" not in process.stderr


@pytest.mark.slow
def test_reproduce_prints_every_row_beside_the_paper(cli, dataset_directory):
    process = cli("reproduce", "infrared", "--data", dataset_directory)
    rows = [line.split(" | ") for line in process.out.splitlines() if line.startswith("| ")]
    assert process.status == 0
    assert len(rows) == 16
    assert rows[10][:2] == ["| RTV", "92.7%"]
    assert "different data" in process.out
    assert "The best method" in process.out
