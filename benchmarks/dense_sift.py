"""Time dense_sift beside cyvlfeat's dsift, on one core, and compare their values.

Usage: python benchmarks/dense_sift.py. Needs cyvlfeat, scenes15 and poznan.
"""

from time import perf_counter

import numpy as np
from cyvlfeat.sift import dsift

from scenewords import dense_sift, load_dataset

# Pairs of (size, step).
SETTINGS_BY_WINDOW = {
    "flat": [
        (4, 8),
        (4, 4),
        (4, 1),
        (3, 5),
        (6, 2),
        (8, 4),
        (8, 16),
        (9, 3),
        (12, 5),
        (16, 8),
        (13, 5),
        (16, 5),
        (32, 3),
    ],
    "Gaussian": [(4, 8), (8, 4), (4, 1)],
}
REPEAT_COUNT = 3


def time_descriptors(function, image, **options):
    """Return the minimum time of several calls, in seconds, and the descriptors."""
    durations = []
    for _ in range(REPEAT_COUNT):
        start = perf_counter()
        _, descriptors = function(image, **options)
        durations.append(perf_counter() - start)
    return min(durations), descriptors


def compare_back_ends(images, **settings):
    """Return the table cells for milliseconds per image, speed-up and maximum difference."""
    numba_seconds = 0
    vlfeat_seconds = 0
    max_difference = 0
    for image in images:
        seconds, expected = time_descriptors(dsift, image, **settings, float_descriptors=True)
        vlfeat_seconds += seconds
        seconds, actual = time_descriptors(dense_sift, image, **settings)
        numba_seconds += seconds
        max_difference = max(max_difference, abs(actual - expected).max())
    milliseconds = 1000 * numba_seconds / len(images)
    return f"{milliseconds:9.2f}{vlfeat_seconds / numba_seconds:7.1f}{max_difference:12.2f}"


def read_evenly_spaced_images(name, count):
    sources = load_dataset(name).image_sources
    stride = len(sources) // count
    return [source.read().astype(np.float32) for source in sources[::stride][:count]]


if __name__ == "__main__":
    image_sets = {
        "15 images of scenes15": read_evenly_spaced_images("scenes15", 15),
        "5 of poznan": read_evenly_spaced_images("poznan", 5),
    }
    print(" " * 18 + "".join(f"{name:>28}" for name in image_sets))
    print("window   size step" + "  ours ms  ratio  difference" * len(image_sets))
    for window, settings in SETTINGS_BY_WINDOW.items():
        for size, step in settings:
            cells = [
                compare_back_ends(images, size=size, step=step, fast=window == "flat")
                for images in image_sets.values()
            ]
            print(f"{window:9}{size:4}{step:5}" + "".join(cells))
