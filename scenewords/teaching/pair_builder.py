"""Compose a plan's mistakes in pairs, and store the fingerprints of their outputs in its cases."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from scenewords.grading.cases import ORDINARY, Case
from scenewords.grading.mistake_pairs import PAIRED_CASE_COUNT, compute_fingerprint
from scenewords.runtime.worker.serialization import coerce_result

Solver = Callable[..., Any]

# Other validators accept many outputs, or take labels, which often agree by chance.
PAIRED_VALIDATORS = {"close", "non_negative_close", "array_pair", "neighbours"}
DISTINCTNESS_FACTOR = 10  # Of a fingerprint's tolerance.


class ReplaceableSolver:
    """The `solve` of a plan. A mistake that calls it can be applied on top of another mistake."""

    def __init__(self, reference: Solver) -> None:
        self._reference = reference
        self.replacement: Solver | None = None
        self.call_count = 0

    def __call__(self, *args: Any) -> Any:
        self.call_count += 1
        replacement = self.replacement
        self.replacement = None  # The replacement's own calls go to the reference.
        try:
            return (replacement or self._reference)(*args)
        finally:
            self.replacement = replacement


def add_mistake_pairs(
    cases: Sequence[Case], mistakes: Sequence[tuple[Any, ...]], solve: ReplaceableSolver
) -> list[Case]:
    """Return `cases`, with `mistake_pairs` in two ordinary ones. The first is often degenerate."""
    paired_cases = [
        case for case in cases if case.category == ORDINARY and case.validator in PAIRED_VALIDATORS
    ][: PAIRED_CASE_COUNT + 1][-PAIRED_CASE_COUNT:]
    detected = {(text, variant) for case in paired_cases for text, variant, _ in case.mistakes}
    if len(paired_cases) < PAIRED_CASE_COUNT or not detected:
        return list(cases)

    def compute_fingerprints(outer: Solver, inner: Solver | None = None) -> Any:
        """Return a fingerprint for each paired case, and their tolerances."""
        solve.replacement = inner
        try:
            outputs = [outer(*deepcopy([*case.args.values()])) for case in paired_cases]
            return np.transpose([compute_fingerprint(coerce_result(value)) for value in outputs])
        except ValueError, IndexError, TypeError, AttributeError, ArithmeticError:  # Incompatible.
            return np.full((2, PAIRED_CASE_COUNT), np.nan)
        finally:
            solve.replacement = None

    variants = [
        (index, variant)
        for index, (text, *functions) in enumerate(mistakes)
        for variant_index, variant in enumerate(functions)
        if (text, variant_index) in detected
    ]
    known_fingerprints = [compute_fingerprints(solve)[0]]
    outer_variants = []
    for index, variant in variants:
        solve.call_count = 0
        known_fingerprints.append(compute_fingerprints(variant)[0])
        if solve.call_count:
            outer_variants.append((index, variant))
    indices = []
    rows = []
    for outer_index, outer in outer_variants:
        for inner_index, inner in variants:
            if outer_index == inner_index:
                continue
            fingerprints, tolerances = compute_fingerprints(outer, inner)
            # If one mistake alone gives this output, it is no evidence for the other.
            is_known = abs(known_fingerprints - fingerprints) <= DISTINCTNESS_FACTOR * tolerances
            if (abs(fingerprints) < 1e30).all() and not is_known.all(axis=1).any():
                indices.append((outer_index, inner_index))
                rows.append(fingerprints)
    table = {"diagnoses": [text for text, *_ in mistakes], "indices": np.array(indices, np.uint16)}
    replacements = {
        case: replace(case, mistake_pairs=table | {"fingerprints": column})
        for case, column in zip(paired_cases, np.array(rows, np.float32).T, strict=False)
    }
    return [replacements.get(case, case) for case in cases]
