import numpy as np
from sklearn.metrics.pairwise import cosine_similarity


def compute_idf(images):
    df = (images > 0).sum(0)
    return np.log(len(images) / np.maximum(df, 1)) * (df > 0)


def normalise_rows(rows):
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)


def compute_cosines(train, test, weights):
    return normalise_rows(test * weights) @ normalise_rows(train * weights).T


def right_library(train, test):
    return cosine_similarity(test * compute_idf(train), train * compute_idf(train))


def right_float32_base_two(train, test):
    weights = (compute_idf(train) / np.log(2)).astype(np.float32)
    return compute_cosines(train.astype(np.float32), test.astype(np.float32), weights)


def right_lists(train, test):
    weights = [np.log(len(train) / df) if df else 0 for df in np.count_nonzero(train, axis=0)]
    known, rows = train * weights, []
    lengths = [np.sqrt(row @ row) for row in known]
    for new in test * np.array(weights):
        length = np.sqrt(new @ new)
        pairs = zip(known @ new, lengths, strict=True)
        rows.append([dot / (length * other) if dot else 0.0 for dot, other in pairs])
    return rows


def wrong_smoothed(train, test):
    "scikit-learn's weights"
    return compute_cosines(train, test, np.log((1 + len(train)) / (1 + (train > 0).sum(0))) + 1)


def wrong_unseen_words_count(train, test):
    "no training image has"
    return compute_cosines(train, test, np.log(len(train) / np.maximum((train > 0).sum(0), 1)))


def wrong_test_unweighted(train, test):
    "must be weighted too"
    return normalise_rows(test) @ normalise_rows(train * compute_idf(train)).T


def wrong_own_weights(train, test):
    "weights of their own"
    return normalise_rows(test * compute_idf(test)) @ normalise_rows(train * compute_idf(train)).T


def wrong_dot_product(train, test):
    "divides by the Euclidean norms"
    return (test * compute_idf(train)) @ (train * compute_idf(train)).T


def wrong_zero_length(train, test):
    "all zero here"
    a, b = test * compute_idf(train), train * compute_idf(train)
    return a @ b.T / np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1))


def wrong_df_sum(train, test):
    "You add up its values"
    df = train.sum(0)
    return compute_cosines(train, test, np.log(len(train) / np.where(df > 0, df, len(train))))


def wrong_df_epsilon(train, test):
    "all zero here"
    df = (train > 0).sum(0)
    return compute_cosines(train, test, np.log(len(train) / (df + 1e-10)) * (df > 0))
