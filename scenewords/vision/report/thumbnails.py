"""Encode the thumbnails of report.html, within a budget of pixels."""

from collections.abc import Sequence
from io import BytesIO
from math import isqrt

import numpy as np
from PIL import Image

from scenewords.utils.arrays import Arrays
from scenewords.utils.cache import Cache
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.images.source import ImageSource

MAX_TOTAL_PIXELS = 7_000_000
MIN_SIDE = 72
MAX_SIDE = 160
WEBP_QUALITY = 50


def encode_thumbnails(sources: Sequence[ImageSource], cache: Cache) -> list[bytes]:
    """Return a WebP file for each of `sources`. The more there are, the smaller each one is."""
    side = max(MIN_SIDE, min(MAX_SIDE, isqrt(MAX_TOTAL_PIXELS // len(sources))))

    def encode_thumbnail(source: ImageSource) -> bytes:
        file = BytesIO()
        image = Image.fromarray(source.read(side, colour=True).astype(np.uint8))
        image.save(file, "webp", quality=WEBP_QUALITY, method=0)  # The fastest method.
        return file.getvalue()

    def compute_thumbnails() -> Arrays:
        files = map_in_threads(encode_thumbnail, sources, "report")
        offsets = np.cumsum([len(file) for file in files])[:-1]
        return {"contents": np.frombuffer(b"".join(files), np.uint8), "offsets": offsets}

    arrays = cache.get("thumbnails", [source.digest for source in sources], compute_thumbnails)
    return [part.tobytes() for part in np.split(arrays["contents"], arrays["offsets"])]
