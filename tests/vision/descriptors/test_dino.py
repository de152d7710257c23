"""The forward pass of DINOv2, against transformers and SciPy."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from scenewords import ScenewordsError
from scenewords.runtime import Implementation
from scenewords.vision.descriptors.dino.forward import run_network
from scenewords.vision.descriptors.dino.gelu import apply_gelu
from scenewords.vision.descriptors.dino.network import (
    compute_grid_shape,
    load_network,
    prepare_image,
)
from scenewords.vision.descriptors.dino.weights import get_weights_path
from tests.support.paths import SOLUTIONS


@pytest.mark.real_data("dinov2")
@pytest.mark.slow
def test_tokens_match_transformers_on_a_synthetic_colour_image():
    """`benchmarks/dino.py --write-reference` wrote the stored file."""
    reference = np.load(Path(__file__).with_name("stored") / "dino-transformers.npz")
    pixels = prepare_image(reference["image"], size=84)
    tokens = run_network(Implementation.load(SOLUTIONS), load_network(), pixels)
    np.testing.assert_allclose(tokens, reference["tokens"], atol=2e-3)


@pytest.mark.real_data("dinov2")
@pytest.mark.slow
def test_earlier_block_averages_the_outputs_of_two_depths():
    impl = Implementation.load(SOLUTIONS)
    network = load_network()
    pixels = np.random.default_rng(0).standard_normal((28, 42, 3), np.float32)
    shallow = run_network(impl, replace(network, blocks=network.blocks[:9]), pixels)
    expected = (shallow + run_network(impl, network, pixels)) / 2
    np.testing.assert_allclose(run_network(impl, network, pixels, 9), expected, atol=1e-4)


def test_gelu_matches_the_normal_distribution_function():
    inputs = np.append(np.linspace(-12, 12, 2001), [-1e6, 1e6])
    np.testing.assert_allclose(apply_gelu(inputs), inputs * norm.cdf(inputs), atol=5e-6)


@given(st.integers(14, 8192), st.integers(14, 8192), st.integers(28, 728))
def test_token_count_is_bounded_for_any_aspect_ratio(height, width, size):
    row_count, column_count = compute_grid_shape((height, width), size)
    assert 0.6 < row_count * column_count / (size / 14) ** 2 < 1.5


def test_grey_image_equals_its_rgb_copy():
    grey = np.random.default_rng(0).integers(0, 256, (50, 90), dtype=np.uint8)
    expected = prepare_image(np.dstack([grey] * 3))
    np.testing.assert_allclose(prepare_image(grey), expected, atol=1e-4)


def test_missing_or_damaged_weights_give_the_fetch_command():
    with pytest.raises(ScenewordsError, match=r"not in .*scenewords data fetch dinov2"):
        load_network()
    get_weights_path().parent.mkdir(parents=True)
    get_weights_path().write_bytes(b"truncated")
    with pytest.raises(ScenewordsError, match=r"damaged.*scenewords data fetch dinov2"):
        load_network()
