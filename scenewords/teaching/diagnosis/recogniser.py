"""Run the five steps with the reference implementation, and inject one fault on the way."""

import numpy as np

from scenewords.course.diagnosis.faults import (
    CLASSES,
    TEST_COUNT,
    TRAIN_COUNT,
    WORD_COUNT,
    Diagnosis,
)
from scenewords.runtime import Implementation
from scenewords.teaching.diagnosis.scenes import SceneSet
from scenewords.utils.arrays import Arrays, Floats, Indices

NO_FAULT = Diagnosis("", ())
DESCRIPTORS_PER_IMAGE = 5
KMEANS_MAX_ITER = 5
NORMAL_C = 100
SMALL_C = 0.01


def run_recogniser(
    scenes: SceneSet, fault: Diagnosis, impl: Implementation, rng: np.random.Generator
) -> Arrays:
    """Return the fields of a `RecogniserCase`. Their shapes and dtypes are alike for all faults."""
    train_images, test_images = _split_images(scenes.labels, fault, rng)
    vocabulary = _fit_vocabulary(scenes.descriptors[train_images], fault, impl, rng)
    train_features = _encode_images(scenes.descriptors[train_images], vocabulary, impl)
    test_features = _encode_test_images(scenes.descriptors[test_images], vocabulary, fault, impl)
    train_labels = _label_images(scenes.labels[train_images], fault)
    weights, biases = _train_svms(train_features, train_labels, fault, impl)
    predictions = impl.call("classifiers.predict_classes", test_features, weights, biases)
    if fault.kind == "shifted_predictions":
        predictions = np.roll(predictions, fault.particulars[0])
    return {
        "vocabulary": vocabulary.astype(np.uint8),
        "train_images": train_images.astype(np.uint16),
        "train_features": train_features,
        "train_labels": train_labels.astype(np.uint8),
        "test_images": test_images.astype(np.uint16),
        "test_features": test_features,
        "test_labels": scenes.labels[test_images].astype(np.uint8),
        "weights": weights,
        "biases": biases,
        "predictions": np.asarray(predictions, np.uint8),
    }


def _split_images(
    labels: Indices, fault: Diagnosis, rng: np.random.Generator
) -> tuple[Indices, Indices]:
    """Return the indices of the training and test images: balanced, and in random order."""
    train_per_class = TRAIN_COUNT // len(CLASSES)
    test_per_class = TEST_COUNT // len(CLASSES)
    images = np.stack([rng.permutation(np.flatnonzero(labels == c)) for c in range(len(CLASSES))])
    train = images[:, :train_per_class]  # (classes, images)
    test = rng.permutation(images[:, -test_per_class:].ravel())
    if fault.kind == "repeated_image":
        for label in fault.particulars:
            train[label] = train[label, 0]
    if fault.kind == "leaked_images":
        for column, row in enumerate(fault.particulars):
            train[labels[test[row]], column] = test[row]
    return rng.permutation(train.ravel()), test


def _fit_vocabulary(
    descriptors: Floats, fault: Diagnosis, impl: Implementation, rng: np.random.Generator
) -> Floats:
    if fault.kind == "narrow_vocabulary":
        points = descriptors[fault.particulars[0]]
    else:
        points = impl.call(
            "vocabulary.sample_descriptors", list(descriptors), DESCRIPTORS_PER_IMAGE, rng
        )
    centres = impl.call("vocabulary.kmeans", points, WORD_COUNT, rng, KMEANS_MAX_ITER)
    return np.asarray(centres, np.float32).round()  # Exactly the values that are stored.


def _encode_images(descriptors: Floats, vocabulary: Floats, impl: Implementation) -> Floats:
    image_count, _, dimension_count = descriptors.shape
    module = impl.import_module("histograms")
    words = module.nearest_words(descriptors.reshape(-1, dimension_count), vocabulary)
    histograms = [module.word_histogram(row, WORD_COUNT) for row in np.split(words, image_count)]
    return np.array(histograms, np.float32)


def _encode_test_images(
    descriptors: Floats, vocabulary: Floats, fault: Diagnosis, impl: Implementation
) -> Floats:
    if fault.kind == "blank_images":
        descriptors[list(fault.particulars)] = 0
    features = _encode_images(descriptors, vocabulary, impl)
    match fault.kind:
        case "word_order":
            features = np.roll(features, fault.particulars[0], axis=1)
        case "missing_words":
            features[:, list(fault.particulars)] = 0
            features /= features.sum(axis=1, keepdims=True).clip(1e-9)
        case "wrong_normalisation":
            features /= fault.particulars[0]
    return features


def _label_images(labels: Indices, fault: Diagnosis) -> Indices:
    if fault.kind == "swapped_labels":
        return _create_class_swap(fault)[labels]
    if fault.kind == "shifted_labels":
        [row] = fault.particulars
        return np.concatenate([labels[:row], np.roll(labels[row:], -1)])
    return labels


def _train_svms(
    features: Floats, labels: Indices, fault: Diagnosis, impl: Implementation
) -> tuple[Floats, Floats]:
    def train_parameters(C: float) -> Floats:
        svms = impl.call("classifiers.train_one_vs_all", features, labels, len(CLASSES), C)
        return np.column_stack(svms).astype(np.float32)  # The last column is the bias.

    parameters = train_parameters(NORMAL_C)
    rows = list(fault.particulars)
    match fault.kind:
        case "small_c":
            parameters[rows] = train_parameters(SMALL_C)[rows]
        case "flipped_signs":
            parameters[rows] *= -1
        case "swapped_svms":
            parameters = parameters[_create_class_swap(fault)]
    return parameters[:, :-1], parameters[:, -1]


def _create_class_swap(fault: Diagnosis) -> Indices:
    """Return the permutation of the classes that exchanges the two of `fault`."""
    first, second = fault.particulars
    permutation = np.arange(len(CLASSES))
    permutation[[first, second]] = second, first
    return permutation
