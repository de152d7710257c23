"""Unsupervised vocabulary stages."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin_min

from scenewords import load_dataset, sparse_sift
from scenewords.vision.stages.vocabulary import kmedoids
from tests.support.vision import create_pipeline

RETURN_LABELS_AS_COLUMN = """
def local_kmeans(*args, reference=local_kmeans):
    centres, labels = reference(*args)
    return centres, labels[:, None]
"""


def fit_kmedoids(points, **settings):
    return create_pipeline("landmarks", **settings).vocabulary.fit(points)["words"]


def test_local_kmedoids_approximates_kmeans_and_returns_data_points(
    landmark_directory, monkeypatch
):
    monkeypatch.setattr(kmedoids, "MAX_CENTRES_PER_REGION", 60)  # Fewer than the 150 words.
    sources = load_dataset(landmark_directory).image_sources
    points = np.vstack([sparse_sift(source.read())[1] for source in sources])[:6000]

    means = fit_kmedoids(points, words=150, medoids=False)
    exact = KMeans(150, init="random", n_init=1, max_iter=20, random_state=0).fit(points)
    _, distances = pairwise_distances_argmin_min(points, means)
    assert np.sum(distances**2) < 1.05 * exact.inertia_

    medoids = fit_kmedoids(points, words=150, medoids=True)
    _, distances = pairwise_distances_argmin_min(medoids, points)
    assert distances.max() < 1


@pytest.mark.parametrize("block_size", [20, 100, 1000])
@pytest.mark.parametrize("max_iter", [2, 30])
@pytest.mark.parametrize("medoids", [True, False])
def test_local_kmedoids_with_full_shortlists_equals_exact_iterations(
    medoids, max_iter, block_size, monkeypatch
):
    monkeypatch.setattr(kmedoids, "BLOCK_SIZE", block_size)
    points = np.random.default_rng(0).random((300, 4))
    settings = {"words": 9, "shortlist": 9, "medoids": medoids, "max_iter": max_iter}
    expected, _ = create_pipeline("landmarks", **settings).vocabulary.initialise_clustering(points)
    for _ in range(max_iter):
        assignments, _ = pairwise_distances_argmin_min(points, expected)
        clusters = [points[assignments == index] for index in range(9)]
        expected = [cluster.mean(axis=0) for cluster in clusters]
        if medoids:
            expected = [
                cluster[np.linalg.norm(cluster - mean, axis=1).argmin()]
                for cluster, mean in zip(clusters, expected, strict=True)
            ]
    np.testing.assert_allclose(fit_kmedoids(points, **settings), expected, atol=1e-5)


@pytest.mark.parametrize(("point_count", "word_count"), [(1, 1), (40, 40), (50, 3), (300, 200)])
def test_local_kmedoids_accepts_few_or_identical_points(point_count, word_count):
    identical_points = np.ones((point_count, 4), np.float32)
    random_points = np.random.default_rng(0).random((point_count, 4), np.float32)
    for points in (identical_points, random_points):
        assert fit_kmedoids(points, words=word_count).shape == (word_count, 4)


def test_local_kmedoids_accepts_cluster_labels_as_a_column_like_the_grader(implementation_copy):
    implementation_copy.append("local_clustering", RETURN_LABELS_AS_COLUMN)
    points = np.random.default_rng(0).random((300, 4), np.float32)
    actual = fit_kmedoids(points, words=9, impl=implementation_copy.directory)
    np.testing.assert_array_equal(actual, fit_kmedoids(points, words=9))


@pytest.mark.parametrize("image_count", [100, 10_000])
def test_descriptor_sample_is_limited_to_a_million(image_count):
    stage = create_pipeline("landmarks").vocabulary
    assert image_count * stage.get_sample_count(image_count) == 10**6


@pytest.mark.parametrize(
    ("recipe", "image_count", "expected_count"),
    [("classic", 1500, 1500), ("fisher", 200, 200), ("fisher", 1500, 300)],
)
def test_vocabulary_describes_only_the_images_that_fill_its_sample(
    recipe, image_count, expected_count
):
    indices = create_pipeline(recipe).vocabulary.select_sampled_images(image_count)
    assert len(set(indices)) == expected_count
    assert set(indices * 15 // image_count) == set(range(15))  # Images are sorted by class.
