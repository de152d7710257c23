"""Prepare small patches for display."""

from math import ceil

import numpy as np

from scenewords.utils.arrays import Array, Floats

MIN_CONTRAST = 32  # Grey levels. Stretching a smaller range fully would show only noise.


def stretch_contrast(patches: Array) -> Floats:
    """Stretch each patch (the last two axes) to 0..255, since SIFT ignores contrast too."""
    minima = patches.min(axis=(-2, -1), keepdims=True).astype(float)
    maxima = patches.max(axis=(-2, -1), keepdims=True).astype(float)
    centred = patches - (minima + maxima) / 2
    return 127.5 + centred * 255 / np.maximum(maxima - minima, MIN_CONTRAST)


def create_montage(tiles: Array, columns: int, gap: int = 1) -> Array:
    """Arrange equally sized grey or RGB tiles in a grid, separated by `gap` white pixels."""
    tiles = np.asarray(tiles, float)
    if tiles.ndim == 4:
        return np.dstack(
            [create_montage(plane, columns, gap) for plane in np.unstack(tiles, axis=3)]
        )
    row_count = ceil(len(tiles) / columns)
    empty_tile_count = row_count * columns - len(tiles)
    padding = [(0, empty_tile_count), (0, gap), (0, gap)]
    padded = np.pad(tiles, padding, constant_values=255)
    _, height, width = padded.shape
    grid = padded.reshape(row_count, columns, height, width).swapaxes(1, 2)
    return grid.reshape(row_count * height, columns * width)[:-gap, :-gap]


def create_word_montage(patches: Array, columns: int) -> Array:
    """Arrange one word's patches. Only grey ones are stretched: it would distort colours."""
    return create_montage(stretch_contrast(patches) if patches.ndim == 3 else patches, columns)
