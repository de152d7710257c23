"""The approximate nearest-word search, against SciPy's exact distances."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from scenewords import Implementation, Model, ScenewordsError, load_dataset, run
from scenewords.vision.stages.word_index import build_word_index, find_nearest_words
from tests.support.paths import SOLUTIONS
from tests.support.vision import create_pipeline

IMPL = Implementation.load(SOLUTIONS)


def create_index(words, cell_count, probes):
    return build_word_index(IMPL, words, words[:cell_count], probes)


@pytest.mark.parametrize("seed", range(5))
def test_search_returns_the_nearest_words_of_the_nearest_cells(seed):
    rng = np.random.default_rng(seed)
    words = rng.normal(size=(400, 6)).astype(np.float32)
    points = rng.normal(size=(50, 6)).astype(np.float32)
    index = create_index(words, cell_count=12, probes=3)
    assert sorted(index["words"].tolist()) == sorted(words.tolist())

    word_cells = cdist(index["words"], index["cell_centres"]).argmin(axis=1)
    probed_cells = cdist(points, index["cell_centres"]).argsort(axis=1)[:, :3]
    is_probed = np.array([np.isin(word_cells, cells) for cells in probed_cells])
    expected = np.where(is_probed, cdist(points, index["words"], "sqeuclidean"), np.inf)

    indices, distances = find_nearest_words(IMPL, index, points, index["words"], 5)
    np.testing.assert_array_equal(indices, expected.argsort(axis=1)[:, :5])
    np.testing.assert_allclose(distances, np.sort(expected)[:, :5], atol=1e-4)


@pytest.mark.parametrize(("probes", "count"), [(1, 25), (5, 3)], ids=["small cells", "many probes"])
def test_search_is_exact_where_the_index_cannot_help(probes, count):
    rng = np.random.default_rng(0)
    words = rng.normal(size=(30, 4)).astype(np.float32)
    points = rng.normal(size=(40, 4)).astype(np.float32)
    index = create_index(words, cell_count=9, probes=probes)
    indices, _ = find_nearest_words(IMPL, index, points, index["words"], count)
    np.testing.assert_array_equal(indices, cdist(points, index["words"]).argsort()[:, :count])


def test_search_accepts_an_image_without_descriptors():
    index = create_index(np.eye(9, dtype=np.float32), cell_count=6, probes=2)
    indices, distances = find_nearest_words(IMPL, index, index["words"][:0], index["words"], 3)
    assert indices.shape == distances.shape == (0, 3)


@pytest.mark.slow
def test_saved_model_predicts_through_the_same_index(landmark_directory, tmp_path):
    result = run("landmarks", landmark_directory, settings={"words": 400, "probes": 1})
    result.model.save(tmp_path / "model.npz")
    predictor = Model.load(tmp_path / "model.npz").recogniser()
    sources = load_dataset(landmark_directory).image_sources
    features = [predictor.extract_features(source) for source in sources]
    np.testing.assert_array_equal(features, result.folds[0].features.to_array())

    exact_features = result.pipeline.encode({"words": result.model.vocabulary["words"]}, sources)
    assert not np.array_equal(features, exact_features)


def test_probes_is_rejected_with_an_encoding_that_ignores_it():
    with pytest.raises(ScenewordsError, match="'probes' has no effect"):
        create_pipeline("landmarks", encoding="histogram", probes=2)
