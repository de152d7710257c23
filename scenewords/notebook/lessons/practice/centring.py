"""A function with a deliberate bug, on which lesson 0 teaches debugging."""

import numpy as np
from numpy.typing import NDArray


def subtract_row_means(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """Subtract from each row of `table` the mean of that row."""
    means = table.mean(axis=1)
    centred = table - means
    return centred
