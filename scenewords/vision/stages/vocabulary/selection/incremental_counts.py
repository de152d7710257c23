"""The word counts of every vocabulary that differs from a given one by one word.

An added word takes patches from the others, and a removed word's patches move to their second
nearest word, so these counts are not slices of one histogram. But if each patch has the candidates
ranked by distance, its word is the first member of the vocabulary in that ranking, and it would
move to any candidate that is ranked earlier.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.utils.jit import jit_kernel

IMAGES_PER_BLOCK = 16  # Their float32 counts are written together, and fill one CPU cache line.
TASK_COUNT = 8


def compute_neighbour_counts(
    rankings: Array,
    image_offsets: Indices,
    members: Indices,
    map_function: Callable[..., Any] = map,
) -> tuple[Floats, Floats, Floats]:
    """Count words in each image: for `members`, with each candidate added, and with each removed.

    Parameters
    ----------
    rankings : (n_patches, n_candidates) uint16 array
        For each patch, the candidates, nearest first.
    image_offsets : (n_images + 1,) int array
        Image i has the patches from ``image_offsets[i]`` to ``image_offsets[i + 1]``.
    members : (n_words,) int array
        The candidates in the current vocabulary.
    map_function : callable
        Like `map`. It may use threads.

    Returns
    -------
    current_counts : (n_words, n_images) array
    added_counts : (n_candidates, n_words + 1, n_images) array
        The added candidate is the last word.
    removed_counts : (n_words, n_words - 1, n_images) array
    """
    n_words = len(members)
    n_images = len(image_offsets) - 1
    n_candidates = rankings.shape[1]
    word_indices = np.full(n_candidates, -1)
    word_indices[members] = range(n_words)
    added_counts = np.empty((n_candidates, n_words + 1, n_images), np.float32)
    pair_counts = np.zeros((n_images, n_words, n_words), np.float32)

    def count_images(image_indices: Indices) -> None:
        for start in image_indices[::IMAGES_PER_BLOCK]:
            stop = min(start + IMAGES_PER_BLOCK, image_indices[-1] + 1)
            _count_block(
                rankings, image_offsets, word_indices, start, stop, added_counts, pair_counts
            )

    list(map_function(count_images, np.array_split(np.arange(n_images), TASK_COUNT)))
    current_counts = pair_counts.sum(axis=2).T
    # Element [i, j] is the count of word j after word i is removed, so the diagonal is dropped.
    reassigned_counts = current_counts + pair_counts.transpose(1, 2, 0)
    removed_counts = reassigned_counts[~np.eye(n_words, dtype=bool)]
    return current_counts, added_counts, removed_counts.reshape(n_words, n_words - 1, n_images)


@jit_kernel()
def _count_block(
    rankings: Array,
    image_offsets: Indices,
    word_indices: Indices,
    start: int,
    stop: int,
    added_counts: Floats,
    pair_counts: Floats,
) -> None:
    """Fill `added_counts` and `pair_counts` for the images from `start` to `stop`.

    ``pair_counts[image, i, j]`` counts the patches whose nearest word is i and second nearest is j.
    `word_indices` maps a candidate to its index in the vocabulary, or to -1.
    """
    n_words = pair_counts.shape[1]
    n_candidates = len(word_indices)
    current_counts = np.zeros((n_words, stop - start), np.float32)
    # The patches that each word would lose to each candidate.
    lost_counts = np.zeros((stop - start, n_words, n_candidates), np.float32)
    second_rank_step = 1 if n_words > 1 else 0  # A single word is also its own second nearest.
    for image in range(start, stop):
        for ranking in rankings[image_offsets[image] : image_offsets[image + 1]]:
            rank = 0
            while word_indices[ranking[rank]] < 0:
                rank += 1
            word = word_indices[ranking[rank]]
            current_counts[word, image - start] += 1
            losses = lost_counts[image - start, word]
            for nearer_candidate in ranking[:rank]:
                losses[nearer_candidate] += 1
            rank += second_rank_step
            while word_indices[ranking[rank]] < 0:
                rank += 1
            pair_counts[image, word, word_indices[ranking[rank]]] += 1

    for candidate in range(n_candidates):
        gains = added_counts[candidate, n_words, start:stop]
        gains[:] = 0
        for word in range(n_words):
            remaining = added_counts[candidate, word, start:stop]
            for offset in range(stop - start):
                lost_count = lost_counts[offset, word, candidate]
                remaining[offset] = current_counts[word, offset] - lost_count
                gains[offset] += lost_count
