"""Detect and describe a few keypoints of a thumbnail, which are robust to augmentation."""

from functools import partial
from typing import NamedTuple

import numpy as np
lazy import cv2

from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.datasets.copies.thumbnails import SIDE, make_blur_matrix

BATCH_SIZE = 48  # Thumbnails. OpenCV's remap limits their stacked planes to 32,767 rows.

# The Gaussian scale space of a thumbnail.
BASE_SIGMA = 1.1
SIGMA_RATIO = 1.35
LEVEL_COUNT = 7
SIGMAS = BASE_SIGMA * SIGMA_RATIO ** np.arange(LEVEL_COUNT)
MAX_BLOBS = 31
MIN_RESPONSE = 0.3  # In grey levels.
BORDER_SIGMAS = 3.5  # A blob that is nearer to the border has an incomplete descriptor.

RING_RADII = np.array([1.1, 2.0, 3.0, 4.1], np.float32)  # In units of a keypoint's sigma.
UNIT_CIRCLE = np.exp(2j * np.pi * np.arange(16) / 16).astype(np.complex64)
RING_OFFSETS = np.outer(RING_RADII, UNIT_CIRCLE).ravel()
HARMONICS = np.arange(6, dtype=np.float32)
# Higher harmonics are weaker in photographs, so they get larger weights.
FOURIER_BASIS = UNIT_CIRCLE.conj()[:, None] ** HARMONICS * np.maximum(HARMONICS, 0.8)
DESCRIPTOR_LENGTH = 2 * len(RING_RADII) * len(HARMONICS)
DESCRIPTOR_NORM = 127  # So that a descriptor fits int8.


class Keypoints(NamedTuple):
    """An entry for each keypoint. A point of the thumbnail is the complex number x + iy."""

    image_indices: Indices  # In ascending order.
    positions: Array
    axes: Array  # The modulus is the keypoint's sigma, and the argument is its orientation.
    is_mirrored: Array  # Whether the descriptor was reflected about the axis.
    descriptors: Array


def extract_keypoints(thumbnails: Array) -> Keypoints:
    """Describe the strongest blobs, invariantly to rotation, reflection, scale and contrast."""
    starts = range(0, len(thumbnails), BATCH_SIZE)
    batches = map_in_threads(partial(_describe_batch, thumbnails), starts, "keypoints")
    fields = [np.concatenate(arrays) for arrays in zip(*batches, strict=True)]
    return Keypoints(*fields)


def _describe_batch(thumbnails: Array, start: int) -> Keypoints:
    """Describe each blob by the Fourier coefficients of the grey levels on rings around it."""
    pixels = thumbnails[start : start + BATCH_SIZE, None].astype(np.float32)
    scale_spaces = COLUMN_BLUR_MATRICES @ pixels @ ROW_BLUR_MATRICES
    image_indices, levels, y, x = _detect_blobs(scale_spaces)
    positions = x + 1j * y
    sigmas = BASE_SIGMA * SIGMA_RATIO**levels

    # All planes are stacked vertically, so that one call samples every ring.
    points = positions[:, None] + sigmas[:, None] * RING_OFFSETS
    planes = image_indices * LEVEL_COUNT + levels.round() - 1
    columns = points.real.clip(0, SIDE - 1)
    rows = points.imag.clip(0, SIDE - 1) + SIDE * planes[:, None]
    samples = cv2.remap(scale_spaces.reshape(-1, SIDE), columns, rows, cv2.INTER_LINEAR)
    rings = (samples - samples.mean(axis=1, keepdims=True)).reshape(-1, len(UNIT_CIRCLE))
    spectra = (rings @ FOURIER_BASIS).reshape(len(points), len(RING_RADII), -1)

    # The first harmonic sets the orientation, and the second selects one of two reflections.
    angles = -np.angle(spectra[:, :, 1].sum(axis=1))
    spectra *= np.exp(1j * angles[:, None, None] * HARMONICS)
    is_mirrored = spectra[:, :, 2].imag.sum(axis=1) < 0
    spectra[is_mirrored] = spectra[is_mirrored].conj()
    descriptors = spectra.view(np.float32).reshape(-1, DESCRIPTOR_LENGTH)
    descriptors *= DESCRIPTOR_NORM / np.linalg.norm(descriptors, axis=1, keepdims=True).clip(1e-3)
    axes = sigmas * np.exp(1j * angles)
    quantized = descriptors.round().astype(np.int8)
    return Keypoints(start + image_indices.astype(int), positions, axes, is_mirrored, quantized)


def _detect_blobs(scale_spaces: Floats) -> Floats:
    """Return the image index, level, y and x of the extrema of the difference of Gaussians.

    Each image also gets a keypoint at its centre, since a smooth one may have no blob.
    """
    responses = np.abs(np.diff(scale_spaces, axis=1))
    maxima = cv2.dilate(responses.reshape(-1, SIDE), np.ones((3, 3))).reshape(responses.shape)
    values = responses.ravel()
    indices = np.flatnonzero((responses == maxima) & (responses > MIN_RESPONSES))
    strides = np.array([[SIDE**2], [SIDE], [1]])  # To the next level, row and column.
    adjacent_levels = np.maximum(values[indices - SIDE**2], values[indices + SIDE**2])
    indices = indices[values[indices] > adjacent_levels]

    image_indices = indices // responses[0].size
    ranks = np.arange(len(indices)) - image_indices.searchsorted(image_indices)
    indices = indices[np.lexsort([-values[indices], image_indices])][ranks < MAX_BLOBS]

    # Along each axis, the vertex of a parabola through three samples refines the location.
    before = values[indices - strides]
    after = values[indices + strides]
    blobs = np.array(np.unravel_index(indices, responses.shape), np.float32)
    blobs[1:] += (after - before) / (2 * (2 * values[indices] - before - after)).clip(1e-6)
    centre = (SIDE - 1) / 2
    centres = [[index, LEVEL_COUNT - 1, centre, centre] for index in range(len(responses))]
    blobs = np.vstack([blobs.T, centres], dtype=np.float32)
    return blobs[blobs[:, 0].argsort(kind="stable")].T


def _make_min_responses() -> Floats:
    """Return a blob's threshold at each level and pixel. It is infinite near the borders."""
    distances = np.minimum(np.arange(SIDE), np.arange(SIDE)[::-1])
    is_interior = np.minimum.outer(distances, distances) >= BORDER_SIGMAS * SIGMAS[:-1, None, None]
    is_interior[[0, -1]] = False
    return np.where(is_interior, MIN_RESPONSE, np.inf).astype(np.float32)


COLUMN_BLUR_MATRICES = np.array([make_blur_matrix(sigma) for sigma in SIGMAS])
ROW_BLUR_MATRICES = COLUMN_BLUR_MATRICES.mT.copy()
MIN_RESPONSES = _make_min_responses()
