"""Group the test images by their cell of the confusion matrix, and rank them for display."""

from typing import NamedTuple

import numpy as np

from scenewords.utils.arrays import Floats, Indices


class Cell(NamedTuple):
    row: int  # The true label.
    column: int  # The predicted label.
    indices: list[int]  # Among the test images, most confident first.

    @property
    def is_error(self) -> bool:
        return self.row != self.column


def group_by_cell(y_true: Indices, y_pred: Indices, decision_scores: Floats) -> list[Cell]:
    """Return the non-empty cells: errors before correct predictions, and larger before smaller."""
    rows = np.arange(len(y_pred))
    other_scores = decision_scores.astype(float)
    other_scores[rows, y_pred] = -np.inf
    margins = decision_scores[rows, y_pred] - other_scores.max(axis=1)
    indices_by_cell: dict[tuple[int, int], list[int]] = {}
    for index in np.argsort(-margins, kind="stable").tolist():
        indices_by_cell.setdefault((int(y_true[index]), int(y_pred[index])), []).append(index)
    cells = [Cell(row, column, indices) for (row, column), indices in indices_by_cell.items()]
    return sorted(cells, key=lambda cell: (not cell.is_error, -len(cell.indices), cell[:2]))


def rank_images(cells: list[Cell]) -> list[int]:
    """Return the images of `cells`, in the order in which they get a part of a budget.

    Each cell's first image comes first. Then the errors follow, in proportion to the size of their
    cell (the D'Hondt method), and then the correct predictions.
    """
    priorities = {
        index: (rank == 0, cell.is_error, len(cell.indices) / (rank + 1))
        for cell in cells
        for rank, index in enumerate(cell.indices)
    }
    return sorted(priorities, key=priorities.__getitem__, reverse=True)
