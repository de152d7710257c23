"""Files, arrays and Pillow images of any format and dtype give the image grey levels."""

import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from scenewords import ScenewordsError, read_image
from scenewords.vision.images.source import ImageSource, to_image_sources

GREY = np.add.outer(np.linspace(0, 160, 48), np.linspace(0, 95, 64)).astype(np.uint8)


def save_image(tmp_path, image, name, **options):
    image = Image.fromarray(image) if isinstance(image, np.ndarray) else image
    image.save(tmp_path / name, **options)
    return tmp_path / name


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        *[(mode, "a.png") for mode in ("L", "LA", "P", "RGB", "RGBA")],
        *[(mode, "ą b.JPG") for mode in ("L", "RGB", "CMYK")],
        *[("RGB", f"a.{suffix}") for suffix in ("webp", "bmp", "gif", "ppm", "heic", "avif")],
        ("CMYK", "a.tif"),
    ],
)
def test_formats_and_modes_give_the_same_pixels(tmp_path, mode, name):
    image = read_image(save_image(tmp_path, Image.fromarray(GREY).convert(mode), name))
    assert image.dtype == np.float32
    assert abs(image - GREY).mean() < 1.5


@pytest.mark.parametrize("name", ["a.png", "a.jpg"])
def test_colour_is_converted_to_luma(tmp_path, name):
    image = read_image(save_image(tmp_path, Image.new("RGB", (16, 16), (200, 100, 0)), name))
    np.testing.assert_allclose(image, 0.299 * 200 + 0.587 * 100, atol=1.5)


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_transparent_pixels_are_white(tmp_path, mode):
    options = {"transparency": 0} if mode == "P" else {}
    assert (
        read_image(save_image(tmp_path, Image.new(mode, (8, 8)), "a.png", **options)) == 255
    ).all()


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "heic"])
@pytest.mark.parametrize(("orientation", "turn_count"), [(6, 1), (3, 2), (8, 3)])
def test_exif_orientation_is_applied(tmp_path, suffix, orientation, turn_count):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save_image(tmp_path, np.rot90(GREY, turn_count), f"a.{suffix}", exif=exif.tobytes())
    assert abs(read_image(path) - GREY).mean() < 1.5


@pytest.mark.parametrize("name", ["a.png", "a.tif", "a.pgm"])
@pytest.mark.parametrize(("gain", "offset"), [(257, 0), (2, 7000), (16, 0)])
def test_16_bit_values_are_scaled_to_the_full_range(tmp_path, name, gain, offset):
    deep = GREY.astype(np.uint16) * gain + offset
    np.testing.assert_allclose(read_image(save_image(tmp_path, deep, name)), GREY, atol=0.01)


def test_rescaled_16_bit_image_is_not_stretched(tmp_path):
    low_contrast = GREY // 2 + 50
    image = read_image(save_image(tmp_path, low_contrast.astype(np.uint16) * 257, "a.png"))
    np.testing.assert_allclose(image, low_contrast, atol=0.01)


def test_dead_pixels_do_not_set_the_contrast(tmp_path):
    deep = GREY.astype(np.uint16) + 7000
    deep[20, 20] = 0
    deep[21, 21] = 65535
    assert np.median(abs(read_image(save_image(tmp_path, deep, "a.tif")) - GREY)) < 0.01


def test_float_tiff_is_stretched_to_the_full_range(tmp_path):
    celsius = GREY.astype(np.float32) / 10 - 5
    np.testing.assert_allclose(read_image(save_image(tmp_path, celsius, "a.tif")), GREY, atol=0.01)


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_large_image_is_reduced_to_max_side(tmp_path, name):
    path = save_image(tmp_path, Image.fromarray(GREY).resize((2400, 1800)).convert("RGB"), name)
    assert read_image(path).shape == (600, 800)
    assert abs(read_image(path, max_side=64) - GREY).mean() < 1.5


@pytest.mark.parametrize("side", [15_000, 100_000])
def test_pixel_limit_is_checked_on_the_header(tmp_path, side):
    contents = bytearray(save_image(tmp_path, GREY, "a.png").read_bytes())
    contents[16:24] = struct.pack(">II", side, side)
    contents[29:33] = struct.pack(">I", zlib.crc32(contents[12:29]))
    (tmp_path / "a.png").write_bytes(contents)
    with pytest.raises(ScenewordsError, match=r"a\.png.*210 megapixels"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "heic"])
@pytest.mark.parametrize("retained_fraction", [0, 0.1, 0.8])
def test_truncated_file_is_an_error(tmp_path, suffix, retained_fraction):
    path = save_image(tmp_path, np.random.default_rng(0).permutation(GREY, axis=1), f"a.{suffix}")
    path.write_bytes(path.read_bytes()[: int(retained_fraction * path.stat().st_size)])
    with pytest.raises(ScenewordsError, match=f"a.{suffix}: it is damaged"):
        read_image(path)


def test_array_and_file_give_the_same_pixels(tmp_path):
    colour = np.dstack([GREY, GREY[::-1], GREY[:, ::-1]])
    expected = read_image(save_image(tmp_path, colour, "a.png"), max_side=32)
    for image in (colour, colour.astype(float), Image.fromarray(colour)):
        np.testing.assert_allclose(ImageSource.from_image(image).read(32), expected, atol=1.5)


def test_file_modified_after_listing_is_an_error(tmp_path):
    source = ImageSource.from_image(save_image(tmp_path, GREY, "a.png"))
    save_image(tmp_path, GREY[::-1], "a.png")
    with pytest.raises(ScenewordsError, match="has changed"):
        source.read()


def build_thermal_frame():
    """Return counts of a 14-bit sensor, whose range stretches to the levels of GREY."""
    return GREY.astype(np.uint16) * 3 + 7000


@pytest.mark.parametrize("divisor", [1, 8])
@pytest.mark.parametrize(
    ("dtype", "gain"),
    [("i8", 1), ("u2", 1), ("u2", 257), (">u2", 257), ("f4", 1), ("f4", 1 / 255), ("f8", 1 / 255)],
)
def test_rescaled_8_bit_array_gives_the_original_levels(divisor, dtype, gain):
    grey = GREY // divisor
    for pixels in (grey, np.dstack([grey] * 3)):
        actual = ImageSource.from_image((pixels.astype(float) * gain).astype(dtype)).read()
        np.testing.assert_array_equal(actual, grey)


@pytest.mark.parametrize(
    ("dtype", "gain", "offset", "name"),
    [
        ("u2", 3, 7000, "a.png"),
        ("i2", 3, -300, "a.tif"),
        ("f4", 0.1, -5, "a.tif"),
        ("f8", 0.1, 20, "a.tif"),
        ("f8", 0.0003, 0.4, "a.tif"),
    ],
)
@pytest.mark.parametrize("channel_count", [1, 3])
def test_deep_file_and_array_agree(tmp_path, dtype, gain, offset, name, channel_count):
    pixels = np.dstack([GREY * float(gain) + offset] * channel_count).astype(dtype)
    cv2.imwrite(str(tmp_path / name), pixels)
    np.testing.assert_allclose(read_image(tmp_path / name), GREY, atol=0.01)
    np.testing.assert_allclose(ImageSource.from_image(pixels).read(), GREY, atol=0.01)


@pytest.mark.parametrize("white_level", [1, 255])
def test_continuous_levels_are_not_stretched(white_level):
    levels = GREY / 2 + 50.3
    actual = ImageSource.from_image(levels * white_level / 255).read()
    np.testing.assert_allclose(actual, levels, atol=0.01)


@pytest.mark.parametrize("fill_value", [-9999, 0, 65535, -3.4e38, np.nan, np.inf])
@pytest.mark.parametrize("width", [2, 150])
def test_fill_values_do_not_set_the_contrast(tmp_path, fill_value, width):
    padded = np.pad(build_thermal_frame().astype(np.float32), width, constant_values=fill_value)
    for image in (
        read_image(save_image(tmp_path, padded, "a.tif")),
        ImageSource.from_image(padded).read(),
    ):
        np.testing.assert_allclose(image[width:-width, width:-width], GREY, atol=0.01)


@pytest.mark.parametrize("row_count", [1, 3])
@pytest.mark.parametrize("max_value", [2**14, 2**16])
def test_telemetry_rows_do_not_set_the_contrast(tmp_path, row_count, max_value):
    telemetry = np.random.default_rng(0).integers(max_value, size=(row_count, 64), dtype=np.uint16)
    telemetry[:, ::3] = 0
    header = read_image(
        save_image(tmp_path, np.vstack([telemetry, build_thermal_frame()]), "a.png")
    )
    footer = read_image(
        save_image(tmp_path, np.vstack([build_thermal_frame(), telemetry]), "b.png")
    )
    np.testing.assert_allclose(header[row_count:], GREY, atol=0.01)
    np.testing.assert_allclose(footer[:-row_count], GREY, atol=0.01)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
@pytest.mark.parametrize("trailer", [b"", b"\0\0\1Image_UTC_Data" + bytes(range(256))[::-1] * 9])
def test_jpeg_without_end_marker_is_read_only_if_complete(tmp_path, options, trailer):
    noise = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
    path = save_image(tmp_path, noise, "a.jpg", **options)
    contents = path.read_bytes()
    expected = read_image(path)
    path.write_bytes(contents[:-2] + trailer)
    np.testing.assert_array_equal(read_image(path), expected)
    for length in range(700, len(contents) - 10, 97):
        path.write_bytes(contents[:length])
        with pytest.raises(ScenewordsError, match="damaged"):
            read_image(path)


@pytest.mark.parametrize(
    "entry",
    [
        struct.pack("<HHI4s", 0x011A, 2, 4, b"72\0\0"),  # XResolution as text.
        struct.pack("<HHII", 0x8769, 4, 1, 2**30),  # An Exif IFD beyond the end.
        struct.pack("<HHII", 0x010F, 4, 1, 7),  # Make as a number.
    ],
)
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_malformed_exif_tag_does_not_affect_pixels(tmp_path, entry, suffix):
    orientation = struct.pack("<HHII", 0x0112, 3, 1, 6)
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + orientation + entry + bytes(4)
    path = save_image(tmp_path, np.rot90(GREY), f"a.{suffix}", exif=exif)
    assert abs(read_image(path) - GREY).mean() < 1.5


def test_png_with_very_large_metadata_is_read(tmp_path):
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("XML:com.adobe.xmp", "x" * 3_000_000, zip=True)
    actual = read_image(save_image(tmp_path, GREY, "a.png", pnginfo=metadata))
    np.testing.assert_array_equal(actual, GREY)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_truncated_float64_tiff_is_an_error(tmp_path):
    contents = cv2.imencode(".tif", GREY / 7)[1].tobytes()
    (tmp_path / "a.tif").write_bytes(contents[: len(contents) // 2])
    with pytest.raises(ScenewordsError, match="damaged"):
        read_image(tmp_path / "a.tif")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_to_16_bit_colour_png(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    expected = read_image(save_image(tmp_path, GREY, "8-bit.png", exif=exif.tobytes()))

    contents = cv2.imencode(".png", np.dstack([GREY.astype(np.uint16) * 257] * 3))[1].tobytes()
    payload = exif.tobytes().removeprefix(b"Exif\0\0")
    chunk = struct.pack(">I", len(payload)) + b"eXIf" + payload
    checksum = struct.pack(">I", zlib.crc32(b"eXIf" + payload))
    header_length = 33
    path = tmp_path / "16-bit.png"
    path.write_bytes(contents[:header_length] + chunk + checksum + contents[header_length:])
    np.testing.assert_array_equal(read_image(path), expected)


def test_16_bit_ppm_keeps_its_bit_depth(tmp_path):
    cv2.imwrite(str(tmp_path / "a.ppm"), np.dstack([build_thermal_frame()] * 3))
    np.testing.assert_allclose(read_image(tmp_path / "a.ppm"), GREY, atol=0.01)


def test_nan_pixel_of_rgba_array_does_not_spread():
    levels = GREY / 2 + 50.3
    pixels = np.dstack([levels, levels, levels, np.full(GREY.shape, 255)])
    pixels[0, 0] = np.nan
    actual = ImageSource.from_image(pixels).read()
    assert actual[0, 0] == 255
    np.testing.assert_allclose(actual[1:], levels[1:], atol=0.01)


@pytest.mark.parametrize("channel_count", [1, 3, 4])
def test_single_image_is_not_read_as_a_list_of_rows(channel_count):
    image = np.dstack([GREY] * channel_count)
    with pytest.raises(ScenewordsError, match="in a list"):
        to_image_sources(image)
    assert len(to_image_sources(np.stack([image, image]))) == 2
    assert len(to_image_sources(np.stack([GREY] * channel_count))) == channel_count
