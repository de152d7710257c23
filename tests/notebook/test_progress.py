"""The notebooks' progress bar, and the advice under it."""

import sys
import time

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from scenewords.notebook import Lesson
from scenewords.notebook.display import progress
from scenewords.notebook.display.progress import ProgressBar
from scenewords.utils.progress import create_progress_bar
from tests.support.course import EXERCISES

SLOW_LOOP = "for _ in range(len(a) == 77): __import__('time').sleep(0.4)"
SLOW_CALL = "__import__('time').sleep(0.4 if len(a) == 77 else 0)"


@pytest.fixture
def bar_labels(monkeypatch):
    """The label of each notebook progress bar that is started."""
    labels = []
    start_bar = ProgressBar.__enter__

    def record_label(bar):
        labels.append(repr(bar.create_callout(0)).partition(":")[0])
        return start_bar(bar)

    monkeypatch.setattr(ProgressBar, "__enter__", record_label)
    return labels


@pytest.fixture
def shell(monkeypatch):
    """An IPython shell that lessons take for their notebook's."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # The shell replaces it.
    shell = InteractiveShell(config=Config(HistoryManager={"enabled": False}))
    monkeypatch.setattr("scenewords.notebook.lessons.base.get_ipython", lambda: shell)
    return shell


def get_advice(name):
    bar = ProgressBar(None, "working", find_exercise=lambda: EXERCISES.get(name))
    for _ in range(9):
        bar.record_sample()
    return repr(bar.create_callout(elapsed_seconds=30))


@pytest.mark.parametrize("name", ["floating_search", "train_one_vs_all", "local_kmeans", "kmeans"])
def test_advice_does_not_suggest_vectorising_a_necessary_loop(name):
    advice = get_advice(name)
    assert f"your `{name}`" in advice
    assert "NumPy" not in advice


def test_advice_suggests_vectorising_other_loops():
    assert "NumPy" in get_advice("squared_distances")


@pytest.mark.parametrize("name", ["kmeans", "squared_distances"])
def test_advice_in_a_widget_names_a_command_instead_of_a_cell(name):
    assert f'`lesson.hint("{name}", 3)`' in get_advice(name)
    with progress.redirect_progress(lambda callout: None):
        advice = get_advice(name)
    assert f"`scenewords hint {name} 3`" in advice
    assert "lesson" not in advice


def test_subset_advice_covers_a_lesson_that_has_a_subset_already():
    assert "`per_class`, lower it" in get_advice(None)


def test_subset_is_suggested_when_the_estimate_exceeds_a_minute():
    bar = ProgressBar(1000, "encoding")
    bar.update(100)
    assert "per_class=10" not in repr(bar.create_callout(elapsed_seconds=5))
    assert "63 s" in repr(bar.create_callout(elapsed_seconds=7))
    assert "per_class=10" in repr(bar.create_callout(elapsed_seconds=7))


def test_slow_loop_in_a_cell_suggests_a_subset(workspace, monkeypatch, capsys):
    lesson = Lesson("02_histograms", per_class=3)
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0.01)
    monkeypatch.setattr(progress, "REFRESH_SECONDS", 0.01)
    monkeypatch.setattr(progress, "SLOW_SECONDS", 0.1)
    for _ in lesson.progress(lesson.train):
        time.sleep(0.01)
    assert "per_class=10" in capsys.readouterr().out
    assert len(lesson.train) == 30
    assert "at most 3 images" in lesson.format_caption()


@pytest.mark.parametrize(("statement", "is_named"), [(SLOW_LOOP, True), (SLOW_CALL, False)])
def test_slow_student_function_is_named_if_it_loops(
    install_solutions, monkeypatch, capsys, statement, is_named
):
    header = "def squared_distances(a, b, solved=squared_distances):"
    install_solutions(vocabulary=f"{header}\n    {statement}\n    return solved(a, b)")
    lesson = Lesson("00_start")
    points = np.zeros((77, 1))
    monkeypatch.setattr(progress, "DELAY_SECONDS", 0.01)
    monkeypatch.setattr(progress, "REFRESH_SECONDS", 0.01)
    monkeypatch.setattr(progress, "HOTSPOT_SECONDS", 0.2)
    lesson.code.knn_predict(points, np.zeros(77, int), points, k=1)
    last_line = capsys.readouterr().out.strip().splitlines()[-1]
    assert ("your `squared_distances`" in last_line) == is_named


@pytest.mark.slow
def test_lesson_shows_its_bar_while_rendering_and_encoding(
    workspace, bar_labels, monkeypatch, tmp_path
):
    monkeypatch.setenv("SCENEWORDS_CACHE", str(tmp_path / "empty cache"))
    lesson = Lesson("02_histograms", per_class=2)
    assert any("sample" in label for label in bar_labels)
    bar_labels.clear()
    lesson.histograms(lesson.train, np.eye(3, 128))
    assert bar_labels
    with create_progress_bar(1, "outside the lesson") as bar:
        assert not isinstance(bar, ProgressBar)


def test_lesson_can_keep_the_terminal_bar(workspace, bar_labels):
    lesson = Lesson("02_histograms", per_class=2, notebook_progress=False)
    bar_labels.clear()
    lesson.histograms(lesson.train, np.eye(4, 128))
    assert not bar_labels


def test_toolkit_calls_in_a_cell_show_the_notebook_bar(workspace, shell, bar_labels):
    shell.user_ns["lesson"] = Lesson("00_start", per_class=2)
    bar_labels.clear()
    cell = "import scenewords; scenewords.BagOfWords().set_params(words=4).fit(list(lesson.train))"
    shell.run_cell(cell).raise_error()
    assert bar_labels
    with create_progress_bar(1, "between cells") as bar:
        assert not isinstance(bar, ProgressBar)
