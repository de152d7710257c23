"""The descriptor colour-sift, and the tuning of its weight."""

import base64
import json
import re
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from scenewords import BagOfWords, Model, dense_sift, run, save_run
from scenewords.vision.images.source import ImageSource
from scenewords.vision.pipeline import colour_tuning
from tests.support.colour import write_colour_classes, write_tinted_scene
from tests.support.vision import create_pipeline

SIFT = {"words": 12}
COLOUR_SIFT = SIFT | {"descriptor": "colour-sift"}


@pytest.fixture(scope="module")
def colour_directory(tmp_path_factory):
    return write_colour_classes(tmp_path_factory.mktemp("colours"))


def test_descriptor_is_sift_and_weighted_mean_cielab():
    image = np.zeros((40, 80, 3), np.uint8)
    image[:, :40, 0] = 255
    image[:, 40:, 2] = 255
    red, blue = np.array([(53.24, 80.09, 67.20), (32.30, 79.19, -107.86)])  # L*, a*, b* under D65.
    stage = create_pipeline("classic", descriptor="colour-sift", colour_weight=2, step=1).descriptor
    descriptors = stage.apply(image)
    _, expected_sift = dense_sift(np.asarray(Image.fromarray(image).convert("L")), step=1)
    np.testing.assert_array_equal(descriptors[:, :128], expected_sift)

    red_fractions = ((40 - np.ceil(stage.compute_frames(image)[:, 1:2] - 8)) / 16).clip(0, 1)
    expected = (red_fractions * red + (1 - red_fractions) * blue) * (2.55, 1, 1) - (128, 0, 0)
    np.testing.assert_allclose(descriptors[:, 128:] / (5, 20, 20), expected, atol=1)


def test_colour_image_is_resampled_and_shrunk_as_grey_one():
    source = ImageSource.from_image(np.random.default_rng(0).integers(64, 192, (90, 70, 3), "u1"))
    stage = create_pipeline("classic", image_size=50, shrink=2).descriptor
    grey, colour = stage.read_image_for_display(source)
    np.testing.assert_array_equal(grey, stage.read_image(source))
    np.testing.assert_allclose(colour @ (0.299, 0.587, 0.114), grey, atol=1.5)


def test_grey_data_gives_sift_model_without_tuning(split_directory, monkeypatch):
    monkeypatch.setattr(colour_tuning, "InnerCrossValidation", None)
    actual = run(data=split_directory, settings=COLOUR_SIFT | {"C": 10}, cache=False)
    expected = run(data=split_directory, settings=SIFT | {"C": 10}, cache=False)
    assert actual.chosen == {"colour_weight": 0}
    np.testing.assert_array_equal(actual.decision_scores, expected.decision_scores)


@pytest.mark.slow
def test_tuned_weight_separates_colours_and_is_saved(colour_directory, tmp_path):
    result = run(data=colour_directory, settings=COLOUR_SIFT, folds=3)
    assert result.accuracy > 0.9
    assert run(data=colour_directory, settings=SIFT, folds=3).accuracy < 0.7

    directory = save_run(result, tmp_path / "run")
    summary = json.loads((directory / "result.json").read_bytes())
    model = Model.load(directory)
    assert summary["params"]["colour_weight"] == "auto"
    assert summary["chosen"]["colour_weight"] == model.params.colour_weight > 0
    path = colour_directory / "red" / "red0.png"
    with Image.open(path) as image:
        assert model.predict([path, image, np.asarray(image)]) == ["red"] * 3


@pytest.mark.slow
def test_tuning_rejects_colour_that_is_noise(tmp_path):
    rng = np.random.default_rng(0)
    for scene in ("coast", "forest", "office", "street"):
        for index in range(20):
            path = tmp_path / scene / f"{scene}{index}.png"
            write_tinted_scene(path, scene, index, rng.uniform(0.2, 1, 3))
    tuned = run(data=tmp_path, settings=COLOUR_SIFT, folds=3)
    fixed = run(data=tmp_path, settings=COLOUR_SIFT | {"colour_weight": 1}, folds=3)
    assert "colour_weight" not in fixed.chosen
    assert tuned.chosen["colour_weight"] <= 0.25
    assert tuned.accuracy > fixed.accuracy + 0.1


@pytest.mark.slow
def test_fold_tunes_weight_without_its_test_images(dataset_directory):
    before = run(data=dataset_directory, settings=COLOUR_SIFT, folds=2)
    _, test_rows = before.plan.splits[0]
    for row in test_rows:
        path = before.dataset.paths[row]
        tint = np.roll((1, 0.6, 0.6), before.dataset.labels[row])
        with Image.open(path) as image:
            pixels = np.asarray(image)[..., None] * tint
        Image.fromarray(pixels.astype(np.uint8)).save(path)
    after = run(data=dataset_directory, settings=COLOUR_SIFT, folds=2)
    unchanged, changed = (fold.model for fold in after.folds)
    assert unchanged.params.colour_weight == 0
    assert changed.params.colour_weight > 0
    np.testing.assert_equal(unchanged.classifier, before.folds[0].model.classifier)


@pytest.mark.slow
@pytest.mark.parametrize("has_labels", [True, False])
def test_transformer_fits_weight_with_or_without_labels(colour_directory, has_labels):
    paths = sorted(colour_directory.glob("*/*.png"))
    labels = [path.parent.name for path in paths] if has_labels else None
    transformer = BagOfWords(settings=COLOUR_SIFT)
    features = transformer.fit_transform(paths, labels)
    assert transformer.params_.colour_weight > 0
    assert transformer.vocabulary_["words"].shape == (12, 131)
    np.testing.assert_array_equal(transformer.transform(paths), features)


@pytest.mark.slow
def test_report_shows_examples_and_words_in_colour(colour_directory, tmp_path):
    directory = save_run(run(data=colour_directory, settings=SIFT), tmp_path / "run")
    page = (directory / "report.html").read_text(encoding="utf-8")
    images = re.findall(r"data:image/(webp|png);base64,([\w+/=]+)", page)
    assert {image_format for image_format, _ in images} == {"webp", "png"}
    for _, encoded in images:
        pixels = np.asarray(Image.open(BytesIO(base64.b64decode(encoded))))
        assert pixels.ndim == 3
        assert np.ptp(pixels, axis=2).max() > 10
