"""Validate a random sample of rows by its properties."""

from collections import Counter

import numpy as np

from scenewords.grading.call_result import Value
from scenewords.grading.cases import Case
from scenewords.grading.validators.base import ValidationFailure, require_float_array


def validate_row_sample(case: Case, value: Value) -> None:
    """Require a sample without replacement from each set. No two rows of a case may be equal.

    Options
    -------
    sample_counts : the expected number of rows from each set
    subset_count : the number of possible samples of one set; enables a test of uniformity
    """
    descriptor_sets = case.args["descriptor_sets"]
    expected_counts = case.validator_options["sample_counts"]
    actual = require_float_array(value, (sum(expected_counts), descriptor_sets[0].shape[1]))
    location_by_row = {
        row.tobytes(): (set_index, row_index)
        for set_index, rows in enumerate(descriptor_sets)
        for row_index, row in enumerate(rows.astype(np.float32))
    }
    locations = [location_by_row.get(row.tobytes()) for row in actual.astype(np.float32)]
    if None in locations:
        raise ValidationFailure(
            "wrong_value", f"Row {locations.index(None)} of your answer is not a row of any set."
        )
    if len(set(locations)) < len(locations):
        raise ValidationFailure(
            "duplicate_row", "A row was sampled twice. Sample without replacement."
        )
    samples: list[list[int]] = [[] for _ in descriptor_sets]
    for set_index, row_index in sorted(filter(None, locations)):
        samples[set_index].append(row_index)
    for set_index, (sample, count) in enumerate(zip(samples, expected_counts, strict=True)):
        if len(sample) != count:
            raise ValidationFailure(
                "sample_count",
                f"You took {len(sample)} from set {set_index}, instead of {count}. Sample from "
                "each set by itself, so that large images do not crowd out small ones.",
            )
    if "subset_count" in case.validator_options:
        _validate_uniformity(samples, case.validator_options["subset_count"])


def _validate_uniformity(samples: list[list[int]], subset_count: int) -> None:
    """Apply a chi-squared test to the row indices sampled from hundreds of equally large sets."""
    counts = Counter(map(tuple, samples))
    if len(counts) == 1:
        raise ValidationFailure(
            "identical_samples",
            f"You took rows {samples[0]} of every set. Each set needs a new random sample from "
            "rng.",
        )
    expected_count = len(samples) / subset_count
    chi_squared = sum(count**2 for count in counts.values()) / expected_count - len(samples)
    if chi_squared > 5 * subset_count + 25:  # Under uniform sampling, the probability is < 1e-9.
        raise ValidationFailure(
            "non_uniform",
            f"Your samples favour some rows. Of {subset_count} possible subsets {len(counts)} "
            f"occurred, the commonest {max(counts.values())} times, where uniform sampling gives "
            f"about {expected_count:.0f}.",
        )
