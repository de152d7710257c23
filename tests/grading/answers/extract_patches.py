import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def list_corners(length, size, step):
    return range(0, length - size + 1, step)


def crop_patches(image, size, corners):
    return np.array([image[y : y + size, x : x + size].ravel() for y, x in corners], float)


def right_lists(image, size, step):
    ys, xs = (list_corners(length, size, step) for length in image.shape)
    return crop_patches(image, size, [(y, x) for y in ys for x in xs]).tolist()


def right_windows(image, size, step):
    windows = sliding_window_view(image, (size, size))[::step, ::step]
    return windows.reshape(-1, size * size).astype(np.float32)


def right_pixel_by_pixel(image, size, step):
    ys, xs = (np.array(list_corners(length, size, step)) for length in image.shape)
    columns = [image[np.ix_(ys + y, xs + x)].ravel() for y in range(size) for x in range(size)]
    return np.array(columns, float).T


def wrong_last_patch(image, size, step):
    "miss the last patch"
    ys, xs = (range(0, length - size, step) for length in image.shape)
    return crop_patches(image, size, [(y, x) for y in ys for x in xs])


def wrong_down_first(image, size, step):
    "go down first"
    ys, xs = (list_corners(length, size, step) for length in image.shape)
    return crop_patches(image, size, [(y, x) for x in xs for y in ys])


def wrong_pixels_by_column(image, size, step):
    "Each patch is transposed"
    windows = sliding_window_view(image, (size, size))[::step, ::step]
    return windows.swapaxes(2, 3).reshape(-1, size * size).astype(float)


def wrong_step_is_size(image, size, step):
    "must be `step` apart"
    return sliding_window_view(image, (size, size))[::size, ::size].reshape(-1, size**2) * 1.0


def wrong_not_flattened(image, size, step):
    "one flat row"
    return sliding_window_view(image, (size, size))[::step, ::step].reshape(-1, size, size) * 1.0


def wrong_divided_by_white(image, size, step):
    "Keep the grey levels"
    return sliding_window_view(image, (size, size))[::step, ::step].reshape(-1, size**2) / 255


def wrong_step_after_flattening(image, size, step):
    "both across and down"
    return sliding_window_view(image, (size, size)).reshape(-1, size**2)[::step] * 1.0


def wrong_integer_result(image, size, step):
    "dtype is uint8. The docstring requires floats"
    return sliding_window_view(image, (size, size))[::step, ::step].reshape(-1, size**2)
