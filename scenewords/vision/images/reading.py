"""Convert an image file, a Pillow image or an array to an upright grey or RGB array.

With `colour`, an image whose channels differ becomes (height, width, 3) uint8 sRGB. Any other image
becomes the same (height, width) array as without it.
"""

import os
from contextlib import suppress
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image
lazy from PIL import ImageCms

from scenewords.utils.arrays import Array, Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.images.channels import LUMA_WEIGHTS, has_colour, to_rgb
from scenewords.vision.images.decoding import compute_reduced_size, decode_pixels
from scenewords.vision.images.levels import scale_to_grey_levels, to_exact_uint8

MAX_SIDE = 800
MAX_BYTES = 2 * 10**9


def read_image(
    path: str | PathLike[str], *, max_side: int = MAX_SIDE, colour: bool = False
) -> Floats:
    """Read an image file as an upright grey array, or as an RGB one.

    Parameters
    ----------
    path : str or path
        A JPEG, PNG, WebP, TIFF, HEIC, AVIF, BMP, GIF or PGM file, in any colour mode.
    max_side : int
        An image whose longer side exceeds this is reduced to it.
    colour : bool
        Whether to return sRGB channels. They are equal if the image is grey.

    Returns
    -------
    (height, width) float32 array, or (height, width, 3) with `colour`
        From 0 (black) to 255 (white). Transparent parts are white.
    """
    image = decode_image(read_file(Path(path)), str(path), max_side, colour)
    return (to_rgb(image) if colour else image).astype(np.float32)


def read_file(path: Path) -> bytes:
    """Return the contents of an image file."""
    try:
        with path.open("rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > MAX_BYTES:
                raise ScenewordsError(
                    f"Cannot read {path}: it exceeds the limit of {MAX_BYTES // 10**9} GB."
                )
            return file.readall()
    except OSError as error:
        raise ScenewordsError(f"Cannot read {path}: {error.strerror}.") from None


def decode_image(contents: bytes, name: str, max_side: int, colour: bool = False) -> Array:
    """Decode the contents of the file `name`. Eight-bit pixels stay uint8."""
    try:
        pixels = decode_pixels(contents, max_side, "RGB" if colour else "L")
    except ScenewordsError as error:
        raise ScenewordsError(f"Cannot read {name}: {error}.") from None
    if isinstance(pixels, Image.Image):
        return convert_pillow_image(pixels, name, max_side, colour)
    return convert_array(pixels, name, max_side, colour)


def convert_pillow_image(
    image: Image.Image, name: str, max_side: int, colour: bool = False
) -> Array:
    """Convert a decoded image of any mode."""
    if image.mode.startswith(("I", "F")):  # Integer or float samples of more than 8 bits.
        return convert_array(np.asarray(image), name, max_side)
    if colour and Image.getmodebase(image.mode) != "L":
        rgb = _convert_mode(image, "RGB")
        if has_colour(np.asarray(rgb)):
            reduced = _limit_size(image if image.mode == "CMYK" else rgb, max_side)
            return np.asarray(_convert_to_srgb(reduced, image.info.get("icc_profile")))
    if image.mode == "LAB":
        image = image.getchannel("L")
    return np.asarray(_limit_size(_convert_mode(image, "L"), max_side))


def convert_array(array: Array, name: str, max_side: int, colour: bool = False) -> Array:
    """Convert a grey, RGB or RGBA array of any dtype. A grey result is uint8 or float32."""
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    is_rgb = array.ndim == 3 and array.shape[2] in (3, 4)
    if not (array.ndim == 2 or is_rgb) or array.dtype.kind not in "buif" or not array.size:
        raise ScenewordsError(
            f"{name} is not an image: it has shape {array.shape} and dtype {array.dtype}."
        )
    levels = to_exact_uint8(array)
    if levels is not None:
        if not is_rgb and max(levels.shape) <= max_side:
            return levels
        return convert_pillow_image(Image.fromarray(levels), name, max_side, colour)

    values = array[..., :3] @ LUMA_WEIGHTS if is_rgb else array
    values = values.astype(np.result_type(values, np.float32), copy=False)
    if not np.isfinite(values).any():
        raise ScenewordsError(f"{name} holds only NaN or infinity.")
    if colour and has_colour(array):
        channels = _apply_alpha(_scale_channels(array[..., :3]), array)
        levels = channels.round().astype(np.uint8)
    else:
        levels = _apply_alpha(scale_to_grey_levels(values), array)
    return np.asarray(_limit_size(Image.fromarray(levels), max_side))


def resize_image(image: Array, scale: float) -> Array:
    """Resample a decoded image by the factor `scale`, preserving its dtype and range of levels."""
    height = max(1, round(scale * image.shape[0]))
    width = max(1, round(scale * image.shape[1]))
    resized = Image.fromarray(image).resize((width, height), Image.Resampling.LANCZOS)
    return np.asarray(resized).clip(0, 255)


def _convert_mode(image: Image.Image, mode: str) -> Image.Image:
    """Convert `image` to the opaque `mode`, on a white background."""
    if image.has_transparency_data:
        background = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(background, image.convert("RGBA"))
    return image if image.mode == mode else image.convert(mode)


def _convert_to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Convert an RGB or CMYK image from its ICC `profile`, if it has a valid one."""
    if profile:
        with suppress(ImageCms.PyCMSError):  # The profile is damaged, or for another mode.
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB") or image
            )
    return _convert_mode(image, "RGB")


def _scale_channels(channels: Array) -> Floats:
    """Scale RGB values to 0..255. All channels share one mapping, which preserves hues."""
    levels = to_exact_uint8(channels)
    if levels is not None:
        return levels.astype(np.float32)
    rows = channels.reshape(len(channels), -1).astype(np.result_type(channels, np.float32))
    return scale_to_grey_levels(rows).reshape(channels.shape)


def _apply_alpha(levels: Floats, array: Array) -> Floats:
    """Composite grey or RGB `levels` on white, if `array` has an alpha channel of any dtype."""
    if array.shape[2:] != (4,):
        return levels
    alpha = np.nan_to_num(array[..., 3] if levels.ndim == 2 else array[..., 3:])
    opacity = alpha / (alpha.max() or 1)
    return (opacity * levels + (1 - opacity) * 255).astype(np.float32)


def _limit_size(image: Image.Image, max_side: int) -> Image.Image:
    if max(image.size) > max_side:
        size = compute_reduced_size(image.size, max_side)
        image = image.resize(size, Image.Resampling.HAMMING, reducing_gap=3)
    return image
