"""Test the diagnosis of failures that match no known mistake's exact output."""

import json
import re
from dataclasses import replace
from math import inf
from textwrap import dedent
from time import monotonic

import pytest

from scenewords.course.loading import RELEASE_FILE, load_course, serialize_release
from scenewords.grading.case_runner import run_cases
from scenewords.grading.cases import ORDINARY, REALISTIC, read_pack
from scenewords.grading.feedback import Feedback
from scenewords.grading.probes import Prober
from scenewords.grading.watchdog import Limits
from scenewords.grading.worker_client import WorkerClient
from scenewords.runtime.worker.loader import read_sources
from scenewords.utils.errors import ScenewordsError
from tests.support.course import COURSE, EXERCISES
from tests.support.paths import SOLUTIONS

# By name: a function that replaces the solution, and a pattern that its feedback must match.
ANSWERS = {
    "two_bugs": (
        """
        def word_histogram(words, n_words):
            counts = np.bincount(words, minlength=n_words + 1)[1:]
            return counts / (np.linalg.norm(counts) or 1)
        """,
        r"First wrong: word 2.*Word 0 is lost.*must sum to 1. In yours, the sum is 1.633",
    ),
    "bug_in_each_part": (
        """
        def gp_dc(patches):
            means = patches.mean(axis=1, keepdims=True)
            return np.hstack([(patches - means) / patches.std(1, ddof=1, keepdims=True), means])
        """,
        r"by WHITE.*d - 1",
    ),
    "pair_of_mistakes": (
        """
        def soft_histogram(indices, distances, n_words, sigma2):
            weights = np.exp(-distances / (2 * sigma2**2))
            return np.bincount(indices.ravel(), weights.ravel(), n_words) / weights.sum()
        """,
        r"weights must sum to 1 before.*sigma2 is already squared",
    ),
    "exception_is_no_evidence_of_an_ignored_parameter": (
        """
        def predict_classes(features, weights, biases):
            return (weights @ features.T + biases).argmax(axis=0)
        """,
        r"^(?!.*ignores).*Broadcasting aligns the last axes",
    ),
    "note_for_an_exception": (
        """
        def variance_filter(means, variances, count, relative):
            divisors = means**2 if relative else np.ones(means.shape)
            keys = variances.astype(object) / divisors.astype(object)
            return keys.argsort(axis=1, kind="stable").argsort(axis=1) < count
        """,
        r"ZeroDivisionError.*mean is 0 comes last.*divisor is 0",
    ),
    "operand_shapes": (
        """
        def squared_distances(a, b):
            return (a**2).sum(1) + (b**2).sum(1) - 2 * a @ b.T
        """,
        r"`\(a \*\* 2\).sum\(1\)` is float64 of shape \(2,\), `\(b.* of shape \(3,\)",
    ),
    "mistake_behind_exception": (
        """
        def knn_predict(train, labels, test, k):
            order = squared_distances(train, test).argsort(axis=1)
            votes = [[labels[row[rank]] for rank in range(k)] for row in order]
            return np.array([np.bincount(row).argmax() for row in votes])
        """,
        r"IndexError.*the wrong way round",
    ),
    "ignored_parameter": (
        """
        def medoids(points, centres, owners):
            return np.array([points[((points - row) ** 2).sum(1).argmax()] for row in centres])
        """,
        r"ignores `owners`",
    ),
    "off_by_one": (
        """
        def nearest_words(descriptors, vocabulary):
            return ((1.0 * descriptors[:, None] - vocabulary[:-1]) ** 2).sum(2).argmin(1)
        """,
        r"ignores the last word",
    ),
    "too_many_kept": (
        """
        def variance_filter(means, variances, count, relative):
            keys = variances / means**2 if relative else variances
            return keys.argsort(axis=1).argsort(axis=1) <= count
        """,
        r"one sum is 3, not 2",
    ),
    "integer_result": (
        """
        def word_histogram(words, n_words):
            return np.bincount(words, minlength=n_words) // max(len(words), 1)
        """,
        r"array of integers",
    ),
    "order_dependence": (
        """
        def squared_distances(a, b):
            total = 0
            for column in range(a.shape[1]):
                total = total / 2 + (1.0 * a[:, column, None] - b[:, column]) ** 2
            return total
        """,
        r"depends on the order of the columns",
    ),
    "early_return": (
        """
        def confusion_matrix(truth, predicted, n_classes):
            counts = np.zeros((n_classes, n_classes), int)
            for row, column in zip(truth, predicted):
                counts[row, column] += 1
                return counts
        """,
        r"true class 0, predicted class 1.*ignores the last image",
    ),
    "missing_term": (
        """
        def squared_distances(a, b):
            return (1.0 * a * a).sum(1)[:, None] - 2.0 * a @ b.T
        """,
        r"term for each row of b.*must not be negative",
    ),
    "constant_factor": (
        """
        def intersection_kernel(a, b):
            return np.minimum(a[:, None], b).sum(2) / len(b)
        """,
        r"divided by the number of rows of b",
    ),
    "missing_rows": (
        """
        def extract_patches(image, size, step):
            windows = np.lib.stride_tricks.sliding_window_view(image, (size, size))
            patches = 1.0 * windows[::step, ::step].reshape(-1, size * size)
            return patches[np.arange(len(patches)) != 2]
        """,
        r"too few patches.*patch 2 is missing",
    ),
    "pyramid_position": (
        """
        def spatial_pyramid(words, positions, n_words, levels):
            parts = []
            for level in range(levels):
                row, column = (positions * 2**level).astype(int).T
                bins = (row * 2 * level + column) * n_words + words
                counts = np.bincount(bins, minlength=4**level * n_words)
                parts.append(counts / max(len(words), 1) * 2.0 ** (max(level, 1) - levels))
            return np.concatenate(parts)
        """,
        r"level 3, cell row 1, cell column 0, word \d+. All \d+ wrong values are in level 3",
    ),
    "finite_initial_minimum": (
        """
        def nearest_words(descriptors, vocabulary):
            differences = 1.0 * descriptors[:, None] - vocabulary
            distances = np.linalg.norm(differences, axis=2)
            return np.where(distances.min(axis=1) < 1000, distances.argmin(axis=1), -1)
        """,
        r"passes once the values .* are made smaller",
    ),
    "second_category": (
        """
        def chi2_kernel(a, b):
            return (a[:, None] * b / (a[:, None] + b)).sum(2)
        """,
        r"factor 2 is missing.*Also fails edge cases:.*NaN",
    ),
}
OTHER_ANSWERS = {
    "dropped_block": """
        def intersection_kernel(a, b):
            result = np.zeros((len(a), len(b)))
            for block in range(max(1, len(a) // 32)):
                rows = slice(32 * block, 32 * block + 32)
                result[rows] = np.minimum(a[rows, None], b).sum(2)
            return result
        """,
    "clipped_norm": """
        def power_normalise(features):
            roots = np.sign(features) * np.sqrt(abs(features))
            return roots / np.linalg.norm(roots, axis=1, keepdims=True).clip(1e-30, 20)
        """,
    "hangs_in_probe": """
        def word_histogram(words, n_words):
            while n_words == 11:
                pass
            return np.arange(n_words) % 3
        """,
    "sum_of_3": "def word_histogram(words, n_words): return np.eye(n_words)[0] * 3",
    "sum_of_4": "def word_histogram(words, n_words): return np.eye(n_words)[0] * 4",
}
MALFORMED_VALUES = [
    "None",
    "0.5",
    "np.zeros(0)",
    "np.ones((2, 0))",
    "np.ones((2, 3))",
    "np.ones((2, 2, 2, 2))",
    "np.ones((2, 10**5), bool)",
    "np.ones(2), np.ones((3, 1))",
    "[np.ones(2), None, np.ones(3)]",
    "args[0]",
    "args[0], args[-1]",
    "args[0] * np.nan",
]


def get_exercise(answer_name):
    source = OTHER_ANSWERS.get(answer_name) or ANSWERS[answer_name][0]
    return EXERCISES[re.search(r"def (\w+)", source)[1]]._replace(module=answer_name)


@pytest.fixture(autouse=True)
def _disable_repair_search(monkeypatch):
    """The search starts a worker for each answer, so test_repair.py tests it separately."""
    monkeypatch.setattr("scenewords.grading.repair.BUDGET_SECONDS", 0)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """One worker, in which each answer is a module."""
    sources = dict(read_sources(SOLUTIONS))
    answers = {name: source for name, (source, _) in ANSWERS.items()} | OTHER_ANSWERS
    for name, source in answers.items():
        solution = sources[EXERCISES[get_exercise(name).name].file]
        sources[f"{name}.py"] = solution + dedent(f"\n{source}").encode()
    for index, value in enumerate(MALFORMED_VALUES):
        functions = [f"def {name}(*args): return {value}" for name in EXERCISES]
        sources[f"malformed_{index}.py"] = "\n".join(["import numpy as np", *functions]).encode()
    client = WorkerClient(tmp_path_factory.mktemp("w"), sources, Limits(), COURSE)
    yield client
    client.close()


def list_small_cases(exercise):
    return [case for case in read_pack(COURSE, exercise.name) if case.category != REALISTIC]


def compose_feedback(client, exercise, cases):
    results = run_cases(client, exercise, cases, {})
    feedback = Feedback(client).describe_first_failure(exercise, results)
    return feedback._replace(message=" ".join(feedback.message.split()))


@pytest.mark.xdist_group("diagnosis")
@pytest.mark.parametrize("answer_name", ANSWERS)
def test_feedback_names_the_cause(client, answer_name):
    exercise = get_exercise(answer_name)
    message = compose_feedback(client, exercise, list_small_cases(exercise)).message
    assert re.search(ANSWERS[answer_name][1], message), message


@pytest.mark.xdist_group("diagnosis")
@pytest.mark.parametrize("answer_name", ANSWERS)
def test_hidden_failure_shows_no_measurement(client, answer_name):
    exercise = get_exercise(answer_name)
    cases = [replace(case, is_hidden=True) for case in list_small_cases(exercise)]
    message = compose_feedback(client, exercise, cases).message
    assert not re.search(r"\[|of shape|instead of \d|In yours|That is \w+ \d|Error", message)


@pytest.mark.xdist_group("diagnosis")
def test_mistake_omits_measurements(client):
    first, second = (
        compose_feedback(client, exercise, list_small_cases(exercise))
        for exercise in map(get_exercise, ["sum_of_3", "sum_of_4"])
    )
    assert "the sum is 3" in first.message
    assert "the sum is 4" in second.message
    assert first.mistake == second.mistake == "The values of the result must sum to 1."


@pytest.mark.xdist_group("diagnosis")
def test_no_probe_runs_near_the_deadline(client, monkeypatch):
    monkeypatch.setattr(client, "deadline", monotonic() + 25)
    exercise = get_exercise("ignored_parameter")
    assert "ignores" not in compose_feedback(client, exercise, list_small_cases(exercise)).message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer_name", "pattern"),
    [
        ("dropped_block", r"number of rows of a.*right for 32 and fails for 33"),
        ("clipped_norm", r"A smaller input that fails too: power_normalise\(<1 x"),
    ],
)
def test_large_failing_input_is_reduced(client, monkeypatch, answer_name, pattern):
    monkeypatch.setattr("scenewords.grading.probes.BUDGET_SECONDS", 60)
    exercise = get_exercise(answer_name)
    cases = [case for case in read_pack(COURSE, exercise.name) if case.category == REALISTIC]
    message = compose_feedback(client, exercise, cases).message
    assert re.search(pattern, message), message


@pytest.mark.slow
def test_probe_that_hangs_leaves_the_client_usable(client):
    exercise = get_exercise("hangs_in_probe")
    cases = list_small_cases(exercise)[:1]
    assert cases[0].args["n_words"] == 10  # A probe tries one more.
    assert "stopped" not in compose_feedback(client, exercise, cases).message
    assert client.deadline == inf
    assert not run_cases(client, EXERCISES["word_histogram"], cases, {}).failures


@pytest.mark.slow
@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_solution_has_its_declared_properties(client, monkeypatch, exercise):
    monkeypatch.setattr("scenewords.grading.probes.BUDGET_SECONDS", 60)
    assert exercise.properties
    results = run_cases(client, exercise, list_small_cases(exercise), {})
    prober = Prober(client, exercise, results)
    assert not list(prober.find_ignored_parameters())
    assert not list(prober.find_ignored_entries())
    for result in results.case_results:
        if result.case.category == ORDINARY:
            assert not list(prober.find_broken_invariances(result)), result.case.args


@pytest.mark.slow
@pytest.mark.parametrize("index", range(len(MALFORMED_VALUES)), ids=MALFORMED_VALUES)
def test_malformed_value_gets_feedback(client, index):
    for exercise in EXERCISES.values():
        malformed = exercise._replace(module=f"malformed_{index}")
        assert compose_feedback(client, malformed, list_small_cases(exercise)).message


def test_release_without_axes_and_properties_loads(tmp_path):
    contents = json.loads(serialize_release(COURSE)[RELEASE_FILE])
    for fields in contents["exercises"].values():
        del fields["axes"], fields["properties"]
    (tmp_path / "course").mkdir()
    (tmp_path / RELEASE_FILE).write_text(json.dumps(contents))
    assert list(load_course(tmp_path).exercises) == list(EXERCISES)


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        ('axes = "words[descriptor]"', "'axes' must be like"),
        ('properties = ["sums_to_one"]', "sum_to_one"),
        ('properties = ["independent: image"]', "axis"),
        ('properties = ["depends_on"]', "needs an operand"),
    ],
)
def test_invalid_contract_is_rejected(tmp_path, line, pattern):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/exercises.toml").write_text(f"[exercises.word_histogram]\n{line}\n")
    with pytest.raises(ScenewordsError, match=f"word_histogram: .*{pattern}"):
        load_course(tmp_path)
