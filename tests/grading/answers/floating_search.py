import math
from itertools import combinations

import numpy as np


def run_search(
    score, n, start, max_size, removals=math.inf, min_size=None, protected=(), get_threshold=None
):
    path = [list(start)]
    while len(path[-1]) < max_size and len(path) < 300:
        path.append(max(([*path[-1], c] for c in range(n) if c not in path[-1]), key=score))
        left = removals
        while left and len(path[-1]) > (min_size or len(start)):
            subset, left = path[-1], left - 1
            best = max(
                ([m for m in subset if m != c] for c in subset if c not in protected), key=score
            )
            same_size_scores = [score(earlier) for earlier in path if len(earlier) == len(best)]
            if score(best) <= (
                get_threshold(subset) if get_threshold else max(same_size_scores, default=-math.inf)
            ):
                break
            path.append(best)
    return path


def right_records_from_the_path(score, n_candidates, start, max_size):
    return run_search(score, n_candidates, start, max_size)


def right_sets(score, n_candidates, start, max_size):
    def value(subset):
        return score(sorted(subset))

    path, records = [set(start)], {len(start): value(start)}
    while len(path[-1]) < max_size:
        options = [path[-1] | {c} for c in reversed(range(n_candidates)) if c not in path[-1]]
        best = max(options, key=value)
        while True:
            path.append(best)
            records[len(best)] = max(value(best), records.get(len(best), -math.inf))
            if len(best) == len(start):
                break
            best = max(map(set, combinations(best, len(best) - 1)), key=value)
            if value(best) <= records[len(best)]:
                break
    return [sorted(subset) for subset in path]


def right_mask(score, n_candidates, start, max_size):
    chosen, records = np.isin(np.arange(n_candidates), start), np.full(max_size + 1, -np.inf)
    path, flips = [], np.eye(n_candidates, dtype=bool)

    def find_best_flip(mask):
        scores = [score(list(np.flatnonzero(chosen ^ flip))) for flip in flips[mask]]
        return max(scores), flips[mask][np.argmax(scores)]

    while True:
        size = chosen.sum()
        path.append(list(np.flatnonzero(chosen)))
        records[size] = max(records[size], score(path[-1]))
        if size > len(start) and (removal := find_best_flip(chosen))[0] > records[size - 1]:
            chosen ^= removal[1]
        elif size < max_size:
            chosen ^= find_best_flip(~chosen)[1]
        else:
            return path


def wrong_never_removes(score, n_candidates, start, max_size):
    "beats the record of that size"
    return run_search(score, n_candidates, start, max_size, removals=0)


def wrong_removes_once(score, n_candidates, start, max_size):
    "look for another before you add"
    return run_search(score, n_candidates, start, max_size, removals=1)


def wrong_keeps_the_start(score, n_candidates, start, max_size):
    "Members of `start` may be removed"
    return run_search(score, n_candidates, start, max_size, protected=start)


def wrong_below_the_start(score, n_candidates, start, max_size):
    "may not get smaller"
    return run_search(score, n_candidates, start, max_size, min_size=1)


def wrong_beats_the_larger_subset(score, n_candidates, start, max_size):
    "not with the current subset"
    return run_search(score, n_candidates, start, max_size, get_threshold=score)


def wrong_start_left_out(score, n_candidates, start, max_size):
    "must begin with `start`"
    return run_search(score, n_candidates, start, max_size)[1:]


def wrong_stops_on_reaching_the_size(score, n_candidates, start, max_size):
    "follows the last addition too"
    path = run_search(score, n_candidates, start, max_size)
    return path[: [len(subset) for subset in path].index(max_size) + 1]


def wrong_rounded_scores(score, n_candidates, start, max_size):
    "values are tiny"
    return run_search(lambda subset: round(score(subset), 9), n_candidates, start, max_size)
