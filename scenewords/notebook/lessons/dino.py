"""Lesson 12: the pretrained network, and its descriptors beside SIFT's on the same images."""

from dataclasses import dataclass, field

import numpy as np

from scenewords.notebook.dispatch.blocked_cells import FETCH_WEIGHTS_HINT, MissingWeightsError
from scenewords.notebook.dispatch.dispatcher import list_called_exercises
from scenewords.notebook.lessons.base import show_progress
from scenewords.notebook.lessons.classic import Lesson
from scenewords.notebook.lessons.image_set import Images
from scenewords.utils.arrays import Array, Floats
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.descriptors.dino.forward import run_network
from scenewords.vision.descriptors.dino.network import Network, load_network, prepare_image
from scenewords.vision.descriptors.dino.weights import has_weights
from scenewords.vision.images.channels import to_rgb
from scenewords.vision.images.source import ImageSource
from scenewords.vision.stages.distances import compute_squared_distances
lazy from scenewords.vision.datasets.weights_download import fetch_weights

DEFAULT_PER_CLASS = 12
NETWORK_EXERCISES = ("extract_tokens", "apply_layer_norm", "compute_attention")


@dataclass(frozen=True, eq=False)
class DescribedImages:
    """The local descriptors of some images. Each list has an array for each image."""

    images: Images
    descriptors: list[Floats] = field(repr=False)
    frames: list[Floats] = field(repr=False)  # Each patch's (y, x, side), over the image's height.


class DinoLesson(Lesson):
    """Open lesson 12, on "scenes15" or "sample". See `BaseLesson` for the options.

    Each split has at most 12 images of a class, unless `per_class` raises or lowers that.
    """

    def fetch_weights(self) -> None:
        """Download the weights of DINOv2-small."""
        fetch_weights(mirrors=self.course.mirrors)

    def load_network(self) -> Network:
        """Return the pretrained layers. Without the weights, the calling cell shows a notice."""
        if not has_weights():
            raise MissingWeightsError
        return load_network()

    def prepare_image(self, image: Array) -> Floats:
        """Resize an image to about 256 patches, and standardise its three channels."""
        return prepare_image(image)

    def run_network(self, pixels: Floats) -> Floats:
        """Return the class token, then each patch's token. `pixels` is from `prepare_image`."""
        network = self.load_network()
        return run_network(self._dispatcher.resolve_exercises(*NETWORK_EXERCISES), network, pixels)

    def read_rgb_image(self, images: Images, index: int) -> Array:
        """Return ``images[index]`` with three channels, which are equal if it has no colour."""
        return to_rgb(images.read_colour(index)).astype(np.float32)

    @show_progress
    def describe_images(self, images: Images, **settings: object) -> DescribedImages:
        """Compute each image's descriptors on all cores. `settings` are as for --set."""
        unbound_pipeline = self._create_pipeline(settings, self._submission.implementation)
        if unbound_pipeline.params.descriptor == "dino":
            self.load_network()
        exercise_names = list_called_exercises([unbound_pipeline.descriptor])
        impl = self._dispatcher.resolve_exercises(*exercise_names)
        pipeline = self._bind_pipeline(unbound_pipeline.params, impl)

        def describe_source(source: ImageSource) -> tuple[Floats, Floats]:
            image = pipeline.descriptor.read_image(source)
            frames = pipeline.descriptor.compute_frames(image) / len(image)
            return pipeline.describe_image(image).descriptors, frames

        outputs = map_in_threads(describe_source, images.image_sources, "describing")
        return DescribedImages(
            images,
            descriptors=[descriptors for descriptors, _ in outputs],
            frames=[frames for _, frames in outputs],
        )

    def compute_distances(self, descriptor: Floats, described: DescribedImages) -> list[Floats]:
        """Return, for each image, the squared distances from `descriptor` to its descriptors."""
        impl = self._dispatcher.resolve_exercises("squared_distances")
        return [
            compute_squared_distances(impl, descriptor[None], rows)[0]
            for rows in described.descriptors
        ]

    def format_caption(self, data: str | None = None, uses_code: bool = True) -> str:
        title = f"{self.train.title} for training and {len(self.validation):,} for validation"
        return super().format_caption(data or title, uses_code)

    def _prepare_images(self, dataset: Dataset) -> list[str]:
        lines = super()._prepare_images(dataset)
        if not has_weights():
            lines.append(f"Weights: not here, but the exercises need none. {FETCH_WEIGHTS_HINT}")
        return lines

    def _select_subset(self, images: Images) -> Images:
        return images.first(DEFAULT_PER_CLASS if self.per_class is None else self.per_class)
