"""Propose pairs of images whose keypoints agree on a transform, without comparing all pairs."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.datasets.copies.keypoints import (
    DESCRIPTOR_LENGTH,
    DESCRIPTOR_NORM,
    SIGMAS,
    Keypoints,
)

HASH_BITS = 16
BUCKET_SIZE = 192
BATCH_SIZE = 8192
MIN_COSINE = 0.88  # Between the descriptors of a match.
EXACT_COSINE = 0.997  # Centre keypoints this close propose their pair without a second match.
MIN_SEPARATION = 7  # Two matches that are fewer pixels apart are one blob at two scales.
TOLERANCE = 0.3  # Of the displacement between two matches, relative to its length.
MAX_LAG = 4  # A match is compared with this many others of its pair, so that the cost is linear.
FIT_ITERATIONS = 3


class Candidate(NamedTuple):
    """Two images that may be copies, and the indices of their corresponding keypoints."""

    first: int
    second: int
    matches: Indices  # Of shape (n_matches, 2).


class KeypointIndex:
    """Approximate nearest neighbours among all keypoints, by locality-sensitive hashing."""

    def __init__(self, keypoints: Keypoints) -> None:
        self._keypoints = keypoints
        self._mean_descriptor = self._keypoints.descriptors.mean(axis=0, dtype=np.float32)
        self._match_keys: Indices = np.empty(0, int)  # Each encodes the indices of two keypoints.
        self._rng = np.random.default_rng(0)

    def add_matches(self, group_ids: Indices) -> None:
        """Hash with new hyperplanes, and match each keypoint in its bucket to another group's."""
        descriptors = self._keypoints.descriptors
        hyperplanes = self._rng.standard_normal((DESCRIPTOR_LENGTH, HASH_BITS), np.float32)
        codes = [
            np.packbits((batch - self._mean_descriptor) @ hyperplanes > 0).view(">u2")
            for batch in _split_batches(descriptors)
        ]
        order = np.concatenate(codes).argsort(kind="stable")
        buckets = np.array_split(order, len(order) // BUCKET_SIZE + 1)
        keypoint_groups = group_ids[self._keypoints.image_indices].astype(np.int32)
        match_bucket = partial(self._match_bucket, keypoint_groups)
        new_keys = map_in_threads(match_bucket, buckets, "matching")
        keys = np.concatenate([self._match_keys, *new_keys])
        keys.sort()
        self._match_keys = keys[np.diff(keys, prepend=-1) > 0]

    def find_candidates(self, group_ids: Indices) -> Iterator[Candidate]:
        """Yield the pairs of different groups with consistent matches, most matches first."""
        matches, pair_keys = self._sort_matches(group_ids)
        is_consistent = np.zeros(len(matches), bool)
        for batch in _split_batches(np.arange(len(matches))):
            is_consistent[batch] = self._find_consistent(matches[batch], pair_keys[batch])
        matches = matches[is_consistent]
        pair_keys = pair_keys[is_consistent]
        _, starts, counts = np.unique(pair_keys, return_index=True, return_counts=True)
        for pair in np.argsort(-counts, kind="stable"):
            pair_matches = matches[starts[pair] : starts[pair] + counts[pair]]
            first, second = self._keypoints.image_indices[pair_matches[0]].tolist()
            yield Candidate(first, second, pair_matches)

    def estimate_transform(self, matches: Indices) -> Floats:
        """Return the (2, 3) affine transform from the first thumbnail to the second."""
        positions, axes, is_reflection = self._get_geometry(matches)
        # A keypoint's two axes give two more points, so that one match determines a transform.
        source, target = np.vstack([positions, positions + axes, positions + 1j * axes]).T
        y = -source.imag if is_reflection[0] else source.imag
        design = np.column_stack([source.real, y, np.ones(len(y))])
        weights = np.ones(len(y))
        for _ in range(FIT_ITERATIONS):  # Reweighting suppresses wrong matches.
            columns = np.linalg.solve(design.T * weights @ design, design.T * weights @ target)
            weights = 1 / (1 + abs(design @ columns - target) ** 2)
        return np.array([columns.real, columns.imag])

    def _sort_matches(self, group_ids: Indices) -> tuple[Indices, Indices]:
        """Return the matches across groups, sorted by a key of their images and any reflection."""
        image_indices = self._keypoints.image_indices
        matches = np.array(np.divmod(self._match_keys, len(image_indices)), np.int32).T
        match_groups = group_ids[image_indices][matches]
        matches = matches[match_groups[:, 0] != match_groups[:, 1]]
        first, second = image_indices[matches].T
        pair_keys = 2 * (first * len(group_ids) + second) + self._find_reflections(matches)
        order = pair_keys.argsort(kind="stable")
        return matches[order], pair_keys[order]

    def _match_bucket(self, group_ids: Indices, bucket: Indices) -> Indices:
        descriptors = self._keypoints.descriptors[bucket].astype(np.float32) / DESCRIPTOR_NORM
        cosines = descriptors @ descriptors.T.copy()  # NumPy's symmetric product is slower.
        cosines[group_ids[bucket, None] == group_ids[bucket]] = 0
        nearest = cosines.argmax(axis=1)
        is_match = cosines[np.arange(len(bucket)), nearest] > MIN_COSINE
        pairs = np.sort([bucket[is_match], bucket[nearest[is_match]]], axis=0)
        return pairs[0] * len(group_ids) + pairs[1]

    def _find_consistent(self, matches: Indices, pair_keys: Indices) -> Array:
        """Mask the matches that agree with another of their pair, or join two equal centres."""
        positions, axes, _ = self._get_geometry(matches)
        is_centre = (abs(axes) > SIGMAS[-2]).all(axis=1)  # Only centres have so large a scale.
        first, second = self._keypoints.descriptors[matches[is_centre].T].astype(int)
        is_consistent = np.zeros(len(matches), bool)
        is_consistent[is_centre] = np.vecdot(first, second) > EXACT_COSINE * DESCRIPTOR_NORM**2

        factors = axes[:, 1] / axes[:, 0]  # The rotation and scale that each match implies.
        for lag in range(1, MAX_LAG + 1):
            rows = np.flatnonzero(pair_keys[lag:] == pair_keys[:-lag])
            row_pairs = np.array([rows, rows + lag])
            source, target = (positions[rows + lag] - positions[rows]).T
            errors = abs(target - factors[row_pairs] * source).max(axis=0)
            is_agreeing = (errors < TOLERANCE * abs(target)) & (abs(source) > MIN_SEPARATION)
            is_consistent[row_pairs[:, is_agreeing]] = True
        return is_consistent

    def _get_geometry(self, matches: Indices) -> tuple[Array, Array, Array]:
        """Return positions and axes, with the first image's reflected if the match reflects."""
        positions = self._keypoints.positions[matches]
        axes = self._keypoints.axes[matches]
        is_reflection = self._find_reflections(matches)
        positions.imag[is_reflection, 0] *= -1
        axes.imag[is_reflection, 0] *= -1
        return positions, axes, is_reflection

    def _find_reflections(self, matches: Indices) -> Array:
        """Return a mask of the matches in which exactly one descriptor is mirrored."""
        is_mirrored = self._keypoints.is_mirrored[matches]
        return is_mirrored[:, 0] != is_mirrored[:, 1]


def _split_batches(rows: Array) -> list[Array]:
    return np.array_split(rows, len(rows) // BATCH_SIZE + 1)
