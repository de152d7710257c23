"""Results with a chosen confusion matrix."""

from dataclasses import replace

import numpy as np


def replace_predictions(result, confusion):
    """Return `result` with predictions that give `confusion`, whose rows sum to its class sizes."""
    class_count = len(confusion)
    y_pred = np.empty_like(result.predicted)
    for label, counts in enumerate(confusion):
        y_pred[result.truth == label] = np.repeat(np.arange(class_count), counts)
    scores = np.eye(class_count)[y_pred] * np.linspace(1, 2, len(y_pred))[:, None]
    return replace(result, predicted=y_pred, decision_scores=scores, confusion=np.array(confusion))
