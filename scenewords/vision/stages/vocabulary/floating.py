"""Supervised selection of visual words, by floating search among k-means centres."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import create_thread_pool
from scenewords.vision.evaluation.folds import assign_folds, sample_balanced
from scenewords.vision.stages.base import Stage
from scenewords.vision.stages.distances import SQUARED_DISTANCES, compute_squared_distances
from scenewords.vision.stages.vocabulary.base import TrainingSet, Vocabulary, require_point_count
from scenewords.vision.stages.vocabulary.kmeans import KMEANS, run_kmeans

# These are lazy so that applying a model does not import Numba.
lazy from scenewords.vision.stages.vocabulary.selection.criterion import Criterion
lazy from scenewords.vision.stages.vocabulary.selection.scorer import SubsetScorer

FLOATING_SEARCH = "selection.floating_search"
FOLD_COUNT = 4
MAX_TOTAL_PATCHES = 160_000  # Their rankings of 400 candidates take 128 MB.
MAX_PATCHES_PER_IMAGE = 400  # More would barely change a histogram with so few bins.
MAX_SEARCH_WORDS = 64


@dataclass(frozen=True)
class FloatingSearch(Vocabulary):
    max_iter: int
    candidates: int
    start: str
    search_to: int
    search_images: int
    calls = (*Vocabulary.calls, KMEANS, SQUARED_DISTANCES, FLOATING_SEARCH)
    reads_labels = True

    def __post_init__(self) -> None:
        max_words = min(self.candidates, MAX_SEARCH_WORDS)
        if not 2 <= self.words <= max_words:
            raise ScenewordsError(
                f"vocabulary=floating selects from 2 to {max_words} words here, not {self.words}. "
                "Change the setting 'words', or use vocabulary=kmeans."
            )

    @property
    def max_subset_size(self) -> int:
        """The subset size at which the search stops."""
        return min(max(self.words, self.search_to), self.candidates)

    def get_cache_key(self) -> object:
        """Return the same key for all values of `words` that one search path covers."""
        return Stage.get_cache_key(replace(self, words=self.max_subset_size))

    def fit(self, points: Floats, training_set: TrainingSet) -> Arrays:
        """Return the candidates, the (n_steps, candidates) boolean path, and each step's score."""
        require_point_count(points, self.candidates, "candidates")
        rng = np.random.default_rng(self.seed)
        candidates = run_kmeans(self.impl, points, self.candidates, rng, self.max_iter)
        patches, labels, folds = self.select_search_images(training_set)
        with self.create_scorer(candidates, patches, labels, folds) as scorer:
            if self.start == "pair":
                initial_subset = scorer.find_best_pair()
            else:
                initial_subset = scorer.find_fittest_pair(labels)
            subsets = self.impl.call(
                FLOATING_SEARCH, scorer, self.candidates, initial_subset, self.max_subset_size
            )
            path = self._convert_to_masks(subsets)
            scores = np.array([scorer(np.flatnonzero(mask)) for mask in path])
        return {"candidates": candidates, "path": path, "scores": scores}

    def select_model_arrays(self, fitted: Arrays) -> Arrays:
        """Return the highest-scoring subset of size `words` on the path."""
        path = fitted["path"]
        has_requested_size = path.sum(axis=1) == self.words
        best_step = np.where(has_requested_size, fitted["scores"], -np.inf).argmax()
        return {"words": fitted["candidates"][path[best_step]]}

    def select_search_images(
        self, training_set: TrainingSet
    ) -> tuple[list[Floats], Indices, Indices]:
        """Return the sampled descriptors, label and fold of each search image, sorted by fold."""
        if training_set.labels is None or len(set(training_set.labels)) < 2:
            raise ScenewordsError("vocabulary=floating needs labels, of two or more classes.")
        indices = sample_balanced(training_set.labels, self.search_images, self.seed)
        labels = training_set.labels[indices]
        groups = training_set.groups[indices]
        if len(set(groups)) == 1:  # The only group cannot be held out, so split it by image.
            groups = indices
        folds = assign_folds(labels, groups, FOLD_COUNT, self.seed)
        order = folds.argsort(kind="stable")
        patch_count = min(MAX_TOTAL_PATCHES // len(indices), MAX_PATCHES_PER_IMAGE)
        patches = training_set.reduce_images(
            indices[order], partial(self.sample_descriptors, count=patch_count)
        )
        return patches, labels[order], folds[order]

    @contextmanager
    def create_scorer(
        self, candidates: Floats, patches: list[Floats], labels: Indices, folds: Indices
    ) -> Iterator[SubsetScorer]:
        """Rank the candidates by distance from each patch, and yield a multithreaded scorer."""
        image_offsets = np.cumsum([0] + [len(image_patches) for image_patches in patches])
        rankings = np.empty((image_offsets[-1], len(candidates)), np.uint16)

        def rank_candidates(image_patches: Floats, offset: int) -> None:
            distances = compute_squared_distances(self.impl, image_patches, candidates)
            rankings[offset : offset + len(image_patches)] = distances.argsort(axis=1)

        with create_thread_pool() as pool:
            list(pool.map(rank_candidates, patches, image_offsets))
            yield SubsetScorer(rankings, image_offsets, Criterion(labels, folds), pool.map)

    def _convert_to_masks(self, subsets: Any) -> Array:
        """Validate what `floating_search` returned, and return a boolean row for each subset."""
        try:
            path = np.array([np.isin(range(self.candidates), list(subset)) for subset in subsets])
            has_every_size = set(path.sum(axis=1)) == set(range(2, self.max_subset_size + 1))
        except TypeError, ValueError:
            has_every_size = False
        if not has_every_size:
            raise ScenewordsError(
                "floating_search must return a path with subsets of every size from 2 to "
                f"{self.max_subset_size}."
            )
        return path
