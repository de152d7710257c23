"""Grading an entry: its images, its limits, and what its author is told."""

import json
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest

from scenewords.course.loading import serialize_release
from scenewords.grading.worker_process import WorkerProcess
from scenewords.notebook.lessons import challenge_data
from scenewords.runtime.worker.loader import read_sources
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.challenge.grader import ChallengeGrader
from scenewords.teaching.sandbox import BubblewrapProcess
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.datasets.registry import load_dataset
from tests.support.challenge import FAST_SETTINGS, HONEST_ENTRY, create_table_entry
from tests.support.paths import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("challenge")]

ENTRY_TEMPLATE = """
import numpy as np
def train_model(images, labels):
    {}
def predict_labels(model, images):
    return {}
"""


def write_assignment(directory, settings=FAST_SETTINGS, seed=1):
    (directory / "secret-seed.txt").write_text(str(seed))
    (directory / "assignment.toml").write_text(f"lessons = [14]\n{settings}")
    return read_assignment(directory / "assignment.toml")


def grade_entry(grader, source, **settings):
    grader = replace(grader, settings=grader.settings._replace(**settings))
    return grader.grade_submission({"challenge.py": source.encode()}, ["ada@example.org"])


def create_entry(training="pass", prediction="[0] * len(images)"):
    return ENTRY_TEMPLATE.format(training, prediction)


@pytest.fixture(scope="module", autouse=True)
def cache_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def _share_synthetic_images(_isolate_directories, cache_directory, monkeypatch):
    monkeypatch.setenv("SCENEWORDS_CACHE", str(cache_directory))


@pytest.fixture
def grader(tmp_path):
    return ChallengeGrader.from_assignment(write_assignment(tmp_path), WorkerProcess)


@pytest.mark.bubblewrap
def test_honest_entry_earns_points_in_sandbox_from_release(grader, tmp_path):
    for name, contents in (
        serialize_release(grader.course) | grader.collect_gradescope_files()
    ).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(contents)
    released = ChallengeGrader.from_release(tmp_path, BubblewrapProcess)
    result, details, interim_message = grade_entry(released, HONEST_ENTRY)
    assert result.points == 20
    assert details["nickname"] == "Honest bag"
    assert f"{details['public_accuracy']:.1%}" in interim_message
    assert f"{details['private_accuracy']:.1%}" not in interim_message

    local_details = grade_entry(pickle.loads(pickle.dumps(grader)), HONEST_ENTRY).details
    assert local_details["private_accuracy"] == details["private_accuracy"]
    [student_file] = grader.collect_student_files().values()
    assert json.loads(student_file)["seconds"] == 20


def test_table_of_test_labels_earns_nothing(grader):
    result, details, _ = grade_entry(grader, create_table_entry())
    assert result.points == 0
    assert details["private_accuracy"] < 0.2
    assert "ada" not in details["nickname"].lower()


def test_only_private_images_earn_points(grader):
    labels = grader.images.test_labels
    predictions = np.where(grader.images.is_public, labels, (labels + 1) % (labels.max() + 1))
    result, details, _ = grade_entry(grader, create_entry(prediction=predictions.tolist()))
    assert (details["public_accuracy"], details["private_accuracy"], result.points) == (1, 0, 0)


@pytest.mark.parametrize(
    ("source", "settings", "expected"),
    [
        (create_entry("while True: pass"), {"seconds": 0.5}, "0.5 seconds of processor time"),
        (create_entry("import time; time.sleep(99)"), {"seconds": 0.2}, "wall-clock time"),
        (create_entry("return np.ones(10**7)"), {"megabytes": 30}, "30 MB of memory"),
        (create_entry(prediction="[0]"), {}, "one integer for each image"),
        (create_entry(prediction="[0.5] * len(images)"), {}, "not among the training labels"),
        (create_entry("from scenewords import load_dataset"), {}, "ImportError at line 4"),
        (f"TABLE = {np.random.default_rng(0).bytes(70_000)}", {}, "the limit is 60 kB"),
    ],
    ids=["cpu", "sleep", "memory", "length", "values", "toolkit", "size"],
)
def test_failed_run_earns_nothing_and_names_cause(grader, source, settings, expected):
    result, details, interim_message = grade_entry(grader, source, **settings)
    assert (result.points, details) == (0, {})
    assert expected in interim_message


def test_libraries_and_compilation_are_outside_budget(grader):
    training = "import sklearn.svm; from scenewords import dense_sift; dense_sift(images[0])"
    assert grade_entry(grader, create_entry(training), seconds=0.5, megabytes=30).details


def test_interim_message_has_no_text_from_entry(grader):
    source = create_entry("print('pixels'); raise type('pixels', (Exception,), {})('pixels')")
    result, _, interim_message = grade_entry(grader, source)
    assert "pixels" in result.message
    assert "pixels" not in interim_message
    assert "line 4 of challenge.py" in interim_message


def test_stubs_are_not_substituted(grader):
    sources = read_sources(ROOT / "starter")
    assert grader.grade_submission(sources, []).result.status == "todo"
    sources["challenge.py"] = (ROOT / "solutions/challenge.py").read_bytes()
    assert "vocabulary.py" in grader.grade_submission(sources, []).interim_message
    assert grader.grade_submission({}, []).result.points == 0


def test_seed_changes_images_labels_and_cache_key(grader, tmp_path):
    key = ChallengeGrader.get_cache_key(write_assignment(tmp_path))
    assignment = write_assignment(tmp_path, seed=2)
    images = ChallengeGrader.from_assignment(assignment, WorkerProcess).images
    assert ChallengeGrader.get_cache_key(assignment) != key
    assert not set(map(bytes, images.test_files)) & set(map(bytes, grader.images.test_files))
    assert not np.array_equal(images.test_labels, grader.images.test_labels)


def test_validation_reads_no_test_image_and_grading_none_twice(grader, monkeypatch):
    dataset = load_dataset("sample")
    monkeypatch.setattr(challenge_data.ChallengeImages, "from_rows", lambda *args: args[2:5])
    rng = np.random.default_rng(0)
    graded = challenge_data.select_graded_images(dataset, grader.settings, rng)
    local = challenge_data.select_validation_images(dataset, grader.settings, rng)
    assert list(map(len, local)) == list(map(len, graded))
    assert not dataset.is_test[np.concatenate([*local, graded[0]])].any()
    assert not set(local[0]) & {*local[1], *local[2]}
    assert len(set(np.concatenate(graded))) == sum(map(len, graded))


def test_private_directory_is_relative_to_assignment(tmp_path):
    for name in ("coast", "forest"):
        shutil.copytree(load_dataset("sample").directory / "train" / name, tmp_path / "own" / name)
    settings = FAST_SETTINGS.replace('"sample"', '"own"')
    with pytest.raises(ScenewordsError, match="needs 16 test images of each class"):
        ChallengeGrader.from_assignment(write_assignment(tmp_path, settings), WorkerProcess)
    assignment = write_assignment(tmp_path, settings.replace("= 12", "= 8"))
    assert len(ChallengeGrader.from_assignment(assignment, WorkerProcess).images.test_files) == 24


@pytest.mark.parametrize(
    ("settings", "expected"),
    [("", "data fetch scenes15"), (FAST_SETTINGS.replace("sample", "gone"), "no directory")],
)
def test_missing_data_is_never_replaced(tmp_path, settings, expected):
    with pytest.raises(ScenewordsError, match=expected):
        ChallengeGrader.from_assignment(write_assignment(tmp_path, settings), WorkerProcess)


def test_check_command_gives_reference_top_tier(cli):
    outcome = cli("check", "14", "--submission", ROOT / "solutions")
    assert outcome.status == 0
    assert "validation images of sample (synthetic): tier 4 of 4" in outcome.out
