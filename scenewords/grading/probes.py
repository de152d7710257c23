"""Call a failing function on further inputs, to test what its failure depends on.

No reference is needed: a probe compares the function with itself, or with a part of a stored
expected value. Probes never affect a score.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from time import monotonic
from typing import Any

import numpy as np

from scenewords.course.contracts import Signature, parse_property, parse_signature
from scenewords.course.registry import Exercise
from scenewords.grading.axes import (
    Arguments,
    align_arrays,
    find_wrong_elements,
    get_axis_sizes,
    get_checked_rows,
    get_signature,
    list_arrays,
    pluralize_axis,
    take_arguments,
    take_results,
)
from scenewords.grading.case_runner import CaseResult, CaseResults, run_case
from scenewords.grading.cases import ORDINARY, Case
from scenewords.grading.finding import Finding
from scenewords.grading.worker_client import WorkerClient
from scenewords.utils.arrays import Array, Indices

BUDGET_SECONDS = 2.0  # Of wall time, for all the probes of one exercise.
MIN_REMAINING_SECONDS = 30  # Closer to the submission's deadline, cases need all the time.
MAX_PROBED_CASES = 4
SHIFT = 8
SCALE = 2
LARGE_SCALE = 2**16


class ProbeAborted(Exception):
    """The budget is spent, or a probe ended the worker."""


class Prober:
    """Probes the function that produced `results`. Its methods may raise `ProbeAborted`."""

    def __init__(self, client: WorkerClient, exercise: Exercise, results: CaseResults) -> None:
        self._client = client
        self._exercise = exercise
        self._results = results
        self._remaining_seconds = BUDGET_SECONDS
        self._is_worker_ready = False
        self._ordinary_results = [
            result
            for result in results.case_results
            if result.case.category == ORDINARY and not result.case.is_hidden
        ][:MAX_PROBED_CASES]
        signature = parse_signature(exercise.axes)
        self._properties = [parse_property(text, signature) for text in exercise.properties]

    def passes_as_floats(self, case: Case) -> bool:
        """Return whether `case` passes once its integer arrays are floats, except for indices."""
        ordinary_arguments = self._results.case_results[0].case.args
        float_arguments = {
            name: argument.astype(float)
            for name, argument in case.args.items()
            if _has_dtype(argument, "iu") and _has_dtype(ordinary_arguments.get(name), "f")
        }
        if not float_arguments:
            return False
        return not self._run_case(replace(case, args=case.args | float_arguments)).failure_code

    def find_magnitude_dependence(self, case: Case) -> Iterator[Finding]:
        """Yield a change of scale or offset that must not matter, but makes `case` pass."""
        arguments = case.expand_arguments()
        for name, operands in self._properties:
            if not all(_has_dtype(arguments.get(operand), "iuf") for operand in operands):
                continue
            arrays = {operand: arguments[operand].astype(float) for operand in operands}
            changes = []
            if name == "scale_invariant":
                changes = [("smaller", 1 / LARGE_SCALE, 0), ("larger", LARGE_SCALE, 0)]
            elif name == "shift_invariant" and arrays[operands[0]].size:
                changes = [("centred on 0", 1, arrays[operands[0]].mean())]
            for adjective, factor, offset in changes:
                changed = {key: factor * (array - offset) for key, array in arrays.items()}
                if not self._run_case(replace(case, args=arguments | changed)).failure_code:
                    names = " and ".join(f"`{operand}`" for operand in operands)
                    yield Finding(
                        f"It passes once the values of {names} are made {adjective}, which must "
                        "not matter. Look for a fixed constant, or a type of too little range or "
                        "precision."
                    )

    def find_ignored_parameters(self) -> Iterator[Finding]:
        """Yield each parameter whose change alters the result in none of the ordinary cases."""
        for name in self._list_operands("depends_on"):
            if self._is_insensitive(partial(_vary_parameter, name)):
                yield Finding(f"Your function ignores `{name}`: other values give the same result.")

    def find_ignored_entries(self) -> Iterator[Finding]:
        """Yield each axis of which just the first or just the last entry has no effect."""
        signature = get_signature(self._exercise, self._results.case_results[0].case)
        for axis in self._list_operands("uses_every"):
            ends = [
                end
                for end, index in [("first", 0), ("last", -1)]
                if self._is_insensitive(partial(_vary_entry, signature, axis, index))
            ]
            if len(ends) == 1:
                yield Finding(
                    f"Your function ignores the {ends[0]} {axis}: other values there give the "
                    "same result."
                )

    def find_broken_invariances(self, result: CaseResult) -> Iterator[Finding]:
        """Yield each documented invariance that the function lacks on a small, visible case."""
        values = _list_returned_arrays(result)
        signature = get_signature(self._exercise, result.case)
        if [value.ndim for value in values] != [len(axes) for axes in signature.results.values()]:
            return
        if not values or result.case.validator_options.get("tied_labels"):
            return
        variants = [
            variant
            for name, operands in self._properties
            for variant in self._list_variants(result, name, operands)
        ]
        if variants and not self._returns(result, {}, values):
            yield Finding("A second call with the same arguments gave another result.")
            return
        reported = set()
        for text, arguments, expected in variants:
            if text not in reported and self._returns(result, arguments, expected) is False:
                reported.add(text)
                yield Finding(text)

    def shrink_failure(self, result: CaseResult) -> tuple[CaseResult | None, Finding | None]:
        """Return a smaller case that fails in the same way, and what its size shows.

        Along an independent axis, a selection of the input has that selection of the result.
        """
        smaller = None
        signature = get_signature(self._exercise, result.case)
        for axis in self._list_operands("independent"):
            current = smaller or result
            axes = next(iter(signature.results.values()), [])
            if axis not in axes or (current.case.row_stride > 1 and axes[0] != axis):
                continue
            masks = [mask for mask in find_wrong_elements(current) if mask.any()]
            index = np.argwhere(masks[0])[0][axes.index(axis)] if masks else 0
            size = get_axis_sizes(signature, current.case.expand_arguments())[axis]
            if size < 2:
                continue
            single = self._run_selection(current, axis, np.array([index]))
            if single.failure_code == current.failure_code:
                smaller = single
            elif not single.failure_code and not smaller:
                if current.failure_code == "negative":  # Rounding varies with the size too.
                    break
                return None, self._find_size_threshold(current, axis, index, size)
        return smaller, None

    def _find_size_threshold(
        self, result: CaseResult, axis: str, index: int, size: int
    ) -> Finding | None:
        """Bisect on the number of copies of an entry that passes alone."""

        def fails_with_copies(count: int) -> bool:
            return bool(self._run_selection(result, axis, np.full(count, index)).failure_code)

        passing_count = 1
        failing_count = 2
        while not fails_with_copies(failing_count):
            if failing_count == size:
                return None
            passing_count = failing_count
            failing_count = min(2 * failing_count + 1, size)
        while failing_count - passing_count > 1:
            count = (passing_count + failing_count) // 2
            if fails_with_copies(count):
                failing_count = count
            else:
                passing_count = count
        plural = pluralize_axis(axis)
        return Finding(
            f"The failure depends on the number of {plural}, not on their values. If you "
            "process them in blocks, check the block boundaries.",
            f"With copies of just one, it is right for {passing_count:,} and fails for "
            f"{failing_count:,}.",
        )

    def _list_variants(
        self, result: CaseResult, name: str, operands: Sequence[str]
    ) -> Iterator[tuple[str, Arguments, list[Array]]]:
        """Yield a finding's text, changed arguments, and what the property says they give."""
        arguments = result.case.args
        values = _list_returned_arrays(result)
        signature = get_signature(self._exercise, result.case)
        names = " and ".join(f"`{operand}`" for operand in operands)
        arrays = {key: arguments[key] for key in operands if _has_dtype(arguments.get(key), "f")}
        if len(arrays) == len(operands):
            changes: dict[str, tuple[str, Callable[[Array], Array]]] = {
                "shift_invariant": (f"Adding {SHIFT} to {names}", lambda array: array + SHIFT),
                "scale_invariant": (f"Multiplying {names} by {SCALE}", lambda array: array * SCALE),
                "padding_invariant": (f"Padding {names} with zeros", _pad_array),
            }
            if name in changes:
                action, change = changes[name]
                changed = {key: change(array) for key, array in arrays.items()}
                yield f"{action} must not change the result, but changes yours.", changed, values
        sizes = get_axis_sizes(signature, arguments)
        for axis in operands:
            size = sizes.get(axis, 0)
            has_size = all(
                value.shape[axes.index(axis)] == size
                for value, axes in zip(values, signature.results.values(), strict=True)
                if axis in axes
            )
            if size > 1 and has_size:
                for text, indices in _list_selections(name, axis, size):
                    changed = take_arguments(signature, arguments, axis, indices)
                    yield text, changed, take_results(signature, values, axis, indices)

    def _is_insensitive(self, vary: Callable[[Arguments], list[Arguments]]) -> bool:
        """Return whether no change that `vary` lists alters the result of any ordinary case.

        A case that raises, or returns no finite array, might depend on anything.
        """
        has_changes = False
        if not all(map(_list_returned_arrays, self._ordinary_results)):
            return False
        for result in self._ordinary_results:
            values = _list_returned_arrays(result)
            for arguments in vary(result.case.args):
                if not self._returns(result, arguments, values):
                    return False
                has_changes = True
        return has_changes

    def _list_operands(self, property_name: str) -> list[str]:
        return [
            operand
            for name, operands in self._properties
            if name == property_name
            for operand in operands
        ]

    def _returns(
        self, result: CaseResult, arguments: Arguments, expected: list[Array]
    ) -> bool | None:
        """Return whether the changed `arguments` give `expected`, or None if they give no array."""
        probe = self._run_case(replace(result.case, args=result.case.args | arguments), False)
        if not list_arrays(probe.call_result.value):
            return None
        actual = align_arrays(
            probe.call_result.value, expected if len(expected) > 1 else expected[0]
        )
        return bool(actual) and all(
            np.allclose(array, target, 1e-3, 1e-4 * np.max(abs(target), initial=1e-9))
            for array, target in zip(actual, expected, strict=True)
        )

    def _run_selection(self, result: CaseResult, axis: str, indices: Indices) -> CaseResult:
        """Run the case that `indices`, which index the expected value, select along `axis`."""
        case = result.case
        signature = get_signature(self._exercise, case)
        arguments = case.expand_arguments()
        rows = get_checked_rows(case, get_axis_sizes(signature, arguments)[axis])
        is_pair = isinstance(case.expected, list)
        arrays = case.expected if is_pair else [case.expected]
        expected = take_results(signature, arrays, axis, indices)
        options = dict(case.validator_options)
        if "tied_labels" in options:
            options["tied_labels"] = [
                (position, label)
                for row, label in options["tied_labels"]
                for position in np.flatnonzero(indices == row)
            ]
        selection = replace(
            case,
            args=take_arguments(signature, arguments, axis, rows[indices]),
            expected=expected if is_pair else expected[0],
            validator_options=options,
            row_stride=1,
        )
        return self._run_case(selection)

    def _run_case(self, case: Case, validate: bool = True) -> CaseResult:
        client = self._client
        deadline = client.deadline
        if self._remaining_seconds <= 0 or deadline - monotonic() < MIN_REMAINING_SECONDS:
            raise ProbeAborted
        substitutes = self._results.substitutes
        if not self._is_worker_ready:
            # Any import must run under the usual limits, or its module could count as unloadable.
            first = self._results.case_results[0]
            if first.call_result.termination_reason:
                raise ProbeAborted
            repeated = run_case(client, self._exercise, first.case, substitutes)
            if repeated.call_result.termination_reason:
                self._remaining_seconds = 0
                raise ProbeAborted
            self._is_worker_ready = True
        start_time = monotonic()
        client.deadline = start_time + self._remaining_seconds
        try:
            if validate:
                result = run_case(client, self._exercise, case, substitutes)
            else:
                call_result = client.call(self._exercise, case.list_calls()[0], 1, substitutes)
                result = CaseResult(case, call_result, None)
        finally:
            client.deadline = deadline
        self._remaining_seconds -= monotonic() - start_time
        if result.call_result.termination_reason:
            self._remaining_seconds = 0
            raise ProbeAborted
        return result


def _list_selections(property_name: str, axis: str, size: int) -> list[tuple[str, Indices]]:
    """Return the selections along `axis` that a property constrains, each with its finding."""
    plural = pluralize_axis(axis)
    indices = np.arange(size)
    match property_name:
        case "independent":
            text = f"Your result for one {axis} depends on the other {plural}, and must not."
            return [(text, indices[:1]), (text, indices[-1:])]
        case "causal":
            return [(f"Your result for one {axis} depends on later {plural}.", indices[:-1])]
        case "order_invariant":
            text = f"Your result depends on the order of the {plural}, and must not."
            return [(text, indices[::-1]), (text, np.roll(indices, 1))]
        case "repeat_invariant":
            text = f"Giving every {axis} twice must not change the result, but changes yours."
            return [(text, np.tile(indices, 2))]
    return []


def _vary_parameter(name: str, arguments: Arguments) -> list[Arguments]:
    if name not in arguments:
        return []
    return [{name: value} for value in _list_variations(arguments[name])]


def _vary_entry(
    signature: Signature, axis: str, index: int, arguments: Arguments
) -> list[Arguments]:
    """Return changes of one array at a time, each only at `index` along `axis`."""
    changes = []
    for name, axes in signature.parameters.items():
        if axis not in axes:
            continue
        for variation in _list_variations(arguments[name]):
            positions = np.indices(variation.shape)[axes.index(axis)]
            is_selected = positions == index % variation.shape[axes.index(axis)]
            changes.append({name: np.where(is_selected, variation, arguments[name])})
    return changes


def _list_variations(argument: Any) -> list[Any]:
    """Return other values of an argument, of the same type."""
    if isinstance(argument, bool):
        return [not argument]
    if isinstance(argument, int):
        return [argument + 1, max(argument - 1, 1), 1]
    if isinstance(argument, float):
        return [50 * argument + 1, argument / 50]
    if _has_dtype(argument, "f"):
        ramp = np.arange(1, argument.size + 1).reshape(argument.shape)
        return [(argument + 1) * ramp**2, np.flip(argument), -argument, np.roll(argument, 1, 0)]
    return [np.roll(argument, 1), np.flip(argument), np.zeros_like(argument)]


def _list_returned_arrays(result: CaseResult) -> list[Array]:
    """Return the arrays that a call returned, if they are all finite."""
    value = result.call_result.value
    arrays = align_arrays(value, result.case.expected) or list_arrays(value)
    return arrays if all(np.isfinite(array).all() for array in arrays) else []


def _has_dtype(argument: Any, kinds: str) -> bool:
    return isinstance(argument, np.ndarray) and argument.dtype.kind in kinds


def _pad_array(array: Array) -> Array:
    return np.pad(array, (2, 0))
