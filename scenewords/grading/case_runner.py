"""Run one exercise's cases in a worker, and validate the results."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from scenewords.course.registry import Exercise
from scenewords.grading.call_result import CallResult
from scenewords.grading.cases import CATEGORY_WEIGHTS, ORDINARY, Case
from scenewords.grading.validators import VALIDATORS
from scenewords.grading.validators.base import ValidationFailure
from scenewords.grading.validators.clusters import POOR_INITIALIZATION
from scenewords.grading.worker_client import DEFAULT_RNG_TARGET, SubstituteFunction, WorkerClient

FIXED_SEED_PATTERN = r"Random(State)?\(|random_state\s*=\s*\d"


@dataclass
class CaseResult:
    case: Case
    call_result: CallResult
    validation_failure: ValidationFailure | None  # None if the case passed.

    @property
    def failure_code(self) -> str | None:
        return self.validation_failure.failure_code if self.validation_failure else None


@dataclass
class CaseResults:
    """The results of one exercise's cases, in the order in which they ran."""

    case_results: list[CaseResult] = field(default_factory=list)
    passed_categories: list[str] = field(default_factory=list)  # Case categories without a failure.
    forbidden_call: str | None = None  # A forbidden library call, which solves the whole exercise.
    substitutes: Mapping[str, SubstituteFunction] = field(default_factory=dict)  # As in the run.

    @property
    def failures(self) -> list[CaseResult]:
        return [result for result in self.case_results if result.validation_failure]

    @property
    def is_hard_coded(self) -> bool:
        """Whether all the visible ordinary cases pass, and most of the hidden ones fail."""
        ordinary = [result for result in self.case_results if result.case.category == ORDINARY]
        failed = [result for result in ordinary if result.validation_failure]
        hidden_count = sum(result.case.is_hidden for result in ordinary)
        return all(result.case.is_hidden for result in failed) and len(failed) > hidden_count / 2


def run_cases(
    client: WorkerClient,
    exercise: Exercise,
    cases: Sequence[Case],
    fallbacks: Mapping[str, SubstituteFunction],
) -> CaseResults:
    """Run `cases` by category. Calls of the exercises in `fallbacks` go to the reference.

    A wrong value does not stop the run, as the pattern of wrong values identifies a mistake.
    """
    results = CaseResults(substitutes=fallbacks)
    for category in CATEGORY_WEIGHTS:
        category_results = []
        for case in cases:
            if case.category != category:
                continue
            result = run_case(client, exercise, case, fallbacks)
            category_results.append(result)
            results.case_results.append(result)
            result.call_result.discard_large_arrays()
            if forbidden_call := _find_forbidden_call(exercise, result.call_result):
                rejected = CaseResult(case, result.call_result, ValidationFailure("forbidden_call"))
                return CaseResults([rejected], forbidden_call=forbidden_call)
            if result.call_result.termination_reason == "timeout":
                return results
            if result.call_result.termination_reason:
                break
        if category_results and not any(result.validation_failure for result in category_results):
            results.passed_categories.append(category)
        if results.is_hard_coded:
            break
    return results


def run_case(
    client: WorkerClient,
    exercise: Exercise,
    case: Case,
    fallbacks: Mapping[str, SubstituteFunction],
) -> CaseResult:
    """Call the exercise once for each of the case's seeds, or once if it has none."""
    call_results: list[CallResult] = []
    poor_initialization_count = 0
    try:
        for args in case.list_calls():
            call_result = client.call(exercise, args, case.row_stride, fallbacks)
            call_results.append(call_result)
            _validate_execution(case, call_result)
            try:
                with np.errstate(all="ignore"):
                    VALIDATORS[case.validator](case, call_result.value)
            except ValidationFailure as failure:
                if failure.failure_code != POOR_INITIALIZATION:
                    raise
                # Correct code may reach a poor local minimum, but not with every seed.
                poor_initialization_count += 1
                if poor_initialization_count == len(case.args["rng"]):
                    raise
        if "rng" in case.args:
            _validate_seeding(case, call_results, client.get_module_code(exercise))
    except ValidationFailure as failure:
        # The traceback's frames would keep large arrays alive.
        return CaseResult(case, call_results[-1], failure.with_traceback(None))
    return CaseResult(case, call_results[-1], None)


def _validate_execution(case: Case, call_result: CallResult) -> None:
    """Require that the call returned, and had no side effects."""
    if call_result.termination_reason or call_result.error:
        raise ValidationFailure(call_result.termination_reason or "error")
    for index, name in enumerate(case.args):
        if index in call_result.mutated_argument_indices:
            raise ValidationFailure(
                "argument_mutated",
                f"Your function changed its argument `{name}`, which belongs to the caller. "
                "Work on a copy: -=, shuffling and writing into a slice all change the original.",
            )
    if call_result.used_global_rng:
        raise ValidationFailure(
            "rng_misuse",
            "This function, or one that it calls, used or seeded the global generator (np.random "
            "or random). Draw from `rng` only, so that the caller's seed decides the result.",
        )


def _validate_seeding(case: Case, call_results: Sequence[CallResult], code: str) -> None:
    """Require that `rng` determines any randomness.

    A deterministic function passes, unless the case has the option `depends_on_seed`.
    """
    remedy = "Draw from `rng`, not from a generator of your own."
    runs = zip(case.args["rng"], call_results, strict=True)
    for (first_seed, first), (second_seed, second) in combinations(runs, 2):
        is_same_value = np.allclose(first.value, second.value)
        if first_seed == second_seed and not is_same_value:
            raise ValidationFailure("rng_misuse", f"The same seed gave another answer. {remedy}")
        creates_rng = DEFAULT_RNG_TARGET in first.library_calls or re.search(
            FIXED_SEED_PATTERN, code
        )
        ignores_rng = creates_rng and not first.used_rng_argument
        must_differ = case.validator_options.get("depends_on_seed") or ignores_rng
        if first_seed != second_seed and is_same_value and must_differ:
            raise ValidationFailure("rng_misuse", f"Different seeds gave the same answer. {remedy}")


def _find_forbidden_call(exercise: Exercise, call_result: CallResult) -> str | None:
    for target, n_classes in call_result.library_calls.items():
        name = target.replace(":", ".").removesuffix(".fit")
        if target in exercise.shortcuts:
            return name
        if target in exercise.two_class_only and n_classes > 2:
            return f"{name} on more than two classes"
    return None
