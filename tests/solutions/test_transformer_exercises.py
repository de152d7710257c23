"""Lesson 12's solutions, against other libraries and their own definitions."""

from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.feature_extraction.image import extract_patches_2d
from sklearn.preprocessing import StandardScaler

from solutions.soft_assignment import soft_histogram
from solutions.vision_transformer import apply_layer_norm, compute_attention, extract_tokens

random_generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(random_generators)
def test_tokens_are_the_disjoint_patches_of_scikit_learn(rng):
    size, row_count, column_count, channel_count = rng.integers(1, 5, 4)
    image = rng.normal(size=(row_count * size, column_count * size, channel_count))
    token_length = size * size * channel_count
    patches = extract_patches_2d(image, (size, size))
    grid = patches.reshape(len(image) - size + 1, -1, token_length)
    expected = grid[::size, ::size].reshape(-1, token_length)
    np.testing.assert_array_equal(extract_tokens(image, size), expected)


@given(random_generators)
def test_layer_norm_matches_a_standard_scaler_of_the_rows(rng):
    tokens = rng.normal(5, 2, (4, 7))
    tokens[0] = 3
    scale, shift = rng.normal(size=(2, 7))
    scaler = StandardScaler(with_std=False).fit(tokens.T)
    variances = StandardScaler().fit(tokens.T).var_
    expected = (scaler.transform(tokens.T) / np.sqrt(variances + 0.1)).T * scale + shift
    np.testing.assert_allclose(apply_layer_norm(tokens, scale, shift, 0.1), expected, atol=1e-9)


@pytest.mark.parametrize("magnitude", [1, 30, 1000])
def test_attention_matches_its_definition_in_decimal_arithmetic(magnitude):
    rng = np.random.default_rng(0)
    queries = rng.normal(0, magnitude, (3, 4))
    keys = rng.normal(1, 1, (5, 4))
    values = rng.normal(size=(5, 2))
    expected = []
    for query in queries:
        weights = [Decimal(query @ key / 2).exp() for key in keys]
        expected.append([float(weight / sum(weights)) for weight in weights] @ values)
    np.testing.assert_allclose(compute_attention(queries, keys, values), expected)


@given(random_generators)
def test_attention_on_unit_keys_is_soft_assignment(rng):
    queries = rng.normal(size=(6, 9))
    keys = rng.normal(size=(5, 9))
    keys /= np.linalg.norm(keys, axis=1, keepdims=True)
    distances = np.square(queries[:, None] - keys).sum(axis=2)
    expected = soft_histogram(distances.argsort(), np.sort(distances), 5, sigma2=3)
    np.testing.assert_allclose(compute_attention(queries, keys, np.eye(5)).mean(axis=0), expected)


def test_read_only_strided_float32_arguments_give_float32():
    tokens = np.random.default_rng(0).normal(size=(7, 12)).astype(np.float32)
    tokens[2] *= 500
    tokens.flags.writeable = False
    queries, keys, values = np.hsplit(tokens, 3)
    attended = compute_attention(queries, keys, values)
    expected = softmax(queries.astype(float) @ keys.T / 2, axis=1) @ values
    np.testing.assert_allclose(attended, expected, rtol=1e-4, atol=1e-5)
    assert attended.dtype == np.float32
    assert apply_layer_norm(queries, keys[0], values[0], 1e-6).dtype == np.float32
