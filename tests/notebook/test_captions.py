"""In a kernel, a caption names exactly the substituted exercises that its figure depends on."""

import re

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from tests.support.paths import SOLUTIONS

pytestmark = pytest.mark.slow

SETUP = """
from pathlib import Path
import numpy as np
from scenewords.notebook import Lesson, draw, explore
from scenewords.notebook.explore.controls import Explorer, create_int_slider

lesson = Lesson("02_histograms", per_class=2)
my = lesson.code
points = np.random.default_rng(0).normal(size=(30, 2))

def plot_values(values):
    return draw.bars(lesson, {"sum": float(np.sum(values))}, "Sum", percent=False)
"""
HISTOGRAM = "my.word_histogram(np.array([0, 1]), 2)"
DISTANCES = "my.squared_distances(points, points)"
BOTH = "squared_distances, word_histogram"

# Each cell's source, and the exercises in its figure's caption. None if it has no figure.
DATA_FLOW_CELLS = [
    (f"histogram = {HISTOGRAM}\ndistances = {DISTANCES}\nplot_values(histogram)", "word_histogram"),
    ("plot_values(points)", ""),
    ("doubled = 2 * distances", None),
    ("plot_values(doubled)", "squared_distances"),
    ("plot_values(doubled[0, :2] + histogram)", BOTH),
    ("doubled = points\nplot_values(doubled)", ""),
    ("def read_global():\n    return value", None),
    (
        "value = histogram\nreaders = {'a': read_global}\nplot_values(readers['a']())",
        "word_histogram",
    ),
    ("value = points\nplot_values(read_global())", ""),
    ("curves = {'a': []}\nfor curve in curves.values():\n    curve.append(histogram)", None),
    ("plot_values(curves['a'])", "word_histogram"),
    ("total = histogram", None),
    ("for _ in range(2):\n    total = distances\n    result = total + 1", None),
    ("plot_values(result)", "squared_distances"),
    (
        "value = histogram\nif len(points) == 0:\n    value = points\nplot_values(value)",
        "word_histogram",
    ),
    ("value = int(histogram.sum())\nvalue = 1\nplot_values(value)", ""),
    ("base = np.zeros(2)\nview = base[:]\nview += histogram\nplot_values(base)", BOTH),
    ("%%time\ntimed = histogram + 1", None),
    ("plot_values(timed)", BOTH),
    (f"from functools import cache\n@cache\ndef get_cached():\n    return {HISTOGRAM}", None),
    ("get_cached();", None),
    ("plot_values(get_cached())", BOTH),
    ("rng = np.random.default_rng(0)\nmy.kmeans(points, 2, rng)\nplot_values(rng.random())", ""),
    ("draw.residuals(lesson, points[:2], points)", "nearest_words, vlad"),
    ("draw.roc(lesson, np.arange(20) % 10, {'a': np.eye(20)})", "roc_curve, area_under_curve"),
    ("draw.threshold(lesson, np.arange(20) % 10, np.eye(20), 'coast')", "roc_curve"),
]


def assert_captions(cells, workspace):
    notebook = new_notebook(cells=[new_code_cell(source) for source, _ in [(SETUP, None), *cells]])
    NotebookClient(notebook, resources={"metadata": {"path": workspace / "notebooks"}}).execute()
    actual = []
    for cell in notebook.cells[1:]:
        images = [output.get("metadata", {}).get("image/png") for output in cell.outputs]
        alt_text = "".join(image["alt"] for image in images if image)
        names = "".join(re.findall(r"stood in for (.*)\.", alt_text))
        actual.append((cell.source, names if alt_text else None))
    assert actual == cells


def test_caption_follows_the_data_flow(workspace):
    assert_captions(DATA_FLOW_CELLS, workspace)


def test_caption_names_the_reference_until_its_values_are_recomputed(workspace):
    solution = (SOLUTIONS / "histograms.py").read_bytes()
    cells = [
        (f"histogram = {HISTOGRAM}", None),
        (f"Path('../starter/histograms.py').write_bytes({solution!r})", None),
        (f"plot_values({HISTOGRAM})", ""),
        ("plot_values(histogram)", "word_histogram"),
        (SETUP, None),
        ("plot_values(histogram)", "word_histogram"),
        (f"histogram = {HISTOGRAM}\nplot_values(histogram)", ""),
    ]
    assert_captions(cells, workspace)


def test_explorer_caption_names_its_inputs_and_its_own_calls(workspace):
    create_explorer = f"""
figures = []
def draw_figure(index):
    if index == 1:
        {DISTANCES}
    figures.append(plot_values(histogram))
    return figures[-1]

slider = create_int_slider("index", 0, 2, value=0)
explorer = Explorer("test", draw_figure, {{"index": slider}})
"""
    # Like an event from the browser, this hook runs outside any statement.
    register_hook = "get_ipython().events.register('post_run_cell', lambda _: move_slider())"
    cells = [
        (f"histogram = {HISTOGRAM}", None),
        (create_explorer, None),
        ("my.tiny_image(np.eye(4), 2);", None),
        ("def move_slider():\n    slider.value += 1", None),
        (register_hook, None),
        ("figures[1]", BOTH),
        ("figures[2]", "word_histogram"),
    ]
    assert_captions(cells, workspace)
