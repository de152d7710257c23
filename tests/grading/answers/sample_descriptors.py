import numpy as np


def right_permutation(sets, per_image, rng):
    return np.concatenate([rows[rng.permutation(len(rows))[:per_image]] for rows in sets])


def right_list_of_rows(sets, per_image, rng):
    picked = []
    for rows in reversed(sets):
        chosen = set()
        while len(chosen) < min(per_image, len(rows)):
            chosen.add(int(rng.integers(len(rows))))
        picked += [rows[index].tolist() for index in sorted(chosen)]
    return picked


def right_child_generator(sets, per_image, rng):
    child = np.random.default_rng(rng.integers(2**32))
    keep = [child.random(len(rows)).argsort() < per_image for rows in sets]
    return np.vstack([rows[mask] for rows, mask in zip(sets, keep, strict=True)]).astype(float)


def wrong_replacement(sets, per_image, rng):
    "without replacement"
    return np.vstack([rng.choice(s, min(per_image, len(s))) for s in sets])


def wrong_first_rows(sets, per_image, rng):
    r"rows \[0, 1\] of every set"
    return np.vstack([rows[:per_image] for rows in sets])


def wrong_window(sets, per_image, rng):
    "favour some rows"
    return np.vstack([s[rng.integers(max(len(s) - per_image, 0) + 1) :][:per_image] for s in sets])


def wrong_small_set(sets, per_image, rng):
    "must give all that it has"
    return np.vstack([s[rng.choice(len(s), per_image, replace=False)] for s in sets])


def wrong_pooled(sets, per_image, rng):
    "each set by itself"
    return rng.permutation(np.vstack(sets))[: sum(min(per_image, len(s)) for s in sets)]


def wrong_global_seed(sets, per_image, rng):
    "global generator"
    np.random.seed(0)
    return np.vstack([np.random.permutation(rows)[:per_image] for rows in sets])


def wrong_own_generator(sets, per_image, rng):
    "Different seeds gave the same"
    rng = np.random.default_rng(42)
    return np.vstack([rng.permutation(rows)[:per_image] for rows in sets])


def wrong_unseeded(sets, per_image, rng):
    "same seed gave another"
    return np.vstack([np.random.default_rng().permutation(rows)[:per_image] for rows in sets])


def wrong_shuffles_the_caller(sets, per_image, rng):
    "changed its argument `descriptor_sets`"
    for rows in sets:
        rng.shuffle(rows)
    return np.vstack([rows[:per_image] for rows in sets])


def wrong_not_stacked(sets, per_image, rng):
    "stack all of them"
    return [rng.permutation(rows)[:per_image] for rows in sets]


def wrong_fixed_random_state(sets, per_image, rng):
    "Different seeds gave the same"
    rng = np.random.RandomState(0)
    return np.vstack([rng.permutation(rows)[:per_image] for rows in sets])
