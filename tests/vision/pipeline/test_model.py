import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from scenewords import BagOfWords, Model, ScenewordsError, load_dataset, read_image, run
from scenewords.vision.datasets.synthetic import render_scene

STORED = Path(__file__).with_name("stored")
FORMAT_1_PREDICTIONS = json.loads((STORED / "predictions-format-1.json").read_bytes())


@pytest.mark.parametrize("recipe", ["classic", "tiny"])
def test_saved_model_reproduces_predictions_of_run(split_directory, tmp_path, recipe):
    result = run(recipe, split_directory)
    result.model.save(tmp_path / "model.npz")
    model = Model.load(tmp_path / "model.npz")
    paths = result.dataset.paths[24:]
    expected = [model.classes[label] for label in result.predicted]
    assert model.predict(paths) == model.predict(map(read_image, paths)) == expected


@pytest.mark.parametrize("recipe", FORMAT_1_PREDICTIONS)
def test_format_1_model_predicts_as_when_stored(recipe, tmp_path):
    path = STORED / f"{recipe}-format-1.npz"
    Model.load(path).save(tmp_path / "model.npz")
    for name, array in np.load(path).items():
        if name not in ("format_version", "params"):
            np.testing.assert_array_equal(np.load(tmp_path / "model.npz")[name], array)
    images = [
        render_scene(name, seed).resize((96, 96))
        for name in ("coast", "forest", "street")
        for seed in range(100, 106)
    ]
    for model in (Model.load(path), Model.load(tmp_path / "model.npz")):
        assert model.predict(images) == FORMAT_1_PREDICTIONS[recipe].split()


@pytest.mark.parametrize("recipe", ["classic", "tiny"])
def test_format_1_model_loads_its_arrays_and_is_accurate(split_directory, recipe):
    stored_path = STORED / f"{recipe}-format-1.npz"
    model = Model.load(stored_path)
    paths = sorted(split_directory.glob("train/*/*"))
    for name, array in model.classifier.items():
        np.testing.assert_array_equal(array, np.load(stored_path)[f"classifier.{name}"])
    assert np.mean(np.array(model.predict(paths)) == [path.parent.name for path in paths]) > 0.9


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 3}, "format version 3"),
        ({"classifier.biases": None}, "classifier.biases' is missing"),
        ({"classifier.biases": np.zeros(2)}, r"biases has shape \(2,\)"),
        ({"vocabulary.words": np.full((12, 128), np.nan)}, "NaN"),
        ({"signature.encoding": np.zeros(3)}, r"signature.encoding has shape \(3,\)"),
        ({"signature.encoding": np.full(64, np.nan)}, "signature.encoding.*NaN"),
        ({"signature.implementation": None}, "signature.implementation' is missing"),
        ({"params": '{"step": 0}'}, "step must be"),
        ({"classes": np.array([{}, {}, {}])}, "damaged"),  # It would need pickle.
    ],
)
def test_load_reports_damaged_array(split_directory, tmp_path, change, cause):
    path = tmp_path / "model.npz"
    run(data=split_directory, settings={"words": 12}).model.save(path)
    arrays = dict(np.load(path)) | change
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})
    with pytest.raises(ScenewordsError, match=cause):
        Model.load(path)


def test_bag_of_words_matches_features_of_run(split_directory):
    result = run(data=split_directory, settings={"words": 12, "classifier": "knn"}, seed=3)
    paths = result.dataset.paths[:24]
    transformer = BagOfWords(words=12, seed=3)
    np.testing.assert_array_equal(
        transformer.fit_transform(paths), result.model.classifier["features"]
    )
    unpickled = pickle.loads(pickle.dumps(transformer))
    features = unpickled.transform([read_image(path) for path in paths])
    np.testing.assert_array_equal(features, result.model.classifier["features"])


def test_bag_of_words_supports_grid_search(dataset_directory):
    dataset = load_dataset(dataset_directory)
    pipeline = make_pipeline(BagOfWords(), LinearSVC(C=30))
    search = GridSearchCV(pipeline, {"bagofwords__words": [1, 20]}, cv=3, error_score="raise")
    search.fit(dataset.paths, dataset.labels)
    assert search.best_params_ == {"bagofwords__words": 20}
    assert search.best_score_ > 0.9


def test_bag_of_words_rejects_invalid_input():
    with pytest.raises(NotFittedError):
        BagOfWords().transform([np.eye(20)])
    for images, cause in [("a.png", "in a list"), (np.eye(20), "in a list"), ([], "empty")]:
        with pytest.raises(ScenewordsError, match=cause):
            BagOfWords().fit(images)
