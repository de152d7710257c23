"""The forward pass of DINOv2, on the implementation's tokens, layer norm and attention."""

import numpy as np

from scenewords.runtime import Implementation
from scenewords.utils.arrays import Floats
from scenewords.vision.descriptors.dino.network import HEAD_COUNT, PATCH_SIZE, Block, Network, Norm
lazy from scenewords.vision.descriptors.dino.gelu import apply_gelu

EXTRACT_TOKENS = "vision_transformer.extract_tokens"
APPLY_LAYER_NORM = "vision_transformer.apply_layer_norm"
COMPUTE_ATTENTION = "vision_transformer.compute_attention"


def run_network(
    impl: Implementation, network: Network, pixels: Floats, earlier_block: int = 0
) -> Floats:
    """Return the class token, then each patch's token. `pixels` is from `prepare_image`.

    Unless `earlier_block` is 0, the output is averaged with that of this block, counted from 1.
    """
    height, width, channel_count = pixels.shape
    shape = (height * width // PATCH_SIZE**2, PATCH_SIZE**2 * channel_count)
    patches = impl.call_for_array(EXTRACT_TOKENS, pixels, PATCH_SIZE, shape=shape)
    tokens = network.embed_tokens(patches, pixels.shape)
    outputs = []
    for number, block in enumerate(network.blocks, start=1):
        tokens += _compute_self_attention(impl, block, tokens)
        hidden = block.mlp_hidden(_normalise_tokens(impl, tokens, block.mlp_norm))
        tokens += block.mlp_output(apply_gelu(hidden))
        if number in (earlier_block, len(network.blocks)):
            outputs.append(_normalise_tokens(impl, tokens, network.output_norm))
    return np.mean(outputs, axis=0)


def _normalise_tokens(impl: Implementation, tokens: Floats, norm: Norm) -> Floats:
    return impl.call_for_array(APPLY_LAYER_NORM, tokens, *norm, shape=tokens.shape)


def _compute_self_attention(impl: Implementation, block: Block, tokens: Floats) -> Floats:
    inputs = _normalise_tokens(impl, tokens, block.attention_norm)
    layers = (block.query, block.key, block.value)
    projections = [np.hsplit(layer(inputs), HEAD_COUNT) for layer in layers]
    heads = [
        impl.call_for_array(COMPUTE_ATTENTION, queries, keys, values, shape=values.shape)
        for queries, keys, values in zip(*projections, strict=True)
    ]
    return block.attention_output(np.hstack(heads))
