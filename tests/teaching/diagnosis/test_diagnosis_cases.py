"""The generated cases are fair, reproducible, and do not store their answers."""

from io import BytesIO

import numpy as np
import pytest

from scenewords.course.diagnosis.faults import FAULT_KINDS, PRACTICE_DIAGNOSES
from scenewords.course.diagnosis.pool import (
    ANSWER_KEY_FILE,
    POOL_FILE,
    CasePool,
    RecogniserCase,
    deserialize_answer_key,
    select_diagnoses,
)
from scenewords.runtime import Implementation
from scenewords.teaching.diagnosis.answer_key import create_answer_key, sample_fault
from scenewords.teaching.diagnosis.diagnostics import diagnose_case
from scenewords.teaching.diagnosis.generator import build_pool_file, generate_case
from scenewords.teaching.diagnosis.recogniser import NO_FAULT, run_recogniser
from scenewords.teaching.diagnosis.scenes import create_rng, render_scene_set
from scenewords.utils.array_files import read_arrays
from tests.support.paths import ROOT, SOLUTIONS

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("diagnosis_cases")]

SEEDS = range(20)
REFERENCE = Implementation.from_directory(SOLUTIONS)


@pytest.fixture(scope="module")
def scenes():
    return render_scene_set(1)


def predict_labels(case, features):
    return (features @ case.weights.T + case.biases).argmax(axis=1)


def assert_fault_is_as_described(case, fault, true_labels):
    """Check the lesson's definitions that have a direction or an offset, without a diagnostic."""
    value = fault.particulars[0]
    match fault.kind:
        case "shifted_labels":
            assert np.flatnonzero(case.train_labels != true_labels)[0] == value
            assert (case.train_labels[value:-1] == true_labels[value + 1 :]).all()
            assert case.train_labels[value - 1] != true_labels[value]
        case "swapped_labels":
            assert set(true_labels[case.train_labels != true_labels]) == set(fault.particulars)
        case "word_order":
            repaired = case.test_features[:, (np.arange(50) + value) % 50]
            assert np.mean(predict_labels(case, repaired) == case.test_labels) > 0.65
        case "shifted_predictions":
            repaired = case.predictions[(np.arange(100) + value) % 100]
            assert np.mean(repaired == case.test_labels) > 0.65
        case _:
            assert (case.train_labels == true_labels).all()


@pytest.mark.parametrize("kind", FAULT_KINDS)
def test_diagnostics_find_exactly_the_injected_fault(scenes, kind):
    for seed in SEEDS:
        fault = sample_fault(kind, str(seed))
        arrays = generate_case(scenes, fault, REFERENCE, create_rng(seed, kind))
        case = RecogniserCase.from_arrays("", arrays, scenes.thumbnails)
        assert diagnose_case(case) == [fault]
        assert case.accuracy >= 0.82 if kind == "leaked_images" else case.accuracy <= 0.7
        assert_fault_is_as_described(case, fault, scenes.labels[arrays["train_images"]])


def test_diagnostics_find_nothing_in_unfiltered_healthy_runs(scenes):
    for seed in SEEDS:
        arrays = run_recogniser(scenes, NO_FAULT, REFERENCE, create_rng(seed))
        assert diagnose_case(RecogniserCase.from_arrays("", arrays, scenes.thumbnails)) == []


def test_pool_is_reproducible_and_matches_answer_key(tmp_path, monkeypatch):
    contents = build_pool_file(7, 5, SOLUTIONS)
    assert build_pool_file(7, 5, SOLUTIONS) == contents  # From the cache.
    monkeypatch.setenv("SCENEWORDS_CACHE", str(tmp_path))
    assert build_pool_file(7, 5, SOLUTIONS) == contents

    arrays = dict(np.load(BytesIO(contents)))
    cases = CasePool(arrays).get_personal_cases("ab12")
    for number, expected in select_diagnoses("ab12", create_answer_key(7, 5)).items():
        assert diagnose_case(cases[number]) == [expected]
    fields = vars(cases[1]).keys() - {"name"}
    assert arrays.keys() == fields | {"thumbnails"}
    assert {len(arrays[field]) for field in fields} == {4 + 5}
    public_thumbnails = {row.tobytes() for row in read_arrays(ROOT / POOL_FILE)["thumbnails"]}
    assert not any(row.tobytes() in public_thumbnails for row in arrays["thumbnails"])


def test_self_study_pool_matches_its_answers():
    pool = CasePool(read_arrays(ROOT / POOL_FILE))
    answer_key = deserialize_answer_key((ROOT / ANSWER_KEY_FILE).read_bytes())
    assert {entry.kind for entry in answer_key} == FAULT_KINDS.keys()
    for name, expected in PRACTICE_DIAGNOSES.items():
        assert diagnose_case(pool.get_public_case(name)) == [expected]
    for student_id in map(str, range(30)):
        cases = pool.get_personal_cases(student_id)
        for number, expected in select_diagnoses(student_id, answer_key).items():
            assert diagnose_case(cases[number]) == [expected]
