"""The exercises of lessons 08 and 09 against SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from scipy.stats import gmean
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors

from solutions.histograms import word_histogram
from solutions.local_clustering import local_kmeans, medoids, nearest_centres
from solutions.retrieval import tf_idf_similarities
from solutions.roc import area_under_curve, roc_curve
from solutions.scene_models import fit_scene_models, scene_scores, variance_filter
from solutions.soft_assignment import soft_histogram

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

random_generators = st.integers(0, 10**6).map(np.random.default_rng)


@given(random_generators, st.integers(1, 12))
def test_nearest_centres_match_scikit_learn(rng, count):
    points = rng.normal(size=(30, 4))
    centres = rng.normal(size=(12, 4))
    distances, indices = NearestNeighbors(n_neighbors=count).fit(centres).kneighbors(points)
    np.testing.assert_allclose(nearest_centres(points, centres, count), [indices, distances**2])


@given(random_generators, st.integers(1, 4))
def test_local_kmeans_with_full_shortlists_matches_lloyd(rng, n_rounds):
    points = rng.normal(size=(300, 2))
    shortlists = rng.permuted(np.tile(np.arange(4), (300, 1)), axis=1)
    lloyd = KMeans(4, init=points[:4], n_init=1, max_iter=n_rounds, tol=0).fit(points)
    centres, assignments = local_kmeans(points, points[:4], shortlists, n_rounds)
    np.testing.assert_allclose(centres, lloyd.cluster_centers_)
    for word, medoid in enumerate(medoids(points, centres, assignments)):
        members = points[assignments == word]
        [nearest] = metrics.pairwise_distances_argmin(centres[[word]], members)
        np.testing.assert_array_equal(medoid, members[nearest])


@given(random_generators, st.floats(1, 1e5))
def test_soft_histogram_matches_softmax_and_hard_assignment(rng, sigma2):
    indices, distances = nearest_centres(*rng.uniform(0, 255, (2, 9, 128)), 3)
    expected = np.zeros(9)
    np.add.at(expected, indices, softmax(-distances / (2 * sigma2), axis=1) / 9)
    np.testing.assert_allclose(soft_histogram(indices, distances, 9, sigma2), expected, atol=1e-9)
    hard = soft_histogram(indices[:, :1], distances[:, :1], 9, sigma2)
    np.testing.assert_allclose(hard, word_histogram(indices[:, 0], 9))


@given(random_generators)
def test_scene_scores_match_unnormalised_naive_bayes(rng):
    train, test = rng.random((2, 30, 6))
    labels = np.arange(30) % 3
    bayes = GaussianNB(var_smoothing=0).fit(train, labels)
    means, variances = fit_scene_models(train, labels, 3, 0)
    log_normalisers = np.log(2 * np.pi * bayes.var_).sum(axis=1) / 2 + np.log(3)
    scores = scene_scores(test, means, variances, np.ones((3, 6), bool))
    np.testing.assert_allclose(6 * scores, bayes.predict_joint_log_proba(test) + log_normalisers)

    is_kept = variance_filter(means, variances, 2, relative=False)
    assert variances[0, is_kept[0]].max() < variances[0, ~is_kept[0]].min()
    word_likelihoods = np.exp(-((test - means[0]) ** 2) / (2 * variances[0]))[:, is_kept[0]]
    np.testing.assert_allclose(
        np.exp(scene_scores(test, means, variances, is_kept))[:, 0], gmean(word_likelihoods, 1)
    )


@given(random_generators)
def test_retrieval_matches_scikit_learn(rng):
    train, test = rng.poisson(0.7, (2, 8, 8)) + np.eye(8)
    weights = TfidfTransformer(smooth_idf=False).fit(train).idf_ - 1
    expected = metrics.pairwise.cosine_similarity(test * weights, train * weights)
    np.testing.assert_allclose(tf_idf_similarities(train, test), expected, atol=1e-12)


@given(random_generators)
def test_roc_curve_and_area_match_scikit_learn(rng):
    scores = rng.integers(-5, 5, 40)
    is_positive = np.arange(40) % 3 == 0
    curve = roc_curve(scores, is_positive)
    np.testing.assert_allclose(
        curve, metrics.roc_curve(is_positive, scores, drop_intermediate=False)[:2]
    )
    assert area_under_curve(*curve) == pytest.approx(metrics.roc_auc_score(is_positive, scores))
