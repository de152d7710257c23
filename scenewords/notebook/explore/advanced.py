"""The explorers of lessons 10 and 11."""

from functools import partial

from scenewords.notebook import draw
from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.notebook.explore.controls import (
    Explorer,
    create_dropdown,
    create_image_dropdown,
    create_int_slider,
    create_selection_slider,
)
from scenewords.notebook.explore.photograph_input import PhotographInput
from scenewords.notebook.lessons.corruptions import CORRUPTIONS
from scenewords.notebook.lessons.image_set import Images
from scenewords.notebook.lessons.project import ProjectLesson
from scenewords.notebook.lessons.recipe_comparison import LadderLesson
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.images.source import ImageSource
from scenewords.vision.pipeline.model import Predictor
from scenewords.vision.studies.recipe_comparison import RecipeComparison


def spoilt(lesson: LadderLesson, ladder: RecipeComparison, images: Images) -> Explorer:
    """Blur, rotate, shuffle or darken an image, and see which recipes misclassify it."""
    amounts = [tenths / 10 for tenths in range(11)]
    controls = {
        "image": create_image_dropdown([lesson.classes[label] for label in images.labels]),
        "change": create_dropdown("change", list(CORRUPTIONS)),
        "amount": create_selection_slider("amount", amounts, value=0.5),
    }
    return Explorer("spoilt", partial(draw.spoilt, lesson, ladder, images), controls)


def why(lesson: ProjectLesson, recogniser: Predictor, images: Images) -> Explorer:
    """Upload an image, or select one of `images`, and see the occlusion map of its prediction."""
    sources = images.image_sources
    paths = [images.dataset.get_relative_path(row) for row in images.rows]
    dropdown = create_image_dropdown(paths)

    def add_image(source: ImageSource) -> None:
        sources.append(source)
        with explorer.suspend_redraws():
            dropdown.options += ((source.name, len(sources) - 1),)
        explorer.select_values({"picture": len(sources) - 1})

    def show_upload_error(message: str) -> None:
        with explorer.suspend_redraws():
            dropdown.value = None
        explorer.show_error(message)

    def draw_figure(picture: int | None, cells: int) -> CaptionedFigure:
        if picture is None:
            raise ScenewordsError("Select an image from the menu, or choose a photograph.")
        return draw.why(lesson, recogniser, sources[picture], cells)

    controls = {"picture": dropdown, "cells": create_int_slider("cells", 2, 10, value=6)}
    explorer = Explorer("why", draw_figure, controls)
    explorer.control_row.children += (PhotographInput(add_image, show_upload_error),)
    return explorer
