from collections import Counter

import numpy as np


def compute_rates(scores, is_positive, thresholds, accepts=np.greater_equal):
    accepted = accepts(scores, np.asarray(thresholds)[:, None])
    return accepted[:, ~is_positive].mean(1), accepted[:, is_positive].mean(1)


def list_thresholds(scores):
    return np.r_[np.inf, np.unique(scores)[::-1]]


def compute_cumulative_rates(y_true, ends):
    false_positives, true_positives = (
        np.r_[0, np.cumsum(~y_true)[ends]],
        np.r_[0, np.cumsum(y_true)[ends]],
    )
    return false_positives / false_positives[-1], true_positives / true_positives[-1]


def right_running_sums(scores, is_positive):
    order = np.argsort(scores)[::-1]
    return compute_cumulative_rates(
        is_positive[order], np.r_[scores[order][1:] != scores[order][:-1], True]
    )


def right_lists(scores, is_positive):
    counts = Counter(zip(scores.tolist(), is_positive.tolist(), strict=True))
    false_positives, true_positives = [0], [0]
    for score in sorted(set(scores.tolist()), reverse=True):
        false_positives.append(false_positives[-1] + counts[score, False])
        true_positives.append(true_positives[-1] + counts[score, True])
    return [a / false_positives[-1] for a in false_positives], [
        h / true_positives[-1] for h in true_positives
    ]


def right_float32_search(scores, is_positive):
    groups = np.sort(scores[~is_positive]), np.sort(scores[is_positive])
    return tuple(1 - np.float32(g.searchsorted(list_thresholds(scores)) / len(g)) for g in groups)


def wrong_point_per_image(scores, is_positive):
    "accepted all at once"
    return compute_cumulative_rates(is_positive[np.argsort(scores)[::-1]], slice(None))


def wrong_no_origin(scores, is_positive):
    "The first point"
    return compute_rates(scores, is_positive, list_thresholds(scores)[1:])


def wrong_strictly_above(scores, is_positive):
    "equals the threshold is accepted"
    return compute_rates(scores, is_positive, list_thresholds(scores), np.greater)


def wrong_swapped(scores, is_positive):
    "false positive rates come first"
    return compute_rates(scores, is_positive, list_thresholds(scores))[::-1]


def wrong_fraction_of_all(scores, is_positive):
    "number of negatives"
    false_positives, true_positives = compute_rates(scores, is_positive, list_thresholds(scores))
    return false_positives * (~is_positive).mean(), true_positives * is_positive.mean()


def wrong_first_of_ties(scores, is_positive):
    "accepted all at once|depends on the order of the images"
    order = np.argsort(scores)[::-1]
    y_true, firsts = is_positive[order], np.r_[True, scores[order][1:] != scores[order][:-1]]
    return tuple(np.r_[0, np.cumsum(t)[firsts] / t.sum()] for t in (~y_true, y_true))


def wrong_rising_after_origin(scores, is_positive):
    "threshold rises"
    return compute_rates(scores, is_positive, np.r_[np.inf, np.unique(scores)])
