"""Grading diagnoses.py against the answer key of a seed."""

import json
import pickle
from math import comb

import numpy as np
import pytest

from scenewords.course.diagnosis.faults import FAULT_KINDS, Diagnosis
from scenewords.course.diagnosis.pool import ANSWER_KEY_FILE, select_diagnoses
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.assignment import SEED_FILE, read_assignment
from scenewords.teaching.diagnosis.answer_key import create_answer_key, sample_fault
from scenewords.teaching.diagnosis.grader import DiagnosisGrader
from scenewords.teaching.diagnosis.self_study import POOL_SIZE, SEED
from scenewords.utils.errors import ScenewordsError
from tests.support.diagnosis import format_diagnoses
from tests.support.paths import ROOT


def create_assignment(directory, settings="", seed=1234):
    (directory / SEED_FILE).write_text(str(seed))
    (directory / "assignment.toml").write_text(f"lessons = [13]\n[diagnosis]\n{settings}")
    return read_assignment(directory / "assignment.toml")


@pytest.fixture(scope="module")
def grader(tmp_path_factory):
    assignment = create_assignment(tmp_path_factory.mktemp("assignment"))
    return pickle.loads(pickle.dumps(DiagnosisGrader.from_assignment(assignment, WorkerProcess)))


def grade_answers(grader, student_id, diagnoses, author_ids):
    source = format_diagnoses(student_id, diagnoses).encode()
    return grader.grade_submission({"diagnoses.py": source}, author_ids)


def test_exact_answers_under_any_authors_id_earn_full_points(grader):
    diagnoses = select_diagnoses("ab12", grader.answer_key)
    result, details, _ = grade_answers(grader, "0AB 12", diagnoses, ["cd34", "00ab12"])
    assert (result.status, result.points) == ("passed", 20)
    assert json.loads(json.dumps(details)) == details
    assert details["id_matches"]
    for number, case in enumerate(details["cases"], 1):
        assert (case["number"], case["true_kind"]) == (number, diagnoses[number].kind)
        assert case["answer_particulars"] == case["true_particulars"]


def test_wrong_particulars_lose_their_case(grader):
    diagnoses = select_diagnoses("ab12", grader.answer_key)
    diagnoses[2] = sample_fault(diagnoses[2].kind, "another")
    result, details, _ = grade_answers(grader, "ab12", diagnoses, ["ab12"])
    assert (result.status, result.points) == ("failed", 16)
    assert [case["is_correct"] for case in details["cases"]] == [True, False, True, True, True]


@pytest.mark.parametrize(
    ("student_id", "author_ids"), [("ab12", ["cd34"]), ("ab12", []), ("", [""]), ("ab1", ["ab12"])]
)
def test_foreign_or_empty_id_earns_nothing(grader, student_id, author_ids):
    diagnoses = select_diagnoses(student_id, grader.answer_key)
    result, details, interim_message = grade_answers(grader, student_id, diagnoses, author_ids)
    assert (result.points, details["id_matches"]) == (0, False)
    assert "no diagnosis earns points" in interim_message
    assert "Correct" not in result.message


def test_interim_message_is_independent_of_answer_key(grader):
    diagnoses = select_diagnoses("ab12", grader.answer_key)
    other_grader = DiagnosisGrader(grader.task, create_answer_key(1, 400))
    correct = grade_answers(grader, "ab12", diagnoses, ["ab12"])
    incorrect = grade_answers(other_grader, "ab12", diagnoses, ["ab12"])
    assert (correct.result.points, incorrect.result.points) == (20, 0)
    assert correct.interim_message == incorrect.interim_message


def test_missing_file_is_to_do(grader):
    result, details, interim_message = grader.grade_submission({}, ["ab12"])
    assert (result.status, result.points, len(details["cases"])) == ("todo", 0, 5)
    assert "no diagnoses.py" in interim_message


def test_every_kind_has_at_least_45_possible_particulars():
    assert min(comb(len(kind.values), kind.particular_count) for kind in FAULT_KINDS.values()) >= 45


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "max_fraction"), [("guess", 0.01), ("classmate", 0.01), ("known_kind", 0.025)]
)
def test_guessed_and_copied_answers_earn_almost_nothing(grader, strategy, max_fraction):
    fractions = []
    for number in range(1, 501):
        student_id = str(number)
        expected = select_diagnoses(student_id, grader.answer_key)
        diagnoses = {
            "guess": dict.fromkeys(expected, Diagnosis("swapped_labels", (0, 6))),
            "classmate": select_diagnoses(str(number + 1), grader.answer_key),
            "known_kind": {
                key: sample_fault(entry.kind, f"{number}/{key}") for key, entry in expected.items()
            },
        }[strategy]
        result = grade_answers(grader, student_id, diagnoses, [student_id]).result
        fractions.append(result.score_fraction)
    assert np.mean(fractions) < max_fraction


def test_answer_key_equals_committed_one():
    """A change to the key of a seed would misgrade every release that is in use."""
    expected = json.loads((ROOT / ANSWER_KEY_FILE).read_bytes())
    assert json.loads(json.dumps(create_answer_key(SEED, POOL_SIZE))) == expected


def test_cache_key_depends_on_seed_and_pool_size(tmp_path):
    keys = [
        DiagnosisGrader.get_cache_key(create_assignment(tmp_path, f"pool_size = {size}", seed))
        for size, seed in [(5, 1), (5, 1), (6, 1), (5, 2)]
    ]
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3


@pytest.mark.parametrize("setting", ["pool_size = 4", 'pool_size = "9"', "poolsize = 9"])
def test_invalid_setting_is_rejected(tmp_path, setting):
    with pytest.raises(ScenewordsError, match="pool_size"):
        create_assignment(tmp_path, setting)


@pytest.mark.parametrize(
    ("settings", "seed", "expected"),
    [("pool_size = 5", 1234, True), ("pool_size = 6", 1234, False), ("pool_size = 5", 1, False)],
)
def test_stub_of_another_pool_is_detected(tmp_path, monkeypatch, settings, seed, expected):
    monkeypatch.setattr("scenewords.teaching.diagnosis.grader.build_pool_file", lambda *_: b"")
    assignment = create_assignment(tmp_path, "pool_size = 5")
    files = DiagnosisGrader.from_assignment(assignment, WorkerProcess).collect_student_files()
    assignment = create_assignment(tmp_path, settings, seed)
    grader = DiagnosisGrader.from_assignment(assignment, WorkerProcess)
    _, details, message = grader.grade_submission(
        {"diagnoses.py": files["starter/diagnoses.py"]}, ["ab12"]
    )
    assert details["pool_matches"] == expected
    assert ("other cases. Tell" in message) != expected
