"""The challenge: the most accurate recogniser that you can fit into a budget.

Use NumPy, SciPy, scikit-learn, `dense_sift` and your own modules, and add any functions you like.
Import your own like this: ``from .vocabulary import kmeans``.
`scenewords check challenge` scores this file on validation images, and shows the budget.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.decomposition import PCA  # SOLUTION ONLY
from sklearn.linear_model import RidgeClassifier  # SOLUTION ONLY

from .arrays import Floats, Indices, Numbers
from .histograms import nearest_words  # SOLUTION ONLY
from .vocabulary import kmeans, sample_descriptors  # SOLUTION ONLY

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
    # BEGIN SOLUTION
    # RootSIFT at two scales, with positions; an encoding that keeps more than counts, much like a
    # Fisher vector; and a linear classifier that is fitted in one step.
    rng = np.random.default_rng(0)
    described = [_describe_image(image, step=24) for image in images]
    sample = sample_descriptors(described, 30_000 // len(images) + 1, rng)
    del described
    pca = PCA(COMPONENT_COUNT).fit(sample[:, :-2])
    words = kmeans(_project_descriptors(sample, pca), WORD_COUNT, rng, max_iter=20)
    classifier = RidgeClassifier(alpha=0.3).fit(_encode_images(images, pca, words), labels)
    return pca, words, classifier
    # END SOLUTION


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
    # BEGIN SOLUTION
    pca, words, classifier = model
    return classifier.predict(_encode_images(images, pca, words))
    # END SOLUTION


# BEGIN HELPERS
CELL_SIZES = (4, 8)
COMPONENT_COUNT = 46
WORD_COUNT = 128
SPREAD_WEIGHT = 8  # Squared offsets are smaller than offsets.
POSITION_WEIGHTS = np.array([0.8, 0.3], np.float32)  # Height says more than left or right does.


def _describe_image(image: Numbers, step: int) -> Floats:
    """Return RootSIFT descriptors at each of `CELL_SIZES`, with their positions as two columns."""
    blocks = []
    for size in CELL_SIZES:
        frames, descriptors = dense_sift(image, size=size, step=step)
        root_descriptors = np.sqrt(descriptors / (descriptors.sum(axis=1, keepdims=True) + 1))
        positions = POSITION_WEIGHTS * frames / np.array(image.shape, np.float32)
        blocks.append(np.hstack([root_descriptors, positions]))
    return np.vstack(blocks)


def _project_descriptors(descriptors: Floats, pca: PCA) -> Floats:
    """Keep the principal components and the positions. Fewer columns make every step cheaper."""
    return np.hstack([descriptors[:, :-2] @ pca.components_.T, descriptors[:, -2:]])


def _encode_images(images: Sequence[Numbers], pca: PCA, words: Floats) -> Floats:
    """Return, for each image and word, how its descriptors are offset and spread around it."""
    features = np.empty((len(images), 2 * words.size), np.float32)
    for index, image in enumerate(images):
        points = _project_descriptors(_describe_image(image, step=5), pca)
        assignments = nearest_words(points, words)
        offsets = points - words[assignments]
        spreads = SPREAD_WEIGHT * offsets**2
        is_member = np.arange(len(words))[:, None] == assignments
        sums = is_member @ np.hstack([offsets, spreads - spreads.mean(axis=0)])
        # The signed square root stops a repeated texture from dominating the image.
        damped = np.sign(sums) * np.sqrt(abs(sums))
        features[index] = damped.ravel() / (np.linalg.norm(damped) + 1e-9)
    return features


# END HELPERS
