"""Intact videos are read in full and at their bit depth, and truncated ones are reported."""

from fractions import Fraction

import av
import numpy as np
import pytest

from scenewords import ScenewordsError
from scenewords.vision.images.source import ImageSource
from scenewords.vision.images.video import Video

NOISE = np.random.default_rng(0).integers(256, size=(40, 48, 64), dtype=np.uint8)


def write_video(path, frames, codec, timestamps=None, pixel_format="yuv420p", rotation=0):
    """Write grey `frames` at `timestamps`, which are in tenths of a second."""
    options = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream(codec, rate=10, width=64, height=48, pix_fmt=pixel_format)
        if rotation:
            stream.set_display_rotation(rotation)
        source_format = pixel_format if pixel_format.startswith("gray") else "gray"
        for pixels, timestamp in zip(frames, timestamps or range(len(frames)), strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, source_format)
            frame.pts, frame.time_base = timestamp, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("pixel_format", ["gray16le", "gray12le"])
def test_deep_frames_equal_their_arrays(tmp_path, pixel_format):
    counts = NOISE[:3].astype(np.uint16) * 2 + 3000
    path = write_video(tmp_path / "a.mkv", counts, "ffv1", pixel_format=pixel_format)
    for frame, expected in zip(Video(path), counts, strict=True):
        np.testing.assert_array_equal(
            ImageSource.from_image(frame).read(), ImageSource.from_image(expected).read()
        )


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
@pytest.mark.parametrize("timestamps", [range(40), [*range(20), *range(20, 200, 9)]])
def test_only_truncated_video_is_reported(tmp_path, name, timestamps):
    path = write_video(tmp_path / name, NOISE, "mpeg4", timestamps)
    video = Video(path)
    assert (len(list(video)), video.damage) == (40, "")
    assert video.frame_rate == pytest.approx(390 / timestamps[-1])

    path.write_bytes(path.read_bytes()[: int(0.7 * path.stat().st_size)])
    video = Video(path)
    assert 0 < len(list(video)) < 40
    assert video.damage


def test_video_trimmed_by_edit_list_is_intact(tmp_path):
    video = Video(write_video(tmp_path / "a.mp4", NOISE, "mpeg4", range(-20, 20)))
    assert (len(list(video)), video.damage) == (20, "")


def test_portrait_video_is_upright(tmp_path):
    gradient = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (48, 1))
    [frame] = Video(write_video(tmp_path / "a.mp4", [gradient], "mpeg4", rotation=-90))
    assert abs(ImageSource.from_image(frame).read() - np.rot90(gradient, -1).astype(int)).mean() < 2


def test_unknown_codec_is_an_error(tmp_path):
    path = write_video(tmp_path / "a.avi", NOISE, "mpeg4")
    path.write_bytes(path.read_bytes().replace(b"FMP4", b"QQQQ"))
    with pytest.raises(ScenewordsError, match=r"a\.avi.*codec"):
        list(Video(path))
