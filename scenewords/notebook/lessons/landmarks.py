"""The lessons on the landmark paper: photographs of buildings, and large vocabularies in folds."""

from dataclasses import replace

from scenewords.notebook.dispatch.dispatcher import list_called_exercises
from scenewords.notebook.lessons.base import BaseLesson, show_progress
from scenewords.notebook.lessons.image_set import Images
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.pipeline.recipes import LANDMARKS
from scenewords.vision.studies.landmarks import (
    SIZES,
    FoldAssignments,
    LandmarkTables,
    assign_nearest_words,
    fit_fold_vocabularies,
)

MAX_SIDE = 400  # Half that of the recipe, which leaves about a third of the keypoints.
FULL_CLASS_SIZE = 20  # With fewer images in a class, the vocabularies shrink in proportion.


class LandmarkLesson(BaseLesson):
    """Open lesson 08 or 09, on "poznan" or "landmark-sample". See `BaseLesson` for the options.

    Attributes
    ----------
    images : Images
        Reduced to at most 400 pixels a side.
    sizes : list of int
        The paper's three sizes of vocabulary, or smaller ones for a subset.
    """

    dataset_names = "poznan", "landmark-sample"

    @show_progress
    def folds(self, **settings: object) -> list[FoldAssignments]:
        """Split the images into 4 folds, and build a vocabulary on each one's training images."""
        unbound_pipeline = self._create_unbound_pipeline({"words": self.sizes[0], **settings})
        params = unbound_pipeline.params
        dataset = self.images.dataset
        vocabularies = self._dispatcher.run_step(
            list_called_exercises(unbound_pipeline.stages[:2]),
            [len(self.images), params],
            lambda impl: fit_fold_vocabularies(self._bind_pipeline(params, impl), dataset),
        )
        impl = self._dispatcher.resolve_exercises(
            *list_called_exercises([unbound_pipeline.encoding])
        )
        return assign_nearest_words(self._bind_pipeline(params, impl), dataset, vocabularies)

    @show_progress
    def tables(self) -> LandmarkTables:
        """Cross-validate the Gaussian scene model at every J, sigma, size and filter."""
        unbound_pipeline = self._create_unbound_pipeline({})
        impl = self._dispatcher.resolve_pipelines(unbound_pipeline)
        pipeline = self._bind_pipeline(unbound_pipeline.params, impl)
        return LandmarkTables.from_dataset(self.images.dataset, pipeline, self.sizes)

    def format_caption(self, data: str | None = None, uses_code: bool = True) -> str:
        title = f"{self.images.title} of at most {MAX_SIDE} pixels"
        return super().format_caption(data or title, uses_code)

    def _prepare_images(self, dataset: Dataset) -> list[str]:
        images = Images.from_dataset(dataset)
        if self.per_class:
            images = images.first(self.per_class)
        self.images = Images.from_dataset(images.as_dataset(), MAX_SIDE)
        scale = min(1, (self.per_class or FULL_CLASS_SIZE) / FULL_CLASS_SIZE) ** 2
        self.sizes = [round(scale * size) for size in SIZES]
        return [f"{len(images):,} images"]

    def _run_precomputed_steps(self) -> None:
        self.folds()

    def _create_unbound_pipeline(self, settings: dict[str, object]) -> Pipeline:
        """Return a pipeline whose `params` and `stages` can be read, but which is not to be run."""
        params = replace(LANDMARKS, max_side=MAX_SIDE)
        return Pipeline.from_params(params, settings, self._submission.implementation, False)
