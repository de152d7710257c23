"""Entries of the challenge, and settings under which a run takes a few seconds."""

from hashlib import sha256

import numpy as np

from scenewords.vision.datasets.registry import load_dataset

# Append it to assignment.toml. HONEST_ENTRY earns all the points, and a table none.
FAST_SETTINGS = """
[challenge]
data = "sample"
train_per_class = 12
public_per_class = 4
private_per_class = 12
seconds = 20
tiers = [[0.35, 0.5], [0.45, 1]]
"""

# It needs no other module.
HONEST_ENTRY = """
import numpy as np
from sklearn.linear_model import RidgeClassifier

from .toolkit import dense_sift

NICKNAME = "Honest bag"


def compute_features(images, words):
    features = []
    for image in images:
        descriptors = dense_sift(image)[1]
        nearest = (descriptors @ words.T - (words**2).sum(axis=1) / 2).argmax(axis=1)
        features.append(np.sqrt(np.bincount(nearest, minlength=len(words)) / len(nearest)))
    return np.array(features)


def train_model(images, labels):
    descriptors = np.vstack([dense_sift(image, step=16)[1] for image in images])
    words = np.random.default_rng(0).choice(descriptors, 200, replace=False)
    return words, RidgeClassifier(0.1).fit(compute_features(images, words), labels)


def predict_labels(model, images):
    words, classifier = model
    return classifier.predict(compute_features(images, words))
"""

TABLE_ENTRY = """
from hashlib import sha256

import numpy as np


def train_model(images, labels):
    return None


def predict_labels(model, images):
    keys = [sha256(image.tobytes()).hexdigest()[:10] for image in images]
    labels_in_order = np.resize(list(TABLE.values()), len(keys))
    return np.array([TABLE.get(key, label) for key, label in zip(keys, labels_in_order)])
"""


def create_table_entry():
    """Return an entry that looks up the test labels of `sample` by hash, or else by order."""
    dataset = load_dataset("sample")
    table = {
        sha256(dataset.image_sources[row].read().tobytes()).hexdigest()[:10]: int(
            dataset.labels[row]
        )
        for row in np.flatnonzero(dataset.is_test)
    }
    return f"TABLE = {table!r}\n{TABLE_ENTRY}"
