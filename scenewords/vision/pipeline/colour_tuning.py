"""Tune the setting `colour_weight` by cross-validation on the training images alone.

The weight changes the descriptors, so each candidate needs its own vocabulary and features.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from scenewords.utils.arrays import Indices
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.evaluation.folds import sample_balanced
from scenewords.vision.images.channels import has_colour
from scenewords.vision.images.source import ImageSource
from scenewords.vision.pipeline.auto_params import increase_sample_count
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.pipeline.tuning import InnerCrossValidation
from scenewords.vision.stages.descriptor.colour_sift import DEFAULT_COLOUR_WEIGHT
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix
lazy from scenewords.vision.datasets.copies.detection import find_copies

COLOUR_WEIGHTS = (DEFAULT_COLOUR_WEIGHT, 0.5, 0.25, 2.0, 0.0)  # A tie goes to the earlier one.
MAX_TUNING_IMAGES = 800
MIN_TUNING_IMAGES_PER_CLASS = 12  # It overrides the maximum.
COLOUR_SAMPLE_COUNT = 32
COLOUR_SAMPLE_SIDE = 64


def has_auto_colour_weight(pipeline: Pipeline) -> bool:
    return pipeline.get_settings().get("colour_weight") == "auto"


def contains_colour(sources: Sequence[ImageSource]) -> bool:
    """Return whether any image of an evenly spaced sample has colour."""

    def is_colour_image(source: ImageSource) -> bool:
        return has_colour(source.read(COLOUR_SAMPLE_SIDE, colour=True))

    sample = sources[:: len(sources) // COLOUR_SAMPLE_COUNT + 1]
    return any(map_in_threads(is_colour_image, sample, "detecting colour"))


def fit_colour_weight(
    pipeline: Pipeline, sources: Sequence[ImageSource], labels: Indices | None
) -> Pipeline:
    """Return `pipeline` with `colour_weight`, if "auto", tuned on all of `sources`.

    Without `labels`, images that have colour get the default weight.
    """
    if not has_auto_colour_weight(pipeline):
        return pipeline
    if not contains_colour(sources):
        weight = 0.0
    elif labels is None:
        weight = DEFAULT_COLOUR_WEIGHT
    else:
        groups = find_copies(sources, labels, cache=pipeline.cache.is_enabled)
        [weight] = tune_colour_weights(pipeline, sources, labels, groups, [np.arange(len(labels))])
    return pipeline.with_changes({"colour_weight": weight})


def tune_colour_weights(
    pipeline: Pipeline,
    sources: Sequence[ImageSource],
    labels: Indices,
    groups: Indices,
    subsets: Sequence[Indices],
) -> list[float]:
    """Return the best weight for each subset of rows, judged on those rows alone.

    A subset of grey images gets 0, without tuning. The others share the passes over the images.
    """
    max_count = max(MAX_TUNING_IMAGES, MIN_TUNING_IMAGES_PER_CLASS * (int(labels.max()) + 1))
    samples = {
        index: rows[sample_balanced(labels[rows], max_count, pipeline.params.seed)]
        for index, rows in enumerate(subsets)
        if contains_colour([sources[row] for row in rows])
    }
    weights = np.zeros(len(subsets))
    if samples:
        min_count = min(map(len, samples.values()))
        if min_count == max_count:  # The vocabulary is fitted to fewer images than the model's.
            pipeline = pipeline.with_changes(increase_sample_count(pipeline, min_count, ()))
        candidates = [pipeline.with_changes({"colour_weight": value}) for value in COLOUR_WEIGHTS]
        accuracies = [
            _score_subsets(candidate, sources, labels, groups, list(samples.values()))
            for candidate in candidates
        ]
        weights[list(samples)] = np.take(COLOUR_WEIGHTS, np.argmax(accuracies, axis=0))
    return weights.tolist()


def _score_subsets(
    pipeline: Pipeline,
    sources: Sequence[ImageSource],
    labels: Indices,
    groups: Indices,
    subsets: Sequence[Indices],
) -> list[float]:
    """Return the cross-validated accuracy within each subset, under its own vocabulary."""
    used_rows = np.unique(np.concatenate(subsets))
    sources = [sources[row] for row in used_rows]
    labels = labels[used_rows]
    groups = groups[used_rows]
    subsets = [used_rows.searchsorted(rows) for rows in subsets]
    vocabularies = pipeline.fit_vocabularies(sources, labels, groups, subsets)
    matrices = pipeline.create_feature_matrices(vocabularies, sources)
    with pipeline.timer.measure("classifier"):
        return [
            _cross_validate(pipeline, matrix.take(rows), labels[rows], groups[rows])
            for matrix, rows in zip(matrices, subsets, strict=True)
        ]


def _cross_validate(
    pipeline: Pipeline, unscaled: LazyFeatureMatrix, labels: Indices, groups: Indices
) -> float:
    """Return the classifier's accuracy. An "auto" hyperparameter keeps its initial value."""
    stage = pipeline.classifier
    features = unscaled.map(partial(pipeline.scaling.apply, pipeline.scaling.fit(unscaled)))
    solver, points, _ = stage.prepare_problem(features)
    validation = InnerCrossValidation(solver, points, labels, groups, pipeline.params.seed)
    if not validation.validation_masks:  # Too few images to hold any out.
        return 0
    value = getattr(stage, stage.hyperparameter, 0)
    if value == "auto":
        grid, initial_index = solver.get_param_grid(points)
        value = grid[initial_index]
    [result] = validation.evaluate_values([value])
    return result.accuracy
