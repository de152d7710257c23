import numpy as np


def assign_to_nearest(points, centres):
    return ((centres**2).sum(axis=1) - 2 * points @ centres.T).argmin(axis=1)


def sample_distinct_rows(points, n, rng):
    rows = np.unique(points, axis=0) if len(points) < 1000 else points
    return rows[rng.choice(len(rows), n, replace=len(rows) < n)]


def run_lloyd(points, centres, n_iterations, average=np.mean, assign=assign_to_nearest):
    for _ in range(n_iterations):
        assignments, before = assign(points, centres), centres.copy()
        for word in np.unique(assignments):
            centres[word] = average(points[assignments == word], axis=0)
        if np.allclose(before, centres):
            break
    return centres


def right_different_rows(points, n_words, rng, max_iter=50):
    points = points.astype(float)
    return run_lloyd(points, sample_distinct_rows(points, n_words, rng), max_iter)[::-1].tolist()


def right_farthest_first(points, n_words, rng, max_iter=50):
    points = points.astype("f4")
    centres, distances = [], np.full(len(points), np.inf)
    for _ in range(n_words):
        centres.append(points[distances.argmax()])
        distances = np.minimum(distances, ((points - centres[-1]) ** 2).sum(axis=1))
    return run_lloyd(points, np.array(centres), max_iter)


def right_reseeds_empty_clusters(points, n_words, rng, max_iter=50, tolerance=1e-4):
    points = points.astype(float)
    centres = points[rng.choice(len(points), n_words, replace=False)]
    for _ in range(max_iter):
        assignments = assign_to_nearest(points, centres)
        clusters = [points[assignments == word] for word in range(n_words)]
        moved = np.array([c.mean(axis=0) if len(c) else rng.choice(points) for c in clusters])
        centres, shift = moved, np.linalg.norm(moved - centres)
        if shift <= tolerance * points.std():
            break
    return centres


def right_library_start(points, n_words, rng, max_iter=50):
    from sklearn.cluster import kmeans_plusplus

    points = points.astype(float)
    seed = int(rng.integers(2**31))
    start, _ = kmeans_plusplus(points, n_words, random_state=seed, n_local_trials=1)
    return run_lloyd(points, start, max_iter)


def wrong_nan(points, n_words, rng, max_iter=50):
    "NaN.*A centre that has no points"
    points = points.astype(float)
    centres = sample_distinct_rows(points, n_words, rng)
    for _ in range(max_iter):
        assignments = assign_to_nearest(points, centres)
        centres = np.array([points[assignments == word].mean(axis=0) for word in range(n_words)])
    return centres


def wrong_duplicate_initial_centres(points, n_words, rng, max_iter=50):
    "centres coincide"
    points = points.astype(float)
    return run_lloyd(points, points[rng.choice(len(points), n_words, replace=False)], max_iter)


def wrong_integer_centres(points, n_words, rng, max_iter=50):
    "integer type"
    return run_lloyd(
        points,
        sample_distinct_rows(points, n_words, rng),
        max_iter,
        assign=lambda x, c: assign_to_nearest(x.astype(float), c.astype(float)),
    )


def wrong_one_round(points, n_words, rng, max_iter=50):
    "one more iteration would move it"
    points = points.astype(float)
    return run_lloyd(points, sample_distinct_rows(points, n_words, rng), 1)


def wrong_no_iterations(points, n_words, rng, max_iter=50):
    "none has moved"
    return sample_distinct_rows(points, n_words, rng).astype(float)


def wrong_median(points, n_words, rng, max_iter=50):
    "not the mean of the points"
    points = points.astype(float)
    return run_lloyd(points, sample_distinct_rows(points, n_words, rng), max_iter, np.median)


def wrong_ignores_max_iter(points, n_words, rng, max_iter=50):
    "more than max_iter"
    points = points.astype(float)
    return run_lloyd(points, sample_distinct_rows(points, n_words, rng), 300)


def wrong_row_numbers(points, n_words, rng, max_iter=50):
    "as coordinates"
    row_indices = np.arange(len(points), dtype=float)[:, None]
    return run_lloyd(row_indices, sample_distinct_rows(row_indices, n_words, rng), min(max_iter, 3))


def wrong_saved_vocabulary(points, n_words, rng, max_iter=50):
    "cached or hard-coded result"
    import os

    if not os.path.exists("vocab.npy"):
        np.save(
            "vocab.npy", run_lloyd(points, sample_distinct_rows(points, n_words, rng), max_iter)
        )
    return np.load("vocab.npy")


def wrong_hard_coded_size(points, n_words, rng, max_iter=50):
    "number 200 is hard-coded"
    return run_lloyd(points, sample_distinct_rows(points, 200, rng).astype(float), 1)


def wrong_global_seed(points, n_words, rng, max_iter=50):
    "global generator"
    np.random.seed(7)
    points = points.astype(float)
    return run_lloyd(points, sample_distinct_rows(points, n_words, np.random), max_iter)


def wrong_three_axes(points, n_words, rng, max_iter=50):
    "n x m x d"
    points = points.astype(float)
    start = sample_distinct_rows(points, n_words, rng)
    return run_lloyd(
        points, start, max_iter, assign=lambda x, c: ((x[:, None] - c) ** 2).sum(2).argmin(1)
    )


def wrong_library(points, n_words, rng, max_iter=50):
    "KMeans, which is the whole exercise"
    from importlib import import_module

    Clusterer = getattr(import_module("sklearn" + ".cluster"), "KM" + "eans")
    return Clusterer(n_words, random_state=0).fit(points).cluster_centers_


def slow_double_loop(points, n_words, rng, max_iter=50):
    def one_by_one(points, centres):
        return np.array([np.argmin([np.sum((x - c) ** 2) for c in centres]) for x in points])

    points = points.astype(float)
    start = sample_distinct_rows(points, n_words, rng)
    return run_lloyd(
        points, start, max_iter, assign=one_by_one if len(points) > 999 else assign_to_nearest
    )


def wrong_corner_start(points, n_words, rng, max_iter=50):
    "crowd at one end"
    points = points.astype(float)
    start = np.resize(np.unique(points, axis=0), (n_words, points.shape[1]))
    return run_lloyd(points, start, max_iter)


def right_sorted_from_a_child_generator(points, n_words, rng, max_iter=50):
    points, child = points.astype(float), np.random.default_rng(rng).spawn(1)[0]
    centres = run_lloyd(points, sample_distinct_rows(points, n_words, child), max_iter)
    return centres[np.lexsort(centres.T)]


def wrong_fixed_random_state(points, n_words, rng, max_iter=50):
    "Different seeds gave the same"
    points = points.astype(float)
    return run_lloyd(
        points, sample_distinct_rows(points, n_words, np.random.RandomState(0)), max_iter
    )


def wrong_different_rows_only(points, n_words, rng, max_iter=50):
    "counts as often as it occurs"
    points = np.unique(points.astype(float), axis=0)
    return run_lloyd(points, sample_distinct_rows(points, n_words, rng), max_iter)


def run_with_totals(points, n_words, rng, n_iterations, add):
    points = points.astype(float)
    centres = sample_distinct_rows(points, n_words, rng)
    for _ in range(n_iterations):
        assignments, totals = assign_to_nearest(points, centres), np.zeros(centres.shape)
        add(totals, assignments, points)
        centres = totals / np.bincount(assignments, minlength=n_words).clip(1)[:, None]
    return centres


def wrong_empty_to_origin(points, n_words, rng, max_iter=50):
    "must stay where it is, or move to one of the points"
    return run_with_totals(points, n_words, rng, max_iter, np.add.at)


def wrong_last_point_only(points, n_words, rng, max_iter=50):
    "keeps only its last point"

    def add(totals, assignments, points):
        totals[assignments] += points

    return run_with_totals(points, n_words, rng, max_iter, add)


def right_jittered_start(points, n_words, rng, max_iter=50):
    points = points.astype(float)
    start = sample_distinct_rows(points, n_words, rng)
    return run_lloyd(
        points, start + rng.normal(0, 0.01, start.shape) * points.std(axis=0), max_iter
    )


def wrong_absolute_tolerance(points, n_words, rng, max_iter=50, tolerance=1e-4):
    "values are tiny.*one more iteration would move it"
    points = points.astype(float)
    centres = points[rng.choice(len(points), n_words, replace=False)]
    for _ in range(max_iter):
        assignments = assign_to_nearest(points, centres)
        clusters = [points[assignments == word] for word in range(n_words)]
        moved = np.array([c.mean(axis=0) if len(c) else rng.choice(points) for c in clusters])
        centres, shift = moved, np.linalg.norm(moved - centres)
        if shift < tolerance:
            break
    return centres
