"""Keep each image's costly descriptors, so that they are computed once."""

from dataclasses import replace

import numpy as np

from scenewords.utils.arrays import Array, Arrays, Floats
from scenewords.utils.cache import Cache
from scenewords.utils.hashing import hash_code, hash_value
from scenewords.vision.stages.descriptor.base import Descriptor

MAX_DISK_BYTES = 4 * 10**9
MAX_MEMORY_BYTES = 3 * 10**8


class DescriptorCache:
    """Stores half-precision descriptors on disk or, if not `uses_disk`, the first few in memory.

    Each image is an entry, so an interrupted run resumes, and all subsets and folds share entries.
    """

    def __init__(self, uses_disk: bool) -> None:
        self._disk_cache = Cache(uses_disk, "descriptors", MAX_DISK_BYTES)
        self._memory_cache: Arrays = {}
        self._memory_bytes = 0

    def get_descriptors(self, stage: Descriptor, image: Array) -> Floats:
        """Return ``stage.apply(image)``."""

        def compute_descriptors() -> Arrays:
            return {"descriptors": stage.apply(image).astype(np.float16)}

        # The pixels already reflect the settings for reading.
        stage_key = replace(stage, max_side=0, image_size=0, shrink=1).get_cache_key()
        key = hash_value([image, stage_key])
        descriptors = self._memory_cache.get(key)
        if descriptors is None:
            code_hash = hash_code(__name__, recursive=False)
            arrays = self._disk_cache.get("descriptors", key, compute_descriptors, code_hash)
            descriptors = arrays["descriptors"]
            if not self._disk_cache.is_enabled and self._memory_bytes < MAX_MEMORY_BYTES:
                self._memory_cache[key] = descriptors
                self._memory_bytes += descriptors.nbytes
        return descriptors.astype(np.float32)
