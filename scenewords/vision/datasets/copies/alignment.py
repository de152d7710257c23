"""Align two thumbnails, and measure whether they show the same fine detail."""

import numpy as np
lazy import cv2

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.datasets.copies.thumbnails import SIDE, is_graphic, make_blur_matrix

FINE_SIGMA = 0.8
COARSE_SIGMA = 2
CONTRAST_SIGMA = 3
NOISE_VARIANCE = 1  # Detail that is fainter than this is not amplified.
MAX_FILL_LEVEL = 3  # Rotating or shifting an image fills its corners with black.
MIN_OVERLAP = 0.25  # As a fraction of the thumbnail with the narrower view.
MAX_ITERATIONS = 10
TOLERANCE = 0.005
MIN_INITIAL_SIMILARITY = 0.25  # Refining the alignment of a worse pair does not succeed.
MIN_SIMILARITY = 0.75
STRICT_SIMILARITY = 0.97
# The range of the autocorrelation, in pixels.
MIN_SHIFT = 4
MAX_SHIFT = 18
MAX_DISTANCE_RATIO = 0.5
MAX_SELF_SIMILARITY = 0.8


def is_copy(first: Array, second: Array, transform: Array, min_similarity: float) -> bool:
    """Return whether two thumbnails are copies. `transform` roughly maps `first` to `second`."""
    if is_graphic(first) and is_graphic(second):
        # Any two circles are alike after scaling and shifting, so graphics are not aligned.
        min_similarity = STRICT_SIMILARITY
        second = _match_orientation(second, first)
        detail, other_detail, mask = _overlay_thumbnails(first, second, np.eye(2, 3))
    else:
        if abs(np.linalg.det(transform[:, :2])) > 1:
            first, second = second, first
            transform = cv2.invertAffineTransform(transform)
        detail, other_detail, mask = _overlay_thumbnails(first, second, transform)
        if (
            MIN_INITIAL_SIMILARITY
            < _compute_correlation(detail, other_detail, mask)
            < STRICT_SIMILARITY
        ):
            other_detail, mask = _refine_overlay(detail, other_detail, mask)
    similarity = _compute_correlation(detail, other_detail, mask)
    if mask.mean() < MIN_OVERLAP or similarity < min_similarity:
        return False
    # Stripes or a horizon resemble any others, but no more than they resemble themselves shifted.
    self_similarity = _compute_self_similarity(detail * mask, mask)
    is_distinctive = 1 - similarity < MAX_DISTANCE_RATIO * (1 - self_similarity)
    return is_distinctive and self_similarity < MAX_SELF_SIMILARITY


def _compute_correlation(detail: Floats, other: Floats, mask: Array) -> float:
    detail = detail * mask
    other = other * mask
    return float(np.vdot(detail, other) / (np.linalg.norm(detail) * np.linalg.norm(other) + 1e-6))


def _match_orientation(thumbnail: Array, target: Array) -> Array:
    """Return the reflection or rotation by right angles of `thumbnail` that best fits `target`."""
    reflections = [thumbnail, thumbnail.T]
    variants = [np.rot90(pixels, turn_count) for pixels in reflections for turn_count in range(4)]
    return max(variants, key=lambda variant: np.vdot(variant, target.astype(float))).copy()


def _overlay_thumbnails(
    first: Array, second: Array, transform: Floats
) -> tuple[Floats, Floats, Array]:
    """Return both thumbnails' detail in the frame of `first`, and the mask of their overlap."""
    warped = _warp_pixels(second.astype(np.float32), transform, cv2.BORDER_REPLICATE)
    mask = _warp_pixels(np.ones_like(second), transform)
    if not is_graphic(first):
        mask &= _mask_fill(first) & _warp_pixels(_mask_fill(second), transform)
    return _extract_detail(first.astype(np.float32)), _extract_detail(warped), mask


def _refine_overlay(detail: Floats, other: Floats, mask: Array) -> tuple[Floats, Array]:
    """Warp `other` and `mask` by the affine correction that maximises the correlation."""
    criteria = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, MAX_ITERATIONS, TOLERANCE
    identity = np.eye(2, 3, dtype=np.float32)
    try:
        _, correction = cv2.findTransformECC(
            detail, other, identity, cv2.MOTION_AFFINE, criteria, mask, gaussFiltSize=1
        )
    except cv2.error:  # It diverges on unrelated images.
        return other, mask
    return _warp_pixels(other, correction), _warp_pixels(mask, correction)


def _extract_detail(pixels: Floats) -> Floats:
    """Band-pass filter and normalise the local contrast, since all coasts are shaded alike."""
    detail = _blur_pixels(pixels, FINE_SIGMA) - _blur_pixels(pixels, COARSE_SIGMA)
    return detail / np.sqrt(_blur_pixels(detail**2, CONTRAST_SIGMA) + NOISE_VARIANCE)


def _mask_fill(thumbnail: Array) -> Array:
    """Return 0 in and near black regions, and 1 elsewhere."""
    is_black = (thumbnail <= MAX_FILL_LEVEL).astype(np.uint8)
    return 1 - cv2.dilate(cv2.erode(is_black, np.ones((2, 2))), np.ones((8, 8)))


def _compute_self_similarity(detail: Floats, mask: Array) -> float:
    """Return the highest autocorrelation of `detail` at a shift from MIN_SHIFT to MAX_SHIFT."""
    products = cv2.matchTemplate(np.pad(detail, MAX_SHIFT), detail, cv2.TM_CCORR)
    padded_mask = np.pad(mask, MAX_SHIFT).astype(np.float32)
    energies = cv2.matchTemplate(padded_mask, detail**2, cv2.TM_CCORR).clip(1)
    correlations = products / np.sqrt(energies * energies[::-1, ::-1])
    shifts = abs(np.arange(-MAX_SHIFT, MAX_SHIFT + 1))
    return float(correlations[np.maximum.outer(shifts, shifts) >= MIN_SHIFT].max())


def _blur_pixels(pixels: Floats, sigma: float) -> Array:
    matrix = make_blur_matrix(sigma)
    return matrix @ pixels @ matrix.T


def _warp_pixels(pixels: Array, transform: Array, border_mode: int = 0) -> Array:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, transform, (SIDE, SIDE), flags=flags, borderMode=border_mode)
