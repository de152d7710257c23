import numpy as np


def count_words(words, positions, n_words, level, cut=np.floor):
    side = 2**level
    y, x = np.clip(cut(positions * side), 0, side - 1).astype(int).T
    return np.bincount((y * side + x) * n_words + words, minlength=side * side * n_words)


def compute_weights(levels):
    return [2.0 ** (max(level, 1) - levels) for level in range(levels)]


def build_pyramid(words, positions, n_words, weights, cut=np.floor):
    parts = [w * count_words(words, positions, n_words, i, cut) for i, w in enumerate(weights)]
    return np.concatenate(parts) / max(len(words), 1)


def right_masks_as_list(words, positions, n_words, levels):
    result, (y, x) = [], positions.T
    for level, weight in enumerate(compute_weights(levels)):
        step = 1 / 2**level
        for top in np.arange(0, 1, step):
            for left in np.arange(0, 1, step):
                inside = (top <= y) & (y < top + step) & (left <= x) & (x < left + step)
                cell = np.bincount(words[inside], minlength=n_words)
                result.extend(weight * cell / max(len(words), 1))
    return result


def right_float32_loop(words, positions, n_words, levels):
    grids = [np.zeros((2**i, 2**i, n_words), np.float32) for i in range(levels)]
    for grid, weight in zip(grids, compute_weights(levels), strict=True):
        for word, (y, x) in zip(words.tolist(), positions.tolist(), strict=True):
            grid[int(y * len(grid)), int(x * len(grid)), word] += weight / len(words)
    return np.concatenate([grid.ravel() for grid in grids])


def right_histogramdd_epsilon(words, positions, n_words, levels):
    points, ranges = np.column_stack([positions, words]), [(0, 1), (0, 1), (0, n_words)]
    parts = [
        weight * np.histogramdd(points, (2**i, 2**i, n_words), ranges)[0].ravel()
        for i, weight in enumerate(compute_weights(levels))
    ]
    return np.hstack(parts) / (len(words) + 1e-8)


def wrong_x_first(words, positions, n_words, levels):
    "y and x are swapped"
    return build_pyramid(words, positions[:, ::-1], n_words, compute_weights(levels))


def wrong_equal_weights(words, positions, n_words, levels):
    "weights are wrong"
    return build_pyramid(words, positions, n_words, [1 / levels] * levels)


def wrong_level_zero_halved(words, positions, n_words, levels):
    "level 0 weighs the same as level 1"
    return build_pyramid(words, positions, n_words, [2.0 ** (i - levels) for i in range(levels)])


def wrong_single_level_halved(words, positions, n_words, levels):
    "A single level has the weight 1"
    return build_pyramid(
        words, positions, n_words, compute_weights(levels) if levels > 1 else [0.5]
    )


def wrong_each_cell_normalised(words, positions, n_words, levels):
    "by its own count"
    parts = []
    for level, weight in enumerate(compute_weights(levels)):
        cells = count_words(words, positions, n_words, level).reshape(-1, n_words)
        parts.append(weight * cells / np.maximum(cells.sum(1, keepdims=True), 1))
    return np.concatenate(parts).ravel()


def wrong_border_goes_up(words, positions, n_words, levels):
    "on a border"
    return build_pyramid(
        words, positions, n_words, compute_weights(levels), lambda v: np.ceil(v) - 1
    )


def wrong_rounded(words, positions, n_words, levels):
    "Round down"
    return build_pyramid(words, positions, n_words, compute_weights(levels), np.round)


def wrong_repeats_count_once(words, positions, n_words, levels):
    "only once"
    parts = []
    for level, weight in enumerate(compute_weights(levels)):
        grid = np.zeros((2**level, 2**level, n_words))
        y, x = (positions * 2**level).astype(int).T
        grid[y, x, words] += weight
        parts.append(grid.ravel())
    return np.concatenate(parts) / max(len(words), 1)


def wrong_no_descriptors(words, positions, n_words, levels):
    "no descriptors"
    parts = [
        w * count_words(words, positions, n_words, i) for i, w in enumerate(compute_weights(levels))
    ]
    return np.concatenate(parts) / len(words)


def wrong_two_times_level(words, positions, n_words, levels):
    r"You use 2 \* l"
    parts = []
    for level in range(levels):
        rows, columns = (positions * 2**level).astype(int).T
        bins = (rows * 2 * level + columns) * n_words + words
        counts = np.bincount(bins, minlength=4**level * n_words)
        parts.append(counts * 2.0 ** (max(level, 1) - levels))
    return np.concatenate(parts) / max(len(words), 1)
