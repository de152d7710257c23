"""Compatible stages train, save and predict in any combination. Others are rejected."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from scenewords import Model, ScenewordsError, load_dataset, run, save_run
from scenewords.vision.stages.base import LOCAL_DESCRIPTORS
from scenewords.vision.stages.classifier import CLASSIFIERS
from scenewords.vision.stages.descriptor import DESCRIPTORS
from scenewords.vision.stages.encoding import ENCODINGS
from scenewords.vision.stages.vocabulary import VOCABULARIES

TRAIN_COUNT = 24
SMALL_SEARCH = {"vocabulary": "floating", "candidates": 16, "search_to": 8}

# Every descriptor runs with each of these. The second settings apply only to local descriptors.
CLASSIFIER_SETTINGS = [
    ({"classifier": "nu-svm", "scaling": "range"}, {}),
    ({"classifier": "knn"}, SMALL_SEARCH | {"start": "pair", "bands": 2}),
    ({"classifier": "svm", "scaling": "range"}, SMALL_SEARCH),
]
PROJECTED_CASES = [
    ("pyramid", {}),
    ("vlad", {}),
    ("fisher", {}),
    ("pyramid", {"classifier": "intersection-svm", "levels": 2}),
    ("classic", {"encoding": "fisher", "descriptor": "gp-dc"}),
    ("classic", {"encoding": "vlad", "bands": 2}),
    ("infrared", {}),
    ("vlad", {"encoding": "soft", "classifier": "chi2-svm", "scaling": "range"}),
]
LANDMARK_SETTINGS = [
    {"descriptor": "sift", "classifier": "svm"},
    {"descriptor": "gp-dc", "vocabulary": "kmeans", "bands": 2, "T": 40},
    {"descriptor": "sift", "encoding": "histogram", "classifier": "tf-idf"},
    {"descriptor": "sift", "scaling": "range", "filter": "literal", "T": 50},
    {"descriptor": "sift", "vocabulary": "floating", "words": 6, "search_to": 6, "J": 9},
]


def is_local(descriptor):
    return DESCRIPTORS[descriptor].output_type == LOCAL_DESCRIPTORS


def list_combinations():
    """Return (recipe, settings, the split that is scored, the accuracy to exceed on it)."""
    combinations = []
    for descriptor in DESCRIPTORS:
        for common_settings, local_settings in CLASSIFIER_SETTINGS:
            settings = {"descriptor": descriptor} | common_settings
            if is_local(descriptor):
                settings |= {"words": 8} | local_settings
            if descriptor == "dino":
                settings["dino_size"] = 98
            combinations.append(("classic", settings, "train", 0.5))
    for recipe, settings in PROJECTED_CASES:
        combinations.append((recipe, {"words": 20} | settings, "test", 0.8))
    for settings in LANDMARK_SETTINGS:
        combinations.append(("landmarks", {"words": 100} | settings, "test", 0.6))
    return combinations


@pytest.mark.usefixtures("random_network")
@pytest.mark.parametrize(
    ("recipe", "settings", "scored_split", "min_accuracy"), list_combinations(), ids=str
)
@pytest.mark.slow
def test_saved_model_reproduces_the_predictions_of_the_run(
    split_directory, tmp_path, recipe, settings, scored_split, min_accuracy
):
    result = run(recipe, split_directory, settings=settings)
    dataset = result.dataset
    result.model.save(tmp_path / "model.npz")
    class_names = Model.load(tmp_path / "model.npz").predict(dataset.paths)
    predictions = np.array([dataset.classes.index(name) for name in class_names])
    assert predictions[TRAIN_COUNT:].tolist() == result.predicted.tolist()
    accuracies = {
        "train": np.mean(predictions[:TRAIN_COUNT] == dataset.labels[:TRAIN_COUNT]),
        "test": result.accuracy,
    }
    assert accuracies[scored_split] > min_accuracy


@pytest.mark.parametrize(
    ("recipe", "settings", "message_pattern"),
    [
        ("fisher", {"vocabulary": "kmeans"}, "encoding=fisher.*vocabulary=mixture"),
        ("fisher", {"classifier": "chi2-svm", "words": 3}, "chi2_kernel.*below 0"),
        ("landmarks", {"descriptor": "tiny", "classifier": "tf-idf"}, "tf-idf.*below 0"),
        ("landmarks", {"words": 1, "classifier": "tf-idf"}, "tf-idf.*'words'"),
        ("landmarks", {"words": 9, "T": 10}, "T=10.* 9 features"),
    ],
)
def test_run_rejects_incompatible_settings(split_directory, recipe, settings, message_pattern):
    with pytest.raises(ScenewordsError, match=message_pattern):
        run(recipe, split_directory, settings=settings)


@pytest.mark.parametrize("descriptor", ["sparse-sift", "gp-hgm", "edges", "moments"])
def test_constant_images_are_classified_and_reported(split_directory, tmp_path, descriptor):
    Image.new("L", (96, 96), 0).save(split_directory / "train/coast/00.png")
    Image.new("L", (96, 96), 90).save(split_directory / "test/coast/08.png")
    settings = {"descriptor": descriptor}
    if is_local(descriptor):
        settings["words"] = 8
    result = run(data=split_directory, settings=settings)
    assert result.confusion.sum() == 12
    assert (save_run(result, tmp_path) / "report.html").stat().st_size > 10_000


@pytest.mark.real_data("dinov2")
@pytest.mark.real_data("scenes15")
@pytest.mark.slow
def test_pretrained_dino_combines_with_every_stage():
    """Four classes of photographs, with 25 images of each for training and 25 for testing."""
    dataset = load_dataset("scenes15")
    labels = [dataset.classes.index(name) for name in ("Coast", "Forest", "Office", "Street")]
    rows = np.concatenate([np.flatnonzero(dataset.labels == label)[:50] for label in labels])
    dataset = replace(
        dataset.select_rows(rows),
        classes=tuple(dataset.classes[label] for label in labels),
        labels=np.repeat(range(4), 50),
        is_test=np.arange(200) % 2 == 1,
    )
    common_settings = {"descriptor": "dino", "dino_size": 98, "words": 12}
    alternatives = [{"vocabulary": name} for name in VOCABULARIES if name != "floating"]
    alternatives += [SMALL_SEARCH | {"words": 6}]
    alternatives += [{"encoding": name} for name in ENCODINGS if name != "none"]
    alternatives += [{"classifier": name} for name in CLASSIFIERS]
    for settings in alternatives:
        result = run("classic", dataset, settings=common_settings | settings)
        assert result.accuracy > 0.9, settings
    assert run("dino", dataset, settings={"dino_size": 98}).accuracy > 0.97
