"""Descriptor stages. The tests that are parametrised on DESCRIPTORS check the interface."""

import numpy as np
import pytest

from scenewords import BagOfWords, dense_sift
from scenewords.vision.datasets.synthetic import render_scene
from scenewords.vision.images.source import ImageSource
from scenewords.vision.stages.base import GLOBAL_DESCRIPTOR
from scenewords.vision.stages.descriptor import DESCRIPTORS
from tests.support.vision import create_pipeline

pytestmark = pytest.mark.usefixtures("random_network")


@pytest.mark.parametrize("name", DESCRIPTORS)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_descriptors_match_their_length_and_frames(name, dtype):
    stage = create_pipeline("classic", descriptor=name).descriptor
    image = np.asarray(render_scene("street", 0).resize((120, 90)), dtype)
    descriptors = stage.apply(image)
    frames = stage.compute_frames(image)
    assert descriptors.dtype == np.float32
    assert descriptors.shape == (len(frames), stage.length)
    assert frames.shape == (len(descriptors), 3)
    assert (len(descriptors) == 1) == (stage.output_type == GLOBAL_DESCRIPTOR)
    assert (frames[:, :2] >= 0).all()
    assert (frames[:, :2] < image.shape).all()


@pytest.mark.parametrize("name", DESCRIPTORS)
def test_descriptor_accepts_a_constant_image_of_its_min_size(name):
    stage = create_pipeline("classic", descriptor=name).descriptor
    descriptors = stage.apply(np.full((stage.min_image_side, stage.min_image_side), 90, np.uint8))
    assert descriptors.shape[1] == stage.length
    assert np.isfinite(descriptors).all()


def test_dense_sift_scales_share_grid_centres():
    image = np.random.default_rng(0).integers(0, 256, (57, 66), dtype=np.uint8)
    stage = create_pipeline("classic", size=2, scales=4, step=3).descriptor
    frames_by_scale = np.split(stage.compute_frames(image), 4)
    descriptors_by_scale = np.split(stage.apply(image), 4)
    for cell_size, frames, descriptors in zip(
        (2, 4, 6, 8), frames_by_scale, descriptors_by_scale, strict=True
    ):
        all_centres, all_descriptors = dense_sift(image, cell_size, 1)
        index = len(descriptors) // 2 + 3  # Away from the border, which smaller scales crop.
        [expected] = all_descriptors[(all_centres == frames[index, :2]).all(axis=1)]
        np.testing.assert_allclose(descriptors[index], expected, atol=0.01)
        assert frames[index, 2] == 4 * cell_size


@pytest.mark.parametrize("dtype", [np.uint8, float])
def test_shrink_averages_pixel_blocks(dtype):
    image = np.random.default_rng(0).integers(0, 256, (41, 50), dtype=np.uint8)
    stage = create_pipeline("classic", shrink=3).descriptor
    actual = stage.read_image(ImageSource.from_image(image.astype(dtype)))
    expected = image[:39, :48].reshape(13, 3, 16, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


@pytest.mark.parametrize("mirror", [True, False])
def test_mirror_makes_features_invariant_to_horizontal_flips(mirror):
    side = 191  # The recipe's grid is then symmetric: 16 pixels, plus a multiple of its step.
    images = [np.asarray(render_scene(name, 0))[:side, :side] for name in ("office", "street")]
    transformer = BagOfWords("fisher", words=8, settings={"mirror": mirror, "zooms": 1})
    original, flipped = transformer.fit(images).transform([images[0], images[0][:, ::-1]])
    assert (original @ flipped > 0.97) == mirror
