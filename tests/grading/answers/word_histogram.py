from collections import Counter

import numpy as np


def right_loop(words, n_words):
    counts = Counter(words.tolist())
    return [counts[word] / (len(words) or 1) for word in range(n_words)]


def right_histogram(words, n_words):
    counts, _ = np.histogram(words, bins=n_words, range=(0, n_words))
    return (counts / (counts.sum() + 1e-10)).astype(np.float32)


def right_add_at(words, n_words):
    shares = np.zeros(n_words)
    if words.size:
        np.add.at(shares, words, 1 / words.size)
    return shares


def wrong_stretched_bins(words, n_words):
    "lowest word to its highest"
    counts, _ = np.histogram(words, bins=n_words)
    return counts / counts.sum()


def wrong_word_zero(words, n_words):
    "Word 0 is lost"
    counts, _ = np.histogram(words, bins=range(1, n_words + 2))
    return counts / max(counts.sum(), 1)


def wrong_edges(words, n_words):
    "one bin short"
    return np.histogram(words, bins=np.arange(n_words))[0] / max(len(words), 1)


def wrong_raw_counts(words, n_words):
    "raw counts"
    return np.array([np.sum(words == word) for word in range(n_words)])


def wrong_empty(words, n_words):
    "no descriptors, so the total count is 0"
    counts = np.bincount(words, minlength=n_words)
    return counts / counts.sum()


def wrong_short(words, n_words):
    "stops at this image's highest word"
    return np.bincount(words) / len(words)


def wrong_euclidean(words, n_words):
    "sum that must be 1"
    counts = np.bincount(words, minlength=n_words)
    return counts / np.sqrt(counts @ counts)


def wrong_fancy_index(words, n_words):
    "counted only once"
    counts = np.zeros(n_words)
    counts[words] += 1
    return counts / max(counts.sum(), 1)


def wrong_hard_coded_size(words, n_words):
    "number 200 is hard-coded"
    return np.bincount(words, minlength=200) / max(len(words), 1)


def wrong_no_return(words, n_words):
    "`return` missing"
    np.bincount(words, minlength=n_words) / max(len(words), 1)


def wrong_sorts_the_caller(words, n_words):
    "changed its argument `words`"
    words.sort()
    return np.diff(words.searchsorted(np.arange(n_words + 1))) / max(len(words), 1)


def right_one_hot(words, n_words):
    return np.eye(n_words)[words].sum(axis=0) / max(len(words), 1)


def right_float32_steps(words, n_words):
    shares = np.zeros(n_words, np.float32)
    for word in words:
        shares[word] += 1 / len(words)
    return shares
