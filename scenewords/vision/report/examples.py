"""Rank each class's true positives, false positives and false negatives by confidence."""

from typing import NamedTuple

import numpy as np

from scenewords.utils.arrays import Floats, Indices


class RankedPredictions(NamedTuple):
    """Indices among the test images, most confident first."""

    true_positives: Indices
    false_positives: Indices
    false_negatives: Indices


def rank_predictions(
    label: int, y_true: Indices, y_pred: Indices, decision_scores: Floats
) -> RankedPredictions:
    """Rank images by the margin between the score of class `label` and the best other score."""
    best_other_scores = np.delete(decision_scores, label, axis=1).max(axis=1)
    margins = decision_scores[:, label] - best_other_scores
    order = np.argsort(-margins, kind="stable")
    is_in_class = y_true[order] == label
    is_predicted = y_pred[order] == label
    return RankedPredictions(
        true_positives=order[is_in_class & is_predicted],
        false_positives=order[~is_in_class & is_predicted],
        false_negatives=order[is_in_class & ~is_predicted][::-1],
    )
