"""The interface of a descriptor stage, and the resizing that precedes every descriptor."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from math import inf, sqrt
from typing import ClassVar, Literal

import numpy as np

from scenewords.utils.arrays import Array, Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.images.reading import resize_image
from scenewords.vision.images.source import ImageSource
from scenewords.vision.stages.base import GLOBAL_DESCRIPTOR, LOCAL_DESCRIPTORS, Stage

SIFT_NORM = 512
SCALE_TOLERANCE = 1.15  # An image within this factor of `image_size` is not resampled.


@dataclass(frozen=True)
class Descriptor(Stage, ABC):
    """Computes descriptors from a greyscale image, or from an RGB one if `reads_colour`.

    To add a descriptor:

    1. Subclass `GlobalDescriptor` (one vector for the image, as in `global_features.py`) or
       `LocalDescriptor` (one for each patch, as in `sift.py`).
    2. Define `min_image_side` and `length`, as constants or properties, and implement `apply`.
       A local
       descriptor also needs `compute_frames`, and `norm` unless its scale is SIFT's.
    3. Register the class in `DESCRIPTORS`, in this package's `__init__.py`.

    ``--set descriptor=NAME`` then works, and the tests in `tests/vision/stages/` cover it.
    `Stage` explains settings and `calls`.
    """

    max_side: int
    image_size: int | Literal["auto"]  # "auto" until training measures it.
    shrink: int
    output_type: ClassVar[str]
    is_costly: ClassVar[bool] = False  # If so, they are cached, and must be exact in float16.
    max_scale: ClassVar[float] = inf  # The largest factor by which an image is enlarged.

    @property
    @abstractmethod
    def min_image_side(self) -> int:
        """The side, in pixels, of the smallest image that `apply` accepts."""

    @property
    @abstractmethod
    def length(self) -> int:
        """The number of values in a descriptor."""

    @property
    def reads_colour(self) -> bool:
        """Whether `apply` and `compute_frames` accept RGB images as well as grey ones."""
        return False

    @property
    def norm(self) -> float:
        """The L2 norm of a typical descriptor. Soft assignment scales `sigma2` by its square."""
        return SIFT_NORM

    @abstractmethod
    def apply(self, image: Array) -> Floats:
        """Return (n_descriptors, length) float32 descriptors.

        `image` has shape (height, width) and grey levels from 0 to 255, as integers or floats.
        If `reads_colour`, an image that has colour has shape (height, width, 3) instead.
        """

    @abstractmethod
    def compute_frames(self, image: Array) -> Floats:
        """Return (n_descriptors, 3): the centre (y, x) and side of each one's patch, in pixels."""

    def compute_positions(self, image: Array) -> Floats:
        """Return (n_descriptors, 2): each centre (y, x) as fractions of the image's sides."""
        return self.compute_frames(image)[:, :2] / image.shape[:2]

    def read_image(self, source: ImageSource) -> Array:
        """Decode `source` to the input of `apply`, at the scale of the training images."""
        return self._read_resampled(source, self.reads_colour)

    def get_reading_key(self) -> object:
        """Return everything, other than the source, on which `read_image` depends."""
        sizes = self.max_side, self.image_size, self.shrink, self.max_scale, self.min_image_side
        return sizes, self.reads_colour

    def read_image_for_display(self, source: ImageSource) -> tuple[Array, Array]:
        """Return the result of `read_image`, and the image at that size with any colour it has."""
        displayed = self._read_resampled(source, colour=True)
        if self.reads_colour or displayed.ndim == 2:
            return displayed, displayed
        return self.read_image(source), displayed

    def _read_resampled(self, source: ImageSource, colour: bool) -> Array:
        image = source.read(self.max_side, colour)
        self._require_min_size(image, source.name)
        scale = self._compute_scale(image)
        if scale != 1:
            image = resize_image(image, scale)
            self._require_min_size(image, source.name)
        return image if self.shrink == 1 else compute_block_means(image, self.shrink)

    def _compute_scale(self, image: Array) -> float:
        """Return the factor that gives `image` the area ``image_size**2``, or 1 if it is close."""
        if self.image_size == "auto" or self.image_size == 0:
            return 1
        height, width = image.shape[:2]
        scale = min(
            self.image_size / sqrt(height * width),
            self.max_side / max(height, width),
            self.max_scale,
        )
        return 1 if 1 / SCALE_TOLERANCE <= scale <= SCALE_TOLERANCE else scale

    def _require_min_size(self, image: Array, name: str) -> None:
        height, width = image.shape[:2]
        min_side = self.min_image_side * self.shrink
        if min(height, width) < min_side:
            raise ScenewordsError(
                f"{name} is too small: it is read as {width} x {height} pixels, and "
                f"one descriptor needs {min_side} x {min_side}."
            )


class LocalDescriptor(Descriptor):
    """One descriptor for each patch. A vocabulary and an encoding make a feature vector of them."""

    output_type = LOCAL_DESCRIPTORS


class GlobalDescriptor(Descriptor):
    """One descriptor, which is the image's feature vector: `apply` returns shape (1, length)."""

    output_type = GLOBAL_DESCRIPTOR

    def compute_frames(self, image: Array) -> Floats:
        height, width = image.shape[:2]
        return np.array([[(height - 1) / 2, (width - 1) / 2, max(height, width)]])


class ImageDescriptors:
    """The descriptors of one image. Their positions are computed on first use."""

    def __init__(self, stage: Descriptor, image: Array, cached: Floats | None = None) -> None:
        self._stage = stage
        self._image = image
        self.descriptors = stage.apply(image) if cached is None else cached
        self.norm = stage.norm

    @classmethod
    def from_arrays(cls, descriptors: Floats, positions: Floats, norm: float) -> ImageDescriptors:
        """Wrap descriptors and positions that are already computed."""
        instance = cls.__new__(cls)
        instance.descriptors = descriptors
        instance.positions = positions
        instance.norm = norm
        return instance

    @cached_property
    def positions(self) -> Floats:
        """Each descriptor's (y, x), in [0, 1)."""
        return self._stage.compute_positions(self._image).clip(0, 0.9999)

    def select(self, mask: Array) -> ImageDescriptors:
        """Return the descriptors for which the boolean `mask` is true."""
        return self.from_arrays(self.descriptors[mask], self.positions[mask], self.norm)


def compute_block_means(image: Array, side: int) -> Floats:
    """Average blocks of `side` x `side` pixels. Incomplete blocks at the edges are dropped."""
    pixels = image.astype(np.float32, copy=False)
    row_sums = _sum_adjacent_rows(pixels, side)
    return _sum_adjacent_rows(row_sums.swapaxes(0, 1), side).swapaxes(0, 1) / side**2


def _sum_adjacent_rows(array: Floats, group_size: int) -> Floats:
    stop = len(array) // group_size * group_size
    sums = array[:stop:group_size]
    for offset in range(1, group_size):
        sums = sums + array[offset:stop:group_size]
    return sums
