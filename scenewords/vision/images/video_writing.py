"""Write frames as H.264 in an MP4 file, with the 8-bit 4:2:0 pixels that all players decode."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
from PIL import Image
lazy import av

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write

TIME_BASE = Fraction(1, 120_000)  # Divides the frame intervals of film, PAL and NTSC exactly.
# With B-frames, an MP4 file of variable frame rate declares a wrong duration.
ENCODER_OPTIONS = {"crf": "18", "preset": "veryfast", "bf": "0"}
CONTAINER_OPTIONS = {"movflags": "faststart+use_metadata_tags"}
# Editors drop a custom tag, so a user's edited copy is not recognised as ours.
MARKER_TAG = "scenewords"

# Code points of ITU-T H.273.
BT709 = 1
BT601 = 6
SRGB_TRANSFER = 13
YUV_MATRICES = (1, 2, 4, 5, 6, 7, 9)  # Those that FFmpeg converts to. 2 is "unspecified".
LIMITED_RANGE = 1


@dataclass(frozen=True)
class ColourSpace:
    """How a player is to interpret the pixel values. The default is sRGB."""

    matrix: int = BT601
    primaries: int = BT709
    transfer: int = SRGB_TRANSFER

    @classmethod
    def from_frame(cls, frame: av.VideoFrame) -> ColourSpace:
        matrix = frame.colorspace if frame.colorspace in YUV_MATRICES else BT601
        return cls(matrix, frame.color_primaries, frame.color_trc)


def write_video(
    path: Path,
    images: Iterable[Image.Image],
    durations: list[float],
    size: tuple[int, int],
    colour_space: ColourSpace,
) -> None:
    """Encode RGB `images` of the even `size`, atomically. `durations` are in seconds."""
    frame_rate = Fraction(len(durations) / sum(durations)).limit_denominator(100_000)
    end_times = np.cumsum(np.maximum(durations, 2 * float(TIME_BASE)))  # Distinct if rounded.
    timestamps = [0, *(round(time / TIME_BASE) for time in end_times.tolist())]
    with atomic_write(path) as temporary_path:
        # An absolute path, since FFmpeg would parse "http:x.mp4" as a URL.
        file_name = str(temporary_path.absolute())
        try:
            with av.open(file_name, "w", "mp4", CONTAINER_OPTIONS) as container:
                container.metadata[MARKER_TAG] = "predict"
                stream = container.add_stream("libx264", frame_rate, ENCODER_OPTIONS)
                _configure_stream(stream, size, colour_space)
                packets = _encode_images(stream, images, timestamps, colour_space)
                for index, packet in enumerate(packets):
                    packet.duration = timestamps[index + 1] - timestamps[index]
                    container.mux(packet)
        except av.FFmpegError as error:
            raise ScenewordsError(f"Cannot write {path}: {error.strerror}.") from None


def has_marker_tag(path: Path) -> bool:
    """Return whether `write_video` wrote the file. Raise if it is not an MP4 file."""
    with av.open(str(path.absolute()), format="mp4") as container:
        return MARKER_TAG in container.metadata


def _configure_stream(
    stream: av.VideoStream, size: tuple[int, int], colour_space: ColourSpace
) -> None:
    stream.time_base = TIME_BASE
    context = stream.cctx
    context.time_base = TIME_BASE
    context.width, context.height = size
    context.pix_fmt = "yuv420p"
    context.color_range = LIMITED_RANGE
    context.colorspace = colour_space.matrix
    context.color_primaries = colour_space.primaries
    context.color_trc = colour_space.transfer


def _encode_images(
    stream: av.VideoStream,
    images: Iterable[Image.Image],
    timestamps: list[int],
    colour_space: ColourSpace,
) -> Iterator[av.Packet[av.VideoStream]]:
    """Yield one packet for each image, in order."""
    for index, image in enumerate(images):
        frame = av.VideoFrame.from_image(image)
        frame.colorspace = colour_space.matrix
        frame = frame.reformat(format="yuv420p", dst_color_range=LIMITED_RANGE)
        frame.time_base = TIME_BASE
        frame.pts = timestamps[index]
        yield from stream.encode(frame)
    yield from stream.encode()
