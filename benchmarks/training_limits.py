"""Measure the accuracy that the limits on large training sets cost.

Usage: python benchmarks/training_limits.py DIRECTORY, which holds the training files of Zalando's
Fashion-MNIST, as Debian's dataset-fashion-mnist installs them. No scene set here is large enough.
It takes about a quarter of an hour, and several GB of memory.
"""

import gzip
import sys
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import numpy as np

from scenewords.vision.images.source import to_image_sources
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.classifier import kernel_features, linear
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix

VALIDATION_COUNT = 5000
SUBSAMPLE_COUNT = 10_000  # For the classifiers that subsample their training images.
SMALL_IMAGES = {"zooms": 1, "size": 3, "step": 2}  # They are 28 pixels wide.
# A recipe, changes to it, and the number of training images.
EXPERIMENTS = {
    "linear": ("vlad", SMALL_IMAGES | {"bands": 1}, 15_000),
    "radial": ("pyramid", SMALL_IMAGES | {"words": 200, "levels": 2, "C": 10}, 15_000),
    "nu-svm": ("infrared", {"step": 2, "words": 32, "classifier": "nu-svm", "nu": 0.2}, 30_000),
    "gaussian": ("infrared", {"step": 2, "classifier": "gaussian", "T": 640}, 30_000),
}


def read_idx_file(path, header_size):
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header_size)


def evaluate_classifier(pipeline, features, labels):
    """Train on all but the last `VALIDATION_COUNT` rows, and print the accuracy on those."""
    start_time = perf_counter()
    train_rows = np.arange(len(labels) - VALIDATION_COUNT)
    train_features = LazyFeatureMatrix.from_array(features).take(train_rows)
    arrays = pipeline.fit_classifier(train_features, labels[train_rows], train_rows, None)
    y_pred = pipeline.classifier.apply(arrays, features[-VALIDATION_COUNT:])
    accuracy = np.mean(y_pred == labels[-VALIDATION_COUNT:])
    print(f"{accuracy:8.2%} in {perf_counter() - start_time:3.0f} s", end="", flush=True)


def main(directory, *names):
    images = read_idx_file(Path(directory, "train-images-idx3-ubyte.gz"), 16).reshape(-1, 28, 28)
    labels = read_idx_file(Path(directory, "train-labels-idx1-ubyte.gz"), 8).astype(int)
    print(f"{'':26}{'with the limit':>17}{'without':>17}")
    for name in names or EXPERIMENTS:
        recipe, settings, train_count = EXPERIMENTS[name]
        pipeline = Pipeline.from_recipe(recipe, settings, None, cache=False)
        sources = to_image_sources(images[: train_count + VALIDATION_COUNT])
        vocabulary = pipeline.fit_vocabulary(sources[:2000])
        features = pipeline.scaling.apply({}, pipeline.encode(vocabulary, sources))
        print(f"{name:10}{train_count:6,} x {features.shape[1]:7,}", end="")
        classifier_class = type(pipeline.classifier)
        image_limit = SUBSAMPLE_COUNT if classifier_class.max_training_images else None
        with patch.object(classifier_class, "max_training_images", image_limit):
            evaluate_classifier(pipeline, features, labels[: len(sources)])
        with (
            patch.object(kernel_features, "MAX_SUPPORT_VECTORS", train_count),
            patch.object(linear, "MAX_SUPPORT_VECTORS", train_count),
            patch.object(classifier_class, "max_training_images", None),
        ):
            evaluate_classifier(pipeline, features, labels[: len(sources)])
        print()


if __name__ == "__main__":
    main(*sys.argv[1:])
