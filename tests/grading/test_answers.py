"""Test the grader on right and wrong answers. `--seeds 20` adds that many hidden packs."""

import re
from functools import cache

import numpy as np
import pytest

from scenewords.course.stubs import create_stubs
from scenewords.grading.call_result import CallResult
from scenewords.grading.case_runner import CaseResult, CaseResults, run_cases
from scenewords.grading.cases import CATEGORY_WEIGHTS, EDGE, ORDINARY, REALISTIC, read_pack
from scenewords.grading.feedback import Feedback
from scenewords.grading.scoring import compute_score_fraction
from scenewords.grading.validators import VALIDATORS
from scenewords.grading.validators.base import ValidationFailure
from scenewords.grading.watchdog import Limits
from scenewords.grading.worker_client import WorkerClient
from scenewords.teaching.pack_builder import VISIBLE_SEED, PackBuilder
from tests.support.answers import read_answers
from tests.support.course import COURSE, EXERCISES
from tests.support.paths import SOLUTIONS

LAST_CORE_LESSON = "05_visualise_and_tune"  # The last lesson of the default assignment.
DEFAULT_LIMITS = Limits()
PACK_BUILDER = PackBuilder.from_course(COURSE, SOLUTIONS)


def parametrize_answers(prefix):
    """Parametrize a test over every answer whose name starts with `prefix`."""
    parameters = [
        pytest.param(exercise_name, answer_name, marks=pytest.mark.xdist_group(exercise_name))
        for exercise_name in EXERCISES
        for answer_name in read_answers(exercise_name)
        if answer_name.startswith(prefix)
    ]
    return pytest.mark.parametrize(("exercise_name", "answer_name"), parameters)


@cache
def load_cases(exercise_name, seed):
    if seed == VISIBLE_SEED:
        return read_pack(COURSE, exercise_name)
    return PACK_BUILDER.build_cases(EXERCISES[exercise_name], seed)


def select_small_cases(cases):
    return [case for case in cases if case.category != REALISTIC]


@cache
def build_sources(exercise_name):
    """Return fresh stubs and, for each answer, a copy of the exercise's module that ends in it."""
    stubs = create_stubs(SOLUTIONS)
    stub = stubs[EXERCISES[exercise_name].file]
    answer_modules = {
        f"{answer_name}.py": f"{stub}\n{answer.source}\n"
        for answer_name, answer in read_answers(exercise_name).items()
    }
    return {path: text.encode() for path, text in (stubs | answer_modules).items()}


@pytest.fixture(autouse=True)
def _disable_repair_search(monkeypatch):
    """The search starts a worker for each answer, so test_repair.py tests it separately."""
    monkeypatch.setattr("scenewords.grading.repair.BUDGET_SECONDS", 0)


@pytest.fixture(scope="module")
def get_client(tmp_path_factory):
    """All answers to an exercise use one worker, whose start takes longer than most of them."""
    clients = {}

    def close_clients():
        for client in clients.values():
            client.close()
        clients.clear()

    def get_or_start_client(exercise_name, limits):
        key = (exercise_name, limits)
        if key not in clients:
            close_clients()
            directory = tmp_path_factory.mktemp("w")
            clients[key] = WorkerClient(directory, build_sources(exercise_name), limits, COURSE)
        return clients[key]

    yield get_or_start_client
    close_clients()


@pytest.fixture
def seeds(pytestconfig):
    """The seed of the visible pack, then one for each hidden pack."""
    return range(pytestconfig.getoption("--seeds") + 1)


@pytest.fixture
def grade_answer(exercise_name, answer_name, get_client):
    """A function that runs the answer on cases, and returns the results and the feedback."""
    exercise = EXERCISES[exercise_name]._replace(module=answer_name)

    def grade_cases(cases, limits=DEFAULT_LIMITS):
        client = get_client(exercise_name, limits)
        results = run_cases(client, exercise, cases, {})
        message = (
            Feedback(client).describe_first_failure(exercise, results).message
            if results.failures
            else ""
        )
        return results, message

    return grade_cases


@pytest.mark.parametrize("exercise_name", EXERCISES)
def test_every_exercise_has_enough_answers(exercise_name):
    prefixes = [answer_name.partition("_")[0] for answer_name in read_answers(exercise_name)]
    assert prefixes.count("right") >= 3
    assert prefixes.count("wrong") >= 4


@parametrize_answers("right_")
def test_right_answers_pass(exercise_name, answer_name, grade_answer, seeds):
    # Large cases take most of the time. Without `--seeds`, only the first answer runs them.
    runs_large_cases = len(seeds) > 1 or answer_name == next(iter(read_answers(exercise_name)))
    for seed in seeds:
        cases = load_cases(exercise_name, seed)
        # The later lessons run their large cases with every fourth seed.
        is_skipped_seed = EXERCISES[exercise_name].lesson > LAST_CORE_LESSON and seed % 4
        if is_skipped_seed or not runs_large_cases:
            cases = select_small_cases(cases)
        results, message = grade_answer(cases)
        assert not results.failures, f"seed {seed}\n{message}"
        if seed == VISIBLE_SEED and runs_large_cases:
            assert results.passed_categories == list(CATEGORY_WEIGHTS)


@parametrize_answers("wrong_")
def test_wrong_answers_fail_with_their_diagnosis(exercise_name, answer_name, grade_answer, seeds):
    pattern = read_answers(exercise_name)[answer_name].feedback_pattern
    for seed in seeds:
        cases = load_cases(exercise_name, seed)
        results, message = grade_answer(select_small_cases(cases))
        if not results.failures:  # Run the slow, large cases only if they are needed.
            results, message = grade_answer(cases)
        assert re.search(pattern, " ".join(message.split())), f"seed {seed}\n{message}"


@pytest.mark.slow
@parametrize_answers("slow_")
def test_nested_loops_fail_only_the_realistic_size(exercise_name, grade_answer):
    results, message = grade_answer(load_cases(exercise_name, VISIBLE_SEED), Limits(seconds=1))
    assert results.passed_categories == [ORDINARY, EDGE]
    assert "loop inside another" in message


@pytest.mark.parametrize(
    ("exercise_name", "answer_name", "expected_fraction"),
    [
        pytest.param(*row, marks=pytest.mark.xdist_group(row[0]))
        for row in [
            ("hu_moments", "wrong_factor_in_h6", 6 / 7),
            ("fisher_vector", "wrong_widen_is_nan", 0.5),
            ("floating_search", "wrong_never_removes", 0.4),
            ("floating_search", "wrong_start_left_out", 0),
            ("scaling_vector", "wrong_spans", 0.25),
        ]
    ],
)
def test_correct_parts_earn_their_weights(exercise_name, expected_fraction, grade_answer, seeds):
    for seed in seeds:
        results, _ = grade_answer(load_cases(exercise_name, seed))
        assert compute_score_fraction(results) == pytest.approx(expected_fraction), f"seed {seed}"


@pytest.mark.xdist_group("floating_search")
@pytest.mark.parametrize("exercise_name", ["floating_search"])
@pytest.mark.parametrize("answer_name", ["wrong_removes_once"])
def test_search_loses_only_the_rule_that_it_breaks(exercise_name, grade_answer, seeds):
    for seed in seeds:
        results, message = grade_answer(load_cases(exercise_name, seed))
        assert 0.8 <= round(compute_score_fraction(results), 9) <= 0.9, f"seed {seed}"
        assert "Wrong: repeated removals." in " ".join(message.split())


def create_constant_result(case, fill_value):
    """Return a result of the expected shape that takes no work."""
    if case.validator == "path":
        return [np.array(case.args["start"])]
    if isinstance(case.expected, list):
        return [np.full_like(part, fill_value) for part in case.expected]
    return np.full_like(case.expected, fill_value)


@pytest.mark.parametrize("fill_value", [0, 1])
def test_constants_earn_no_partial_credit(fill_value):
    packs = {name: load_cases(name, VISIBLE_SEED) for name in EXERCISES}
    packs = {name: cases for name, cases in packs.items() if cases[0].part_weights}
    assert {"floating_search", "fisher_vector", "hu_moments"} <= packs.keys()
    for name, cases in packs.items():
        results = CaseResults()
        for case in cases:
            try:
                VALIDATORS[case.validator](case, create_constant_result(case, fill_value))
            except ValidationFailure as failure:
                results.case_results.append(CaseResult(case, CallResult(), failure))
        assert {result.case.category for result in results.failures} == set(CATEGORY_WEIGHTS)
        assert compute_score_fraction(results) == 0, name
