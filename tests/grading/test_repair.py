"""Test the search for one edit that makes a failing function pass."""

import re
from dataclasses import replace
from textwrap import dedent

import pytest

from scenewords.grading.case_runner import run_cases
from scenewords.grading.cases import REALISTIC, read_pack
from scenewords.grading.feedback import Feedback
from scenewords.grading.mutations import list_mutants
from scenewords.grading.watchdog import Limits
from scenewords.grading.worker_client import WorkerClient
from scenewords.runtime.worker.loader import read_sources
from tests.support.course import COURSE, EXERCISES
from tests.support.paths import SOLUTIONS

ALIASED_CENTRES = """
    def kmeans(points, n_words, rng, max_iter=50):
        distinct = np.unique(points.astype(float), axis=0)
        centres = distinct[np.resize(rng.permutation(len(distinct)), n_words)]
        for _ in range(max_iter):
            previous = centres
            owners = ((points[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1)
            for word in np.unique(owners):
                centres[word] = points[owners == word].mean(axis=0)
            if np.array_equal(previous, centres):
                break
        return centres
    """
MISSING_MINLENGTH = """
    def confusion_matrix(truth, predicted, n_classes):
        counts = np.bincount(truth * n_classes + predicted)
        return counts.reshape(n_classes, n_classes)
    """
# Some earlier mutants of this function never terminate.
WRONG_OPERATOR_IN_LOOP = """
    def predict_classes(features, weights, biases):
        labels = np.zeros(len(features), int)
        row = 0
        while row != len(features):
            labels[row % len(labels)] = np.argmax(weights @ features[row % len(labels)] * biases)
            row += 1
        return labels
    """


@pytest.mark.parametrize(
    ("wrong", "repaired"),
    [
        ("2 ^ a", "2 ** a"),
        ("np.min(a, b)", "np.minimum(a, b)"),
        ("a.any()", "a.size"),
        ("np.linalg.solve(a, b)", "np.linalg.lstsq(a, b)[0]"),
    ],
)
def test_mutants_reverse_idioms_of_other_languages(wrong, repaired):
    mutants = list_mutants(f"def f(a, b):\n    return {wrong}".encode(), "f")
    assert f"return {repaired}" in [mutant.format_changed_line() for mutant in mutants]


@pytest.fixture
def compose_message(tmp_path, monkeypatch):
    """A function that returns the feedback on an answer, which is its module's only function."""
    monkeypatch.setattr("scenewords.grading.repair.BUDGET_SECONDS", 60)

    def compose_feedback(answer, is_hidden=False):
        exercise = EXERCISES[re.search(r"def (\w+)", answer)[1]]
        source = f"import numpy as np{dedent(answer)}".encode()
        sources = read_sources(SOLUTIONS) | {exercise.file: source}
        cases = [
            replace(case, is_hidden=is_hidden)
            for case in read_pack(COURSE, exercise.name)
            if case.category != REALISTIC
        ]
        client = WorkerClient(tmp_path, sources, Limits(), COURSE)
        try:
            results = run_cases(client, exercise, cases, {})
            message = Feedback(client).describe_first_failure(exercise, results).message
        finally:
            client.close()
        return " ".join(message.split())

    return compose_feedback


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "expected_edit"),
    [
        (ALIASED_CENTRES, "line 6 is changed to `previous = centres.copy()`"),
        (MISSING_MINLENGTH, "predicted, minlength=n_classes ** 2)`"),
    ],
    ids=["alias", "minlength"],
)
def test_feedback_shows_the_edit_that_passes(compose_message, answer, expected_edit):
    assert expected_edit in compose_message(answer)


@pytest.mark.slow
def test_hidden_failure_shows_no_edit(compose_message):
    assert "passes if" not in compose_message(MISSING_MINLENGTH, is_hidden=True)


@pytest.mark.slow
def test_search_survives_mutants_that_never_terminate(compose_message):
    message = compose_message(WRONG_OPERATOR_IN_LOOP)
    assert "argmax(weights @ features[row % len(labels)] + biases)" in message


def test_mutants_compile_with_non_ascii_text_and_crlf():
    source = "def f(x):\r\n    'é'; y = x.sum(axis=0) - 1\r\n    return -y".encode()
    changed_lines = {mutant.format_changed_line() for mutant in list_mutants(source, "f")}
    assert {"y = x.sum(axis=1) - 1", "y = x.sum(axis=0) + 1", "return y"} <= changed_lines
