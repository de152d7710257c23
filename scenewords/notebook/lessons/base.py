"""The part of `lesson` that every notebook's cells use."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, cast

from IPython.core.getipython import get_ipython

from scenewords.course.hints import PlainText, hint
from scenewords.course.loading import find_course
from scenewords.course.registry import Course, Exercise
from scenewords.grading.api import check, find_submission, get_failing_case
from scenewords.grading.results import Scorecard
from scenewords.notebook.dispatch.breakpoints import enable_breakpoints
from scenewords.notebook.dispatch.dispatcher import Dispatcher
from scenewords.notebook.dispatch.proxy import ExerciseProxy
from scenewords.notebook.dispatch.starter_import import StarterImporter
from scenewords.notebook.dispatch.submission_state import SubmissionState
from scenewords.notebook.display.callout import Callout, format_code_list
from scenewords.notebook.display.progress import ProgressBar
from scenewords.notebook.display.report_frame import save_lesson_run
from scenewords.notebook.lessons.image_set import format_dataset_title
from scenewords.notebook.lessons.practice import (
    PRACTICE_DIRECTORY,
    PRACTICE_EXERCISE,
    create_practice_course,
)
from scenewords.runtime import Implementation
from scenewords.utils.errors import create_unknown_name_error
from scenewords.utils.progress import use_progress_bar
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.registry import DATASETS, load_dataset, load_default_dataset
from scenewords.vision.pipeline.experiment import Result
from scenewords.vision.pipeline.image_cache import ImageCache
from scenewords.vision.pipeline.params import Params
from scenewords.vision.pipeline.pipeline import Pipeline
lazy from scenewords.grading.debugging.failing_case import FailingCase
lazy from scenewords.grading.submission_archive import submit
lazy from scenewords.vision.datasets.download import fetch_dataset

HINT_CALL = 'lesson.hint("{}")'
DEBUG_CALL = 'lesson.get_failing_case("{0}"), or lesson.debug("{0}")'


def show_progress[Method: Callable[..., Any]](method: Method) -> Method:
    """Make the loops inside a lesson's `method` use the lesson's progress bar.

    This covers what the hook on each cell does not: a widget's callback, and the lesson's own cell.
    """

    @wraps(method)
    def call_with_progress(lesson: BaseLesson, /, *args: Any, **kwargs: Any) -> Any:
        with lesson._use_progress_bar():
            return method(lesson, *args, **kwargs)

    return cast(Method, call_with_progress)


class BaseLesson(ABC):
    """Open a lesson, and show which data and whose code it will use.

    Parameters
    ----------
    name : str
        The notebook's name, such as "01_vocabulary".
    data : str, optional
        One of `dataset_names`. The default is the first that is on disk.
    per_class : int, optional
        Work on a subset: at most this many images of each class in each split.
    work : str or path, optional
        Whose code to use. The default is the variable SCENEWORDS_WORK, or else "starter".
    course : Course, optional
        The default is that of the current workspace.
    notebook_progress : bool
        If false, the toolkit's loops show the terminal's progress bar.

    Attributes
    ----------
    code : ExerciseProxy
        The exercises. Lessons call it `my`.
    classes : tuple of str
    """

    dataset_names: ClassVar[tuple[str, ...]]  # Real ones in order of preference, then synthetic.
    chained_exercises: ClassVar[Sequence[str]] = ()  # Each one's result is the next one's input.

    def __init__(
        self,
        name: str,
        *,
        data: str | None = None,
        per_class: int | None = None,
        work: str | PathLike[str] | None = None,
        course: Course | None = None,
        notebook_progress: bool = True,
    ) -> None:
        work = work or os.getenv("SCENEWORDS_WORK") or "starter"
        self.course = course or find_course(work)
        if name not in self.course.lessons:
            raise create_unknown_name_error("lesson", name, self.course.lessons)
        if data and data not in self.dataset_names:
            raise create_unknown_name_error("data set for this lesson", data, self.dataset_names)
        self.name = name
        self.per_class = per_class
        self._notebook_progress = notebook_progress
        self._image_cache = ImageCache(is_shared=True)

        with self._use_progress_bar():  # A synthetic data set is rendered on first use.
            dataset = self._load_dataset(data)
            self.data = dataset.name
            self.classes = dataset.classes
            data_lines = self._prepare_images(dataset)
        directory = find_submission(work, self.course)
        self._submission = SubmissionState(directory, self.course, self._taught_exercises)
        self._dispatcher = Dispatcher(self._submission, name, self.data, self.chained_exercises)
        self._provenance = self._dispatcher.provenance
        self.code = ExerciseProxy(self._submission, self._dispatcher, self._create_progress_bar)
        StarterImporter(directory).install_hook()
        enable_breakpoints()
        self._register_progress_hooks()
        self._create_banner(*data_lines).show()

    def check(self, choice: str | None = None) -> Scorecard:
        """Check an exercise, or all of this lesson's, as it is saved on disk now."""
        if choice == PRACTICE_EXERCISE.name:
            directory, course = self._locate_exercise(choice)
            return Scorecard(check(choice, directory, course=course).results, HINT_CALL, DEBUG_CALL)
        if choice or any(entry.lesson == self.name for entry in self.course.exercises.values()):
            names = [entry.name for entry in self.course.select_exercises(choice or self.name)]
        else:
            names = self._taught_exercises
        self._submission.refresh_results(names)
        results = {name: self._submission.results[name] for name in names}
        fixed = [
            name
            for name, result in results.items()
            if result.status == "passed" and name in self._provenance.substituted_exercises
        ]
        if fixed:
            message = f"From now on your own {format_code_list(fixed)} is used."
            Callout("good", f"{message} Run the cells below again.").show()
        return Scorecard(results, HINT_CALL, DEBUG_CALL)

    def get_failing_case(self, exercise: str) -> FailingCase:
        """Return the first case that `exercise` fails: its `arguments`, `expected` and `actual`."""
        directory, course = self._locate_exercise(exercise)
        return get_failing_case(exercise, directory, course=course)

    def debug(self, exercise: str) -> None:
        """Call your `exercise` on its failing case, and stop at its first line in the debugger."""
        self.get_failing_case(exercise).debug()

    def hint(self, exercise: str, number: int = 1, *, solution: bool = False) -> PlainText:
        """Return hints 1 to `number` (at most 3) or, with `solution`, all three and our code."""
        _, course = self._locate_exercise(exercise)
        return hint(exercise, number, solution=solution, course=course)

    def fetch_data(self, name: str | None = None) -> None:
        """Download the data set `name`. The default is this lesson's preferred real one."""
        fetch_dataset(name or self.dataset_names[0], mirrors=self.course.mirrors)

    def submit(self) -> Callout:
        """Check your work so far, and write the code and saved notebooks to submission.zip."""
        lines: list[str] = []
        directory = self._submission.directory
        submit(directory, dataset_name=self.data, last_lesson=self.name, log=lines.append)
        return Callout("info", *lines)

    @show_progress
    def save_model(self, result: Result) -> Path:
        """Save a run under runs/, beside any that differ, and return the path of its model."""
        return save_lesson_run(result, self._submission.directory, self.name) / "model.npz"

    def expect(self, label: str, fraction: float, **ranges: tuple[float, float]) -> None:
        """Show `fraction` in per cent, beside the range that correct code gives on this data.

        `ranges` are by the name of the data set, with "_" for "-".
        """
        actual = f"{label}: {fraction:.1%}."
        title = format_dataset_title(self.data)
        bounds = ranges.get(self.data.replace("-", "_"))
        if bounds is None:
            Callout("info", f"{actual} This cell has no expected range for {title}.").show()
            return
        low, high = bounds
        expected = f"{low:.0%} to {high:.0%} on {title}"
        if self.per_class:
            Callout("info", f"{actual} This is a subset; the whole set gives {expected}.").show()
        elif low <= fraction <= high:
            Callout("good", f"{actual} Expected: {expected}.").show()
        else:
            warning = f"That is outside the usual {expected}. Did a setting change?"
            Callout("notice", f"{actual} {warning}").show()

    def progress[Item](self, items: Iterable[Item], label: str = "working") -> Iterator[Item]:
        """Iterate over a list or `Images`, with a progress bar if that takes a while."""
        with self._create_progress_bar(len(items), label) as bar:  # type: ignore[arg-type]
            for item in items:
                yield item
                bar.update()

    def format_caption(self, data: str | None = None, uses_code: bool = True) -> str:
        """Return the line under a figure: its data, and which exercises were substituted."""
        subset = f", at most {self.per_class} images a class" if self.per_class else ""
        provenance = self._provenance if uses_code else ""
        return f"Data: {data or format_dataset_title(self.data) + subset}. {provenance}".strip()

    def precompute_results(self) -> dict[str, bytes]:
        """Run the steps that later cells build on, and return the results as files, by name."""
        self._dispatcher.recorded_files = {}
        self._run_precomputed_steps()
        return self._dispatcher.recorded_files

    def _run_precomputed_steps(self) -> None:  # noqa: B027
        """Run, with the notebooks' own settings, the steps whose results a student may need."""

    def _locate_exercise(self, name: str) -> tuple[Path, Course]:
        """Return the directory with the code of the exercise `name`, and its course."""
        if name == PRACTICE_EXERCISE.name:
            return PRACTICE_DIRECTORY, create_practice_course(self.course)
        return self._submission.directory, self.course

    def _load_dataset(self, name: str | None) -> Dataset:
        if name:
            return load_dataset(name)
        *real_names, synthetic_name = self.dataset_names
        ready_names = [real_name for real_name in real_names if DATASETS[real_name].is_ready()]
        return load_default_dataset((ready_names or real_names)[0], synthetic_name)

    @abstractmethod
    def _prepare_images(self, dataset: Dataset) -> list[str]:
        """Set the lesson's image sets. Return their sizes as text, then any more banner lines."""

    def _bind_pipeline(self, params: Params, impl: Implementation) -> Pipeline:
        """Return a cached pipeline, which shares its decoded images with the lesson's others."""
        pipeline = Pipeline(params, impl, cache=True)
        pipeline.image_cache = self._image_cache
        return pipeline

    def _list_report_notes(self, *notes: str) -> tuple[str, ...]:
        """Return `notes`, followed by which exercises were substituted."""
        return tuple(filter(None, [*notes, str(self._provenance)]))

    @property
    def _taught_exercises(self) -> list[str]:
        """The exercises of this lesson and of all before it."""
        return [name for name, entry in self.course.exercises.items() if entry.lesson <= self.name]

    def _create_progress_bar(self, total: int | None, label: str) -> ProgressBar:
        return ProgressBar(total, label, self._find_looping_exercise)

    def _find_looping_exercise(self) -> Exercise | None:
        is_open = hasattr(self, "_submission")  # The data set is loaded first.
        return self._submission.find_looping_exercise() if is_open else None

    def _use_progress_bar(self) -> AbstractContextManager[None]:
        if not self._notebook_progress:
            return nullcontext()
        return use_progress_bar(self._create_progress_bar)

    def _register_progress_hooks(self) -> None:
        """Use the lesson's bar during each later cell, also in `BagOfWords`, `run` and figures."""
        stack = ExitStack()

        def start_cell(*_: object) -> None:
            stack.enter_context(self._use_progress_bar())

        def end_cell(*_: object) -> None:
            with suppress(ValueError):  # A cell with `await` ran in a context that has ended.
                stack.close()

        if shell := get_ipython():
            shell.events.register("pre_run_cell", start_cell)
            shell.events.register("post_run_cell", end_cell)

    def _create_banner(self, sizes: str, *more_lines: str) -> Callout:
        *real_names, synthetic_name = self.dataset_names
        lines = [
            f"Data: {format_dataset_title(self.data)}, {sizes} of {len(self.classes)} classes."
        ]
        if self.data == synthetic_name and synthetic_name not in real_names:
            lines.append("For real photographs, run `lesson.fetch_data()`, then this cell.")
        lines += more_lines
        failing = self._submission.select_failing(self._taught_exercises)
        lines.append(f"Code: {self._describe_code(failing)}")
        return Callout("notice" if failing else "info", *lines)

    def _describe_code(self, failing: list[str]) -> str:
        if not failing:
            return f"All of it is from `{self._submission.directory.name}/`, and passes its checks."
        if self.course.reference_directory:
            return f"Until yours pass, the reference stands in for {format_code_list(failing)}."
        text = f"Still to pass: {format_code_list(failing)}."
        *real_names, synthetic_name = self.dataset_names
        precomputed = self.course.precomputed
        if (
            self.data in real_names
            and self.data not in precomputed
            and synthetic_name in precomputed
        ):
            text += f' To go on from stored results meanwhile, add `data="{synthetic_name}"` above.'
        return text
