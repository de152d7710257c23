"""Lesson 11: a directory of the student's own photographs."""

import sys
from collections.abc import Mapping
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path

from IPython.display import HTML

from scenewords.notebook.dispatch.dispatcher import list_called_exercises
from scenewords.notebook.display.callout import Callout, format_code_list
from scenewords.notebook.display.report_frame import save_and_embed_report
from scenewords.notebook.lessons.base import BaseLesson, show_progress
from scenewords.notebook.lessons.image_set import Images
from scenewords.runtime import Implementation
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.shell import format_command
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.registry import load_dataset
from scenewords.vision.descriptors.dino.weights import NAME as WEIGHTS_NAME
from scenewords.vision.descriptors.dino.weights import has_weights
from scenewords.vision.pipeline.dataset_validation import DatasetValidation
from scenewords.vision.pipeline.experiment import Result, run
from scenewords.vision.pipeline.model import Model, Predictor
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.report.fonts import escape_missing_glyphs

FOLD_COUNT = 4
MAX_PROBLEM_LINES = 40


class ProjectLesson(BaseLesson):
    """Open lesson 11 on `folder`, which has a subdirectory per class, or on a synthetic album."""

    dataset_names = "album", "album"  # This lesson has no named real set.

    def __init__(
        self,
        name: str,
        folder: str | PathLike[str] | None = None,
        *,
        per_class: int | None = None,
        work: str | PathLike[str] | None = None,
    ) -> None:
        self._image_directory = Path(folder).expanduser().absolute() if folder else None
        if self._image_directory and not self._image_directory.is_dir():
            raise ScenewordsError(f"There is no directory {self._image_directory}.")
        super().__init__(name, per_class=per_class, work=work)

    @show_progress
    def survey(self) -> Images:
        """Read every file, show the problems, and return the photographs that can be used."""
        validation = DatasetValidation.from_dataset(self._dataset)
        lines = list(validation.format_lines())
        omitted_count = len(lines) - MAX_PROBLEM_LINES
        if omitted_count > 0:
            lines[MAX_PROBLEM_LINES:] = [f"And {omitted_count:,} more."]
        callout = Callout("notice", *lines) if lines else Callout("good", "No problems.")
        callout.show()
        dataset = validation.select_usable()
        self.classes = dataset.classes
        self._show_escaped_names()
        return Images.from_dataset(dataset)

    @show_progress
    def train(self, images: Images, recipe: str, **settings: object) -> Result:
        """Cross-validate a recipe in 4 folds. The result's model is then trained on all images."""
        impl = self.implementation(recipe, **settings)
        dataset = replace(images.as_dataset(), notes=self._list_report_notes())
        return run(recipe, dataset, impl=impl, settings=settings, folds=FOLD_COUNT)

    def check_dino_weights(self) -> bool:
        """Return whether the recipe "dino" has its weights. If not, show how to get them."""
        if not has_weights():
            message = "`dino` is skipped, since its weights (88 MB) are missing."
            Callout("info", f"{message} Fetch them in a terminal, then run this cell again.").show()
            print(_format_toolkit_command("data", "fetch", WEIGHTS_NAME))
        return has_weights()

    def recommend_method(self, results: Mapping[str, Result]) -> str:
        """Show and return the name of the most accurate result. A tie goes to the earlier one."""
        best_name = max(results, key=lambda name: results[name].accuracy)
        best = results[best_name]
        lines = [f"On these images, `{best_name}` is the most accurate: {best.accuracy:.1%}."]
        close_names = [
            name
            for name, result in results.items()
            if name != best_name and result.accuracy >= best.interval[0]
        ]
        if close_names:
            lines.append(
                f"Within its 95% interval, and so perhaps as good: {format_code_list(close_names)}."
            )
        Callout("good", *lines).show()
        return best_name

    @show_progress
    def report(self, result: Result) -> HTML:
        """Save a run, with its model, and show its report."""
        return save_and_embed_report(result, self._submission.directory, self.name)

    def first_fold(self, result: Result) -> tuple[Predictor, Images]:
        """Return the predictor of a result's first fold, and that fold's test images."""
        _, test_rows = result.plan.splits[0]
        model = result.folds[0].model  # Its `colour_weight` may differ from the final model's.
        predictor = Predictor(model, result.pipeline.with_changes(asdict(model.params)))
        return predictor, Images(result.dataset, test_rows)

    def implementation(self, recipe: str, **settings: object) -> Implementation:
        """Return your code for a recipe, to give as `impl` to `BagOfWords` or `Model`."""
        unbound_pipeline = Pipeline.from_recipe(
            recipe, settings, self._submission.implementation, cache=False
        )
        return self._dispatcher.resolve_pipelines(unbound_pipeline)

    def find_model_code(self, model_path: Path) -> Path:
        """Return the directory of code that runs a saved model outside this notebook.

        It is yours, unless the reference stands in for an exercise that the model's recipe calls.
        """
        directory = self._submission.directory
        reference_directory = self.course.reference_directory
        if reference_directory is None:
            return directory
        model = Model.load(model_path, reference_directory)
        names = list_called_exercises(Pipeline(model.params, model.impl).stages)
        self._submission.refresh_results(set(names) - self._submission.results.keys())
        results = [self._submission.results[name] for name in names]
        if any(result.status != "passed" or result.substituted_exercises for result in results):
            return reference_directory
        try:
            model.recogniser(directory)
        except ScenewordsError:  # A module imports a broken one, which only a lesson skips.
            return reference_directory
        return directory

    def format_predict_command(self, model_path: Path, image_path: Path) -> str:
        """Return a command that labels `image_path`, in any directory and any environment."""
        arguments = [model_path.absolute(), image_path.absolute()]
        code_directory = self.find_model_code(model_path)
        return _format_toolkit_command("predict", "--impl", code_directory, *arguments)

    def _show_escaped_names(self) -> None:
        """Show how figures write each class name that no font of the kernel's machine covers."""
        escaped_names = {name: escape_missing_glyphs(name) for name in self.classes}
        lines = [f"{name}: {text}" for name, text in escaped_names.items() if text != name]
        if lines:
            message = (
                "Figures write these names as follows, since Matplotlib finds no font for them. "
                "To change that, install one, such as Noto, and restart the kernel."
            )
            Callout("info", message, *lines).show()

    def _load_dataset(self, name: str | None) -> Dataset:
        self._dataset = load_dataset(self._image_directory or "album")
        if self.per_class is not None:
            self._dataset = Images.from_dataset(self._dataset).first(self.per_class).as_dataset()
        return self._dataset

    def _prepare_images(self, dataset: Dataset) -> list[str]:
        return [f"{len(dataset.image_sources):,} files"]


def _format_toolkit_command(*arguments: object) -> str:
    """Name the kernel's interpreter, since a terminal may not have its environment activated."""
    return format_command(sys.executable, "-m", "scenewords", *arguments)
