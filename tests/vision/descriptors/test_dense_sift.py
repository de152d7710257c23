import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import correlate1d

from scenewords import ScenewordsError, dense_sift, load_dataset

given_random_cases = given(
    seed=st.integers(0, 10**6),
    size=st.integers(1, 9),
    step=st.integers(1, 13),
    fast=st.booleans(),
    extra_rows=st.integers(1, 30),
    extra_columns=st.integers(1, 30),
)


def create_noise(seed, size, extra_rows, extra_columns):
    shape = 3 * size + extra_rows, 3 * size + extra_columns
    return np.random.default_rng(seed).uniform(0, 255, shape).astype(np.float32)


def compute_reference(image, size, step, fast):
    """Compute dense SIFT in double precision: filter full orientation planes, then sample them."""
    gy, gx = np.gradient(image.astype(float))
    r = (abs(gx) - abs(gy)) / np.maximum(abs(gx) + abs(gy), 1e-12)
    angle = np.pi / 4 + (0.1821 * r**2 - 0.9675) * r
    angle = np.where(gx < 0, np.pi - angle, angle) * np.where(gy < 0, -1, 1)
    bin_distances = abs((angle[..., None] * 4 / np.pi - np.arange(8) + 4) % 8 - 4)
    planes = np.hypot(gx, gy)[..., None] * np.maximum(0, 1 - bin_distances)

    def pool_cell(planes, cell, axis):
        offsets = np.arange(1 - size, size)
        window = np.exp(-(((offsets + (cell - 1.5) * size) / (2 * size)) ** 2) / 2)
        taps = (1 - abs(offsets) / size) * (window.mean() if fast else window)
        centres = np.arange(0, image.shape[axis] - 3 * size, step) + cell * size
        return correlate1d(planes, taps, axis, mode="nearest").take(centres, axis)

    cells = [
        pool_cell(pool_cell(planes, row, 0), column, 1) for row in range(4) for column in range(4)
    ]
    values = np.concatenate(cells, axis=2).reshape(-1, 128)
    values = np.minimum(values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-9), 0.2)
    return np.minimum(512 * values / (np.linalg.norm(values, axis=1, keepdims=True) + 1e-9), 255)


@given_random_cases
def test_descriptors_match_the_definition(seed, size, step, fast, extra_rows, extra_columns):
    image = create_noise(seed, size, extra_rows, extra_columns)
    frames, descriptors = dense_sift(image, size, step, fast)
    assert frames.dtype == descriptors.dtype == np.float32
    np.testing.assert_allclose(descriptors, compute_reference(image, size, step, fast), atol=0.05)


@pytest.mark.vlfeat
@given_random_cases
def test_descriptors_match_cyvlfeat(seed, size, step, fast, extra_rows, extra_columns):
    image = create_noise(seed, size, extra_rows, extra_columns)
    frames, descriptors = dense_sift(image, size, step, fast, back_end="numba")
    expected_frames, expected_descriptors = dense_sift(image, size, step, fast, back_end="vlfeat")
    np.testing.assert_array_equal(frames, expected_frames)
    np.testing.assert_allclose(descriptors, expected_descriptors, atol=0.1)


@pytest.mark.vlfeat
@pytest.mark.real_data("scenes15")
@pytest.mark.parametrize("settings", [(4, 8, True), (3, 2, True), (16, 5, True), (4, 8, False)])
def test_descriptors_match_cyvlfeat_on_photographs(settings):
    for source in load_dataset("scenes15").image_sources[::90]:
        image = source.read()
        expected = dense_sift(image, *settings, back_end="vlfeat")[1]
        assert abs(dense_sift(image, *settings)[1] - expected).max() < 1


def test_horizontal_gradient_falls_in_the_first_bin():
    cells = dense_sift(np.tile(np.arange(13.0), (13, 1)))[1].reshape(16, 8)
    assert (cells[:, 0] > 100).all()
    assert cells[:, 1:].max() < 0.01


def test_constant_patch_has_a_zero_descriptor():
    image = np.full((40, 200), 77.0)
    image[:, :3] = 255
    frames, descriptors = dense_sift(image)
    assert descriptors[frames[:, 1] < 8].any()
    assert not descriptors[frames[:, 1] > 30].any()


def test_result_is_independent_of_memory_layout_and_dtype():
    image = create_noise(0, 4, 20, 30).astype(np.uint8)
    read_only = image.astype(np.float32)
    read_only.flags.writeable = False
    for variant in (
        image.tolist(),
        np.asfortranarray(image),
        image.repeat(2, 1)[:, ::2],
        read_only,
    ):
        np.testing.assert_array_equal(dense_sift(variant)[1], dense_sift(image)[1])


@pytest.mark.parametrize("shape", [(12, 50), (50, 12), (1, 1), (0, 0)])
def test_small_image_has_no_descriptors(shape):
    assert [part.shape for part in dense_sift(np.zeros(shape))] == [(0, 2), (0, 128)]


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (np.zeros((20, 20, 3)), {}, "2-D"),
        (np.full((20, 20), np.nan), {}, "NaN"),
        (np.zeros((20, 20)), {"step": 0}, "size and step .* 4 and 0"),
        (np.zeros((20, 20)), {"size": 2.5}, "size and step .* 2.5 and 8"),
        (np.zeros((20, 20)), {"back_end": "vlfaet"}, "Did you mean 'vlfeat'"),
    ],
)
def test_invalid_arguments_are_rejected(image, options, message):
    with pytest.raises(ScenewordsError, match=message):
        dense_sift(image, **options)


def test_descriptors_are_non_negative():
    stripes = np.tile(np.arange(40.0) ** 2 % 251, (40, 1))  # Gradients exactly on a bin boundary.
    assert dense_sift(stripes, 4, 4)[1].min() == 0
