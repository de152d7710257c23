"""The class separability of word histograms, computed for hundreds of vocabularies at once.

The paper uses the cross-validated accuracy of its final classifier. Here the classifier is ridge
regression, which has a closed form, and each image contributes a sigmoid of its margin. The 0-1
accuracy has many ties, and among 400 candidates its maximum is decided by noise.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from scenewords.utils.arrays import Floats, Indices
from scenewords.vision.evaluation.metrics import compute_sample_weights

RIDGE_PENALTY = 0.02  # For features that are centred and have unit norm over the images.
MAX_BLOCK_VALUES = 2**18  # So that a block of vocabularies fits in the CPU cache.


class Criterion:
    """Cross-validated soft accuracy. The images must be sorted by `folds`."""

    def __init__(self, labels: Indices, folds: Indices) -> None:
        _, fold_starts = np.unique(folds, return_index=True)
        bounds = [*fold_starts, len(folds)]
        self._fold_slices = [slice(start, stop) for start, stop in pairwise(bounds)]
        self._is_true_class = labels == np.unique(labels)[:, None]  # (n_classes, n_images)
        self._sample_weights = compute_sample_weights(labels)
        # Every class has the same total weight, so that a rare one is not ignored.
        targets = np.where(self._is_true_class, self._sample_weights * len(labels), 0)
        self._targets = (targets - targets.mean(axis=0)).astype(np.float32)

    def __call__(self, counts: Floats, map_function: Callable[..., Any] = map) -> Floats:
        """Return a score in [0, 1] for each vocabulary.

        `counts` has shape (n_vocabularies, n_words, n_images). `map_function` may use threads.
        """
        block_size = max(1, MAX_BLOCK_VALUES // (counts[0].size + self._targets.size))
        blocks = [counts[start : start + block_size] for start in range(0, len(counts), block_size)]
        return np.concatenate(list(map_function(self._score_block, blocks)))

    def _score_block(self, counts: Floats) -> Floats:
        features = counts * (1 / counts.sum(axis=1, keepdims=True).clip(min=1))
        np.sqrt(features, out=features)
        features -= features.mean(axis=2, keepdims=True)
        norms = np.sqrt(np.vecdot(features, features))
        features *= 1 / (norms[..., None] + np.float32(1e-4))
        scores = self._predict_out_of_fold(features)
        true_scores = (scores * self._is_true_class).sum(axis=1)
        best_other_scores = np.where(self._is_true_class, -np.inf, scores).max(axis=1)
        margins = true_scores - best_other_scores
        return (1 + np.tanh(2 * margins) @ self._sample_weights) / 2

    def _predict_out_of_fold(self, features: Floats) -> Floats:
        """Return (n_vocabularies, n_classes, n_images) scores, from fits to the other folds."""
        fold_features = [features[..., fold] for fold in self._fold_slices]
        fold_targets = [self._targets[:, fold] for fold in self._fold_slices]
        # The normal equations of a training set are those of all folds, minus the held-out one's.
        grams = np.array([x @ x.mT for x in fold_features])
        moments = np.array([x @ y.T for x, y in zip(fold_features, fold_targets, strict=True)])
        penalty = RIDGE_PENALTY * np.eye(features.shape[1], dtype=np.float32)
        weights = np.linalg.solve(
            grams.sum(axis=0) - grams + penalty, moments.sum(axis=0) - moments
        )
        scores = [w.mT @ x for w, x in zip(weights, fold_features, strict=True)]
        return np.concatenate(scores, axis=2)
