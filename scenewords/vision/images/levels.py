"""Map pixel values of any dtype to grey levels from 0 to 255.

The mapping depends only on the values, so a file, an array and a video frame agree.
"""

import numpy as np

from scenewords.utils.arrays import Array, Floats

WHITE_LEVELS = (1, 255, 65535)
MIN_RANGE_FRACTION = 0.25  # Of the white level. A narrower range is stretched.
OVERSHOOT_FRACTION = 0.02  # Resampling filters leave some values outside the nominal range.
OUTLIER_PERCENT = 0.1
MAX_TELEMETRY_ROWS = 4
MAX_ROUNDING_ERROR = 1e-3  # In grey levels.
PERCENTILE_SAMPLE_SIZE = 5000


def to_exact_uint8(pixels: Array) -> Array | None:
    """Return the 8-bit image that `pixels` is a rescaled copy of, or None if there is none.

    >>> to_exact_uint8(np.array([0, 0.2, 1])), to_exact_uint8(np.array([7000, 7001]))
    (array([  0,  51, 255], dtype=uint8), None)
    """
    if pixels.dtype == np.uint8:
        return pixels
    maximum = float(pixels.max())
    if not (pixels.min() >= 0 and maximum <= WHITE_LEVELS[-1]):  # NaN fails this test too.
        return None
    white_levels = WHITE_LEVELS[1:] if pixels.dtype.kind in "iu" else WHITE_LEVELS
    white_level = next(level for level in white_levels if maximum <= level)
    levels = np.multiply(pixels, 255 / white_level, dtype=np.float32)
    rounded = levels.round()
    is_exact = abs(levels - rounded).max() < MAX_ROUNDING_ERROR
    return rounded.astype(np.uint8) if is_exact else None


def scale_to_grey_levels(values: Floats) -> Floats:
    """Scale a 2-D array to 0..255, stretching a narrow range as a thermal viewer does.

    Values that span much of 0..1, 0..255 or 0..65535 are scaled by that range. NaN becomes 0.
    """
    valid_values = _select_valid_values(values)
    low = float(valid_values.min())
    high = float(valid_values.max())
    stride = len(valid_values) // PERCENTILE_SAMPLE_SIZE + 1
    first_percentile, last_percentile = np.percentile(valid_values[::stride], [1, 99])
    for white_level in WHITE_LEVELS:
        overshoot = OVERSHOOT_FRACTION * white_level
        if -overshoot <= first_percentile and last_percentile <= white_level + overshoot:
            if high == low or high - low >= MIN_RANGE_FRACTION * white_level:
                low = 0
                high = white_level
            break
    levels = (values.clip(low, high) - low) * (255 / (high - low or 1))
    return np.nan_to_num(levels).astype(np.float32, copy=False)


def _select_valid_values(values: Floats) -> Floats:
    """Return the values of the scene: no NaN, fill values, dead pixels or telemetry rows."""
    is_finite = np.isfinite(values)
    is_inner_row = np.zeros(len(values), bool)
    is_inner_row[MAX_TELEMETRY_ROWS:-MAX_TELEMETRY_ROWS] = True
    inner_values = values[is_inner_row][is_finite[is_inner_row]]
    if not len(inner_values):
        return values[is_finite]

    sorted_values = np.sort(inner_values)
    fill_values = _find_fill_values(sorted_values)
    scene_values = sorted_values[~np.isin(sorted_values, fill_values)]
    outlier_count = int(len(scene_values) * OUTLIER_PERCENT / 100)
    low = float(scene_values[outlier_count])
    high = float(scene_values[-1 - outlier_count])
    is_valid = is_finite & ~np.isin(values, fill_values)
    if high > low:
        is_valid &= (values >= np.float64(2 * low - high)) & (values <= np.float64(2 * high - low))
    is_scene_row = is_inner_row | (is_valid.mean(axis=1) > 0.9)
    return values[is_valid & is_scene_row[:, None]]


def _find_fill_values(sorted_values: Floats) -> list[float]:
    """Return the extreme values, such as -9999 or 0, that recur and lie apart from all others."""
    starts = np.flatnonzero(np.append(True, sorted_values[1:] != sorted_values[:-1]))
    distinct = sorted_values[starts].astype(float)
    counts = np.diff(starts, append=len(sorted_values))
    is_frequent = counts > len(sorted_values) * OUTLIER_PERCENT / 100
    if len(distinct) < 4:
        return []
    # The quartiles of the distinct values measure the scene, however many pixels are filled.
    quartile = len(distinct) // 4
    scene_range = distinct[-1 - quartile] - distinct[quartile]
    min_gap = max(scene_range / 2, 20 * scene_range / len(distinct))
    gaps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    is_isolated = np.minimum(gaps[:-1], gaps[1:]) > min_gap
    return distinct[is_frequent & is_isolated].tolist()
