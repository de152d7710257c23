"""The explorers of lessons 08 and 09."""

from functools import partial

from scenewords.notebook import draw
from scenewords.notebook.draw.keypoints import SELECTABLE_KEYPOINT_COUNT
from scenewords.notebook.explore.controls import (
    Explorer,
    create_dropdown,
    create_int_slider,
    create_selection_slider,
)
from scenewords.notebook.lessons.landmarks import LandmarkLesson
from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.vision.descriptors.sparse_sift import sparse_sift
from scenewords.vision.images.channels import to_grey
from scenewords.vision.studies.landmarks import FoldAssignments


def weights(lesson: LandmarkLesson, image: Array, words: Floats) -> Explorer:
    """Change J and σ², and see the soft-assignment weights of one descriptor."""
    variances = [500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 200_000]
    controls = {
        "keypoint": create_int_slider("keypoint", 0, SELECTABLE_KEYPOINT_COUNT - 1, value=0),
        "J": create_int_slider("J", 1, 10, value=5),
        "sigma2": create_selection_slider("σ²", variances, value=5000),
    }
    draw_figure = partial(draw.weights, lesson, image, words, features=sparse_sift(to_grey(image)))
    return Explorer("weights", draw_figure, controls)


def kept(
    lesson: LandmarkLesson, fold: FoldAssignments, means: Floats, variances: Floats
) -> Explorer:
    """See where the words that the variance filter selects for a class occur in its images."""
    fractions = [0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.6, 1]
    controls = {
        "name": create_dropdown("class", lesson.classes),
        "share": create_selection_slider("fraction", fractions, value=0.1),
        "relative": create_dropdown("rule", [("relative", True), ("literal", False)]),
        "first": create_int_slider("images", 0, 3, value=0),
    }
    return Explorer("kept", partial(draw.kept, lesson, fold, means, variances), controls)


def threshold(lesson: LandmarkLesson, labels: Indices, scores: Floats) -> Explorer:
    """Move a threshold along a class's ROC curve."""
    controls = {
        "name": create_dropdown("class", lesson.classes),
        "accepted": create_int_slider("accepted", 1, len(labels), value=min(20, len(labels))),
    }
    return Explorer("threshold", partial(draw.threshold, lesson, labels, scores), controls)
