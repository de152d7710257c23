"""A network with random weights and one block, for tests that run without DINOv2's weights."""

import numpy as np
import pytest

from scenewords.vision.descriptors.dino.network import Block, Linear, Network, Norm
from scenewords.vision.stages.descriptor import dino


@pytest.fixture(scope="session")
def _random_network():
    rng = np.random.default_rng(0)

    def create_linear(input_count=384, output_count=384):
        weight = rng.standard_normal((input_count, output_count), np.float32) / input_count**0.5
        return Linear(weight, np.zeros(output_count, np.float32))

    norm = Norm(np.ones(384, np.float32), np.zeros(384, np.float32))
    attention_layers = [create_linear() for _ in range(4)]
    block = Block(norm, *attention_layers, norm, create_linear(384, 16), create_linear(16, 384))
    positions = 0.01 * rng.standard_normal((37, 37, 384), np.float32)
    return Network(create_linear(588), positions[0, 0], positions, [block], norm)


@pytest.fixture
def random_network(_random_network, monkeypatch):
    """Make descriptor=dino use the random network."""
    monkeypatch.setattr(dino, "load_network", lambda: _random_network)
