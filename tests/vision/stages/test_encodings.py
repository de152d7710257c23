"""Encoding stages."""

import numpy as np
import pytest

from scenewords import BagOfWords, ScenewordsError, run
from scenewords.vision.datasets.synthetic import render_scene
from scenewords.vision.stages.descriptor import ImageDescriptors
from tests.support.vision import create_pipeline


def test_each_band_has_a_histogram_of_its_patches():
    pipeline = create_pipeline("classic", descriptor="gp-raw", patch=2, step=2, bands=3)
    image = np.kron([[0, 0], [0, 200], [200, 200]], np.ones((4, 4)))
    vocabulary = {"words": np.array([[0] * 4, [200] * 4], np.float32)}
    features = pipeline.encoding.apply(vocabulary, ImageDescriptors(pipeline.descriptor, image))
    assert features.tolist() == [1, 0, 0.5, 0.5, 0, 1]


def test_bands_do_not_depend_on_the_order_of_descriptors():
    pipeline = create_pipeline("infrared", bands=16)  # More bands than rows of patches.
    rng = np.random.default_rng(0)
    image = ImageDescriptors(pipeline.descriptor, rng.integers(0, 256, (31, 40)))
    vocabulary = {"words": image.descriptors[:5]}
    shuffled = image.select(rng.permutation(len(image.descriptors)))
    features = pipeline.encoding.apply(vocabulary, image)
    assert features.sum() == pytest.approx(10)
    assert np.array_equal(features, pipeline.encoding.apply(vocabulary, shuffled))


def test_square_root_scaling_rejects_negative_features():
    scaling = create_pipeline("infrared").scaling
    assert scaling.apply({}, np.array([[0, 0.25, 1]])).tolist() == [[0, 0.5, 1]]
    with pytest.raises(ScenewordsError, match="scaling=power"):
        scaling.apply({}, np.array([[-0.25, 1]]))


@pytest.mark.parametrize("recipe", ["pyramid", "vlad", "fisher"])
def test_constant_and_very_small_images_give_finite_features(recipe):
    constant_images = np.full((4, 32, 32), 9)
    small_images = np.random.default_rng(0).integers(0, 256, (4, 16, 40))
    for images in (constant_images, small_images):
        features = BagOfWords(recipe, words=3).fit_transform(images.astype(np.uint8))
        assert np.isfinite(features).all()


@pytest.mark.parametrize("recipe", ["vlad", "fisher"])
def test_encode_without_each_matches_encoding_the_remaining_descriptors(recipe, split_directory):
    result = run(recipe, split_directory, settings={"words": 8})
    encoding = result.pipeline.encoding
    vocabulary = result.model.vocabulary
    image = ImageDescriptors(result.pipeline.descriptor, np.asarray(render_scene("coast", 50)))
    y = image.positions[:, 0]
    masks = [y < 0, y < 0.4, y >= 0.4]  # The first is empty, and the others exceed a band.
    expected = [encoding.apply(vocabulary, image.select(~mask)) for mask in masks]
    assert np.allclose(encoding.encode_without_each(vocabulary, image, masks), expected, atol=1e-3)


@pytest.mark.parametrize("intra", [0.5, 1])
def test_intra_normalisation_divides_each_word_by_a_power_of_its_norm(intra):
    rng = np.random.default_rng(0)
    words = np.vstack([rng.normal(size=(4, 6)), np.full(6, 99)]).astype(np.float32)
    image = ImageDescriptors.from_arrays(rng.normal(size=(50, 6)).astype(np.float32), None, 1)

    def encode_image(intra):
        pipeline = create_pipeline("classic", encoding="vlad", intra=intra)
        return pipeline.encoding.apply({"words": words}, image).reshape(words.shape)

    expected = encode_image(0)
    expected[:4] /= np.linalg.norm(expected[:4], axis=1, keepdims=True) ** intra
    assert not expected[4].any()  # No descriptor is near the last word.
    np.testing.assert_allclose(encode_image(intra), expected / np.linalg.norm(expected), atol=1e-6)
