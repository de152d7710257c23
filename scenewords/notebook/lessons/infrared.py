"""The lessons on the infrared paper: road scenes, cross-validation and the search."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from math import ceil
from time import perf_counter
from typing import NamedTuple

import numpy as np

from scenewords.notebook.lessons.base import BaseLesson, show_progress
from scenewords.notebook.lessons.clips import (
    Clip,
    join_groups,
    load_real_clips,
    load_synthetic_clip,
)
from scenewords.notebook.lessons.image_set import Images
from scenewords.utils.arrays import Floats
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.registry import DATASETS, load_dataset
from scenewords.vision.descriptors.sparse_sift import clear_keypoint_cache
from scenewords.vision.evaluation.folds import assign_folds
from scenewords.vision.evaluation.splits import plan_splits
from scenewords.vision.pipeline.experiment import Result, fit_folds, run_splits
from scenewords.vision.pipeline.model import Predictor
from scenewords.vision.pipeline.params import Params
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.pipeline.recipes import REALTIME
from scenewords.vision.studies.infrared import (
    FOLD_COUNT,
    METHODS,
    MethodComparison,
    create_pipelines,
)

DEFAULT_PER_CLASS = 200  # Of roads, these are training images of scenes15.
DEFAULT_FRAMES_PER_CLASS = 120  # Of drives. More frames would mostly repeat their neighbours.
BASELINE_PARAMS = REALTIME.with_changes({"vocabulary": "kmeans", "nu": "auto"})
TIMED_FRAME_COUNT = 7
# Drives of "thermal" whose first frame of a class leaves no doubt, by the start of their names.
CLEAR_DRIVES = {"city": ("k5bT", "kBvc", "SCiK"), "rural": ("5RSr", "CcyA", "nMfT")}


class Search(NamedTuple):
    candidates: Floats
    path: list[list[int]]
    scores: Floats
    title: str  # Of its images.


class Cost(NamedTuple):
    method: str
    accuracy: float
    milliseconds: float
    kilobytes: float
    title: str  # Of the images that it was tested on.


class InfraredLesson(BaseLesson):
    """Open lesson 06 or 07, on "thermal-drives", "roads" or "night-sample".

    See `BaseLesson` for the options. Settings start from the paper's real-time system, but with
    k-means words and nu tuned.

    Attributes
    ----------
    images : Images
        The training images: `per_class` of each class, by default 200 of "roads" and else 120.
    test : Images
        Held-out images. They share no group with `images`, whatever `per_class` is.
    drives : Images
        Frames in groups. These are `images`, except that "roads" has no groups: it uses "thermal"
        if that is on disk, else "night-sample".
    """

    dataset_names = "thermal-drives", "roads", "night-sample"

    @show_progress
    def cross_validate(self, images: Images, shuffled: bool = False, **settings: object) -> Result:
        """Fit everything in each of 4 folds. With `shuffled`, the folds ignore the drives."""
        dataset = images.as_dataset()
        pipeline = self._create_pipeline(settings)
        if shuffled:
            dataset = replace(dataset, listed_groups=None)
        plan = plan_splits(dataset, FOLD_COUNT, pipeline.params.seed)
        return run_splits("realtime", pipeline, dataset, plan)

    @show_progress
    def evaluate(self, train: Images, test: Images, **settings: object) -> Result:
        """Fit everything on `train`, and test on `test`. `save_model` takes the result."""
        dataset = train.create_split_dataset(test)
        pipeline = self._create_pipeline(settings)
        plan = plan_splits(dataset, None, pipeline.params.seed)
        return run_splits("realtime", pipeline, dataset, plan)

    @show_progress
    def train(self, images: Images, **settings: object) -> Predictor:
        """Return a function from an image, or its path, to the name of its class."""
        pipeline = self._create_pipeline(settings)
        [fold] = fit_folds(pipeline, images.as_dataset(), [np.arange(len(images))])
        return fold.model.recogniser()

    @show_progress
    def search(self, images: Images, **settings: object) -> Search:
        """Run your `floating_search` among 400 candidates, with the toolkit's fast score."""
        pipeline = self._create_pipeline({"vocabulary": "floating", **settings})
        pipeline = pipeline.fit_image_size(images.image_sources)  # As `train` does, for its cache.
        groups = images.as_dataset().groups
        all_rows = np.arange(len(images))
        [vocabulary] = pipeline.fit_vocabularies(
            images.image_sources, images.labels, groups, [all_rows], include_intermediate=True
        )
        path = [np.flatnonzero(members).tolist() for members in vocabulary["path"]]
        return Search(vocabulary["candidates"], path, vocabulary["scores"], images.title)

    @show_progress
    def table(self, images: Images, **settings: object) -> MethodComparison:
        """Cross-validate the ten methods of the paper's Table 1, under both classifiers.

        `settings` apply to every method that reads them.
        """
        settings = {"per_image": self._params.per_image, **settings}
        unbound_pipelines = create_pipelines(METHODS, self._submission.implementation, **settings)
        impl = self._dispatcher.resolve_pipelines(*unbound_pipelines.values())
        pipelines = create_pipelines(METHODS, impl, **settings)
        return MethodComparison.from_pipelines(images.as_dataset(), pipelines)

    @show_progress
    def costs(self, table: MethodComparison) -> list[Cost]:
        """Time each method's SVM, from pixels to label, on this computer, and get its size."""
        frames = [
            source.read(REALTIME.max_side)
            for source in table.dataset.image_sources[:TIMED_FRAME_COUNT]
        ]
        title = Images.from_dataset(table.dataset).title
        costs = []
        clear_keypoint_cache()  # Or sparse SIFT would seem to cost nothing.
        for name in table.methods:
            result = table.cells[name, "SVM"]
            predictor = Predictor(result.model, result.pipeline)
            milliseconds = []
            for frame in frames:
                start_time = perf_counter()
                predictor(frame)
                milliseconds.append(1000 * (perf_counter() - start_time))
            median = float(np.median(milliseconds))
            costs.append(Cost(name, result.accuracy, median, result.model.n_bytes / 1000, title))
        return costs

    @property
    def examples(self) -> Images:
        """Three frames of each class, from the drives. Of "thermal", they are clear cases."""
        if self.drives.dataset.name != "thermal":
            return self.drives.split(3, np.random.default_rng(3))[0]
        frames = Images.from_dataset(self.drives.dataset)
        names = [source.name for source in frames.image_sources]
        rows = [
            next(row for row in frames.where(name) if f"video-{drive}" in names[row])
            for name, drives in CLEAR_DRIVES.items()
            for drive in drives
        ]
        return frames[rows]

    @property
    def clips(self) -> list[Clip]:
        """Roads that cross between the classes: a synthetic one, then any real ones."""
        return [self._synthetic_clip, *self._real_clips]

    @property
    def clip(self) -> Clip:
        """The last of `clips`. If that is real, no synthetic frame is rendered."""
        return self._real_clips[-1] if self._real_clips else self._synthetic_clip

    def format_caption(self, data: str | None = None, uses_code: bool = True) -> str:
        return super().format_caption(data or self.images.title, uses_code)

    @cached_property
    @show_progress
    def _synthetic_clip(self) -> Clip:
        train, _ = self._split_dataset(load_dataset("night-sample"))
        return load_synthetic_clip(train)

    @cached_property
    def _real_clips(self) -> list[Clip]:
        if self.data == "thermal-drives":
            return [join_groups(self._held_out, self.images)]
        if self.drives.dataset.name == "thermal" and DATASETS["thermal-clips"].is_ready():
            return load_real_clips(self.drives)
        return []

    def _prepare_images(self, dataset: Dataset) -> list[str]:
        self.images, self._held_out = self._split_dataset(dataset)
        self.test = self._select_subset(self._held_out)
        sizes = f"{len(self.images):,} training and {len(self.test):,} test images"
        if dataset.name != "roads":
            self.drives = self.images
            return [sizes]
        drives = load_dataset("thermal" if DATASETS["thermal"].is_ready() else "night-sample")
        self.drives = self._select_subset(Images.from_dataset(drives))
        lines = [sizes, f"Drives: {self.drives.title}."]
        if not DATASETS["thermal-drives"].is_ready():
            lines.append(
                "For infrared frames throughout, run `lesson.fetch_data()`, then this cell."
            )
        return lines

    def _split_dataset(self, dataset: Dataset) -> tuple[Images, Images]:
        """Hold out one fold of whole groups. Return a subset of the other images, and that fold."""
        is_test = assign_folds(dataset.labels, dataset.groups, FOLD_COUNT, seed=0) == 0
        if dataset.is_test is not None:  # A published training image is never held out.
            is_test &= dataset.is_test
        images = Images.from_dataset(dataset, REALTIME.max_side)
        return self._select_subset(images[~is_test]), images[is_test]

    def _select_subset(self, images: Images) -> Images:
        """Select the first of each class or, of drives, a sample, so that every fold has some."""
        has_drives = len(set(images.groups)) < len(images) / 2
        if not has_drives:
            return images.first(self.per_class or DEFAULT_PER_CLASS)
        return images.split(self.per_class or DEFAULT_FRAMES_PER_CLASS, np.random.default_rng(0))[0]

    @property
    def _params(self) -> Params:
        """The default settings. A small subset gets a `per_image` that covers all `candidates`."""
        min_train_count = len(self.images) / 3  # A fold of whole groups can be large.
        per_image = ceil(BASELINE_PARAMS.candidates / min_train_count)
        return replace(BASELINE_PARAMS, per_image=max(per_image, BASELINE_PARAMS.per_image))

    def _create_pipeline(self, settings: Mapping[str, object]) -> Pipeline:
        unbound_pipeline = Pipeline.from_params(
            self._params, settings, self._submission.implementation, False
        )
        impl = self._dispatcher.resolve_pipelines(unbound_pipeline)
        return self._bind_pipeline(unbound_pipeline.params, impl)
