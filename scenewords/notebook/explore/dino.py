"""The explorers of lesson 12."""

from collections.abc import Callable, Mapping
from functools import partial

import ipywidgets as widgets

from scenewords.notebook import draw
from scenewords.notebook.explore.controls import (
    Explorer,
    create_dropdown,
    create_int_slider,
    create_selection_slider,
)
from scenewords.notebook.lessons.dino import DescribedImages, DinoLesson
from scenewords.utils.arrays import Floats, Indices

C_VALUES = [0.1, 0.3, 1, 3, 10, 30]  # Larger values make the ten fits of a redraw slow.


def word_maps(
    lesson: DinoLesson, described: Mapping[str, DescribedImages], vocabularies: Mapping[str, Floats]
) -> Explorer:
    """See an image's words under each descriptor, and where the word of one patch recurs."""
    draw_figure = partial(draw.word_maps, lesson, described, vocabularies)
    return Explorer("word_maps", draw_figure, _create_image_controls(described))


def similar_patches(
    lesson: DinoLesson,
    queries: Mapping[str, DescribedImages],
    candidates: Mapping[str, DescribedImages],
) -> Explorer:
    """Click a patch of `queries`, and see the nearest ones of `candidates`, by descriptor."""
    draw_figure = partial(draw.similar_patches, lesson, queries, candidates)
    return Explorer("similar_patches", draw_figure, _create_image_controls(queries))


def learning_curves(
    lesson: DinoLesson, evaluators: Mapping[str, Callable[[Indices, float], float]]
) -> Explorer:
    """Resample the training images or change C, and see accuracy against their number."""
    controls = {
        "seed": create_int_slider("seed", 0, 9, value=0),
        "C": create_selection_slider("C", C_VALUES, value=10),
    }
    return Explorer("learning_curves", partial(draw.learning_curves, lesson, evaluators), controls)


def _create_image_controls(
    described: Mapping[str, DescribedImages],
) -> dict[str, widgets.ValueWidget]:
    """Return the control that selects one of the first two images of each class."""
    images = next(iter(described.values())).images
    options = [
        (f"{name} {number}", index)
        for name in images.dataset.classes
        for number, index in enumerate(images.where(name)[:2].tolist(), start=1)
    ]
    return {"image": create_dropdown("image", options)}
