"""Read a video's frames, one at a time."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
lazy import av

from scenewords.utils.arrays import Array
from scenewords.utils.errors import ScenewordsError

VIDEO_SUFFIXES = (
    ".3gp",
    ".avi",
    ".flv",
    ".m2ts",
    ".m4v",
    ".mkv",
    ".mov",
    ".mp4",
    ".mpeg",
    ".mpg",
    ".mts",
    ".ogv",
    ".ts",
    ".webm",
    ".wmv",
)
DEFAULT_FRAME_RATE = 25
MAX_MISSING_INTERVALS = 2.5  # A video that ends earlier than declared by more is truncated.


class Video:
    """Iterates over upright frames. Grey frames and 16-bit colour frames keep their bit depth.

    After the iteration, `frame_rate` is the mean rate, and `damage` describes any lost frames.
    `pixel_aspect_ratio` is the displayed width of a stored pixel, over its height.
    """

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise ScenewordsError(f"Cannot read {path}: there is no such file.")
        self.path = path
        self.frame_rate = float(DEFAULT_FRAME_RATE)
        self.damage = ""
        self.pixel_aspect_ratio = Fraction(1)
        self._frame_times: list[float] = []

    def __iter__(self) -> Iterator[Array]:
        return map(convert_frame, self.read_frames())

    def read_frames(self) -> Iterator[av.VideoFrame]:
        """Yield the frames as they are stored."""
        frame_count = 0
        try:
            # An absolute path, since FFmpeg would parse "http:x.mp4" as a URL.
            with av.open(str(self.path.absolute())) as container:
                for frame in self._decode_frames(container):
                    frame_count += 1
                    yield frame
        except av.FFmpegError as error:
            self.damage = f"reading stopped with '{error.strerror}'"
        if not frame_count:
            raise ScenewordsError(f"Cannot read {self.path}: it is damaged, or not a video.")

    def compute_frame_durations(self) -> list[float]:
        """Return the seconds for which each frame is displayed. Call it after an iteration."""
        intervals = np.diff(sorted(self._frame_times))  # An AVI file has them in decoding order.
        if not intervals.all():  # Timestamps are missing, or restart.
            intervals = np.diff(self._frame_times)
        is_valid = intervals > 0
        default = float(np.median(intervals[is_valid])) if is_valid.any() else 1 / self.frame_rate
        return [*np.where(is_valid, intervals, default).tolist(), default]

    def _decode_frames(self, container: av.container.InputContainer) -> Iterator[av.VideoFrame]:
        stream = container.streams.best("video")
        if not isinstance(stream, av.VideoStream):
            return
        if stream.cctx is None:
            raise ScenewordsError(
                f"Cannot read {self.path}: FFmpeg has no decoder for its video codec. "
                "Convert it to H.264."
            )
        stream.cctx.thread_type = "AUTO"
        if ratio := stream.sample_aspect_ratio:
            self.pixel_aspect_ratio = Fraction(ratio.numerator, ratio.denominator)
        frame_times: list[float] = []
        self._frame_times = frame_times
        end_time = 0.0  # Of any stream, since the audio may outlast the video.
        for packet in container.demux():
            timestamp = packet.dts if packet.pts is None else packet.pts
            if timestamp is not None and packet.time_base:
                end_timestamp = timestamp + (packet.duration or 0)
                end_time = max(end_time, float(end_timestamp * packet.time_base))
            if packet.stream is not stream:
                continue
            try:
                frames = stream.decode(packet)
                is_corrupt = packet.is_corrupt
            except av.InvalidDataError:
                frames = []
                is_corrupt = True
            if is_corrupt and frame_times:  # A recorded broadcast may start between keyframes.
                self.damage = f"the data after frame {len(frame_times) - 1:,} is incomplete"
            frame_times += [frame.time or 0.0 for frame in frames]
            yield from frames

        intervals = np.diff(sorted(frame_times))
        if intervals.any():
            self.frame_rate = float(1 / intervals.mean())
        duration = _get_declared_duration(container, stream)
        max_interval = intervals.max(initial=1 / self.frame_rate)
        if duration - end_time > MAX_MISSING_INTERVALS * max_interval:
            self.damage = f"it ends after {end_time:.1f} of {duration:.1f} seconds"


def _get_declared_duration(container: av.container.InputContainer, stream: av.VideoStream) -> float:
    """Return the header's duration in seconds. Its frame count ignores edits and variable rates."""
    if container.format.name == "avi" and stream.time_base:  # FFmpeg rescales it if truncated.
        return float(stream.frames * stream.time_base)
    return (container.duration or 0) / av.time_base


def convert_frame(frame: av.VideoFrame) -> Array:
    """Return the array that an image file of this frame would hold."""
    if frame.format.name.startswith("gray"):
        pixels = frame.to_ndarray()
    elif frame.format.components[0].bits > 12:
        pixels = frame.to_ndarray(format="rgb48le")
    else:
        pixels = frame.to_ndarray(format="rgb24")
    if _is_mirrored(frame):
        pixels = pixels[::-1]
    return np.rot90(pixels, count_quarter_turns(frame))


def count_quarter_turns(frame: av.VideoFrame) -> int:
    """Return the anticlockwise rotation with which `frame` is displayed."""
    return round(frame.rotation / 90)


def _is_mirrored(frame: av.VideoFrame) -> bool:
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return False
    matrix = np.frombuffer(bytes(side_data), np.int32).reshape(3, 3)
    return bool(np.linalg.det(matrix[:2, :2]) < 0)
