"""Small synthetic colour data sets."""

import numpy as np
from PIL import Image

from scenewords.vision.datasets.synthetic import render_scene

TINTS = {"blue": (0.6, 0.8, 1.0), "green": (0.6, 0.95, 0.5), "red": (1.0, 0.65, 0.6)}


def write_tinted_scene(path, scene, index, tint):
    """Write a synthetic scene, with its channels multiplied by `tint`."""
    grey = np.asarray(render_scene(scene, index).resize((64, 64)))
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((grey[..., None] * tint).astype(np.uint8)).save(path)


def write_colour_classes(directory, per_class=12):
    """Write three classes that differ only in colour, and return `directory`."""
    for label, (name, tint) in enumerate(TINTS.items()):
        for index in range(per_class):
            path = directory / name / f"{name}{index}.png"
            write_tinted_scene(path, "forest", label * per_class + index, tint)
    return directory
