import numpy as np


def assign_points(points, centres, shortlists):
    table = np.stack([((points - centres[c]) ** 2).sum(1) for c in shortlists.T], axis=1)
    return shortlists[np.arange(len(points)), table.argmin(1)]


def sum_by_cluster(points, assignments, n):
    sums = np.zeros((n, points.shape[1]))
    np.add.at(sums, assignments, points)
    return sums, np.bincount(assignments, minlength=n)[:, None]


def update_centres(points, centres, assignments):
    sums, sizes = sum_by_cluster(points, assignments, len(centres))
    return np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)


def right_columns(points, centres, shortlists, n_rounds):
    centres = centres.astype(float)
    for _ in range(n_rounds):
        assignments = assign_points(points, centres, shortlists)
        centres = update_centres(points, centres, assignments)
    return centres, assignments


def right_float32_later_ties(points, centres, shortlists, n_rounds):
    points, centres = points.astype(np.float32), centres.astype(np.float32)
    for _ in range(n_rounds):
        assignments = assign_points(points, centres, shortlists[:, ::-1])
        centres = update_centres(points, centres, assignments).astype(np.float32)
    return centres, assignments


def right_loops(points, centres, shortlists, n_rounds):
    centres = np.array(centres, float)
    for _ in range(n_rounds):
        assignments, members = [], {}
        for point, shortlist in zip(points, shortlists, strict=True):
            assignments.append(shortlist[((centres[shortlist] - point) ** 2).sum(1).argmin()])
            members.setdefault(assignments[-1], []).append(point)
        for centre, cluster_points in members.items():
            centres[centre] = np.mean(cluster_points, axis=0)
    return centres, assignments


def wrong_empty_to_zero(points, centres, shortlists, n_rounds):
    "It must stay unchanged"
    for _ in range(n_rounds):
        assignments = assign_points(points, centres.astype(float), shortlists)
        sums, sizes = sum_by_cluster(points, assignments, len(centres))
        centres = sums / np.maximum(sizes, 1)
    return centres, assignments


def wrong_chooses_once_more(points, centres, shortlists, n_rounds):
    "do not assign again"
    centres = centres.astype(float)
    for _ in range(n_rounds):
        centres = update_centres(points, centres, assign_points(points, centres, shortlists))
    return centres, assign_points(points, centres, shortlists)


def wrong_stale_centres(points, centres, shortlists, n_rounds):
    "initial centres each time"
    assignments = assign_points(points, centres.astype(float), shortlists)
    return update_centres(points, centres, assignments), assignments


def wrong_index_in_shortlist(points, centres, shortlists, n_rounds):
    "position in the shortlist"
    for _ in range(n_rounds):
        assignments = ((points[:, None] - centres.astype(float)[shortlists]) ** 2).sum(2).argmin(1)
        centres = update_centres(points, centres, assignments)
    return centres, assignments


def wrong_integer_centres(points, centres, shortlists, n_rounds):
    "array of their type"
    centres = centres.copy()
    for _ in range(n_rounds):
        assignments = assign_points(points.astype(float), centres, shortlists)
        centres[:] = update_centres(points, centres, assignments)
    return centres.astype(float), assignments


def wrong_moves_the_callers(points, centres, shortlists, n_rounds):
    "changed its argument `centres`"
    centres = np.asarray(centres, float)
    for _ in range(n_rounds):
        assignments = assign_points(points, centres, shortlists)
        centres[:] = update_centres(points, centres, assignments)
    return centres, assignments


def wrong_empty_back_to_start(points, centres, shortlists, n_rounds):
    "where iteration 1 left it"
    current_centres = centres.astype(float)
    for _ in range(n_rounds):
        assignments = assign_points(points, current_centres, shortlists)
        current_centres = update_centres(points, centres, assignments)
    return current_centres, assignments


def wrong_last_point_only(points, centres, shortlists, n_rounds):
    "keeps only its last point"
    centres = centres.astype(float)
    for _ in range(n_rounds):
        assignments, sums = assign_points(points, centres, shortlists), np.zeros(centres.shape)
        sums[assignments] += points
        sizes = np.bincount(assignments, minlength=len(centres))[:, None]
        centres = np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)
    return centres, assignments


def wrong_last_point_counted_once(points, centres, shortlists, n_rounds):
    "keeps only its last point"
    centres = centres.astype(float)
    for _ in range(n_rounds):
        assignments = assign_points(points, centres, shortlists)
        sums, sizes = np.zeros(centres.shape), np.zeros((len(centres), 1))
        sums[assignments] += points
        sizes[assignments] += 1
        centres = np.where(sizes > 0, sums / np.maximum(sizes, 1), centres)
    return centres, assignments
