"""The five steps as course code does them today: one process, one library call a step.

Usage: python course_style.py DIRECTORY, where DIRECTORY holds train/ and test/.
"""

import sys
from pathlib import Path

import numpy as np
from cyvlfeat.sift import dsift
from PIL import Image
from sklearn.cluster import KMeans
from sklearn.metrics import balanced_accuracy_score, pairwise_distances_argmin
from sklearn.svm import LinearSVC

WORD_COUNT = 200


def list_images(directory):
    paths = sorted(Path(directory).glob("*/*.jpg"))
    return paths, [path.parent.name for path in paths]


def compute_descriptors(path):
    image = np.asarray(Image.open(path).convert("L"), dtype=np.float32)
    return dsift(image, size=4, step=8, fast=True, float_descriptors=True)[1]


def sample_descriptors(path, seed):
    return np.random.default_rng(seed).choice(compute_descriptors(path), 10, replace=False)


def compute_histogram(path, vocabulary):
    words = pairwise_distances_argmin(compute_descriptors(path), vocabulary)
    return np.bincount(words, minlength=WORD_COUNT) / len(words)


def run_pipeline(directory, starmap, compute_histogram):
    train, train_labels = list_images(Path(directory, "train"))
    test, test_labels = list_images(Path(directory, "test"))
    points = np.vstack(
        starmap(sample_descriptors, [(path, seed) for seed, path in enumerate(train)])
    )
    vocabulary = KMeans(WORD_COUNT, n_init=1, random_state=0).fit(points).cluster_centers_
    features = np.array(starmap(compute_histogram, [(path, vocabulary) for path in train + test]))
    svm = LinearSVC(C=100).fit(features[: len(train)], train_labels)
    predicted = svm.predict(features[len(train) :])
    print(f"accuracy {balanced_accuracy_score(test_labels, predicted):.1%}")


def starmap_sequentially(function, argument_tuples):
    return [function(*arguments) for arguments in argument_tuples]


if __name__ == "__main__":
    run_pipeline(sys.argv[1], starmap_sequentially, compute_histogram)
