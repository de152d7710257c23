"""Large vocabularies, by local approximate k-medoids.

One exact assignment of every point to every centre would dominate the run time. So a coarse
k-means first partitions the points into a few hundred regions, and the points of a region are
compared only with the centres in and around it.

As in Lin and Gao (2014, section 3.1), medoids replace the means in every iteration, which makes the
clustering converge sooner. With `medoids` false it is local k-means.
"""

from dataclasses import dataclass
from math import isqrt

import numpy as np

from scenewords.utils.arrays import Arrays, Floats, Indices
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.stages.base import Shapes, split_into_blocks
from scenewords.vision.stages.distances import (
    NEAREST_CENTRES,
    SQUARED_DISTANCES,
    compute_squared_distances,
    find_nearest_centres,
)
from scenewords.vision.stages.vocabulary.base import TrainingSet, Vocabulary, require_point_count
from scenewords.vision.stages.vocabulary.kmeans import KMEANS, run_kmeans
from scenewords.vision.stages.word_index import build_word_index, get_cell_count, get_index_shapes

LOCAL_KMEANS = "local_clustering.local_kmeans"
MEDOIDS = "local_clustering.medoids"
SAMPLE_FRACTION = 0.1  # Of the points, for the initial centres.
SAMPLES_PER_REGION = 50  # For the coarse k-means.
MAX_CENTRES_PER_REGION = 1500  # A region's points take their candidates from this many centres.
INITIAL_ITERATIONS = 4
INDEX_ITERATIONS = 10
BLOCK_SIZE = 40_000  # Points copied at a time. Assigning a block also computes every mean.


@dataclass(frozen=True)
class LocalKMedoids(Vocabulary):
    max_iter: int
    shortlist: int
    medoids: bool
    probes: int  # Unless it is 0, the words are indexed for an approximate search.
    calls = (*Vocabulary.calls, KMEANS, SQUARED_DISTANCES, NEAREST_CENTRES, LOCAL_KMEANS, MEDOIDS)

    def fit(self, points: Floats, training_set: TrainingSet | None = None) -> Arrays:
        centres, candidate_indices = self.initialise_clustering(points)
        words = self._run_iterations(points, centres, candidate_indices).astype(np.float32)
        if not self.probes:
            return {"words": words}
        rng = np.random.default_rng(self.seed)
        cell_centres = run_kmeans(
            self.impl, words, get_cell_count(self.words), rng, INDEX_ITERATIONS
        )
        return build_word_index(self.impl, words, cell_centres, self.probes)

    def get_array_shapes(self, descriptor_length: int) -> Shapes:
        index_shapes = get_index_shapes(self.words, descriptor_length) if self.probes else {}
        return super().get_array_shapes(descriptor_length) | index_shapes

    def initialise_clustering(self, points: Floats) -> tuple[Floats, Indices]:
        """Return the initial centres, and the indices of each point's candidates among them."""
        require_point_count(points, self.words, "words")
        rng = np.random.default_rng(self.seed)
        min_sample_count = min(len(points), 2 * self.words)
        sample_count = max(round(SAMPLE_FRACTION * len(points)), min_sample_count)
        sample_indices = rng.choice(len(points), sample_count, replace=False)

        region_count = min(self.words, 2 * isqrt(self.words))
        coarse_sample = points[sample_indices[: SAMPLES_PER_REGION * region_count]]
        region_centres = run_kmeans(self.impl, coarse_sample, region_count, rng, INITIAL_ITERATIONS)
        regions = self._assign_regions(points, region_centres)

        centres = self._initialise_centres(points[sample_indices], regions[sample_indices], rng)
        return centres, self._find_candidates(points, regions, region_centres, centres)

    def update_means(
        self, points: Floats, centres: Floats, candidate_indices: Indices
    ) -> tuple[Floats, Indices]:
        """Run one iteration of local k-means. Return the means and the cluster assignments."""
        clustering = self.impl.call_for_pair(
            LOCAL_KMEANS,
            points,
            centres,
            candidate_indices,
            1,
            index_limit={"owners": self.words},
            centres=centres.shape,
            owners=(len(points),),
        )
        return clustering["centres"], clustering["owners"]

    def find_medoids(self, points: Floats, means: Floats, assignments: Indices) -> Floats:
        """Return the point of each cluster that is nearest to its mean."""
        return self.impl.call_for_array(MEDOIDS, points, means, assignments, shape=means.shape)

    def _run_iterations(
        self, points: Floats, centres: Floats, candidate_indices: Indices
    ) -> Floats:
        """Return the centres after `max_iter` iterations, or once no assignment changes.

        Most clusters converge early. So a point is reassigned only if one of its candidates has
        moved, and a centre is recomputed only if its cluster has gained or lost a point.
        """
        assignments = np.full(len(points), -1)
        has_moved = np.ones(len(centres), bool)
        for _ in range(self.max_iter):
            rows = np.flatnonzero(has_moved[candidate_indices].any(axis=1))
            previous_assignments = assignments.copy()
            assignments[rows] = self._assign_points(points, rows, centres, candidate_indices)
            is_reassigned = assignments != previous_assignments
            if not is_reassigned.any():
                break

            changed = np.append(assignments[is_reassigned], previous_assignments[is_reassigned])
            rows = np.flatnonzero(np.isin(assignments, changed))
            previous_centres = centres
            centres = self._recompute_centres(points, rows, centres, assignments)
            has_moved = (centres != previous_centres).any(axis=1)
            if not has_moved.any():
                break
        return centres

    def _assign_points(
        self, points: Floats, rows: Indices, centres: Floats, candidate_indices: Indices
    ) -> Indices:
        """Return the nearest candidate of each point at `rows`."""

        def assign_block(block: Indices) -> Indices:
            _, assignments = self.update_means(points[block], centres, candidate_indices[block])
            return assignments

        blocks = np.array_split(rows, len(rows) // BLOCK_SIZE + 1)
        return np.concatenate(map_in_threads(assign_block, blocks, "clusters"))

    def _recompute_centres(
        self, points: Floats, rows: Indices, centres: Floats, assignments: Indices
    ) -> Floats:
        """Return `centres`, with a new mean or medoid for each cluster whose points are `rows`."""
        new_centres = centres.copy()

        def recompute_block(block: Indices) -> None:
            block_points = points[block]
            clusters, local_indices = np.unique(assignments[block], return_inverse=True)
            # With a single candidate, no point is reassigned.
            means, _ = self.update_means(block_points, centres[clusters], local_indices[:, None])
            new_centres[clusters] = (
                self.find_medoids(block_points, means, local_indices) if self.medoids else means
            )

        # All the points of a cluster must be in one block.
        block_indices = assignments[rows] % (len(rows) // BLOCK_SIZE + 1)
        blocks = [rows[block_indices == index] for index in np.unique(block_indices)]
        map_in_threads(recompute_block, blocks, "centres")
        return new_centres

    def _assign_regions(self, points: Floats, region_centres: Floats) -> Indices:
        """Return the index of each point's nearest region centre."""

        def assign_block(block: Floats) -> Indices:
            indices, _ = find_nearest_centres(self.impl, block, region_centres, 1)
            return indices[:, 0]

        blocks = split_into_blocks(points, len(region_centres))
        return np.concatenate(map_in_threads(assign_block, blocks, "regions"))

    def _initialise_centres(
        self, sample: Floats, regions: Indices, rng: np.random.Generator
    ) -> Floats:
        """Run k-means in each region, with a number of clusters proportional to its sample."""
        cumulative_counts = np.bincount(regions).cumsum() * self.words // len(sample)
        cluster_counts = np.diff(cumulative_counts, prepend=0)
        centres = [
            run_kmeans(self.impl, sample[regions == region], cluster_count, rng, INITIAL_ITERATIONS)
            for region, cluster_count in enumerate(cluster_counts.tolist())
            if cluster_count > 0
        ]
        return np.vstack(centres)

    def _find_candidates(
        self, points: Floats, regions: Indices, region_centres: Floats, centres: Floats
    ) -> Indices:
        """Return the (n_points, shortlist) indices of the approximately nearest centres."""
        candidate_count = min(self.shortlist, len(centres))
        distances = compute_squared_distances(self.impl, region_centres, centres)
        nearby_count = min(MAX_CENTRES_PER_REGION, len(centres))
        candidate_indices = np.empty((len(points), candidate_count), np.intp)

        def search_region(region: int) -> None:
            centre_indices = distances[region].argpartition(nearby_count - 1)[:nearby_count]
            point_indices = np.flatnonzero(regions == region)
            nearest, _ = find_nearest_centres(
                self.impl, points[point_indices], centres[centre_indices], candidate_count
            )
            candidate_indices[point_indices] = centre_indices[nearest]

        map_in_threads(search_region, range(len(region_centres)), "shortlists")
        return candidate_indices
