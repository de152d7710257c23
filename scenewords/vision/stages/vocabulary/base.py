"""The interface of a vocabulary stage, and the sampling of descriptors that it is fitted to."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import ClassVar, NamedTuple

import numpy as np

from scenewords.utils.arrays import Arrays, Floats, Indices
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.stages.base import Shapes, Stage
from scenewords.vision.stages.descriptor.base import ImageDescriptors

SAMPLE_DESCRIPTORS = "vocabulary.sample_descriptors"
MIN_SAMPLES_PER_IMAGE = 300  # When the total is limited, fewer images are described instead.

# Reduces one image's descriptors to an array. The second argument is the image's index.
DescriptorReducer = Callable[[ImageDescriptors, int], Floats]


class TooFewDescriptorsError(ScenewordsError):
    """The setting named `setting` asks for `count` clusters, but there are `n_points` points."""

    def __init__(self, setting: str, count: int, n_points: int) -> None:
        super().__init__(setting, count, n_points)  # Makes it picklable, for a compute cluster.
        self.setting = setting
        self.count = count
        self.n_points = n_points

    def __str__(self) -> str:
        return (
            f"Cannot make {self.count:,} {self.setting} from {self.n_points:,} sampled "
            f"descriptors. Lower the setting '{self.setting}', raise 'per_image', or add images."
        )


class TrainingSet(NamedTuple):
    """The training images, for a vocabulary that needs more than a sample of their descriptors."""

    labels: Indices | None  # None unless the stage sets `reads_labels`.
    groups: Indices
    reduce_images: Callable[
        [Indices, DescriptorReducer], list[Floats]
    ]  # Reduces the images at these indices.


@dataclass(frozen=True)
class Vocabulary(Stage, ABC):
    """Learns `words` visual words from a sample of the training images' descriptors.

    To add a vocabulary, subclass this, implement `fit`, and register the class in `VOCABULARIES`
    in this package's `__init__.py`. If a model must store more than "words", override
    `get_array_shapes` too. `Stage` explains settings and `calls`.
    """

    words: int
    per_image: int
    seed: int
    calls: ClassVar[tuple[str, ...]] = (SAMPLE_DESCRIPTORS,)
    reads_labels: ClassVar[bool] = False  # Whether `fit` is supervised.
    max_sample_count: ClassVar[int] = 10**6  # Over all images. It bounds memory.

    @abstractmethod
    def fit(self, points: Floats, training_set: TrainingSet) -> Arrays:
        """Fit to `points`, the stacked results of `sample`. The result is cached."""

    def select_model_arrays(self, fitted: Arrays) -> Arrays:
        """Return the arrays that a model stores, given the result of `fit`.

        They must include "words", of shape (words, descriptor_length).
        """
        return fitted

    def get_array_shapes(self, descriptor_length: int) -> Shapes:
        """Return the shapes of the arrays that `select_model_arrays` returns."""
        return {"words": (self.words, descriptor_length)}

    def select_sampled_images(self, n_images: int) -> Indices:
        """Return the sorted indices of the images to sample: all, unless fewer fill the sample."""
        required_count = ceil(self.max_sample_count / min(self.per_image, MIN_SAMPLES_PER_IMAGE))
        indices = np.random.default_rng([self.seed, 2]).permutation(n_images)
        return np.sort(indices[:required_count])

    def get_sample_count(self, n_images: int) -> int:
        """Return the number of descriptors to sample from each of `n_images` images."""
        return max(1, min(self.per_image, self.max_sample_count // n_images))

    def sample_descriptors(self, image: ImageDescriptors, index: int, count: int) -> Floats:
        """Sample at most `count` points from the image at `index`.

        Each image has its own generator, so the result does not depend on thread scheduling.
        """
        rng = np.random.default_rng([self.seed, 1, index])
        points = self._get_points(image)
        shape = (min(count, len(points)), points.shape[1])
        sampled = self.impl.call_for_array(SAMPLE_DESCRIPTORS, [points], count, rng, shape=shape)
        # `astype` copies. A view would keep all of the image's descriptors in memory.
        return sampled.astype(np.float32, order="C")

    def _get_points(self, image: ImageDescriptors) -> Floats:
        """Return the rows that `sample` draws from."""
        return image.descriptors


def require_point_count(points: Floats, cluster_count: int, setting: str) -> None:
    """Raise if there are fewer points than `cluster_count`, which is the value of `setting`."""
    if len(points) < cluster_count:
        raise TooFewDescriptorsError(setting, cluster_count, len(points))
