"""The explorers of lessons 06 and 07."""

from collections.abc import Sequence
from functools import partial

import ipywidgets as widgets

from scenewords.notebook import draw
from scenewords.notebook.draw.searches import find_removal_steps
from scenewords.notebook.explore.controls import (
    Explorer,
    create_image_dropdown,
    create_int_slider,
    create_selection_slider,
)
from scenewords.notebook.lessons.clips import Clip
from scenewords.notebook.lessons.image_set import Images
from scenewords.notebook.lessons.infrared import Cost, InfraredLesson, Search
from scenewords.utils.arrays import Indices


def patch(lesson: InfraredLesson, images: Images) -> Explorer:
    """Click a patch of an image, and see its five grey-patch descriptors."""
    controls = {
        "image": create_image_dropdown(_format_image_names(images)),
        "size": create_int_slider("size", 3, 31, value=15),
    }
    return Explorer("patch", partial(draw.patch, lesson, images), controls)


def search(lesson: InfraredLesson, found: Search, images: Images) -> Explorer:
    """Step through the floating search `found`. The initial step is a removal, if there is one."""
    removals = find_removal_steps(found).tolist()
    initial_step = removals[len(removals) // 3] if removals else 0
    controls = {
        "step": create_int_slider("step", 0, len(found.path) - 1, value=initial_step),
        "image": create_image_dropdown(_format_image_names(images)),
    }
    return Explorer("search", partial(draw.search, lesson, found, images), controls)


def tradeoff(lesson: InfraredLesson, costs: Sequence[Cost]) -> Explorer:
    """Set a budget of latency and model size, and see the most accurate method within it."""
    latencies = [0.5, 1, 2, 3, 5, 10, 20, 30, 50, 100]
    model_sizes = [5, 10, 20, 50, 100, 200, 500, 1000]
    controls = {
        "milliseconds": create_selection_slider("ms a frame", latencies, value=5),
        "kilobytes": create_selection_slider("model, kB", model_sizes, value=100),
    }
    return Explorer("tradeoff", partial(draw.tradeoff, lesson, costs), controls)


def clip(lesson: InfraredLesson, clip: Clip, labels: Indices) -> Explorer:
    """Play a clip, with each frame's raw prediction from `labels` and its smoothed prediction."""
    last_frame = len(labels) - 1
    half_lives = [0.5, 1, 1.5, 2, 3, 5, 8, 13, 21]
    controls = {
        "frame": create_int_slider("frame", 0, last_frame, value=0),
        "half_life": create_selection_slider("half-life", half_lives, value=2),
    }
    explorer = Explorer("clip", partial(draw.clip, lesson, clip, labels), controls)
    player = widgets.Play(max=last_frame, interval=400)
    widgets.link((player, "value"), (controls["frame"], "value"))
    explorer.children = (player, *explorer.children)
    return explorer


def _format_image_names(images: Images) -> list[str]:
    classes = images.dataset.classes
    return [f"{index}: {classes[label]}" for index, label in enumerate(images.labels)]
