"""The Numba kernel of dense SIFT.

VLFeat filters eight full orientation planes and then samples them. This kernel scans the
image once and pools only the rows and columns on which cells fall, so its working memory stays in
the CPU cache. A *line* is one row of pixels with eight orientation bins for each, flattened.
"""

from math import gcd

import numpy as np
from numpy import float32 as f32

from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.utils.jit import jit_kernel

BIN_COUNT = 8
CELLS_PER_SIDE = 4
EPSILON = np.finfo(f32).eps
# Viewed as one record, a cell's eight bins are copied by one instruction.
CELL_DTYPE = np.dtype([("bins", f32, BIN_COUNT)])

jit = jit_kernel(fastmath=True, error_model="numpy")


@jit
def compute_descriptors(
    image: Floats, step: int, taps: Floats, stride: int, gains: Floats, out: Floats
) -> None:
    """Fill `out` with the descriptors of `image`.

    Parameters
    ----------
    image : (height, width) float32 array
    step : int
        Pixels between descriptors.
    taps : (1 or 4, 2 * size - 1) float32 array
        The weights with which a cell pools its pixels along one axis: the same for all four
        cells, or a row for each.
    stride : int
        The taps are piecewise linear between every `stride`-th of them. A short blur followed by
        those subsampled taps is then equivalent to the full filter.
    gains : (128,) float32 array
        A factor for each value of a descriptor.
    out : (rows, columns, 128) float32 array
    """
    height, width = image.shape
    filter_count, span = taps.shape
    size = (span + 1) // 2
    blur = (1 - np.abs(np.arange(1 - stride, stride)) / stride).astype(f32)
    strided_taps = taps[:, stride - 1 :: stride].copy()

    # Only every `period`-th column of a blurred line is read. So an unblurred line is stored in
    # polyphase order: columns 0, period, 2 * period, ..., then 1, period + 1, and so on.
    period = gcd(stride, step)
    phase_width = (width + span - 1) // period + 1
    columns = np.arange(width + span - 1)
    column_starts = (columns % period * phase_width + columns // period) * BIN_COUNT
    pixel_starts = column_starts.astype(np.uint32)
    strided_starts = np.arange(strided_taps.shape[1]) * (stride // period * BIN_COUNT)
    line_length = period * phase_width * BIN_COUNT
    pooled_length = ((width - 1) // period + 1) * BIN_COUNT
    blurred_length = pooled_length + strided_starts[-1]

    # Two ring buffers of the last `span` lines: unblurred, and blurred.
    lines = np.empty(span * line_length, f32)
    blurred_lines = np.empty(span * blurred_length, f32) if stride > 1 else lines
    buffered_rows = np.full((2, span), -span)
    blur_starts = np.empty(len(blur), np.intp)
    line_starts = np.empty(strided_taps.shape[1], np.intp)
    scratch = np.empty((5, width), f32)
    column_sums = np.empty(line_length, f32)
    pooled = np.empty((filter_count, pooled_length), f32)

    # Each of these buffers line `y` if necessary, and returns its offset in its ring buffer.
    def load_line(y: int) -> int:
        y = min(max(y, 0), height - 1)
        slot = y % span
        if buffered_rows[0, slot] != y:
            buffered_rows[0, slot] = y
            line = lines[slot * line_length :][:line_length]
            _bin_gradients(image, y, pixel_starts, scratch, line)
        return slot * line_length

    def load_blurred_line(y: int) -> int:
        slot = y % span
        if buffered_rows[1, slot] != y:
            buffered_rows[1, slot] = y
            for k in range(len(blur)):
                blur_starts[k] = load_line(y + 1 - stride + k)
            _sum_weighted_slices(lines, blur_starts, blur, column_sums)
            line = blurred_lines[slot * blurred_length :][:blurred_length]
            _sum_weighted_slices(column_sums, column_starts, blur, line)
        return slot * blurred_length

    for y in range(height):
        is_pooled = False
        for cell_row in range(CELLS_PER_SIDE):
            row, remainder = divmod(y - cell_row * size, step)
            if remainder or not 0 <= row < len(out):
                continue
            if filter_count > 1 or not is_pooled:
                for k, line_y in enumerate(range(y - size + stride, y + size, stride)):
                    line_starts[k] = load_blurred_line(line_y) if stride > 1 else load_line(line_y)
                sums = column_sums[:blurred_length]
                row_taps = strided_taps[cell_row % filter_count]
                _sum_weighted_slices(blurred_lines, line_starts, row_taps, sums)
                for index in range(filter_count):
                    _sum_weighted_slices(sums, strided_starts, strided_taps[index], pooled[index])
                is_pooled = True
            _scatter_cells(pooled, size // period, step // period, cell_row, out[row])
            if cell_row == CELLS_PER_SIDE - 1:
                _normalise_rows(out[row], gains, scratch[0])


@jit
def _bin_gradients(
    image: Floats, y: int, pixel_starts: Array, scratch: Floats, line: Floats
) -> None:
    """Interpolate each gradient of row `y` into its two nearest bins; replicate the border.

    `pixel_starts` holds the offset in `line` of each column, including those of both borders.
    """
    height, width = image.shape
    top = max(y - 1, 0)
    bottom = min(y + 1, height - 1)
    row_above = image[top]
    row = image[y]
    row_below = image[bottom]
    margin = (len(pixel_starts) - width) // 2
    starts = pixel_starts[margin:]
    x_gradients = scratch[0]
    lower_weights = scratch[1]
    upper_weights = scratch[2]
    lower_indices = scratch[3].view(np.uint32)  # Numba tests each signed index for wraparound.
    upper_indices = scratch[4].view(np.uint32)

    x_gradients[0] = row[1] - row[0]
    x_gradients[-1] = row[-1] - row[-2]
    for x in range(width - 2):
        x_gradients[x + 1] = f32(0.5) * (row[x + 2] - row[x])
    for x in range(width):
        gx = x_gradients[x]
        gy = (row_below[x] - row_above[x]) / f32(bottom - top)
        angle = _compute_orientation(gx, gy)
        magnitude = np.sqrt(gx * gx + gy * gy)
        lower_bin = np.int32(angle)
        upper_weights[x] = magnitude * (angle - f32(lower_bin))
        lower_weights[x] = magnitude - upper_weights[x]
        lower_indices[x] = starts[x] + (lower_bin & 7)  # The mask wraps bin 8 to bin 0.
        upper_indices[x] = starts[x] + (lower_bin + 1 & 7)

    for k in range(len(line)):
        line[k] = 0
    for x in range(width):
        line[lower_indices[x]] = lower_weights[x]
        line[upper_indices[x]] = upper_weights[x]
    pixels = line.view(CELL_DTYPE)
    for k in range(margin):
        pixels[pixel_starts[k] // BIN_COUNT] = pixels[starts[0] // BIN_COUNT]
        pixels[starts[width + k] // BIN_COUNT] = pixels[starts[width - 1] // BIN_COUNT]


@jit
def _compute_orientation(gx: f32, gy: f32) -> f32:
    """Return a gradient's direction from 0 to 8, by the cubic that VLFeat uses for arctan."""
    abs_gx = abs(gx)
    abs_gy = abs(gy) + EPSILON
    r = (abs_gx - abs_gy) / (abs_gx + abs_gy)
    angle = f32(1) + (f32(0.1821) * r * r - f32(0.9675)) * r * f32(4 / np.pi)
    angle = max(angle, f32(0))  # The cubic overshoots, which would make a weight negative.
    angle = f32(4) - angle if gx < 0 else angle
    return f32(8) - angle if gy < 0 else angle


@jit
def _sum_weighted_slices(source: Floats, starts: Indices, weights: Floats, out: Floats) -> None:
    """Set `out` to the weighted sum of an odd number of slices of `source`, at `starts`."""
    # The first pass sums 1 or 3 slices, and each later one adds 4, which saves passes over `out`.
    first_count = len(weights) % 4
    a = source[starts[0] :]
    if first_count == 1:
        wa = weights[0]
        for i in range(len(out)):
            out[i] = wa * a[i]
    else:
        b = source[starts[1] :]
        c = source[starts[2] :]
        wa, wb, wc = weights[:3]
        for i in range(len(out)):
            out[i] = wa * a[i] + wb * b[i] + wc * c[i]
    for k in range(first_count, len(weights), 4):
        a = source[starts[k] :]
        b = source[starts[k + 1] :]
        c = source[starts[k + 2] :]
        d = source[starts[k + 3] :]
        wa, wb, wc, wd = weights[k : k + 4]
        for i in range(len(out)):
            out[i] += wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i]


@jit
def _scatter_cells(
    pooled: Floats, size: int, step: int, cell_row: int, descriptors: Floats
) -> None:
    """Copy one row of cells into each descriptor of a row."""
    target = descriptors.view(CELL_DTYPE)
    for cell in range(CELLS_PER_SIDE):
        source = pooled[cell % len(pooled)].view(CELL_DTYPE)[cell * size :: step]
        for column in range(len(target)):
            target[column, cell_row * CELLS_PER_SIDE + cell] = source[column]


@jit
def _normalise_rows(descriptors: Floats, gains: Floats, scales: Floats) -> None:
    """L2-normalise each row, clip it at 0.2, rescale it to norm 512 and clip it at 255.

    Each pass covers all rows, so that no row waits for its square root. `scales` is scratch space.
    """
    row_count, length = descriptors.shape
    for row in range(row_count):
        squared_norm = f32(0)
        for k in range(length):
            squared_norm += (descriptors[row, k] * gains[k]) ** 2
        scales[row] = f32(1) / (np.sqrt(squared_norm) + EPSILON)
    for row in range(row_count):
        scale = scales[row]
        squared_norm = f32(0)
        for k in range(length):
            value = min(descriptors[row, k] * gains[k] * scale, f32(0.2))
            descriptors[row, k] = value
            squared_norm += value * value
        scales[row] = f32(512) / (np.sqrt(squared_norm) + EPSILON)
    for row in range(row_count):
        scale = scales[row]
        for k in range(length):
            descriptors[row, k] = min(descriptors[row, k] * scale, f32(255))
