"""Find the cause of a failure, from known mistakes, the returned values, and probes."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from scenewords.course.registry import Exercise
from scenewords.grading.axes import align_arrays, find_wrong_elements, list_arrays
from scenewords.grading.call_result import CallResult, list_parts
from scenewords.grading.case_runner import CaseResult, CaseResults
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC
from scenewords.grading.error_texts import describe_error, explain_error
from scenewords.grading.finding import Finding
from scenewords.grading.formatting import MAX_SHOWN_ELEMENTS
from scenewords.grading.mistake_pairs import find_mistake_pair
from scenewords.grading.probes import ProbeAborted, Prober
from scenewords.grading.relations import (
    find_shape_relation,
    find_value_relations,
    fit_factor,
    is_close,
    split_parts,
)
from scenewords.grading.repair import find_repair
from scenewords.grading.static_analysis import (
    broadcasts_three_axes,
    count_nested_loops,
    find_uninitialized_output,
    list_integer_literals,
)
from scenewords.grading.validators.paths import is_same_path
from scenewords.grading.value_properties import find_broken_value_properties
from scenewords.grading.worker_client import WorkerClient
from scenewords.utils.arrays import Array

HARD_CODED_SIZE_MESSAGE = (
    "The number {} is hard-coded in your function. Take every size from the arguments."
)
STALE_RESULT_MESSAGE = (
    "You returned the same value for an earlier, different input. Is a cached or hard-coded "
    "result being used again?"
)
INTEGER_INPUT_MESSAGE = (
    "The same input passes as floats, so its integer type is the cause. Convert it to float first."
)
INTEGER_RESULT_MESSAGE = "Your result is an array of integers, which cannot hold fractions."
TOO_SLOW_MESSAGE = "Small inputs finish, so this is about speed."
NESTED_LOOP_MESSAGE = (
    f"{TOO_SLOW_MESSAGE} Your code has a Python loop inside another: vectorise at least the inner "
    "one with NumPy."
)
TOO_LARGE_MESSAGE = "Small inputs fit, so the memory that you use grows too fast with the input."
THREE_AXES_MESSAGE = (
    "You make an n x m x d array, as broadcasting every row against every other does. A matrix "
    "product, or a loop over one side, needs none."
)
INFINITE_LOOP_MESSAGE = "The input is tiny, so look for a loop that never ends."
# Failures of a call's side effects, whose text reveals nothing about a hidden case.
SIDE_EFFECT_CODES = {"argument_mutated", "rng_misuse"}
# Failure codes for which the returned value may match the output of a known mistake.
VALUE_FAILURE_CODES = {"wrong_value", "wrong_part", "wrong_step", "shape", "nan", "type", "order"}
# Failure codes that uninitialised memory in the returned array can cause.
UNINITIALIZED_FAILURE_CODES = {"wrong_value", "wrong_part", "nan", "negative"}
# A note states what holds for its edge case, so one for any of these codes serves for the others.
NOTE_CODES = ("wrong_value", "nan", "error")
DEFAULT_MISTAKE_TOLERANCE = 1e-4  # Relative. A case's option `mistake_tolerance` overrides it.
MAX_LABEL_MISMATCH_FRACTION = 0.4
MAX_FINDING_COUNT = 2  # More would not be read.


@dataclass
class Diagnosis:
    findings: list[Finding] = field(default_factory=list)
    is_conclusive: bool = False  # The findings leave no room for the case's note.
    smaller_failure: CaseResult | None = None


class Diagnoser:
    """Collects the evidence about the failures in `results`."""

    def __init__(self, client: WorkerClient, exercise: Exercise, results: CaseResults) -> None:
        self._client = client
        self._exercise = exercise
        self._results = results
        self._source = client.sources.get(exercise.file, b"")
        self._prober = Prober(client, exercise, results)

    def diagnose_failure(self, failed: CaseResult, error_line: str) -> Diagnosis:
        """Explain `failed`, by the most reliable evidence first. `error_line` raised its error."""
        diagnosis = Diagnosis()
        with np.errstate(all="ignore"), suppress(ProbeAborted):
            self._add_findings(diagnosis, failed, error_line)
        if not diagnosis.is_conclusive and self._is_repairable(failed):
            repair = find_repair(self._client, self._exercise, self._results)
            diagnosis.findings[:0] = [repair] if repair else []
        if not diagnosis.is_conclusive and not failed.case.is_hidden:
            description = describe_error(failed.call_result, error_line)
            diagnosis.findings += [Finding(description)] if description else []
        # A note assumes that the earlier cases passed, and evidence overrules it.
        if not diagnosis.is_conclusive and (note := self._get_note(failed)):
            index = len(diagnosis.findings) if failed.case.category == ORDINARY else 0
            diagnosis.findings.insert(index, Finding(note))
        if not diagnosis.findings and (text := self._explain_termination(failed)):
            diagnosis.findings.append(Finding(text))
        return diagnosis

    def _is_repairable(self, failed: CaseResult) -> bool:
        is_first = failed is self._results.failures[0]
        has_side_effect = failed.failure_code in SIDE_EFFECT_CODES
        return is_first and not has_side_effect and not failed.call_result.termination_reason

    def _add_findings(self, diagnosis: Diagnosis, failed: CaseResult, error_line: str) -> None:
        findings = diagnosis.findings
        if cause := self._find_exact_cause(failed, error_line):
            findings.append(Finding(cause))
            diagnosis.is_conclusive = True
            return
        if failed.call_result.termination_reason or failed.failure_code in SIDE_EFFECT_CODES:
            return
        if failed.case.category == ORDINARY and not failed.call_result.error:
            findings += map(Finding, find_mistake_pair(self._results))
            if findings:
                diagnosis.is_conclusive = True
                return
        # The visible failures of its category, from `failed` on.
        failures = [
            result
            for result in self._results.failures[self._results.failures.index(failed) :]
            if result.case.category == failed.case.category and not result.case.is_hidden
        ]
        is_ordinary = failed.case.category == ORDINARY
        if not failed.case.is_hidden:
            findings += self._inspect_values(failures)
        if not is_ordinary and self._prober.passes_as_floats(failed.case):
            type_note = failed.case.type_notes.get(failed.failure_code or "")
            findings[:] = [Finding(type_note or INTEGER_INPUT_MESSAGE)]
            diagnosis.is_conclusive = True
            return
        if failed.case.is_hidden:
            return
        if failed is self._results.failures[0]:
            self._add_probe_findings(diagnosis, failed)

    def _add_probe_findings(self, diagnosis: Diagnosis, failed: CaseResult) -> None:
        findings = diagnosis.findings
        category = failed.case.category
        if ignored := next(self._prober.find_ignored_parameters(), None):
            findings.insert(1, ignored)
            diagnosis.is_conclusive = category == ORDINARY and failed.failure_code == "wrong_value"
            return
        if category == ORDINARY:
            findings[1:1] = islice(self._prober.find_ignored_entries(), 1)
        if category == ORDINARY and not findings:  # Edge cases may have ties.
            findings += islice(self._prober.find_broken_invariances(failed), MAX_FINDING_COUNT)
        if _is_large(failed):
            smaller, threshold = self._prober.shrink_failure(failed)
            diagnosis.smaller_failure = smaller
            findings[:0] = [threshold] if threshold else []
            # Either overrules a note about large inputs.
            diagnosis.is_conclusive = category == REALISTIC and bool(smaller or threshold)
        if category == EDGE:
            findings[:0] = islice(self._prober.find_magnitude_dependence(failed.case), 1)

    def _find_exact_cause(self, failed: CaseResult, error_line: str) -> str:
        """Return a cause that accounts for the whole failure, or ''."""
        exercise_names = self._client.course.exercises
        if explanation := explain_error(failed.call_result, error_line, exercise_names):
            return explanation
        if failed.failure_code in VALUE_FAILURE_CODES:
            if mistake := _find_known_mistake(self._results, failed):
                return mistake
            if _is_stale_result(self._results, failed):
                return STALE_RESULT_MESSAGE
        if failed.failure_code in ("shape", "error"):
            literals = list_integer_literals(self._source, self._exercise.name)
            if size := _find_hard_coded_size(failed, literals):
                return HARD_CODED_SIZE_MESSAGE.format(size)
        return ""

    def _inspect_values(self, failures: Sequence[CaseResult]) -> list[Finding]:
        """Return what the values show: those of the first failure, or else of a later one."""
        failed = failures[0]
        findings = list(find_shape_relation(self._exercise, failures))
        if failed.failure_code in ("error", "shape", "nan") and failed.case.category == ORDINARY:
            for result in failures[1:]:
                is_comparable = result.failure_code in VALUE_FAILURE_CODES
                if is_comparable and (mistake := _find_known_mistake(self._results, result)):
                    return [Finding(mistake, "Another input shows that."), *findings]
        mistakes = [Finding(text) for text in _find_partial_mistakes(self._results, failed)]
        relations = list(find_value_relations(self._exercise, failures))
        properties = list(find_broken_value_properties(self._exercise, failed))
        if failed.case.validator == "thumbnail":  # That validator states its properties itself.
            properties = []
        if _has_integer_type(failed):
            findings.append(Finding(INTEGER_RESULT_MESSAGE))
        if mistakes:  # A relation may only restate the mistake.
            return [*findings, *mistakes, *properties, *relations]
        return [*findings, *relations, *properties]

    def _get_note(self, failed: CaseResult) -> str:
        """Return what the case says about its failure code, and any uninitialised memory."""
        first = self._results.failures[0]
        if failed is not first and failed.failure_code not in ("nan", "timeout", "memory"):
            return ""
        notes = failed.case.notes
        note = notes.get(failed.failure_code or "", "")
        is_undescribed = failed.case.category == EDGE and not failed.case.description
        if failed is first and is_undescribed and failed.failure_code in NOTE_CODES:
            note = note or next((notes[code] for code in NOTE_CODES if code in notes), "")
        if failed.failure_code in UNINITIALIZED_FAILURE_CODES and _may_be_uninitialized(failed):
            note = f"{find_uninitialized_output(self._source, self._exercise.name)} {note}"
        return note.strip()

    def _explain_termination(self, failed: CaseResult) -> str:
        error = failed.call_result.error
        is_realistic = failed.case.category == REALISTIC
        if failed.failure_code == "memory" and is_realistic:
            has_three_axes = broadcasts_three_axes(self._source, self._exercise.name)
            if error:  # NumPy names the shape that it could not allocate.
                has_three_axes = bool(re.search(r"shape \(\d+, \d+, \d+", error.message))
            return THREE_AXES_MESSAGE if has_three_axes else TOO_LARGE_MESSAGE
        if failed.failure_code != "timeout" or self._client.is_past_deadline:
            return ""
        if not is_realistic:
            return INFINITE_LOOP_MESSAGE
        has_nested_loops = count_nested_loops(self._source, self._exercise.name) > 1
        return NESTED_LOOP_MESSAGE if has_nested_loops else TOO_SLOW_MESSAGE


def _has_integer_type(failed: CaseResult) -> bool:
    """Return whether a returned array is of integers, and near to expected fractions."""
    value = failed.call_result.value
    parts = list_parts(value)
    actual_arrays = align_arrays(value, failed.case.expected)
    arrays = zip(parts, actual_arrays, list_arrays(failed.case.expected), strict=False)
    return any(
        part.dtype.kind in "iu" and (expected % 1).any() and (abs(actual - expected) < 1).all()
        for part, actual, expected in arrays
    )


def _is_large(failed: CaseResult) -> bool:
    """Return whether an argument is too large for feedback to print."""
    arguments = failed.case.expand_arguments().values()
    return any(getattr(argument, "size", 0) > MAX_SHOWN_ELEMENTS for argument in arguments)


def _may_be_uninitialized(failed: CaseResult) -> bool:
    """Return whether the case is a special one, or is wrong only where 0 is expected."""
    if failed.case.category != ORDINARY:
        return True
    pairs = zip(list_arrays(failed.case.expected), find_wrong_elements(failed), strict=False)
    return not any(expected[is_wrong].any() for expected, is_wrong in pairs)


def _find_partial_mistakes(results: CaseResults, failed: CaseResult) -> list[str]:
    """Return the known mistakes that a second bug disguises: by a factor, or in another part."""
    votes: dict[tuple[str, str], list[bool]] = {}  # By part and diagnosis: one for each case.
    matched_first = set()
    for result in results.failures:
        expected_parts = split_parts(result, result.case.expected)
        actual_parts = split_parts(result, result.call_result.value)
        matches: dict[tuple[str, str], bool] = {}
        for diagnosis, _, output in result.case.mistakes:
            output_parts = split_parts(result, output)
            for name in actual_parts.keys() & output_parts.keys():
                actual, target = actual_parts[name], output_parts[name]
                if (
                    np.count_nonzero(target) > 1
                    and not fit_factor(target, expected_parts[name]) > 0
                ):
                    is_match = fit_factor(actual, target) > 0
                else:
                    if is_close(target, expected_parts[name]):
                        continue
                    is_match = is_close(actual, target)
                matches[name, diagnosis] = matches.get((name, diagnosis), False) or is_match
        for key, is_match in matches.items():
            votes.setdefault(key, []).append(is_match)
            if is_match and result is failed:
                matched_first.add(key)
    diagnoses_by_part: dict[str, list[str]] = {}
    for name, diagnosis in sorted(matched_first):
        match_count = sum(votes[name, diagnosis])
        if match_count > max(1, len(votes[name, diagnosis]) / 2):
            diagnoses_by_part.setdefault(name, []).append(diagnosis)
    # If several mistakes give a part the same values, it is evidence for none of them.
    unambiguous = [diagnoses[0] for diagnoses in diagnoses_by_part.values() if len(diagnoses) == 1]
    return list(dict.fromkeys(unambiguous))


def _find_known_mistake(results: CaseResults, failed: CaseResult) -> str:
    """Return the mistake that matches `failed`, and at least half of its own outputs."""
    # A distance for each case, by (diagnosis, variant). The variant None is the nearest of all.
    # NaN marks a case that stores no output of the mistake.
    distances_by_mistake: dict[tuple[str, int | None], list[float]] = {}
    for index, result in enumerate(results.case_results):
        if result.call_result.error:  # An exception is no evidence against a mistake.
            continue
        for diagnosis, variant, mistake_output in result.case.mistakes:
            distance = _compute_mistake_distance(result, mistake_output)
            for key in [(diagnosis, variant), (diagnosis, None)]:
                distances = distances_by_mistake.setdefault(
                    key, [np.nan] * len(results.case_results)
                )
                distances[index] = np.fmin(distances[index], distance)
    failed_index = results.case_results.index(failed)
    candidates = []
    for (diagnosis, _), distances in distances_by_mistake.items():
        match_count = sum(distance <= 1 for distance in distances)
        mismatch_count = sum(distance > 1 for distance in distances)
        if distances[failed_index] <= 1 and match_count >= mismatch_count:
            candidates.append((mismatch_count - match_count, distances[failed_index], diagnosis))
    if not candidates:
        return ""
    _, _, best_diagnosis = min(candidates)
    return best_diagnosis


def _compute_mistake_distance(result: CaseResult, mistake_output: Any) -> float:
    """Return the distance from the returned value to a mistake's output. Up to 1 is a match."""
    case = result.case
    actual = result.call_result.value
    if case.validator == "path":
        is_match = result.failure_code == "wrong_step" and is_same_path(actual, mistake_output)
        return 0 if is_match else np.inf
    difference = _compute_relative_difference(actual, mistake_output)
    if (
        "tied_labels" in case.validator_options
        and 0 < difference < np.inf
        and np.shape(mistake_output) == case.expected.shape
    ):
        # The same mistake with another tie-breaking rule gives most of the same wrong labels.
        labels = np.ravel(actual)
        is_informative = (labels != case.expected) | (mistake_output != case.expected)
        tied_rows = [row for row, _ in case.validator_options["tied_labels"]]
        is_informative[tied_rows] = False
        if is_informative.any():
            is_mismatch = ~np.isclose(labels, mistake_output, rtol=1e-4)
            return np.mean(is_mismatch[is_informative]) / MAX_LABEL_MISMATCH_FRACTION
    return difference / case.validator_options.get("mistake_tolerance", DEFAULT_MISTAKE_TOLERANCE)


def _compute_relative_difference(actual: Any, target: Any) -> float:
    """Return ``|actual - target| / |target|``, or inf if their squeezed shapes differ."""
    if isinstance(target, list) and isinstance(actual, np.ndarray) and actual.ndim:
        actual = [np.asarray(part) for part in actual]  # A pair may be stacked in one array.
    actual_parts = list_parts(actual)
    target_parts = list_parts(target)
    if not all(isinstance(part, np.ndarray) for part in actual_parts):
        return np.inf
    actual_shapes = [part.squeeze().shape for part in actual_parts]
    if actual_shapes != [part.squeeze().shape for part in target_parts]:
        return np.inf
    with np.errstate(all="ignore"):
        target_vector = _flatten_parts(target_parts)
        error = np.linalg.norm(_flatten_parts(actual_parts) - target_vector)
        return float(np.nan_to_num(error / (np.linalg.norm(target_vector) + 1e-9), nan=np.inf))


def _flatten_parts(parts: list[Array]) -> Array:
    """Concatenate `parts` into a vector, with a sentinel for NaN so that NaN matches NaN."""
    return np.nan_to_num(np.concatenate(parts, axis=None, dtype=float), nan=-1e9)


def _is_stale_result(results: CaseResults, failed: CaseResult) -> bool:
    """Return whether an earlier case returned exactly the value of `failed`."""
    value = failed.call_result.value
    if not isinstance(value, np.ndarray) or np.array_equal(value, value.round(), equal_nan=True):
        return False  # Integers may well repeat by chance.
    earlier = results.case_results[: results.case_results.index(failed)]
    return any(
        _compute_relative_difference(result.call_result.value, value) == 0 for result in earlier
    )


def _find_hard_coded_size(failed: CaseResult, literals: Collection[int]) -> int:
    """Return the one of `literals` that occurs, perhaps squared, in the error or shape; else 0.

    The sizes of the arguments and the result, and the option `allowed_constants`, are exempt.
    """
    argument_sizes = [
        np.shape(argument) or argument
        for argument in failed.case.args.values()
        if isinstance(argument, int | np.ndarray)
    ]
    constants = failed.case.validator_options.get("allowed_constants")
    result_sizes = [array.shape for array in list_arrays(failed.case.expected)]
    allowed = set(map(int, re.findall(r"\d+", str([argument_sizes, result_sizes, constants]))))
    evidence = _format_error_or_shapes(failed.call_result)
    for literal in sorted(set(literals) - allowed):
        if 10 <= literal < 10**6 and re.search(rf"\b({literal}|{literal**2})\b", evidence):
            return literal
    return 0


def _format_error_or_shapes(call_result: CallResult) -> str:
    if call_result.error:
        return call_result.error.message
    return str([getattr(part, "shape", "") for part in list_parts(call_result.value)])
