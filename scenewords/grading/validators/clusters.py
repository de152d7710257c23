"""Validate cluster centres by their properties, since they depend on a random initialisation."""

import numpy as np

from scenewords.grading.call_result import Value
from scenewords.grading.cases import Case
from scenewords.grading.validators.base import ValidationFailure, require_float_array
from scenewords.utils.arrays import Floats

# Thresholds on the result of `_compute_max_shift`.
CONVERGED_SHIFT = 1e-5
UNCONVERGED_SHIFT = 0.01
# With this failure code, a case fails only if every one of its seeds does.
POOR_INITIALIZATION = "poor_initialization"


def validate_cluster_centres(case: Case, value: Value) -> None:
    """Check the properties of k-means centres that the case's options select.

    Options
    -------
    sample_points : a subset of a large input, on which to measure instead
    require_distinct : no two centres are equal
    require_fractional : not every coordinate is an integer
    max_distance : bound on the distance from a centre to its nearest point
    expect_converged : whether the centres must be the means of their points, or must not be
    max_mse : bound on the mean squared distance from a point to its nearest centre
    max_best_mse : the same bound, which only one of the seeds must meet
    """
    options = case.validator_options
    points = options.get("sample_points", case.args["points"]).astype(float)
    centres = require_float_array(value, (case.args["n_words"], points.shape[1]))
    if options.get("require_distinct") and len(set(map(tuple, centres.tolist()))) < len(centres):
        raise ValidationFailure(
            "duplicate_centres",
            "Some of your centres coincide, though there are enough distinct rows for all.",
        )
    distances = np.array([np.linalg.norm(points - centre, axis=1) for centre in centres])
    if distances.min(axis=1).max() > options.get("max_distance", np.inf):
        outlier = centres[distances.min(axis=1).argmax()]
        raise ValidationFailure(
            "outlier_centre", f"The centre {outlier.round(4).tolist()} is far from all the points."
        )
    if "expect_converged" in options:
        _validate_convergence(points, centres, distances, options["expect_converged"])
    mse = np.mean(distances.min(axis=0) ** 2)
    is_truncated = options.get("require_fractional") and not (centres % 1).any()
    if mse > options.get("max_mse", np.inf) or is_truncated:
        raise _diagnose_centres(points, centres, distances)
    if mse > options.get("max_best_mse", np.inf):
        raise ValidationFailure(
            POOR_INITIALIZATION,
            "With every seed, your centres crowd at one end and leave the other poorly covered. "
            "The initial centres must be spread over the points.",
        )


def _validate_convergence(
    points: Floats, centres: Floats, distances: Floats, expect_converged: bool
) -> None:
    shift = _compute_max_shift(points, centres, distances)
    if shift is None:
        return
    if expect_converged and shift > UNCONVERGED_SHIFT:
        raise _diagnose_centres(points, centres, distances)
    if not expect_converged and shift < CONVERGED_SHIFT:
        raise ValidationFailure(
            "max_iter_exceeded",
            "Your centres have converged, so you ran more than max_iter iterations.",
        )


def _compute_max_shift(points: Floats, centres: Floats, distances: Floats) -> float | None:
    """Return the furthest that one more iteration moves a centre, in standard deviations.

    `distances` has shape (n_centres, n_points). Return None if a point has two nearest centres,
    since the shift then depends on how ties are broken.
    """
    scale = np.sqrt(points.var(axis=0).sum())
    is_nearest = distances <= distances.min(axis=0) + 1e-5 * scale
    if (is_nearest.sum(axis=0) > 1).any():
        return None
    mean_residuals = [
        (points[in_cluster] - centre).mean(axis=0)
        for centre, in_cluster in zip(centres, is_nearest, strict=True)
        if in_cluster.any()
    ]
    return float(np.linalg.norm(mean_residuals, axis=1).max() / scale)


def _diagnose_centres(points: Floats, centres: Floats, distances: Floats) -> ValidationFailure:
    """Return the most specific reason why `centres` are not the means of their clusters."""
    if (distances.min(axis=1) < 1e-6 * points.std()).all():
        return ValidationFailure(
            "centres_not_updated", "Every centre is one of the points: none has moved to a mean."
        )
    if all(_is_point_divided_by_count(centre, points) for centre in centres):
        return ValidationFailure(
            "single_point_sums",
            "Every centre is a single point divided by a count, so its sum holds one point. With "
            "totals[assignments] += points, a centre keeps only its last point; np.add.at adds "
            "them all.",
        )
    distinct_points, first_indices = np.unique(points, axis=0, return_index=True)
    if len(distinct_points) < len(points):
        shift = _compute_max_shift(distinct_points, centres, distances[:, first_indices])
        if shift is not None and shift < CONVERGED_SHIFT:
            return ValidationFailure(
                "duplicates_ignored",
                "Your centres are the means of the distinct rows only. A row counts as often as "
                "it occurs: use np.unique to initialise, and all the points in the iterations.",
            )
    if not (centres % 1).any() and not (points % 1).any():
        return ValidationFailure(
            "integer_centres",
            "Your centres are all integers, like the input, but the means have fractions. An "
            "array of an integer type cannot hold those.",
        )
    if ((centres < points.min(axis=0)) | (centres > points.max(axis=0))).any():
        return ValidationFailure(
            "out_of_bounds",
            "A centre lies outside the range of the points, so it is not a mean of any of them.",
        )
    return ValidationFailure(
        "wrong_value",
        "A centre is not the mean of the points that are nearest to it, though max_iter allows "
        "convergence: one more iteration would move it.",
    )


def _is_point_divided_by_count(centre: Floats, points: Floats) -> bool:
    if len(centre) < 2 or not centre.any():  # In one dimension, that may be a coincidence.
        return False
    counts = np.rint(points @ centre / (centre @ centre)).clip(1, len(points))
    return bool(np.isclose(points, np.outer(counts, centre), atol=0).all(axis=1).any())
