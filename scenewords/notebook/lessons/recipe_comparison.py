"""Lesson 10: the comparison of recipes, on the images of lessons 00 to 05."""

import numpy as np
from PIL import Image

from scenewords.notebook.dispatch.blocked_cells import UnfinishedExerciseError
from scenewords.notebook.dispatch.dispatcher import list_called_exercises
from scenewords.notebook.lessons.base import show_progress
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.corruptions import CORRUPTIONS
from scenewords.notebook.lessons.image_set import Images
from scenewords.utils.arrays import Array
from scenewords.utils.errors import create_unknown_name_error
from scenewords.vision.descriptors.dino.weights import FETCH_COMMAND, has_weights
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.studies.recipe_comparison import DINO, RecipeComparison, create_pipelines


class LadderLesson(Lesson):
    """Open lesson 10, on "scenes15" or "sample". See `BaseLesson` for the options."""

    @show_progress
    def ladder(self, train: Images, test: Images, *, reduce_dino: bool = True) -> RecipeComparison:
        """Train every recipe on `train`, and test it on `test`.

        With `reduce_dino`, the slow recipe "dino" gets fewer training images and smaller inputs.
        """
        dino_error = self._resolve_dino_exercises()
        unbound_pipelines = create_pipelines(self._submission.implementation)
        impl = self._dispatcher.resolve_pipelines(*unbound_pipelines.values())
        return RecipeComparison.from_dataset(
            train.create_split_dataset(test), impl, reduce_dino=reduce_dino, dino_error=dino_error
        )

    def spoil(self, image: Array, change: str, amount: float) -> Array:
        """Blur, rotate, shuffle or darken an image. `amount` goes from 0 (not at all) to 1."""
        if change not in CORRUPTIONS:
            raise create_unknown_name_error("change", change, CORRUPTIONS)
        return np.asarray(CORRUPTIONS[change](Image.fromarray(image.astype(np.uint8)), amount))

    def _resolve_dino_exercises(self) -> str:
        """Resolve what the recipe "dino" calls. Return why it cannot run, or else ""."""
        pipeline = Pipeline.from_recipe(DINO, {}, self._submission.implementation, cache=False)
        names = list_called_exercises(pipeline.stages)
        if not self.course.exercises.keys() >= set(names):
            return "It needs lesson 12, which is not in this assignment."
        if not has_weights():
            return f"It needs the weights of DINOv2 (88 MB). Get them with: {FETCH_COMMAND}"
        try:
            self._dispatcher.resolve_exercises(*names)
        except UnfinishedExerciseError as error:
            return f"It needs {error.exercise} to pass its check first."
        return ""
