"""The explorers of lesson 13. Each takes one or more cases."""

from functools import partial

import ipywidgets as widgets

from scenewords.course.diagnosis.faults import TEST_COUNT, TRAIN_COUNT
from scenewords.course.diagnosis.pool import RecogniserCase
from scenewords.notebook import draw
from scenewords.notebook.draw.diagnosis import ROWS_PER_PAGE, SPLITS
from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.notebook.explore.controls import Explorer, create_dropdown, create_int_slider
from scenewords.notebook.lessons.diagnosis import DiagnosisLesson


def case_confusion(lesson: DiagnosisLesson, *cases: RecogniserCase) -> Explorer:
    """Compare the confusion matrices of the test and training images."""
    controls = {"case": _create_case_dropdown(cases), "split": create_dropdown("split", SPLITS)}
    return Explorer("case_confusion", partial(draw.case_confusion, lesson), controls)


def case_rows(lesson: DiagnosisLesson, *cases: RecogniserCase) -> Explorer:
    """Page through the images, with their labels and histograms."""
    row_slider = create_int_slider("first row", 0, TRAIN_COUNT - ROWS_PER_PAGE, value=0)
    controls = {
        "case": _create_case_dropdown(cases),
        "split": create_dropdown("split", SPLITS[::-1]),
        "first_row": row_slider,
    }

    def draw_figure(case: RecogniserCase, split: str, first_row: int) -> CaptionedFigure:
        row_slider.max = (TEST_COUNT if split == "test" else TRAIN_COUNT) - ROWS_PER_PAGE
        return draw.case_rows(lesson, case, split, min(first_row, row_slider.max))

    return Explorer("case_rows", draw_figure, controls)


def case_words(lesson: DiagnosisLesson, *cases: RecogniserCase) -> Explorer:
    """Compare how often each word occurs in the training and test images."""
    controls = {
        "case": _create_case_dropdown(cases),
        "class_name": create_dropdown("class", ["all", *lesson.classes]),
    }
    return Explorer("case_words", partial(draw.case_words, lesson), controls)


def case_weights(lesson: DiagnosisLesson, *cases: RecogniserCase) -> Explorer:
    """See the weights and the bias of each SVM."""
    controls = {"case": _create_case_dropdown(cases)}
    return Explorer("case_weights", partial(draw.case_weights, lesson), controls)


def _create_case_dropdown(cases: tuple[RecogniserCase, ...]) -> widgets.Dropdown:
    return create_dropdown("case", [(case.name, case) for case in cases])
