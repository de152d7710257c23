"""Keep decoded training images in memory, since they are read at least twice."""

from scenewords.utils.arrays import Array
from scenewords.vision.images.source import ImageSource
from scenewords.vision.stages.descriptor.base import Descriptor

MAX_BYTES = 160 * 10**6


class ImageCache:
    """Holds the first images that fit. If `is_shared`, it serves many pipelines, and keeps them."""

    def __init__(self, is_shared: bool = False) -> None:
        self._is_shared = is_shared
        self._images: dict[object, Array] = {}
        self._byte_count = 0

    def read_image(self, stage: Descriptor, source: ImageSource, retain: bool) -> Array:
        """Return ``stage.read_image(source)``. Store it only if `retain`."""
        key = source.digest, stage.get_reading_key()
        image = self._images.get(key)
        if image is None:
            image = stage.read_image(source)
            if retain and self._byte_count < MAX_BYTES:
                self._images[key] = image
                self._byte_count += image.nbytes
        return image

    def release_images(self) -> None:
        """Free the memory after a pipeline's last pass over the images."""
        if not self._is_shared:
            self._images = {}
            self._byte_count = 0
