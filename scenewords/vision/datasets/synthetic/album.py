"""A small synthetic photo album, with the defects that data set validation must find."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter
from pillow_heif import register_heif_opener

from scenewords.vision.datasets.synthetic.canvas import RenderTask
from scenewords.vision.datasets.synthetic.scenes import render_scene

CLASSES = ("coast", "forest", "office", "street")
IMAGES_PER_CLASS = 22
# The chroma (Cb, Cr) of each class's shadows and highlights, as offsets from grey.
CHROMA_BY_CLASS = {
    "coast": ((32, -28), (-4, 0)),
    "forest": ((-18, -20), (-28, -6)),
    "office": ((-16, 18), (-8, 5)),
    "street": ((-6, 12), (14, -9)),
    "mountain": ((-6, 2), (16, -12)),
}
CHROMA_NOISE = 9  # Its standard deviation between images, as from the white balance.
TRUNCATED_JPEG = b"\xff\xd8\xff\xe0 and then the battery died"


def plan_album(directory: Path) -> Iterator[RenderTask]:
    """Yield the album's images, and write its one corrupt file."""
    register_heif_opener()
    for name in CLASSES:
        for index in range(IMAGES_PER_CLASS):
            suffix = "HEIC" if index == 0 else "jpg"
            path = directory / name / f"IMG_{index:04}.{suffix}"
            yield path, partial(_render_snapshot, name, index)

    # An exact copy, a resized copy, a copy with another label, and a class that is too small.
    yield directory / "coast/IMG_0003 copy.jpg", partial(_render_snapshot, "coast", 3)
    yield directory / "street/sent by chat.jpg", _render_resized_copy
    yield directory / "forest/IMG_0107.jpg", partial(_render_snapshot, "office", 7)
    for index in range(2):
        path = directory / f"mountain/IMG_{index:04}.jpg"
        yield path, partial(_render_snapshot, "mountain", index)

    (directory / "office").mkdir(parents=True, exist_ok=True)
    (directory / "office/IMG_0099.jpg").write_bytes(TRUNCATED_JPEG)


def _render_resized_copy() -> Image.Image:
    return _render_snapshot("street", 5).resize((180, 180))


def _add_colour(grey: Image.Image, name: str, index: int) -> Image.Image:
    """Return an RGB image whose luma is `grey`, and whose chroma depends on the grey level."""
    rng = np.random.default_rng([index, 1, *name.encode()])
    shadow, highlight = 128 + rng.normal(CHROMA_BY_CLASS[name], CHROMA_NOISE)
    lookup_tables = np.linspace(shadow, highlight, 256).round().astype(int).T
    chroma_planes = [grey.point(table.tolist()) for table in lookup_tables]
    return Image.merge("YCbCr", [grey, *chroma_planes]).convert("RGB")


def _render_snapshot(name: str, index: int) -> Image.Image:
    """Render a scene. Every fourth is rotated, cropped and blurred, to cause misclassifications."""
    image = _add_colour(render_scene(name, index), name, index)
    if index % 4:
        return image
    rng = np.random.default_rng([index, *name.encode()])
    side = image.width * rng.uniform(0.2, 0.35)
    left, top = image.width / 2 - side * rng.random(2)
    rotated = image.rotate(rng.uniform(-60, 60), Image.Resampling.BILINEAR)
    cropped = rotated.resize(image.size, box=(left, top, left + side, top + side))
    return cropped.filter(ImageFilter.GaussianBlur(rng.uniform(0, 3)))
