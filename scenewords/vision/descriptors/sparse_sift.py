"""Lowe's SIFT, by OpenCV: a descriptor at each difference-of-Gaussians keypoint."""

from hashlib import sha256
from threading import Lock

import numpy as np
lazy import cv2

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.images.reading import convert_array

MAX_CACHE_BYTES = 140 * 10**6  # About a million keypoints.
ENTRY_OVERHEAD_BYTES = 1000  # So that images without keypoints count towards the limit too.


class KeypointCache:
    """Frames and descriptors by the hash of their image. The oldest entries are evicted first."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._total_bytes = 0
        self._entries: dict[bytes, tuple[Floats, Array]] = {}
        self._lock = Lock()

    def get_keypoints(self, key: bytes) -> tuple[Floats, Array] | None:
        return self._entries.get(key)

    def add_keypoints(self, key: bytes, keypoints: tuple[Floats, Array]) -> None:
        with self._lock:
            if key in self._entries:  # Another thread has described the same image.
                return
            self._entries[key] = keypoints
            self._total_bytes += _count_bytes(keypoints)
            while self._total_bytes > self._max_bytes:
                oldest_key = next(iter(self._entries))
                self._total_bytes -= _count_bytes(self._entries.pop(oldest_key))

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self._total_bytes = 0


# Detection is slow, and a run needs each image's keypoints several times. An entry depends only on
# the pixels, so sharing the cache within the process changes no result.
_keypoint_cache = KeypointCache(MAX_CACHE_BYTES)


def sparse_sift(image: Array) -> tuple[Floats, Floats]:
    """Describe the keypoints of an image, which is converted to grey as `read_image` does.

    Returns
    -------
    frames : (n, 3) float32 array
        The centre (y, x) and the side of each described square. A smooth image has none.
    descriptors : (n, 128) float32 array
        Each has an L2 norm of about 512.
    """
    pixels = np.asarray(image)
    max_side = max(pixels.shape, default=0)
    return describe_keypoints(convert_array(pixels, "The argument `image`", max_side))


def describe_keypoints(image: Array) -> tuple[Floats, Floats]:
    """Return the frames and descriptors of a grey image whose levels are from 0 to 255."""
    levels = image.round().clip(0, 255).astype(np.uint8)
    key = sha256(repr(levels.shape).encode() + levels.tobytes()).digest()
    keypoints = _keypoint_cache.get_keypoints(key)
    if keypoints is None:
        keypoints = _detect_keypoints(levels)
        _keypoint_cache.add_keypoints(key, keypoints)
    frames, descriptors = keypoints
    return frames.copy(), descriptors.astype(np.float32)


def clear_keypoint_cache() -> None:
    _keypoint_cache.clear()


def _detect_keypoints(levels: Array) -> tuple[Floats, Array]:
    points, descriptors = cv2.SIFT.create().detectAndCompute(levels, None)
    if not points:
        return np.empty((0, 3), np.float32), np.empty((0, 128), np.uint8)
    # A descriptor spans four cells, each 1.5 times the keypoint's size.
    frames = [(point.pt[1], point.pt[0], 6 * point.size) for point in points]
    return np.array(frames, np.float32), descriptors.astype(np.uint8)


def _count_bytes(keypoints: tuple[Floats, Array]) -> int:
    frames, descriptors = keypoints
    return frames.nbytes + descriptors.nbytes + ENTRY_OVERHEAD_BYTES
