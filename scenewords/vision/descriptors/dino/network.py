"""The layers of DINOv2-small as NumPy arrays, and the preparation of its input."""

from dataclasses import dataclass, field
from functools import lru_cache
from math import sqrt
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import numpy as np
lazy import cv2
lazy from safetensors.numpy import load_file

from scenewords.utils.arrays import Array, Arrays, Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.descriptors.dino.weights import (
    FETCH_COMMAND,
    has_expected_hash,
    require_weights,
)

PATCH_SIZE = 14
TOKEN_LENGTH = 384
BLOCK_COUNT = 12
HEAD_COUNT = 6
EPSILON = 1e-6
POSITION_GRID_SIDE = 37
# The statistics of red, green and blue with which the network was trained.
CHANNEL_MEANS = 255 * np.array([0.485, 0.456, 0.406], np.float32)
CHANNEL_DEVIATIONS = 255 * np.array([0.229, 0.224, 0.225], np.float32)

_loading_lock = Lock()


class Linear(NamedTuple):
    """The affine map ``inputs @ weight + bias``."""

    weight: Floats
    bias: Floats

    def __call__(self, inputs: Floats) -> Floats:
        outputs = inputs.astype(np.float32, copy=False) @ self.weight
        outputs += self.bias
        return outputs


class Norm(NamedTuple):
    """The arguments of `apply_layer_norm` that follow the tokens."""

    scale: Floats
    shift: Floats
    epsilon: float = EPSILON


class Block(NamedTuple):
    """Attention, then an MLP. The layer scale of each is multiplied into its output layer."""

    attention_norm: Norm
    query: Linear
    key: Linear
    value: Linear
    attention_output: Linear
    mlp_norm: Norm
    mlp_hidden: Linear
    mlp_output: Linear


@dataclass(frozen=True, eq=False)
class Network:
    embedding: Linear = field(repr=False)
    class_token: Floats = field(repr=False)  # With its position embedding added.
    positions: Floats = field(repr=False)  # (37, 37, 384)
    blocks: list[Block] = field(repr=False)
    output_norm: Norm = field(repr=False)

    def embed_tokens(self, patches: Array, image_shape: tuple[int, ...]) -> Floats:
        """Return the first block's input: the class token, then a row for each of `patches`."""
        row_count = image_shape[0] // PATCH_SIZE
        column_count = image_shape[1] // PATCH_SIZE
        rows = np.tensordot(_compute_resampling_matrix(row_count), self.positions, 1)
        positions = _compute_resampling_matrix(column_count) @ rows
        tokens = self.embedding(patches) + positions.reshape(-1, TOKEN_LENGTH)
        return np.vstack([self.class_token, tokens])


def load_network() -> Network:
    """Return the pretrained network. Its file is verified and read once."""
    with _loading_lock:
        return _read_network(require_weights())


def compute_grid_shape(image_shape: tuple[int, ...], size: int) -> tuple[int, int]:
    """Return the rows and columns of patches that have about the area ``size**2``.

    >>> compute_grid_shape((300, 400), size=224)
    (14, 18)
    """
    height, width = image_shape[:2]
    token_count = (size / PATCH_SIZE) ** 2
    row_count = round(min(max(sqrt(token_count * height / width), 1), token_count))
    return row_count, max(1, round(token_count / row_count))


def prepare_image(image: Array, size: int = 224) -> Floats:
    """Resize a grey or RGB image to whole patches, and standardise its three channels.

    The result has about the area ``size**2``, and about the aspect ratio of `image`.
    """
    row_count, column_count = compute_grid_shape(image.shape, size)
    height = row_count * PATCH_SIZE
    width = column_count * PATCH_SIZE
    interpolation = cv2.INTER_CUBIC if height > len(image) else cv2.INTER_AREA
    resized = cv2.resize(image.astype(np.float32), (width, height), interpolation=interpolation)
    return (np.atleast_3d(resized) - CHANNEL_MEANS) / CHANNEL_DEVIATIONS


def _compute_resampling_matrix(length: int) -> Floats:
    """Return the (length, 37) matrix that resamples one axis of the positions bicubically."""
    identity = np.eye(POSITION_GRID_SIDE, dtype=np.float32)
    matrix = cv2.resize(identity, (POSITION_GRID_SIDE, length), interpolation=cv2.INTER_CUBIC)
    return matrix.astype(np.float32)


@lru_cache(maxsize=1)
def _read_network(path: Path) -> Network:
    if not has_expected_hash(path):
        raise ScenewordsError(f"{path} is damaged. Replace it with: {FETCH_COMMAND}")
    tensors = load_file(path)
    positions = tensors["embeddings.position_embeddings"][0]
    # A convolution stores (output, channel, y, x), and a token's order is (y, x, channel).
    filters = tensors["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
    return Network(
        embedding=Linear(
            filters.reshape(-1, TOKEN_LENGTH),
            tensors["embeddings.patch_embeddings.projection.bias"],
        ),
        class_token=tensors["embeddings.cls_token"][0, 0] + positions[0],
        positions=positions[1:].reshape(POSITION_GRID_SIDE, POSITION_GRID_SIDE, TOKEN_LENGTH),
        blocks=[_read_block(tensors, f"encoder.layer.{index}") for index in range(BLOCK_COUNT)],
        output_norm=Norm(tensors["layernorm.weight"], tensors["layernorm.bias"]),
    )


def _read_block(tensors: Arrays, prefix: str) -> Block:
    def read_norm(name: str) -> Norm:
        return Norm(tensors[f"{prefix}.{name}.weight"], tensors[f"{prefix}.{name}.bias"])

    def read_linear(name: str, scale: Floats | float = 1) -> Linear:
        weight = tensors.pop(f"{prefix}.{name}.weight")
        bias = tensors[f"{prefix}.{name}.bias"]
        return Linear(np.ascontiguousarray(weight.T * scale), bias * scale)

    attention_scale = tensors[f"{prefix}.layer_scale1.lambda1"]
    mlp_scale = tensors[f"{prefix}.layer_scale2.lambda1"]
    return Block(
        attention_norm=read_norm("norm1"),
        query=read_linear("attention.attention.query"),
        key=read_linear("attention.attention.key"),
        value=read_linear("attention.attention.value"),
        attention_output=read_linear("attention.output.dense", attention_scale),
        mlp_norm=read_norm("norm2"),
        mlp_hidden=read_linear("mlp.fc1"),
        mlp_output=read_linear("mlp.fc2", mlp_scale),
    )
