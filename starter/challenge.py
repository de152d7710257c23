"""The challenge: the most accurate recogniser that you can fit into a budget.

Use NumPy, SciPy, scikit-learn, `dense_sift` and your own modules, and add any functions you like.
Import your own like this: ``from .vocabulary import kmeans``.
`scenewords check challenge` scores this file on validation images, and shows the budget.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .arrays import Floats, Indices, Numbers

# scenewords supplies this module when it loads yours. It is the dense_sift of the lessons.
lazy from .toolkit import dense_sift

NICKNAME = ""  # Your name on the leaderboard, as a plain string. If empty, one is generated.


def train_model(images: Sequence[Numbers], labels: Indices) -> Any:
    """Learn to recognise the classes of `images`.

    Parameters
    ----------
    images : list of (height, width) uint8 arrays
        Grey levels from 0 to 255. Their sizes differ.
    labels : (n,) int array
        From 0 to ``n_classes - 1``. Which number stands for which class changes between runs.

    Returns
    -------
    model
        Any object. It is passed to `predict_labels`.
    """
    raise NotImplementedError("The exercise train_model is still to do.")


def predict_labels(model: Any, images: Sequence[Numbers]) -> Indices:
    """Return the class of each image.

    Parameters
    ----------
    model
        What `train_model` returned.
    images : list of (height, width) uint8 arrays

    Returns
    -------
    (n,) int array
    """
    raise NotImplementedError("The exercise predict_labels is still to do.")
