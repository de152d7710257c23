"""The scoring function that is passed to the implementation's `floating_search`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.vision.stages.vocabulary.selection.criterion import Criterion
from scenewords.vision.stages.vocabulary.selection.incremental_counts import (
    compute_neighbour_counts,
)

type Subset = frozenset[int]


class SubsetScorer:
    """Scores subsets of candidate words. See `compute_neighbour_counts` for the arguments.

    A search queries every neighbour of its current subset, that is, every subset with one word
    added or removed. So the first such query scores them all in one pass, and caches the scores.
    """

    def __init__(
        self,
        rankings: Array,
        image_offsets: Indices,
        criterion: Criterion,
        map_function: Callable[..., Any] = map,
    ) -> None:
        self._rankings = rankings
        self._image_offsets = image_offsets
        self._n_candidates = rankings.shape[1]
        self._criterion = criterion
        self._map_function = map_function
        self._scores: dict[Subset, float] = {}
        self._likely_states: list[Subset] = []  # The search's possible subsets, likeliest last.

    def __call__(self, words: Iterable[int]) -> float:
        subset = frozenset(map(int, words))
        if subset not in self._scores:
            self._score_neighbours(self._infer_search_state(subset))
        return self._scores[subset]

    def find_best_pair(self) -> list[int]:
        """Return the highest-scoring subset of two words, by exhaustive search."""

        def score_pairs(first_word: int) -> Floats:
            """Return a score for each second word, or 0 unless it is after `first_word`."""
            _, added_counts, _ = compute_neighbour_counts(
                self._rankings, self._image_offsets, np.array([first_word])
            )
            return np.pad(self._criterion(added_counts[first_word + 1 :]), (first_word + 1, 0))

        scores = list(self._map_function(score_pairs, range(self._n_candidates - 1)))
        return list(divmod(int(np.argmax(scores)), self._n_candidates))

    def find_fittest_pair(self, labels: Indices) -> list[int]:
        """Return the word of highest fitness for any class, and that class's word of lowest.

        Fitness is a z-score: the class's mean square-root frequency of the word, with all
        candidates as the vocabulary, minus the mean over classes, in standard deviations.
        """
        assignments = np.split(self._rankings[:, 0], self._image_offsets[1:-1])
        counts = np.array(
            [np.bincount(words, minlength=self._n_candidates) for words in assignments]
        )
        features = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(min=1))
        means = np.array([features[labels == label].mean(axis=0) for label in np.unique(labels)])
        fitness = (means - means.mean(axis=0)) / (features.std(axis=0) + 1e-9)
        best_class = fitness.max(axis=1).argmax()
        order = fitness[best_class].argsort()
        return [int(order[-1]), int(order[0])]

    def _infer_search_state(self, query: Subset) -> Subset:
        """Return the likeliest state of which `query` is a neighbour, or else `query` itself."""
        for state in reversed(self._likely_states):
            if len(state ^ query) == 1:
                return state
        return query

    def _score_neighbours(self, state: Subset) -> None:
        """Cache the scores of `state` and of all its neighbours."""
        members = sorted(state)
        current_counts, added_counts, removed_counts = compute_neighbour_counts(
            self._rankings, self._image_offsets, np.array(members), self._map_function
        )
        self._cache_scores(state, [state], current_counts[np.newaxis])
        if len(state) > 1:
            self._cache_scores(state, [state - {word} for word in members], removed_counts)
        supersets = [state | {word} for word in range(self._n_candidates)]
        self._cache_scores(state, supersets, added_counts)

    def _cache_scores(self, state: Subset, subsets: list[Subset], counts: Floats) -> None:
        """Score `subsets` from their `counts`, and record the best as a likely next state."""
        scores = self._criterion(counts, self._map_function).tolist()
        for subset, score in zip(subsets, scores, strict=True):
            # Rounding differs between passes, and a score that changed could make the search cycle.
            self._scores.setdefault(subset, score)
        neighbours = [subset for subset in subsets if subset != state]
        self._likely_states.append(max(neighbours, key=self._scores.__getitem__, default=state))
