"""A trained model: its parameters and the arrays that its stages learnt."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path

import numpy as np

from scenewords.runtime import Implementation, ImplementationLike
from scenewords.utils.array_files import read_arrays, write_arrays
from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.images.source import ImageLike, ImageSource, to_image_sources
from scenewords.vision.pipeline.params import Params
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.pipeline.signature import (
    compute_signature,
    hash_source,
    require_same_behaviour,
    validate_signature,
)
from scenewords.vision.stages.base import Shapes
from scenewords.vision.stages.descriptor import ImageDescriptors
from scenewords.vision.stages.feature_matrix import get_batch_row_count

FORMAT_VERSION = 2
FITTED_STAGES = ("vocabulary", "scaling", "classifier")


@dataclass(frozen=True, eq=False)
class Model:
    """The model that `run` trains and ``model.npz`` stores."""

    params: Params
    classes: tuple[str, ...]
    vocabulary: Arrays = field(repr=False)
    scaling: Arrays = field(repr=False)
    classifier: Arrays = field(repr=False)
    impl: Implementation = field(repr=False)  # The one that it was trained or loaded with.
    stored_signature: Arrays | None = field(default=None, repr=False)  # None unless loaded.
    _verified_hashes: set[str] = field(default_factory=set, init=False, repr=False)

    @cached_property
    def signature(self) -> Arrays:
        """The behaviour of the implementation that trained it. Empty for a model of format 1."""
        if self.stored_signature is not None:
            return self.stored_signature
        return self._compute_signature(Pipeline(self.params, self.impl))

    @property
    def n_bytes(self) -> int:
        """The total size of the learnt arrays."""
        return sum(
            array.nbytes for stage in FITTED_STAGES for array in getattr(self, stage).values()
        )

    def recogniser(self, impl: ImplementationLike = None) -> Predictor:
        """Return a function from one image to its class name, for a camera's frames.

        `impl` defaults to the implementation that the model was trained or loaded with. It must
        behave as the one that trained the model did.
        """
        pipeline = Pipeline(self.params, impl or self.impl)
        if self.stored_signature is not None or pipeline.impl is not self.impl:
            self._verify_implementation(pipeline)
        return Predictor(self, pipeline)

    def predict(self, images: Iterable[ImageLike], impl: ImplementationLike = None) -> list[str]:
        """Return the class name of each of a list of paths or images."""
        predictor = self.recogniser(impl)
        class_names = []
        for batch in predictor.split_batches(to_image_sources(images)):
            features = map_in_threads(predictor.extract_features, batch, "predicting")
            class_names += [self.classes[label] for label in predictor.predict_labels(features)]
        return class_names

    def save(self, path: str | PathLike[str]) -> None:
        """Write a NumPy archive that holds no pickle."""
        arrays = {
            "format_version": np.array(FORMAT_VERSION),
            "params": np.array(json.dumps(asdict(self.params))),
            "classes": np.array(self.classes),
        }
        for prefix in (*FITTED_STAGES, "signature"):
            arrays |= {f"{prefix}.{name}": array for name, array in getattr(self, prefix).items()}
        write_arrays(Path(path), arrays)

    @classmethod
    def load(cls, path: str | PathLike[str], impl: ImplementationLike = None) -> Model:
        """Read and validate a file that `save` wrote, or the model in a run's directory."""
        if Path(path).is_dir():
            path = Path(path, "model.npz")
        try:
            arrays = read_arrays(Path(path))
        except Exception as error:  # NumPy and zipfile raise many exception types.
            cause = getattr(error, "strerror", None) or "it is damaged, or not a model.npz"
            raise ScenewordsError(f"Cannot load the model {path}: {cause}.") from None
        impl = Implementation.load(impl)
        try:
            return cls._from_arrays(arrays, impl)
        except KeyError as error:
            cause = f"it is damaged, or not a model.npz ({error} is missing)"
        except NotImplementedError as error:
            cause = str(error)
        except (ValueError, TypeError, AttributeError) as error:
            cause = f"it is damaged ({error})"
        raise ScenewordsError(f"Cannot load the model {path}: {cause}.")

    def _compute_signature(self, pipeline: Pipeline) -> Arrays:
        return compute_signature(pipeline, self.vocabulary, self.scaling, self.classifier)

    def _verify_implementation(self, pipeline: Pipeline) -> None:
        if not self.signature:
            return
        source_hash = hash_source(pipeline)
        if source_hash in {str(self.signature["source_hash"]), *self._verified_hashes}:
            return
        require_same_behaviour(self.signature, self._compute_signature(pipeline), pipeline)
        self._verified_hashes.add(source_hash)

    @classmethod
    def _from_arrays(cls, arrays: Arrays, impl: Implementation) -> Model:
        version = int(arrays["format_version"])
        if not 1 <= version <= FORMAT_VERSION:
            raise NotImplementedError(
                f"it has format version {version}, and this scenewords reads up to {FORMAT_VERSION}"
            )
        params = Params().with_changes(json.loads(str(arrays["params"])))
        classes = tuple(map(str, arrays["classes"]))
        pipeline = Pipeline(params, impl)

        vocabulary = {}
        if pipeline.vocabulary:
            shapes = pipeline.vocabulary.get_array_shapes(pipeline.descriptor.length)
            vocabulary = _extract_stage_arrays(arrays, "vocabulary", shapes)
        feature_count = pipeline.get_feature_count(vocabulary)
        shapes = pipeline.scaling.get_array_shapes(feature_count)
        scaling = _extract_stage_arrays(arrays, "scaling", shapes)
        shapes = pipeline.classifier.get_array_shapes(feature_count, len(classes))
        classifier = _extract_stage_arrays(arrays, "classifier", shapes)
        if "labels" in classifier and set(classifier["labels"]) != set(range(len(classes))):
            raise ValueError(f"classifier.labels do not match its {len(classes)} classes")

        signature = {
            name.removeprefix("signature."): array
            for name, array in arrays.items()
            if name.startswith("signature.")
        }
        if signature:  # A model of format 1 has none, even after it is saved again.
            validate_signature(signature)
        return cls(params, classes, vocabulary, scaling, classifier, impl, signature)


@dataclass(frozen=True)
class Predictor:
    """A model with a snapshot of the code that applies it. `Model.recogniser` creates one."""

    model: Model
    pipeline: Pipeline

    def __post_init__(self) -> None:
        if self.pipeline.params != self.model.params:
            raise ValueError("pipeline.params must equal model.params. Use model.recogniser().")
        # Until it has freed a large block, glibc returns each frame's arrays to the system, and
        # allocating them again doubles a frame's time.
        np.empty(2**24, np.uint8)

    def __call__(self, image: ImageLike) -> str:
        features = self.extract_features(ImageSource.from_image(image))
        [label] = self.predict_labels([features])
        return self.model.classes[label]

    def split_batches[Item](self, items: Sequence[Item]) -> list[Sequence[Item]]:
        """Split a list of images, so that few wide feature vectors are in memory at once."""
        batch_size = self.batch_size
        return [items[start : start + batch_size] for start in range(0, len(items), batch_size)]

    @property
    def batch_size(self) -> int:
        return get_batch_row_count(self.pipeline.get_feature_count(self.model.vocabulary))

    def extract_features(self, source: ImageSource) -> Floats:
        """Read an image, and return its unscaled feature vector."""
        return self.encode_image(self.pipeline.descriptor.read_image(source))

    def encode_image(self, image: Array) -> Floats:
        """Return the unscaled feature vector of an image that the descriptor stage has read."""
        descriptors = ImageDescriptors(self.pipeline.descriptor, image)
        return self.pipeline.encoding.apply(self.model.vocabulary, descriptors)

    def predict_labels(self, features: Sequence[Floats]) -> Indices:
        """Scale and classify feature vectors."""
        scaled = self.pipeline.scaling.apply(self.model.scaling, np.array(features))
        return self.pipeline.classifier.apply(self.model.classifier, scaled)


def _extract_stage_arrays(arrays: Arrays, stage: str, shapes: Shapes) -> Arrays:
    """Return one stage's arrays. Raise ValueError unless they are finite and have `shapes`."""
    stage_arrays = {name: arrays[f"{stage}.{name}"] for name in shapes}
    named_lengths: dict[str, int] = {}  # The first array that has a named dimension sets it.
    for name, array in stage_arrays.items():
        shape = shapes[name]
        expected_shape = tuple(
            named_lengths.setdefault(dimension, length) if isinstance(dimension, str) else dimension
            for dimension, length in zip(shape, array.shape, strict=False)
        )
        if array.ndim != len(shape) or array.shape != expected_shape:
            raise ValueError(f"{stage}.{name} has shape {array.shape}, not {shape}")
        if not np.isfinite(array).all():
            raise ValueError(f"{stage}.{name} holds NaN or infinity")
    return stage_arrays
