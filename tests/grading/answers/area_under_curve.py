import numpy as np


def right_trapezoid(false_alarms, hits):
    return np.trapezoid(hits, false_alarms)


def right_loop(false_alarms, hits):
    area = 0
    for i in range(1, len(hits)):
        area += (false_alarms[i] - false_alarms[i - 1]) * (hits[i] + hits[i - 1]) / 2
    return float(area)


def right_float32_by_parts(false_alarms, hits):
    x, y = false_alarms.astype(np.float32), hits.astype(np.float32)
    return x[-1] * y[-1] - x[0] * y[0] - np.diff(y) @ (x[1:] + x[:-1]) / 2


def wrong_swapped(false_alarms, hits):
    "x and y are swapped"
    return np.trapezoid(false_alarms, hits)


def wrong_left_rectangles(false_alarms, hits):
    "add up rectangles"
    return np.diff(false_alarms) @ hits[:-1]


def wrong_right_rectangles(false_alarms, hits):
    "add up rectangles"
    return np.diff(false_alarms) @ hits[1:]


def wrong_even_steps(false_alarms, hits):
    "not evenly spaced"
    return np.trapezoid(hits, dx=1 / (len(hits) - 1))


def wrong_not_halved(false_alarms, hits):
    "half the sum"
    return np.diff(false_alarms) @ (hits[1:] + hits[:-1])


def wrong_last_strip(false_alarms, hits):
    "last segment is missing"
    return np.trapezoid(hits[:-1], false_alarms[:-1])


def wrong_at_least_half(false_alarms, hits):
    "less than a half"
    a = np.trapezoid(hits, false_alarms)
    return max(a, 1 - a)


def wrong_first_strip(false_alarms, hits):
    "first or the last segment"
    return np.trapezoid(hits[1:], false_alarms[1:])
