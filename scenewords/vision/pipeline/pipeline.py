"""Images -> descriptors -> vocabulary -> encoding -> scaling -> classifier."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from math import isqrt
from statistics import median_low
from time import perf_counter
from typing import Any

import numpy as np

from scenewords.runtime import Implementation, ImplementationLike
from scenewords.utils.arrays import Array, Arrays, Floats, Indices
from scenewords.utils.cache import Cache
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.hashing import hash_code
from scenewords.utils.parallel import map_in_threads, map_sequentially
from scenewords.vision.evaluation.folds import sample_balanced
from scenewords.vision.images.source import ImageSource
from scenewords.vision.pipeline.descriptor_cache import DescriptorCache
from scenewords.vision.pipeline.image_cache import ImageCache
from scenewords.vision.pipeline.params import Params
from scenewords.vision.pipeline.recipes import get_recipe
from scenewords.vision.pipeline.timing import StageTimer
from scenewords.vision.pipeline.tuning import tune_hyperparameter
from scenewords.vision.stages.base import LOCAL_DESCRIPTORS, Stage
from scenewords.vision.stages.classifier import CLASSIFIERS
from scenewords.vision.stages.descriptor import DESCRIPTORS, ImageDescriptors
from scenewords.vision.stages.encoding import ENCODINGS
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix
from scenewords.vision.stages.scaling import SCALINGS
from scenewords.vision.stages.vocabulary import VOCABULARIES
from scenewords.vision.stages.vocabulary.base import DescriptorReducer, TrainingSet
lazy from scenewords.vision.datasets.copies.detection import find_copies

MAX_IN_MEMORY_VALUES = 10**8  # Larger feature matrices are computed on access.
SIZE_SAMPLE_COUNT = 32


class Pipeline:
    """The stages that `params` selects, bound to an implementation.

    It holds no learnt state: fitting returns arrays, and applying takes them. Images are streamed,
    so that each thread holds the descriptors of only one image.
    """

    def __init__(self, params: Params, impl: ImplementationLike = None, cache: bool = False):
        self.params = params
        self.impl = Implementation.load(impl)
        self.cache = Cache(cache)
        self.descriptor_cache = DescriptorCache(cache)
        self.image_cache = ImageCache()
        self.timer = StageTimer()

        self.descriptor = self._create_stage(DESCRIPTORS[params.descriptor])
        self.encoding = self._create_stage(ENCODINGS[params.encoding])
        needs_vocabulary = self.encoding.input_type == LOCAL_DESCRIPTORS
        self.vocabulary = (
            self._create_stage(VOCABULARIES[params.vocabulary]) if needs_vocabulary else None
        )
        self.scaling = self._create_stage(SCALINGS[params.scaling])
        self.classifier = self._create_stage(CLASSIFIERS[params.classifier])
        if self.descriptor.output_type != self.encoding.input_type:
            raise ScenewordsError(
                f"descriptor={params.descriptor} gives {self.descriptor.output_type}, but "
                f"encoding={params.encoding} needs {self.encoding.input_type}."
            )
        if self.encoding.vocabulary not in ("", params.vocabulary):
            raise ScenewordsError(
                f"encoding={params.encoding} needs vocabulary={self.encoding.vocabulary}."
            )

    @classmethod
    def from_recipe(
        cls, recipe: str, changes: Mapping[str, object], impl: ImplementationLike, cache: bool
    ) -> Pipeline:
        return cls.from_params(get_recipe(recipe).params, changes, impl, cache)

    @classmethod
    def from_params(
        cls, params: Params, changes: Mapping[str, object], impl: ImplementationLike, cache: bool
    ) -> Pipeline:
        """Build a pipeline with `changes`, and reject any change that would have no effect.

        Unless `changes` names them, the encoding is made compatible with the descriptor, and the
        vocabulary with the encoding.
        """
        params = params.with_changes(changes)
        output_type = DESCRIPTORS[params.descriptor].output_type
        if "encoding" not in changes and ENCODINGS[params.encoding].input_type != output_type:
            encoding = "histogram" if output_type == LOCAL_DESCRIPTORS else "none"
            params = replace(params, encoding=encoding)
        required_vocabulary = ENCODINGS[params.encoding].vocabulary
        if "vocabulary" not in changes and required_vocabulary:
            params = replace(params, vocabulary=required_vocabulary)

        pipeline = cls(params, impl, cache)
        settings = pipeline.get_settings()
        for name in changes:
            if name not in settings:
                raise ScenewordsError(
                    f"The setting '{name}' has no effect here. These do: {', '.join(settings)}."
                )
        return pipeline

    def with_changes(self, changes: Mapping[str, object]) -> Pipeline:
        """Return a pipeline with `changes`, which shares this one's caches and timer."""
        pipeline = Pipeline(self.params.with_changes(changes), self.impl)
        pipeline.cache = self.cache
        pipeline.descriptor_cache = self.descriptor_cache
        pipeline.image_cache = self.image_cache
        pipeline.timer = self.timer
        return pipeline

    def fit_image_size(self, sources: Sequence[ImageSource]) -> Pipeline:
        """Return this pipeline with `image_size`, if "auto", set to the median of `sources`."""
        if self.params.image_size != "auto":
            return self
        sample = sources[:: len(sources) // SIZE_SAMPLE_COUNT + 1]

        def measure_size(source: ImageSource) -> int:
            return isqrt(source.read(self.params.max_side).size)

        def compute_sizes() -> Arrays:
            return {"sizes": np.array(map_in_threads(measure_size, sample, "image sizes"))}

        digests = [source.digest for source in sample]
        key = [digests, self.params.max_side, hash_code(ImageSource.__module__)]
        size_cache = Cache(self.cache.is_enabled)  # Separate, since its hits are not a stage's.
        with self.timer.measure("images"):
            arrays = size_cache.get("sizes", key, compute_sizes, _hash_pipeline_source())
        return self.with_changes({"image_size": median_low(arrays["sizes"].tolist())})

    @property
    def stages(self) -> list[Stage]:
        stages = [self.descriptor, self.vocabulary, self.encoding, self.scaling, self.classifier]
        return [stage for stage in stages if stage]

    def get_settings(self) -> dict[str, Any]:
        """Return the parameters that the selected stages read."""
        names = {"seed", "descriptor", "encoding", "scaling", "classifier", "half_life"}
        if self.vocabulary:
            names.add("vocabulary")
        for stage in self.stages:
            names.update(stage.get_setting_names())
        if not self.encoding.uses_word_index:
            names.discard("probes")
        return {name: value for name, value in asdict(self.params).items() if name in names}

    def get_feature_count(self, vocabulary: Arrays) -> int:
        """Return the length of a feature vector under `vocabulary`."""
        return self.encoding.get_feature_count(vocabulary, self.descriptor.length)

    def describe_image(self, image: Array) -> ImageDescriptors:
        """Return the descriptors of an image that the descriptor stage has read."""
        if not self.descriptor.is_costly:
            return ImageDescriptors(self.descriptor, image)
        cached = self.descriptor_cache.get_descriptors(self.descriptor, image)
        return ImageDescriptors(self.descriptor, image, cached)

    def fit_vocabulary(
        self, sources: Sequence[ImageSource], labels: Indices | None = None
    ) -> Arrays:
        """Return the vocabulary's arrays, which are empty if the encoding needs no vocabulary."""
        all_rows = np.arange(len(sources))
        groups: Indices = all_rows
        if labels is not None and self.vocabulary and self.vocabulary.reads_labels:
            groups = find_copies(sources, labels, cache=self.cache.is_enabled)
        return self.fit_vocabularies(sources, labels, groups, [all_rows])[0]

    def fit_vocabularies(
        self,
        sources: Sequence[ImageSource],
        labels: Indices | None,
        groups: Indices,
        subsets: Sequence[Indices],
        include_intermediate: bool = False,
    ) -> list[Arrays]:
        """Fit a vocabulary to each subset of rows, sampling each image once for all subsets.

        If `include_intermediate`, also return the arrays that a model does not store.
        """
        stage = self.vocabulary
        if stage is None:
            return [{} for _ in subsets]
        descriptor_key = self.get_descriptor_key(sources)

        @cache  # It runs on the first cache miss only.
        def sample_descriptors() -> dict[int, Floats]:
            rows = stage.select_sampled_images(len(sources)).tolist()
            sample_image = partial(
                stage.sample_descriptors, count=stage.get_sample_count(len(rows))
            )
            samples = self._map_descriptors(
                [sources[row] for row in rows], sample_image, "vocabulary"
            )
            return dict(zip(rows, samples, strict=True))

        def fit_subset(rows: Indices) -> Arrays:
            training_set = self.create_training_set(
                sources, labels if stage.reads_labels else None, groups, rows
            )

            def compute_vocabulary() -> Arrays:
                samples = sample_descriptors()
                points = np.vstack([samples[row] for row in rows if row in samples])
                return stage.fit(points, training_set)

            key = [descriptor_key, rows, stage.get_cache_key()]
            if stage.reads_labels:
                key += [training_set.labels, training_set.groups]
            return self._get_cached("vocabulary", key, compute_vocabulary)

        vocabularies = map_sequentially(fit_subset, subsets, "vocabularies")
        if include_intermediate:
            return vocabularies
        return [stage.select_model_arrays(arrays) for arrays in vocabularies]

    def create_training_set(
        self,
        sources: Sequence[ImageSource],
        labels: Indices | None,
        groups: Indices,
        rows: Indices,
    ) -> TrainingSet:
        """Return a view of `rows` for a vocabulary stage, which can then access no other row."""

        def describe_images(positions: Indices, reduce: DescriptorReducer) -> list[Floats]:
            selected = [sources[row] for row in rows[positions]]
            return self._map_descriptors(selected, reduce, "vocabulary")

        return TrainingSet(None if labels is None else labels[rows], groups[rows], describe_images)

    def encode(self, vocabulary: Arrays, sources: Sequence[ImageSource]) -> Floats:
        """Return the unscaled features, of shape (n_images, n_features)."""
        return self._encode_with_vocabularies([vocabulary], sources)[0]

    def create_feature_matrices(
        self, vocabularies: Sequence[Arrays], sources: Sequence[ImageSource]
    ) -> list[LazyFeatureMatrix]:
        """Return the unscaled features under each vocabulary, computed on access if too large."""
        feature_count = self.get_feature_count(vocabularies[0])
        if len(vocabularies) * len(sources) * feature_count <= MAX_IN_MEMORY_VALUES:
            matrices = self._encode_with_vocabularies(vocabularies, sources)
            return [LazyFeatureMatrix.from_array(matrix) for matrix in matrices]

        def encode_rows(vocabulary: Arrays, rows: Indices) -> Floats:
            return self.encode(vocabulary, [sources[row] for row in rows])

        all_rows = np.arange(len(sources))
        return [
            LazyFeatureMatrix(partial(encode_rows, vocabulary), all_rows, feature_count)
            for vocabulary in vocabularies
        ]

    def reduce_descriptors(
        self, sources: Sequence[ImageSource], reduce: DescriptorReducer, reduce_key: object
    ) -> list[Floats]:
        """Return `reduce` of each image's descriptors, through the cache.

        `reduce_key` must cover the code of `reduce`, and every value that it reads.
        """

        def compute_rows() -> Arrays:
            outputs = self._map_descriptors(sources, reduce, "encoding")
            row_counts = [len(output) for output in outputs]
            return {"rows": np.concatenate(outputs), "ends": np.cumsum(row_counts)}

        key = [self.get_descriptor_key(sources), reduce_key]
        arrays = self._get_cached("rows", key, compute_rows)
        return np.split(arrays["rows"], arrays["ends"][:-1])

    def fit_classifier(
        self, features: LazyFeatureMatrix, labels: Indices, groups: Indices, feature_key: object
    ) -> Arrays:
        """Return the classifier's arrays. An "auto" hyperparameter is tuned on these rows alone.

        `feature_key` covers everything that the features depend on, and is faster to hash.
        """
        stage = self.classifier
        seed = self.params.seed

        def compute_classifier() -> Arrays:
            rows = sample_balanced(labels, stage.max_training_images or len(labels), seed)
            solver, points, to_model_arrays = stage.prepare_problem(features.take(rows))
            value = getattr(stage, stage.hyperparameter, 0)
            if value == "auto":
                value = tune_hyperparameter(solver, points, labels[rows], groups[rows], seed)
            return to_model_arrays(solver.fit(points, labels[rows], value))

        key = [
            feature_key,
            labels,
            groups,
            seed,
            stage.get_cache_key(),
            hash_code(sample_balanced.__module__),
            hash_code(tune_hyperparameter.__module__),
            self.impl.hash_modules(["evaluation"]),  # Tuning maximises its accuracy.
        ]
        return self._get_cached("classifier", key, compute_classifier)

    def get_descriptor_key(self, sources: Sequence[ImageSource]) -> object:
        """Return the cache key of the images' descriptors."""
        return "".join(source.digest for source in sources), self.descriptor.get_cache_key()

    def get_encoding_key(
        self, vocabularies: Sequence[Arrays], sources: Sequence[ImageSource]
    ) -> object:
        """Return the cache key of the images' unscaled features under `vocabularies`."""
        return self.get_descriptor_key(sources), list(vocabularies), self.encoding.get_cache_key()

    def _create_stage[StageType: Stage](self, stage_class: type[StageType]) -> StageType:
        settings = {name: getattr(self.params, name) for name in stage_class.get_setting_names()}
        return stage_class(self.impl, **settings)

    def _get_cached(self, stage: str, key: object, compute: Callable[[], Arrays]) -> Arrays:
        with self.timer.measure(stage):
            return self.cache.get(stage, key, compute, _hash_pipeline_source())

    def _encode_with_vocabularies(
        self, vocabularies: Sequence[Arrays], sources: Sequence[ImageSource]
    ) -> Floats:
        """Return (n_vocabularies, n_images, n_features), describing each image once."""

        def compute_features() -> Arrays:
            shape = len(vocabularies), len(sources), self.get_feature_count(vocabularies[0])
            features = np.empty(shape, np.float32)

            def encode_image(image: ImageDescriptors, index: int) -> Floats:
                features[:, index] = [
                    self.encoding.apply(vocabulary, image) for vocabulary in vocabularies
                ]
                return features[:, index]

            self._map_descriptors(sources, encode_image, "encoding")
            return {"features": features}

        key = self.get_encoding_key(vocabularies, sources)
        features = self._get_cached("encoding", key, compute_features)["features"]
        self.image_cache.release_images()
        return features

    def _map_descriptors(
        self, sources: Sequence[ImageSource], reduce: DescriptorReducer, stage: str
    ) -> list[Floats]:
        """Return `reduce` of each image's descriptors, whose time is attributed to `stage`."""
        retain = stage == "vocabulary"
        timestamps = np.empty((len(sources), 4))

        def process_image(index: int) -> Floats:
            start_time = perf_counter()
            image = self.image_cache.read_image(self.descriptor, sources[index], retain)
            read_time = perf_counter()
            descriptors = self.describe_image(image)
            describe_time = perf_counter()
            output = reduce(descriptors, index)
            timestamps[index] = start_time, read_time, describe_time, perf_counter()
            return output

        outputs = map_in_threads(process_image, range(len(sources)), stage)
        durations = np.diff(timestamps).sum(axis=0).tolist()
        thread_seconds = dict(zip(["images", "descriptors", stage], durations, strict=True))
        self.timer.apportion(float(np.ptp(timestamps)), thread_seconds)
        return outputs


def _hash_pipeline_source() -> str:
    """Hash this module without its imports, which include every stage.

    The key of each stage that contributes to a cache entry covers that stage's code.
    """
    return hash_code(__name__, recursive=False)
