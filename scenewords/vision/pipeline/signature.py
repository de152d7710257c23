"""Record how an implementation behaves in a model, so that an incompatible one is rejected.

Each stage that calls the implementation is run on seeded synthetic input, and a short random
projection of its output is stored. The inputs are part of the format of model.npz: they use
`RandomState`, whose stream NumPy never changes.
"""

import numpy as np
from numpy.random import RandomState

from scenewords.utils.arrays import Array, Arrays, Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.base import Stage
from scenewords.vision.stages.descriptor import ImageDescriptors

PREDICTION_STAGES = ("descriptor", "encoding", "scaling", "classifier")
SKETCH_LENGTH = 64
PROBE_DESCRIPTOR_COUNT = 2048  # So many that a near tie between two words changes little.


def compute_signature(
    pipeline: Pipeline, vocabulary: Arrays, scaling: Arrays, classifier: Arrays
) -> Arrays:
    """Return the implementation's name, a hash of its source, and a sketch for each stage."""
    rng = RandomState(0)
    feature_count = pipeline.get_feature_count(vocabulary)
    features = rng.dirichlet(np.full(feature_count, 0.5), 4).astype(np.float32)
    outputs = {}
    if pipeline.descriptor.calls:
        image = _create_probe_image(side=max(192, pipeline.descriptor.min_image_side))
        outputs["descriptor"] = pipeline.descriptor.apply(image)
    if pipeline.encoding.calls:
        descriptors = _create_probe_descriptors(vocabulary["words"], pipeline.descriptor.norm)
        outputs["encoding"] = pipeline.encoding.apply(vocabulary, descriptors)
    if pipeline.scaling.calls:
        outputs["scaling"] = pipeline.scaling.apply(scaling, features)
    if pipeline.classifier.calls:
        outputs["classifier"] = pipeline.classifier.probe(classifier, features)
    signature = {name: _compute_sketch(output) for name, output in outputs.items()}
    signature["implementation"] = np.array(pipeline.impl.directory.name)
    signature["source_hash"] = np.array(hash_source(pipeline))
    return signature


def validate_signature(signature: Arrays) -> None:
    """Raise KeyError or ValueError if a stored signature is damaged."""
    for name in ("implementation", "source_hash"):
        if name not in signature:
            raise KeyError(f"signature.{name}")
    for name in PREDICTION_STAGES:
        sketch = signature.get(name)
        if sketch is None:  # The stage calls no function of the implementation.
            continue
        if sketch.shape != (SKETCH_LENGTH,):
            raise ValueError(f"signature.{name} has shape {sketch.shape}, not {(SKETCH_LENGTH,)}")
        if not np.isfinite(sketch).all():  # A comparison with NaN would accept any implementation.
            raise ValueError(f"signature.{name} holds NaN or infinity")


def hash_source(pipeline: Pipeline) -> str:
    """Return a hash of the implementation's modules that prediction may use."""
    stages = _get_prediction_stages(pipeline).values()
    modules = {function.partition(".")[0] for stage in stages for function in stage.calls}
    return pipeline.impl.hash_modules(sorted(modules))


def require_same_behaviour(expected: Arrays, actual: Arrays, pipeline: Pipeline) -> None:
    """Raise if a stage's sketch differs between two signatures by more than its tolerance."""
    for name, stage in _get_prediction_stages(pipeline).items():
        if name not in expected or name not in actual:
            continue
        difference = np.linalg.norm(actual[name] - expected[name])
        if difference > stage.probe_tolerance * np.linalg.norm(expected[name]):
            functions = " or ".join(function.partition(".")[2] for function in stage.calls)
            raise ScenewordsError(
                f"{functions} in {pipeline.impl.directory} gives other results than the "
                f"implementation that trained this model, '{expected['implementation']}'. Select "
                "that one with --impl (impl= in Python), or train the model again."
            )


def _get_prediction_stages(pipeline: Pipeline) -> dict[str, Stage]:
    return {name: getattr(pipeline, name) for name in PREDICTION_STAGES}


def _create_probe_image(side: int) -> Array:
    """Return smooth waves with faint noise, on which all resize filters nearly agree."""
    y, x = np.mgrid[:side, :side] / side
    waves = 50 * np.sin(7 * x + 3 * y) + 45 * np.cos(8 * y**2 - 2 * x)
    disc = 25 * (np.hypot(y - 0.4, x - 0.6) < 0.3)
    return (115 + waves + disc + RandomState(0).uniform(-4, 4, x.shape)).astype(np.uint8)


def _create_probe_descriptors(words: Floats, norm: float) -> ImageDescriptors:
    """Return random mixtures of three words each, at random positions."""
    rng = RandomState(0)
    indices = rng.randint(len(words), size=(PROBE_DESCRIPTOR_COUNT, 3))
    weights = rng.dirichlet(np.ones(3), PROBE_DESCRIPTOR_COUNT)
    descriptors = np.einsum("nk,nkd->nd", weights, words[indices]).astype(np.float32)
    positions = rng.uniform(0, 0.999, (PROBE_DESCRIPTOR_COUNT, 2))
    return ImageDescriptors.from_arrays(descriptors, positions, norm)


def _compute_sketch(output: Array) -> Floats:
    """Return a count sketch, which approximately preserves Euclidean distances."""
    signs = RandomState(0).choice([-1.0, 1.0], output.size)
    buckets = RandomState(1).permutation(output.size) % SKETCH_LENGTH
    return np.bincount(buckets, signs * output.ravel(), SKETCH_LENGTH).astype(np.float32)
