import numpy as np


def invert_ranges(spans):
    return np.divide(1, spans, out=np.zeros(len(spans)), where=spans != 0)


def right_ptp(features):
    return features.min(axis=0).astype(float), invert_ranges(np.ptp(features.astype(float), axis=0))


def right_lists(features):
    columns = features.T.tolist()
    scales = [1 / (max(c) - min(c)) if len(set(c)) > 1 else 0.0 for c in columns]
    return [float(min(c)) for c in columns], scales


def right_float32(features):
    ordered = np.sort(features.astype(float), axis=0)
    spans = ordered[-1] - ordered[0]
    return np.float32(ordered[0]), np.float32(1 / np.where(spans > 0, spans, np.inf))


def wrong_spans(features):
    "what you multiply by"
    return features.min(axis=0) * 1.0, np.ptp(features * 1.0, axis=0)


def wrong_constant_column(features):
    "gets the scale 0"
    return features.min(axis=0) * 1.0, 1 / np.ptp(features * 1.0, axis=0)


def wrong_scale_of_one(features):
    "gets the scale 0"
    spans = np.ptp(features * 1.0, axis=0)
    return features.min(axis=0) * 1.0, 1 / np.where(spans == 0, 1, spans)


def wrong_rows(features):
    "use axis=0"
    return features.min(axis=1) * 1.0, invert_ranges(np.ptp(features * 1.0, axis=1))


def wrong_greatest_value(features):
    "scale by the maximum"
    return features.min(axis=0) * 1.0, invert_ranges(features.max(axis=0))


def wrong_integer_scales(features):
    "array of their type"
    spans = np.ptp(features, axis=0)
    scales = np.zeros_like(spans)
    scales[spans > 0] = 1 / spans[spans > 0]
    return features.min(axis=0), scales


def wrong_epsilon(features):
    "gets the scale 0"
    return features.min(axis=0) * 1.0, 1 / (np.ptp(features * 1.0, axis=0) + 1e-12)


def wrong_isclose(features):
    "You treat a small range as 0"
    minima, maxima = features.min(axis=0) * 1.0, features.max(axis=0) * 1.0
    return minima, 1 / np.where(np.isclose(minima, maxima), np.inf, maxima - minima)


def wrong_range_lost_in_float32(features):
    "This range is tiny"
    features = features.astype(np.float32)
    return features.min(axis=0), invert_ranges(np.ptp(features, axis=0))


def wrong_integer_offsets(features):
    "`offsets` has the right values, but its dtype is int64"
    return features.min(axis=0), invert_ranges(np.ptp(features * 1.0, axis=0))


def wrong_constant_by_deviation(features):
    "never varies gets the scale 0"
    features = features.astype(float)
    with np.errstate(divide="ignore"):
        scales = 1 / np.ptp(features, axis=0)
    return features.min(axis=0), np.where(features.std(axis=0) == 0, 0, scales)
