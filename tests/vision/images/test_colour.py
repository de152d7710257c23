"""Reading in colour: every kind of input gives the same RGB levels."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms

from scenewords import read_image
from scenewords.vision.images.source import ImageSource

COLOURS = np.array([[(200, 30, 40), (20, 160, 60)], [(10, 50, 220), (250, 240, 0)]], np.uint8)
PIXELS = COLOURS.repeat(16, axis=0).repeat(32, axis=1)


def read_colour(image, max_side=800):
    return ImageSource.from_image(image).read(max_side, colour=True)


def create_swapped_profile():
    """Return an ICC profile that is sRGB with its red and blue primaries exchanged."""
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return profile.replace(b"rXYZ", b"____").replace(b"bXYZ", b"rXYZ").replace(b"____", b"bXYZ")


@pytest.mark.parametrize(
    ("mode", "name"), [("RGB", "a.png"), ("RGBA", "a.png"), ("P", "a.gif"), ("CMYK", "a.tif")]
)
def test_file_contents_and_pillow_image_keep_colour(tmp_path, mode, name):
    path = tmp_path / name
    Image.fromarray(PIXELS).convert(mode, palette=Image.Palette.ADAPTIVE).save(path)
    with Image.open(path) as image:
        pillow_source = ImageSource.from_image(image)
    np.testing.assert_array_equal(read_image(path, colour=True), PIXELS)
    for source in (pillow_source, ImageSource(name, path.read_bytes())):
        np.testing.assert_array_equal(read_colour(source), PIXELS)
        np.testing.assert_array_equal(source.read(), read_image(path))


@pytest.mark.parametrize(("dtype", "gain"), [(np.uint8, 1), (np.uint16, 257), (float, 1 / 255)])
def test_array_of_any_dtype_keeps_colour(dtype, gain):
    np.testing.assert_array_equal(read_colour(PIXELS.astype(dtype) * gain), PIXELS)


def test_16_bit_file_and_array_agree(tmp_path):
    pixels = PIXELS.astype(np.uint16) * 257 + 9  # Not a rescaled 8-bit image.
    cv2.imwrite(tmp_path / "a.png", pixels[..., ::-1])
    np.testing.assert_array_equal(read_colour(tmp_path / "a.png"), PIXELS)
    np.testing.assert_array_equal(read_colour(pixels), PIXELS)


@pytest.mark.parametrize(("dtype", "gain"), [(np.uint8, 1), (float, 1 / 255.1)])
def test_transparent_pixels_are_white(dtype, gain):
    alpha = np.full(PIXELS.shape[:2], 255)
    alpha[:, :8] = 0
    expected = np.where(alpha[..., None], PIXELS, 255)
    rgba = np.dstack([PIXELS, alpha]).astype(dtype) * gain
    np.testing.assert_array_equal(read_colour(rgba), expected)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "P"])
@pytest.mark.parametrize(
    ("profile", "expected"),
    [(create_swapped_profile(), PIXELS[..., ::-1]), (b"damaged", PIXELS)],
    ids=["valid", "damaged"],
)
def test_icc_profile_is_applied_unless_damaged(tmp_path, mode, profile, expected):
    path = tmp_path / "a.png"
    image = Image.fromarray(PIXELS).convert(mode, palette=Image.Palette.ADAPTIVE)
    image.save(path, icc_profile=profile)
    np.testing.assert_allclose(read_image(path, colour=True), expected, atol=1)
    with Image.open(path) as image:
        np.testing.assert_array_equal(read_colour(image), read_colour(path))


@pytest.mark.parametrize("max_side", [800, 50, 17])
def test_colour_and_grey_reads_have_same_orientation_and_size(tmp_path, max_side):
    path = tmp_path / "a.jpg"
    exif = Image.Exif()
    exif[0x0112] = 8  # The orientation: rotate anticlockwise.
    Image.fromarray(PIXELS).save(path, exif=exif, quality=98, subsampling=0)
    image = read_colour(path, max_side)
    assert image.shape == (*read_image(path, max_side=max_side).shape, 3)
    np.testing.assert_allclose(image[0, 0], COLOURS[0, 1], atol=4)


@pytest.mark.parametrize("max_side", [800, 20])
@pytest.mark.parametrize(
    ("mode", "name"), [("L", "a.jpg"), ("RGB", "a.jpg"), ("RGB", "a.png"), ("P", "a.gif")]
)
def test_grey_image_is_read_as_without_colour(tmp_path, mode, name, max_side):
    path = tmp_path / name
    levels = np.random.default_rng(0).integers(0, 256, (40, 60), np.uint8)
    Image.fromarray(levels).convert(mode).save(path)
    grey = read_image(path, max_side=max_side)
    np.testing.assert_array_equal(read_colour(path, max_side), grey, strict=False)
    rgb = read_image(path, max_side=max_side, colour=True)
    np.testing.assert_array_equal(rgb, np.dstack([grey] * 3), strict=True)


def test_digest_of_pillow_image_covers_its_palette():
    image = Image.new("P", (4, 4))
    image.putpalette([255, 0, 0])
    red_digest = ImageSource.from_image(image).digest
    image.putpalette([0, 0, 255])
    assert ImageSource.from_image(image).digest != red_digest
