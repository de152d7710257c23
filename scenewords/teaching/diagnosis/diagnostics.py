"""One short diagnostic for each kind of fault, which reads only what a student has.

Each returns the particulars, or nothing if the case does not have its fault. The generator keeps a
case only if these find its fault and no other.
"""

from collections.abc import Callable, Iterable

import numpy as np

from scenewords.course.diagnosis.faults import CLASSES, TEST_COUNT, WORD_COUNT, Diagnosis
from scenewords.course.diagnosis.pool import RecogniserCase
from scenewords.utils.arrays import Floats, Indices

type Particulars = Iterable[int | np.integer]

LABELS = np.arange(len(CLASSES))


def diagnose_case(case: RecogniserCase) -> list[Diagnosis]:
    """Return every fault that a diagnostic finds in `case`."""
    return [
        Diagnosis(kind, particulars)
        for kind, find_particulars in DIAGNOSTICS.items()
        if (particulars := tuple(sorted(map(int, find_particulars(case)))))
    ]


def find_vocabulary_image(case: RecogniserCase) -> Particulars:
    """Only the image that the words were fitted to uses all of them."""
    return np.flatnonzero((case.train_features > 0).all(axis=1))


def find_repeated_classes(case: RecogniserCase) -> Particulars:
    spreads = [np.ptp(case.train_features[case.train_labels == c], axis=0).max() for c in LABELS]
    return np.flatnonzero(np.equal(spreads, 0))


def find_leaked_rows(case: RecogniserCase) -> Particulars:
    train_rows = {row.tobytes() for row in case.train_features}
    return np.flatnonzero([row.tobytes() in train_rows for row in case.test_features])


def find_blank_rows(case: RecogniserCase) -> Particulars:
    """All patches of a blank image are the same word."""
    return np.flatnonzero(case.test_features.max(axis=1) == 1)


def find_swapped_labels(case: RecogniserCase) -> Particulars:
    """Two classes are exchanged in the test set's predictions, but not in the training set's."""
    if list(find_swapped_svms(case)):
        return []
    return _find_exchanged_pair(case, case.test_features, case.test_labels)


def find_label_shift(case: RecogniserCase) -> Particulars:
    """From one row on, a label agrees with the next row's nearest test class, not with its own."""
    means = _compute_class_means(np.sqrt(case.test_features), case.test_labels)
    nearest = np.linalg.norm(np.sqrt(case.train_features)[:, None] - means, axis=2).argmin(axis=1)
    fits_own_row = case.train_labels[:-1] == nearest[:-1]
    fits_next_row = case.train_labels[:-1] == nearest[1:]
    balance = np.cumsum(fits_own_row.astype(int) - fits_next_row)
    if balance.max() - balance[-1] < 25:
        return []
    return np.flatnonzero(balance == balance.max()) + 1  # A tie gives several rows: ambiguous.


def find_word_shift(case: RecogniserCase) -> Particulars:
    train_usage = case.train_features.mean(axis=0)
    test_usage = case.test_features.mean(axis=0)
    rolled = [np.roll(train_usage, shift) for shift in range(WORD_COUNT)]
    correlations = np.corrcoef(test_usage, rolled)[0, 1:]
    shift = correlations.argmax()
    return [shift] if shift and correlations[shift] > 0.9 else []


def find_missing_words(case: RecogniserCase) -> Particulars:
    words = np.flatnonzero(case.test_features.sum(axis=0) == 0)
    return words if len(words) > 10 else []  # A rare word may be absent by chance.


def find_divisor(case: RecogniserCase) -> Particulars:
    divisor = round(1 / case.test_features.sum(axis=1).mean())
    return [divisor] if divisor > 1 else []


def find_small_c_classes(case: RecogniserCase) -> Particulars:
    norms = np.linalg.norm(case.weights, axis=1)
    return np.flatnonzero(norms < norms.max() / 50)


def find_flipped_classes(case: RecogniserCase) -> Particulars:
    """Nine images in ten are negatives, so an SVM's mean score should be negative."""
    return np.flatnonzero(_compute_scores(case, case.train_features).mean(axis=0) > 0)


def find_swapped_svms(case: RecogniserCase) -> Particulars:
    return _find_exchanged_pair(case, case.train_features, case.train_labels)


def find_prediction_shift(case: RecogniserCase) -> Particulars:
    expected = _compute_scores(case, case.test_features).argmax(axis=1)
    shifts = [k for k in range(TEST_COUNT) if (np.roll(expected, k) == case.predictions).all()]
    return [] if 0 in shifts else shifts


def _compute_scores(case: RecogniserCase, features: Floats) -> Floats:
    return features @ case.weights.T + case.biases


def _compute_class_means(values: Floats, labels: Indices) -> Floats:
    return np.array([values[labels == label].mean(axis=0) for label in LABELS])


def _find_exchanged_pair(case: RecogniserCase, features: Floats, labels: Indices) -> Particulars:
    """Return two classes that are mostly predicted as each other, if the rest are mostly right."""
    predictions = _compute_scores(case, features).argmax(axis=1)
    if np.mean(predictions == labels) < 0.5:
        return []
    rates = _compute_class_means(np.eye(len(CLASSES))[predictions], labels)
    is_exchanged = np.minimum(rates, rates.T) > 0.5
    np.fill_diagonal(is_exchanged, False)
    return np.flatnonzero(is_exchanged.any(axis=1))


DIAGNOSTICS: dict[str, Callable[[RecogniserCase], Particulars]] = {
    "narrow_vocabulary": find_vocabulary_image,
    "repeated_image": find_repeated_classes,
    "leaked_images": find_leaked_rows,
    "blank_images": find_blank_rows,
    "swapped_labels": find_swapped_labels,
    "shifted_labels": find_label_shift,
    "word_order": find_word_shift,
    "missing_words": find_missing_words,
    "wrong_normalisation": find_divisor,
    "small_c": find_small_c_classes,
    "flipped_signs": find_flipped_classes,
    "swapped_svms": find_swapped_svms,
    "shifted_predictions": find_prediction_shift,
}
