"""Recognise two known mistakes at once. A pack stores one number for each pair's output."""

from typing import Any

import numpy as np

from scenewords.grading.axes import list_arrays
from scenewords.grading.case_runner import CaseResults

TOLERANCE = 2e-5  # Relative to the sum of an output's absolute values.
PAIRED_CASE_COUNT = 2  # On one case, a fingerprint may match by chance.


def compute_fingerprint(value: Any) -> tuple[float, float]:
    """Return a fixed projection of `value`, and its tolerance. Both are NaN for a non-array."""
    arrays = list_arrays(value)
    if not arrays:
        return np.nan, np.nan
    values = np.concatenate(arrays, axis=None)
    row_count = len(np.atleast_1d(arrays[0]))
    weights = np.sin(row_count + np.arange(values.size) ** 1.5)
    return float(weights @ values), float(TOLERANCE * abs(values).sum())


def find_mistake_pair(results: CaseResults) -> list[str]:
    """Return the diagnoses that all pairs have in common which match on every paired case."""
    paired = [result for result in results.case_results if result.case.mistake_pairs]
    if len(paired) < PAIRED_CASE_COUNT:
        return []
    matches = []
    for result in paired:
        fingerprint, tolerance = compute_fingerprint(result.call_result.value)
        differences = abs(result.case.mistake_pairs["fingerprints"] - fingerprint)
        matches.append(np.isfinite(tolerance) & (differences < tolerance))
    table = paired[0].case.mistake_pairs
    pairs = [set(pair) for pair in table["indices"][np.all(matches, axis=0)].tolist()]
    common_indices = set.intersection(*pairs) if pairs else set()
    return [table["diagnoses"][index] for index in sorted(common_indices)]
