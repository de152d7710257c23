"""The lessons of the five steps: their splits, and the earlier steps' results."""

from dataclasses import replace

import numpy as np
from IPython.display import HTML

from scenewords.notebook.display.report_frame import save_and_embed_report
from scenewords.notebook.lessons.base import BaseLesson, show_progress
from scenewords.notebook.lessons.image_set import Images
from scenewords.runtime import Implementation
from scenewords.utils.arrays import Array, Floats
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.evaluation.splits import plan_splits
from scenewords.vision.pipeline.experiment import run
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.pipeline.word_patches import find_word_patches

VALIDATION_FRACTION = 1 / 3
PATCHES_PER_WORD = 16


class Lesson(BaseLesson):
    """Open a lesson from 00 to 05, on "scenes15" or "sample". See `BaseLesson` for the options.

    Attributes
    ----------
    train, validation, test : Images
        Validation images are a third of the set's training images.
    """

    dataset_names = "scenes15", "sample"
    chained_exercises = (
        "sample_descriptors",
        "kmeans",
        "nearest_words",
        "word_histogram",
        "train_one_vs_all",
        "predict_classes",
        "confusion_matrix",
        "mean_class_accuracy",
    )

    @show_progress
    def vocabulary(self, images: Images, **settings: object) -> Floats:
        """Fit words as lesson 01 does, on all cores and cached. `settings` are as for --set."""

        def fit_words(impl: Implementation) -> Floats:
            pipeline = self._create_pipeline(settings, impl)
            return pipeline.fit_vocabulary(images.image_sources)["words"]

        params = self._create_pipeline(settings, self._submission.implementation).params
        inputs = [images.rows, params]
        return self._dispatcher.run_step(["sample_descriptors", "kmeans"], inputs, fit_words)

    @show_progress
    def histograms(self, images: Images, vocabulary: Floats, **settings: object) -> Floats:
        """Encode each image as a row, as lesson 02 does, on all cores and through the cache."""

        def encode_images(impl: Implementation) -> Floats:
            pipeline = self._create_pipeline(settings, impl)
            return pipeline.encode({"words": vocabulary}, images.image_sources)

        params = self._create_pipeline(settings, self._submission.implementation).params
        inputs = [images.rows, vocabulary, params]
        return self._dispatcher.run_step(["nearest_words", "word_histogram"], inputs, encode_images)

    @show_progress
    def patches(self, vocabulary: Floats, colour: bool = False) -> Array:
        """Return (words, 16, 16, 16): for each word, the 16 training patches that lie nearest.

        With `colour`, there is a last axis of RGB, unless every patch is grey.
        """
        pipeline = self._create_pipeline(
            {}, self._dispatcher.resolve_exercises("squared_distances")
        )
        return find_word_patches(
            pipeline, vocabulary, self.train.image_sources, PATCHES_PER_WORD, colour
        )

    @show_progress
    def report(self, train: Images, test: Images, **settings: object) -> HTML:
        """Run all five steps as `scenewords run` does, save the run, and show its report."""
        impl = self._dispatcher.resolve_exercises(*self.chained_exercises)
        notes = []
        if np.isin(test.rows, self.validation.rows).all():
            notes.append("The test images of this run are the lessons' validation images.")
        dataset = replace(train.create_split_dataset(test), notes=self._list_report_notes(*notes))
        result = run("classic", dataset, impl=impl, settings=settings)
        return save_and_embed_report(result, self._submission.directory, self.name)

    def _prepare_images(self, dataset: Dataset) -> list[str]:
        train, validation, test = split_lesson_images(dataset)
        self.train = self._select_subset(train)
        self.validation = self._select_subset(validation)
        self.test = self._select_subset(test)
        return [
            f"{len(self.train):,} training, {len(self.validation):,} validation and "
            f"{len(self.test):,} test images"
        ]

    def _select_subset(self, images: Images) -> Images:
        return images if self.per_class is None else images.first(self.per_class)

    def _run_precomputed_steps(self) -> None:
        my = self.code
        n_classes = len(self.classes)
        words = self.vocabulary(self.train, words=200)
        train_features = self.histograms(self.train, words)
        validation_features = self.histograms(self.validation, words)
        weights, biases = my.train_one_vs_all(train_features, self.train.labels, n_classes, C=100)
        predicted = my.predict_classes(validation_features, weights, biases)
        my.mean_class_accuracy(my.confusion_matrix(self.validation.labels, predicted, n_classes))

    def _create_pipeline(self, settings: dict[str, object], impl: Implementation) -> Pipeline:
        params = Pipeline.from_recipe("classic", settings, impl, cache=False).params
        return self._bind_pipeline(params, impl)


def split_lesson_images(dataset: Dataset) -> tuple[Images, Images, Images]:
    """Return the training, validation and test images."""
    [(train_rows, test_rows)] = plan_splits(dataset, None, seed=0).splits
    validation_count = round(VALIDATION_FRACTION * len(train_rows) / len(dataset.classes))
    rng = np.random.default_rng(0)
    validation, train = Images(dataset, train_rows).split(validation_count, rng)
    return train, validation, Images(dataset, test_rows)
