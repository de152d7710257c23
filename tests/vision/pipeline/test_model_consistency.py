"""A model predicts as it was tested, whatever the image size or the implementation."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scenewords import BagOfWords, Model, ScenewordsError, load_dataset, run
from scenewords.vision.pipeline.model import Predictor
from scenewords.vision.pipeline.pipeline import Pipeline

WRAPPER = """
def {name}(*args, _original={name}):
    output = np.array(_original(*args))
    return {expression}
"""
PROJECTED = {"vocabulary": "projected", "dimensions": 8, "words": 6}
CHANGED_FUNCTIONS = [
    ("histograms.word_histogram", "output ** 0.5", {}),
    ("histograms.nearest_words", "abs(args[0][:, None] - args[1]).sum(2).argmin(1)", {}),
    ("classifiers.predict_classes", "(args[0] @ args[1].T).argmax(1)", {}),
    ("baselines.knn_predict", "_original(*args[:3], 1)", {"classifier": "knn"}),
    ("baselines.tiny_image", "output * 2", {"descriptor": "tiny"}),
    ("patches.gp_dc", "output + (np.arange(50) == 49) * output * 3", {"descriptor": "gp-dc"}),
    ("normalising.root_sift", "output ** 2", {"descriptor": "root-sift"}),
    ("normalising.power_normalise", "output ** 2", {"scaling": "power"}),
    ("kernels.chi2_kernel", "output ** 3", {"classifier": "chi2-svm"}),
    ("residuals.vlad", "-output", {"encoding": "vlad", **PROJECTED}),
    ("layout.spatial_pyramid", "output[::-1]", {"encoding": "pyramid", "levels": 2}),
    ("scene_models.scene_scores", "-output", {"classifier": "gaussian"}),
    ("soft_assignment.soft_histogram", "output ** 0.5", {"encoding": "soft"}),
]


def train_and_reload(data, path, settings, impl=None):
    if settings.get("descriptor") != "tiny":
        settings = {"words": 12} | settings
    result = run(data=data, settings=settings, impl=impl)
    result.model.save(path)
    return result, Model.load(path)


@pytest.mark.parametrize(("function", "expression", "settings"), CHANGED_FUNCTIONS)
def test_only_equivalent_implementation_is_accepted(
    split_directory, implementation_copy, tmp_path, function, expression, settings
):
    module, name = function.split(".")
    result, model = train_and_reload(split_directory, tmp_path / "model.npz", settings)
    paths = result.dataset.paths[24:]
    implementation_copy.append(
        module, WRAPPER.format(name=name, expression="np.asarray(output, float).tolist()")
    )
    expected = [model.classes[label] for label in result.predicted]
    assert model.predict(paths, implementation_copy.directory) == expected

    implementation_copy.append(module, WRAPPER.format(name=name, expression=expression))
    for unchanged_model in (model, result.model):
        with pytest.raises(ScenewordsError, match=f"{name}.*'solutions'.*--impl"):
            unchanged_model.predict(paths, implementation_copy.directory)


def test_any_resize_filter_is_accepted(split_directory, implementation_copy, tmp_path):
    _, model = train_and_reload(split_directory, tmp_path / "model.npz", {"descriptor": "tiny"})
    implementation_copy.append(
        "baselines",
        "_original = tiny_image\n"
        "def tiny_image(image, size):\n"
        "    rows, columns = (np.arange(size) * side // size for side in image.shape)\n"
        "    return _original(image[rows][:, columns], size)",
    )
    assert (
        model.recogniser(implementation_copy.directory).pipeline.impl.directory
        == implementation_copy.directory
    )


def test_model_defaults_to_its_own_implementation(split_directory, implementation_copy, tmp_path):
    implementation_copy.append(
        "histograms", WRAPPER.format(name="word_histogram", expression="output[::-1]")
    )
    result, _ = train_and_reload(
        split_directory, tmp_path / "model.npz", {}, implementation_copy.directory
    )
    expected = [result.model.classes[label] for label in result.predicted]
    for model in (result.model, Model.load(tmp_path / "model.npz", implementation_copy.directory)):
        assert model.predict(result.dataset.paths[24:]) == expected


def test_predictor_rejects_pipeline_with_other_params(split_directory):
    result = run("tiny", split_directory)
    unfitted_pipeline = Pipeline.from_recipe("tiny", {}, None, cache=False)
    with pytest.raises(ValueError, match=r"model\.params"):
        Predictor(result.model, unfitted_pipeline)


def resize_images(paths, scale):
    images = [Image.open(path) for path in paths]
    sizes = [(round(scale * image.width), round(scale * image.height)) for image in images]
    return [image.resize(size, Image.LANCZOS) for image, size in zip(images, sizes, strict=True)]


@pytest.mark.parametrize("scale", [3, 12])
def test_features_do_not_depend_on_image_size(dataset_directory, scale):
    paths = load_dataset(dataset_directory).paths[::3]
    transformer = BagOfWords(words=12).fit(paths)
    assert transformer.params_.image_size == 96
    differences = transformer.transform(resize_images(paths, scale)) - transformer.transform(paths)
    assert abs(differences).sum(axis=1).mean() < 0.15


def test_test_images_are_resized_as_in_prediction(split_directory, tmp_path):
    expected = run(data=split_directory).predicted
    paths = sorted(split_directory.glob("test/*/*"))
    for path, image in zip(paths, resize_images(paths, 3), strict=True):
        image.save(path)
    result, model = train_and_reload(split_directory, tmp_path / "model.npz", {"words": 200})
    np.testing.assert_array_equal(result.predicted, expected)
    assert model.predict(paths) == [model.classes[label] for label in expected]


@pytest.mark.real_data("scenes15")
def test_accuracy_on_photographs_holds_at_three_times_the_size():
    result = run(data="scenes15")
    rows = result.plan.test_rows[::5]
    paths = [result.dataset.paths[row] for row in rows]
    true_classes = np.array(result.dataset.classes)[result.dataset.labels[rows]]
    expected = np.mean(result.model.predict(paths) == true_classes)
    assert np.mean(result.model.predict(resize_images(paths, 3)) == true_classes) > expected - 0.03


@pytest.mark.parametrize("recipe", ["classic", "realtime", "fisher"])
def test_stored_format_2_model_accepts_the_solutions(
    dataset_directory, implementation_copy, recipe
):
    for module in ("histograms", "patches", "residuals"):
        implementation_copy.append(module, "# An edit that changes the source hash.")
    model = Model.load(
        Path(__file__).with_name("stored") / f"{recipe}-format-2.npz", implementation_copy.directory
    )
    paths = load_dataset(dataset_directory).paths
    labels = model.predict(resize_images(paths, 2))
    assert np.mean(np.array(labels) == [path.parent.name for path in paths]) > 0.7
