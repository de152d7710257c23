"""Decode the contents of an image file to upright pixels, at their full bit depth."""

import re
import struct
from contextlib import suppress
from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageFile
from pillow_heif import register_heif_opener
lazy import cv2

from scenewords.utils.arrays import Array
from scenewords.utils.errors import ScenewordsError

MAX_PIXELS = 210_000_000  # The largest phone cameras take 200 megapixels.
SUFFIXES_BY_FORMAT = {
    "JPEG": ".jpg .jpeg .jpe .jfif .mpo",
    "PNG": ".png",
    "BMP": ".bmp",
    "GIF": ".gif",
    "PPM": ".pgm .ppm .pbm .pnm",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "AVIF": ".avif",
    "HEIF": ".heic .heif",
}
PNG_SIZE_OFFSET = 16
PNG_BIT_DEPTH_OFFSET = 24
TRANSPOSE_BY_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
# The first marker after the scan data. RST occurs inside a scan; DHT, SOS and DRI between scans.
END_OF_SCAN = re.compile(rb"\xff[^\x00\xff\xd0-\xd7]|\xff?\Z")
END_OF_PROGRESSIVE_SCANS = re.compile(rb"\xff[^\x00\xff\xd0-\xd7\xc4\xda\xdd]|\xff?\Z")
END_OF_IMAGE = b"\xff\xd9"
SCAN_PADDING = b"".join(bytes([*range(37, 250, 3), 0xFF, 0xD0 + index]) for index in range(8))

register_heif_opener()


def decode_pixels(contents: bytes, max_side: int, mode: str = "L") -> Image.Image | Array:
    """Return a Pillow image or, for samples that Pillow cannot hold, an array.

    A JPEG may be decoded in `mode` and at a reduced size, though never below `max_side`.
    """
    file_format = _identify_format(contents)
    try:
        if file_format == "JPEG" and not contents.endswith(END_OF_IMAGE):
            contents = _terminate_jpeg(contents)
        image = _open_image(contents, file_format)
        if _has_deep_colour(image, contents):
            return _decode_with_opencv(contents, file_format)
        return _load_upright(image, max_side, mode)
    except ScenewordsError, MemoryError:
        raise
    except Exception as error:  # Pillow's decoders raise many types.
        cause = f"it is damaged ({error})"
    if file_format in ("PNG", "TIFF"):  # Pillow rejects float64 samples and very large metadata.
        with suppress(OSError, SyntaxError, struct.error, KeyError, TypeError):
            _require_pixel_limit(*_read_header_size(contents, file_format))
            return _decode_with_opencv(contents, file_format)
    raise ScenewordsError(cause)


def apply_orientation(image: Image.Image) -> Image.Image:
    """Rotate `image` as its EXIF orientation specifies. No other tag is parsed."""
    image.load()  # Pillow rotates a TIFF here, and removes its orientation tag.
    try:
        method = TRANSPOSE_BY_ORIENTATION[image.getexif()[ExifTags.Base.Orientation]]
    except Exception:  # The tag is absent, or the metadata is malformed.
        return image
    return image.transpose(method)


def compute_reduced_size(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    """Scale `size` down, at the same aspect ratio, until no side exceeds `max_side`."""
    scale = min(1, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _identify_format(contents: bytes) -> str:
    Image.preinit()
    for file_format in SUFFIXES_BY_FORMAT:
        if file_format not in Image.OPEN:
            Image.init()
        _, has_signature = Image.OPEN[file_format]
        if has_signature and has_signature(contents[:16]) is True:
            return file_format
    raise ScenewordsError(
        f"it is damaged, or not in a supported format ({', '.join(SUFFIXES_BY_FORMAT)})"
    )


def _open_image(contents: bytes, file_format: str) -> ImageFile.ImageFile:
    """Parse the header. `Image.open` would apply Pillow's lower, process-wide pixel limit."""
    create_image, _ = Image.OPEN[file_format]
    image = create_image(BytesIO(contents), "")
    _require_pixel_limit(*image.size)
    return image


def _require_pixel_limit(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise ScenewordsError(
            f"its {width} x {height} pixels exceed the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def _load_upright(image: ImageFile.ImageFile, max_side: int, mode: str) -> Image.Image:
    if image.mode != mode or max(image.size) > max_side:
        image.draft(mode, compute_reduced_size(image.size, max_side))
    return apply_orientation(image)


def _has_deep_colour(image: ImageFile.ImageFile, contents: bytes) -> bool:
    """Return whether the file has 16-bit colour samples, which Pillow truncates to 8 bits."""
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "TIFF":
        return bool(np.max(image.getexif().get(ExifTags.Base.BitsPerSample, 8)) > 8)
    if image.format == "PPM":
        return image.tile[0].args == ("RGB", 65535)  # The mode and the header's maximum value.
    return image.format == "PNG" and contents[PNG_BIT_DEPTH_OFFSET] == 16


def _read_header_size(contents: bytes, file_format: str) -> tuple[int, int]:
    if file_format == "PNG":
        return struct.unpack_from(">II", contents, PNG_SIZE_OFFSET)
    tags = Image.Exif()
    tags.load_from_fp(BytesIO(contents))
    return tags[ExifTags.Base.ImageWidth], tags[ExifTags.Base.ImageLength]


def _decode_with_opencv(contents: bytes, file_format: str) -> Array:
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    buffer = np.frombuffer(contents, np.uint8)
    pixels, metadata_types, metadata = cv2.imdecodeWithMetadata(buffer, cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise OSError("its pixel data cannot be decoded")
    if pixels.ndim == 3 and pixels.shape[2] > 2:
        pixels = pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]  # BGR(A) to RGB(A).
    for metadata_type, payload in zip(metadata_types, metadata, strict=True):
        if file_format == "PNG" and metadata_type == cv2.IMAGE_METADATA_EXIF:  # TIFF is upright.
            return _orient_channels(pixels, payload.tobytes())
    return pixels


def _orient_channels(pixels: Array, exif: bytes) -> Array:
    """Apply the EXIF orientation to each channel, since Pillow has no 16-bit colour mode."""
    channels = []
    for channel in np.unstack(np.atleast_3d(pixels), axis=2):
        image = Image.fromarray(channel)
        image.info["exif"] = exif
        channels.append(np.asarray(apply_orientation(image)))
    return np.dstack(channels)


def _terminate_jpeg(contents: bytes) -> bytes:
    """Replace what follows the scan data, such as a camera's trailer, with the end marker.

    Raise OSError if the scan data is incomplete: the decoder then consumes appended padding, and
    the pixels change.
    """
    header = _open_image(contents, "JPEG")
    assert header.fp
    pattern = END_OF_PROGRESSIVE_SCANS if "progressive" in header.info else END_OF_SCAN
    end = pattern.search(contents, header.fp.tell())
    assert end
    terminated = contents[: end.start()] + END_OF_IMAGE
    if end[0] == END_OF_IMAGE:
        return terminated
    padded = contents[: end.start()] + SCAN_PADDING + END_OF_IMAGE
    if _open_image(terminated, "JPEG").tobytes() != _open_image(padded, "JPEG").tobytes():
        raise OSError("its scan data is truncated")
    return terminated
