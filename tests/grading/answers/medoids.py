import numpy as np
from scipy.spatial.distance import cdist


def map_clusters(points, centres, owners, pick):
    result = centres.astype(float)
    for centre in np.unique(owners):
        result[centre] = pick(points[owners == centre].astype(float), result[centre])
    return result


def find_nearest(members, centre):
    return members[np.linalg.norm(members - centre, axis=1).argmin()]


def right_by_centre(points, centres, owners):
    return map_clusters(points, centres, owners, find_nearest)


def right_float32_sort(points, centres, owners):
    result = centres.astype(np.float32)
    order = np.lexsort((((points.astype(np.float32) - result[owners]) ** 2).sum(1), owners))
    used, first = np.unique(owners[order], return_index=True)
    result[used] = points[order[first]]
    return result


def right_lists_later_ties(points, centres, owners):
    result, best = centres.astype(float).tolist(), {}
    for point, owner in zip(points.astype(float), owners, strict=True):
        difference = point - centres[owner]
        if difference @ difference <= best.get(owner, np.inf):
            best[owner], result[owner] = difference @ difference, point.tolist()
    return result


def wrong_any_point(points, centres, owners):
    "nearest of all points"
    return map_clusters(points, centres, owners, lambda _, centre: find_nearest(points, centre))


def wrong_index_within_cluster(points, centres, owners):
    "index among its centre's points"
    return map_clusters(
        points, centres, owners, lambda members, c: points[((members - c) ** 2).sum(1).argmin()]
    )


def wrong_nearest_to_mean(points, centres, owners):
    "in the middle of the others"
    return map_clusters(
        points, centres, owners, lambda members, _: find_nearest(members, members.mean(0))
    )


def wrong_manhattan(points, centres, owners):
    "absolute differences"
    return map_clusters(
        points, centres, owners, lambda members, c: members[abs(members - c).sum(1).argmin()]
    )


def wrong_empty_to_zero(points, centres, owners):
    "It must stay unchanged"
    result = map_clusters(points, centres, owners, find_nearest)
    result[np.bincount(owners, minlength=len(centres)) == 0] = 0
    return result


def wrong_integer_overflow(points, centres, owners):
    "fails on uint8"
    result, distances = centres.astype(float), ((points - centres[owners]) ** 2).sum(1)
    for centre in np.unique(owners):
        result[centre] = points[owners == centre][distances[owners == centre].argmin()]
    return result


def wrong_textbook(points, centres, owners):
    "in the middle of the others"
    return map_clusters(
        points, centres, owners, lambda members, c: members[cdist(members, members).sum(1).argmin()]
    )
