import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def right_loops(image, patch_size):
    tokens = []
    for top in range(0, image.shape[0], patch_size):
        for left in range(0, image.shape[1], patch_size):
            tokens.append(image[top : top + patch_size, left : left + patch_size].ravel().tolist())
    return tokens


def right_windows(image, patch_size):
    windows = sliding_window_view(image, (patch_size, patch_size), axis=(0, 1))
    patches = np.moveaxis(windows[::patch_size, ::patch_size], 2, -1)
    return patches.reshape(-1, patch_size**2 * image.shape[2])


def right_splits(image, patch_size):
    strips = np.split(image.astype(np.float32), len(image) // patch_size)
    column_count = image.shape[1] // patch_size
    return np.stack([patch.ravel() for row in strips for patch in np.hsplit(row, column_count)])


def wrong_one_reshape(image, patch_size):
    "strips of consecutive pixels"
    return image.reshape(-1, patch_size**2 * image.shape[2])


def wrong_channels_first(image, patch_size):
    "one whole channel after another"
    windows = sliding_window_view(image, (patch_size, patch_size), axis=(0, 1))
    return windows[::patch_size, ::patch_size].reshape(-1, patch_size**2 * image.shape[2])


def wrong_columns_first(image, patch_size):
    "run down each column"
    return [
        image[top : top + patch_size, left : left + patch_size].ravel()
        for left in range(0, image.shape[1], patch_size)
        for top in range(0, image.shape[0], patch_size)
    ]


def wrong_last_patch_missing(image, patch_size):
    "last row and column of patches are missing"
    return [
        image[top : top + patch_size, left : left + patch_size].ravel()
        for top in range(0, image.shape[0] - patch_size, patch_size)
        for left in range(0, image.shape[1] - patch_size, patch_size)
    ]


def wrong_integer_result(image, patch_size):
    "loses the fractions"
    corners = list(np.ndindex(image.shape[0] // patch_size, image.shape[1] // patch_size))
    tokens = np.zeros((len(corners), patch_size**2 * image.shape[2]), int)
    for index, (top, left) in enumerate(patch_size * np.array(corners)):
        tokens[index] = image[top : top + patch_size, left : left + patch_size].ravel()
    return tokens
