"""The course-style script, tuned: cyvlfeat in one process a core, words by a matrix product.

Usage: python tuned.py DIRECTORY, where DIRECTORY holds train/ and test/.
"""

import sys
from multiprocessing import Pool

import numpy as np
from course_style import WORD_COUNT, compute_descriptors, run_pipeline
from threadpoolctl import threadpool_limits


def compute_histogram(path, vocabulary):
    words = ((vocabulary**2).sum(axis=1) / 2 - compute_descriptors(path) @ vocabulary.T).argmin(
        axis=1
    )
    return np.bincount(words, minlength=WORD_COUNT) / len(words)


if __name__ == "__main__":
    with Pool(initializer=threadpool_limits, initargs=(1,)) as pool:
        run_pipeline(sys.argv[1], pool.starmap, compute_histogram)
