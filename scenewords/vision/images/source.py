"""A lazily decoded image, identified by the hash of its contents."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from scenewords.utils.arrays import Array
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.images.decoding import apply_orientation
from scenewords.vision.images.reading import (
    MAX_SIDE,
    convert_array,
    convert_pillow_image,
    decode_image,
    read_file,
)

type ImageLike = ImageSource | str | PathLike[str] | Array | Image.Image


@dataclass(frozen=True, eq=False)
class ImageSource:
    """A file, a file's contents, an array or a Pillow image, with a hash for cache keys."""

    name: str
    source: Path | bytes | Array | Image.Image = field(repr=False)
    file_digest: str = ""

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the contents. It is lazy, so that video frames are never hashed."""
        if isinstance(self.source, Path):
            return self.file_digest
        if isinstance(self.source, bytes):
            return sha256(self.source).hexdigest()
        if isinstance(self.source, Image.Image):
            image = self.source
            colour_metadata = [image.info.get(key) for key in ("icc_profile", "transparency")]
            header = f"{image.size}{image.mode}{image.getpalette('RGBA')}{colour_metadata}"
        else:
            header = f"{self.source.shape}{self.source.dtype}"
        return sha256(header.encode() + self.source.tobytes()).hexdigest()

    @classmethod
    def from_image(cls, image: ImageLike, name: str = "The image") -> ImageSource:
        """Wrap a path, an array or a Pillow image. `name` identifies it if it has no path."""
        if isinstance(image, ImageSource):
            return image
        if isinstance(image, str | PathLike):
            path = image if isinstance(image, Path) else Path(image)
            return cls(str(path), path.absolute(), sha256(read_file(path)).hexdigest())
        if isinstance(image, Image.Image):
            return cls(name, apply_orientation(image).copy())  # The caller may close or seek it.
        return cls(name, np.asarray(image))

    def read(self, max_side: int = MAX_SIDE, colour: bool = False) -> Array:
        """Return the image as a grey array, of uint8 or float32.

        With `colour`, an image that has colour is a (height, width, 3) uint8 RGB array instead.
        """
        if isinstance(self.source, Image.Image):
            return convert_pillow_image(self.source, self.name, max_side, colour)
        if isinstance(self.source, bytes):
            return decode_image(self.source, self.name, max_side, colour)
        if not isinstance(self.source, Path):
            return convert_array(self.source, self.name, max_side, colour)
        contents = read_file(self.source)
        if sha256(contents).hexdigest() != self.digest:  # The cache key would be stale.
            raise ScenewordsError(f"{self.name} has changed since it was listed. Run again.")
        return decode_image(contents, self.name, max_side, colour)


def to_image_sources(images: Iterable[ImageLike]) -> list[ImageSource]:
    """Wrap each of a list of paths or images."""
    if _is_single_image(images):
        raise ScenewordsError("Expected a list of images or paths. Put a single one in a list.")
    image_sources = [
        ImageSource.from_image(image, f"Image {index}") for index, image in enumerate(images)
    ]
    if not image_sources:
        raise ScenewordsError("The list of images is empty.")
    return image_sources


def _is_single_image(value: object) -> bool:
    if isinstance(value, str | PathLike | Image.Image):
        return True
    shape: tuple[int, ...] = getattr(value, "shape", ())
    # A 3-D array is a stack of grey images, unless its last axis is as short as a channel axis.
    return len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))
