"""Data sets of many sizes, cropped from scenes15, on which nothing was tuned.

Crops of one photograph are near-duplicates, so accuracy on them is meaningless.
"""

from typing import NamedTuple

import numpy as np
from PIL import Image

from scenewords import load_dataset

TRANSPOSITIONS = list(Image.Transpose)


class Input(NamedTuple):
    image_count: int
    class_count: int  # Beyond 15, a rotated or mirrored scene category is a new class.
    size: tuple[int, int]
    crop_count: int = 1  # The least number of crops of each photograph that is used.
    is_colour: bool = False  # Synthetic: each channel is scaled by a random factor.


INPUTS = {
    "few": Input(30, 2, (256, 256)),
    "photos": Input(30, 2, (4032, 3024)),
    "usual": Input(4_500, 15, (256, 256)),
    "usual-copies": Input(4_500, 15, (256, 256), crop_count=10),
    "tenfold": Input(45_000, 15, (256, 256)),
    "thumbnails-2": Input(45_000, 2, (64, 64)),
    "thumbnails-100": Input(45_000, 100, (64, 64)),
    "colour-450": Input(450, 15, (256, 256), is_colour=True),
    "colour-4500": Input(4_500, 15, (256, 256), is_colour=True),
}


def write_input_directory(name, directory):
    """Write the input `name` into `directory`, with a subdirectory for each class."""
    image_count, class_count, size, crop_count, is_colour = INPUTS[name]
    mode = "RGB" if name == "photos" else "L"
    scenes = load_dataset("scenes15")
    paths = scenes.paths
    rng = np.random.default_rng(0)
    for label in range(class_count):
        class_directory = directory / f"class {label}"
        class_directory.mkdir(parents=True)
        class_size = image_count // class_count
        rows = np.flatnonzero(scenes.labels == label % 15)[: class_size // crop_count]
        for index, row in enumerate(np.resize(rows, class_size)):
            image = Image.open(paths[row]).transpose(TRANSPOSITIONS[label // 15])
            box = rng.uniform([0, 0, 0.8, 0.8], [0.2, 0.2, 1, 1]) * np.tile(image.size, 2)
            cropped = image.resize(size, Image.Resampling.BILINEAR, tuple(box))
            cropped = cropped.convert(mode)
            if is_colour:
                channels = np.atleast_3d(cropped) * rng.uniform(0.6, 1, 3)
                cropped = Image.fromarray(channels.astype(np.uint8))
            cropped.save(class_directory / f"{index}.jpg", quality=90)
