"""Locate a bug by searching for one edit of the submitted function that makes its cases pass.

The mutants run in a worker of their own, on small visible cases. They never affect a score.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from time import monotonic

from scenewords.course.registry import Exercise
from scenewords.grading.case_runner import CaseResult, CaseResults, run_case
from scenewords.grading.cases import ORDINARY, REALISTIC, Case
from scenewords.grading.finding import Finding
from scenewords.grading.mutations import Mutant, list_mutants
from scenewords.grading.probes import MIN_REMAINING_SECONDS
from scenewords.grading.worker_client import WorkerClient
from scenewords.utils.errors import ScenewordsError

BUDGET_SECONDS = 5.0  # Of wall time, after the worker has started and imported the module.
MUTANT_SECONDS = 0.5  # Of wall time, for one call. A mutant may loop forever.
MAX_SHOWN_LINE_LENGTH = 160


def find_repair(client: WorkerClient, exercise: Exercise, results: CaseResults) -> Finding | None:
    """Return an edit that fixes the first failure and those like it, and breaks no passed case."""
    failed = results.failures[0]
    if not BUDGET_SECONDS or client.deadline - monotonic() < MIN_REMAINING_SECONDS:
        return None
    if failed.case.is_hidden or failed.case.category == REALISTIC:
        return None
    cases = [result.case for result in results.case_results if _must_pass(result, failed)]
    other_exercises = client.course.exercises.keys() - {exercise.name}
    with suppress(RecursionError, ScenewordsError):
        mutants = list_mutants(client.sources[exercise.file], exercise.name, other_exercises)
        if mutant := _search_mutants(client, exercise, results, mutants, [failed.case, *cases]):
            line = mutant.format_changed_line()
            change = f" to `{line}`" if len(line) <= MAX_SHOWN_LINE_LENGTH else ""
            if line == "pass":
                return Finding(mutant.mistake, f"This case passes without line {mutant.line}.")
            detail = f"This case passes if line {mutant.line} is changed{change}."
            return Finding(mutant.mistake, detail)
    return None


def _must_pass(result: CaseResult, failed: CaseResult) -> bool:
    case = result.case
    if result is failed or case.is_hidden or case.category == REALISTIC:
        return False
    if case.category == ORDINARY or not result.failure_code:
        return True
    return failed.case.category != ORDINARY and result.failure_code == failed.failure_code


def _search_mutants(
    client: WorkerClient,
    exercise: Exercise,
    results: CaseResults,
    mutants: Sequence[Mutant],
    cases: Sequence[Case],
) -> Mutant | None:
    """Return the first of `mutants` that passes all `cases`, if the budget suffices to find it."""
    if not mutants:
        return None
    header = f"import numpy as np\nfrom .{exercise.module} import *\n".encode()
    sources = {f"_mutant_{i}.py": header + mutant.source for i, mutant in enumerate(mutants)}
    with closing(client.copy_with_sources(sources)) as mutant_client:

        def passes_case(module: str, case: Case) -> bool:
            mutated = exercise._replace(module=module)
            return not run_case(mutant_client, mutated, case, results.substitutes).failure_code

        if passes_case(exercise.module, cases[0]):  # The failure is not repeatable.
            return None
        deadline = min(monotonic() + BUDGET_SECONDS, client.deadline)
        for index, mutant in enumerate(mutants):
            for case in cases:
                mutant_client.deadline = min(monotonic() + MUTANT_SECONDS, deadline)
                if not passes_case(f"_mutant_{index}", case):
                    break
            else:
                return mutant
    return None
