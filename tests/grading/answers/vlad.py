import numpy as np
from scipy.spatial.distance import cdist


def find_nearest_words(descriptors, vocabulary):
    return ((vocabulary**2).sum(1) - 2 * descriptors @ vocabulary.T).argmin(1)


def sum_by_word(rows, words, n_words):
    return np.array([rows[words == word].sum(0) for word in range(n_words)])


def sum_residuals(descriptors, vocabulary):
    words = find_nearest_words(descriptors, vocabulary)
    return sum_by_word(descriptors - vocabulary[words], words, len(vocabulary))


def right_loop_over_descriptors(descriptors, vocabulary):
    result = np.zeros_like(vocabulary)
    for row, word in zip(descriptors, cdist(descriptors, vocabulary).argmin(1), strict=True):
        result[word] += row - vocabulary[word]
    return result


def right_float32_one_hot(descriptors, vocabulary):
    x, centres = descriptors.astype(np.float32), vocabulary.astype(np.float32)
    chosen = np.eye(len(centres), dtype=np.float32)[find_nearest_words(x, centres)]
    return chosen.T @ x - chosen.sum(0)[:, None] * centres


def right_lists(descriptors, vocabulary):
    words = find_nearest_words(descriptors, vocabulary)
    return [list((descriptors[words == i] - word).sum(0)) for i, word in enumerate(vocabulary)]


def wrong_sign(descriptors, vocabulary):
    "sign is reversed"
    return -sum_residuals(descriptors, vocabulary)


def wrong_means(descriptors, vocabulary):
    "mean of the differences"
    counts = np.bincount(find_nearest_words(descriptors, vocabulary), minlength=len(vocabulary))
    return sum_residuals(descriptors, vocabulary) / np.maximum(counts, 1)[:, None]


def wrong_absolute_residuals(descriptors, vocabulary):
    "Keep their signs"
    words = find_nearest_words(descriptors, vocabulary)
    return sum_by_word(abs(descriptors - vocabulary[words]), words, len(vocabulary))


def wrong_word_not_subtracted(descriptors, vocabulary):
    "from each of its descriptors"
    return sum_by_word(descriptors, find_nearest_words(descriptors, vocabulary), len(vocabulary))


def wrong_word_subtracted_once(descriptors, vocabulary):
    "from each of its descriptors"
    result, words = np.zeros(vocabulary.shape), find_nearest_words(descriptors, vocabulary)
    for word in np.unique(words):
        result[word] = descriptors[words == word].sum(0) - vocabulary[word]
    return result


def wrong_repeats_count_once(descriptors, vocabulary):
    "only its last descriptor"
    result, words = np.zeros(vocabulary.shape), find_nearest_words(descriptors, vocabulary)
    result[words] += descriptors - vocabulary[words]
    return result


def wrong_normalised(descriptors, vocabulary):
    "Do not normalise"
    result = sum_residuals(descriptors, vocabulary)
    return result / (np.linalg.norm(result) or 1)


def wrong_every_descriptor(descriptors, vocabulary):
    "only for its nearest"
    return descriptors.sum(0) - len(descriptors) * vocabulary


def wrong_unchosen_words_dropped(descriptors, vocabulary):
    "word without descriptors"
    return sum_residuals(descriptors, vocabulary)[
        np.unique(find_nearest_words(descriptors, vocabulary))
    ]


def wrong_flattened(descriptors, vocabulary):
    "not a flat array"
    return sum_residuals(descriptors, vocabulary).ravel()
