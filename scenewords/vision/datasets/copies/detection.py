"""Group images that are copies of one another, by their bytes, file names and pixels."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Indices
from scenewords.utils.cache import Cache
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.datasets.copies.alignment import MIN_SIMILARITY, STRICT_SIMILARITY, is_copy
from scenewords.vision.datasets.copies.keypoints import extract_keypoints
from scenewords.vision.datasets.copies.matching import KeypointIndex
from scenewords.vision.datasets.copies.thumbnails import SIDE, make_thumbnail
from scenewords.vision.datasets.partitions import DisjointSet, merge_partitions, number_keys
from scenewords.vision.images.source import ImageSource

READ_MAX_SIDE = 2 * SIDE
PASS_COUNT = 3
TABLES_PER_PASS = 2
MAX_REJECTIONS = 2  # Per image and pass, which keeps the cost linear on repetitive images.
MIN_DOMINANT_SIZE = 10
ROBOFLOW_NAME = re.compile(r"(.+?)\.rf\.[0-9a-z]+\.", re.IGNORECASE)  # NAME_jpg.rf.HASH.jpg


def find_copies(sources: Sequence[ImageSource], labels: Indices, cache: bool) -> Indices:
    """Return an id for each image, which it shares with its copies in any class.

    An unreadable image is a copy only of files with the same bytes; a later read reports it.
    """
    name_ids = number_keys(map(_get_upload_key, sources, labels, strict=True))
    digest_ids = number_keys([source.digest for source in sources])
    pixel_ids = _group_by_pixels(sources, MIN_SIMILARITY, cache)

    # A fixed camera or a shared template links most of a class. Only closer matches count there.
    rows = np.flatnonzero(_count_dominated_classes(pixel_ids, labels) > 0)
    if len(rows):
        linked_sources = [sources[row] for row in rows.tolist()]
        strict_ids = _group_by_pixels(linked_sources, STRICT_SIMILARITY, cache)
        pixel_ids[rows] = len(sources) + strict_ids
    # If those still link most of several classes, the classes differ below a thumbnail's detail.
    rows = np.flatnonzero(_count_dominated_classes(pixel_ids, labels) > 1)
    pixel_ids[rows] = 2 * len(sources) + rows
    return merge_partitions(pixel_ids, digest_ids, name_ids)


def _get_upload_key(source: ImageSource, label: int) -> Hashable:
    """Return what Roboflow's variants of one upload share. Other classes may reuse its name."""
    match = ROBOFLOW_NAME.match(Path(source.name).name)
    return (match[1], label) if match else source


def _count_dominated_classes(group_ids: Indices, labels: Indices) -> Indices:
    """Return, for each image, the number of classes of which its large group holds over half."""
    class_sizes = np.bincount(labels)
    group_sizes = np.bincount(group_ids)
    pairs, counts = np.unique([group_ids, labels], axis=1, return_counts=True)
    pair_groups, pair_labels = pairs
    is_large = group_sizes[pair_groups] >= MIN_DOMINANT_SIZE
    is_dominant = is_large & (2 * counts > class_sizes[pair_labels])
    return np.bincount(pair_groups[is_dominant], minlength=len(group_sizes))[group_ids]


def _group_by_pixels(sources: Sequence[ImageSource], min_similarity: float, cache: bool) -> Indices:
    def compute_groups() -> Arrays:
        return {"group_ids": _group_thumbnails(_read_thumbnails(sources), min_similarity)}

    inputs = ["".join(source.digest for source in sources), min_similarity]
    return Cache(cache).get("copies", inputs, compute_groups)["group_ids"]


def _read_thumbnails(sources: Sequence[ImageSource]) -> Array:
    thumbnails = np.zeros((len(sources), SIDE, SIDE), np.uint8)

    def read_thumbnail(row: int) -> None:
        with suppress(ScenewordsError):  # An unreadable image stays blank, and matches nothing.
            thumbnails[row] = make_thumbnail(sources[row].read(READ_MAX_SIDE))

    map_in_threads(read_thumbnail, range(len(sources)), "finding copies")
    return thumbnails


def _group_thumbnails(thumbnails: Array, min_similarity: float) -> Indices:
    """Verify the candidates that keypoints propose, and merge the groups of those that pass."""
    index = KeypointIndex(extract_keypoints(thumbnails))
    groups = DisjointSet(len(thumbnails))
    verified: set[bytes] = set()  # A candidate is verified again only if it gains matches.
    # Each pass matches only across groups, so that close copies do not hide distant ones.
    for _ in range(PASS_COUNT):
        group_ids = groups.get_ids()
        rejection_counts = np.zeros(len(thumbnails), int)
        for _ in range(TABLES_PER_PASS):
            index.add_matches(group_ids)
        for first, second, matches in index.find_candidates(group_ids):
            is_exhausted = min(rejection_counts[first], rejection_counts[second]) >= MAX_REJECTIONS
            if is_exhausted or groups.is_merged(first, second) or matches.tobytes() in verified:
                continue
            verified.add(matches.tobytes())
            transform = index.estimate_transform(matches)
            if is_copy(thumbnails[first], thumbnails[second], transform, min_similarity):
                groups.merge(first, second)
            else:
                rejection_counts[[first, second]] += 1
    return groups.get_ids()
