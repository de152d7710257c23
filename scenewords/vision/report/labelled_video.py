"""Write a clip as a video, with each frame's raw and smoothed labels drawn on it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from math import ceil, sqrt
from pathlib import Path

import numpy as np
from PIL import Image

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.progress import create_progress_bar
from scenewords.utils.storage import require_replaceable, require_writable
from scenewords.utils.text import format_truncated_list
from scenewords.vision.images.source import ImageLike, ImageSource
from scenewords.vision.images.video import (
    VIDEO_SUFFIXES,
    Video,
    convert_frame,
    count_quarter_turns,
)
from scenewords.vision.images.video_writing import ColourSpace, has_marker_tag, write_video
from scenewords.vision.pipeline.prediction import PredictionBatch, list_clips
from scenewords.vision.report.captions import TITLES, render_caption

DEFAULT_FRAME_RATE = 10  # For image files.
MIN_FRAME_RATE = 0.1
MAX_FRAME_RATE = 240
MIN_SIDE = 200  # A smaller frame is enlarged, so that its labels are legible.
MAX_SIDE = 4096  # With MAX_PIXELS, the limit of common hardware decoders.
MAX_PIXELS = 4096 * 2304
CACHED_CAPTION_COUNT = 32


class LabelledVideo:
    """The output of `predict --video`. Create it before predicting: it validates the request.

    Raises unless `input_paths` hold at most one clip, and `path` can be written without loss.
    """

    def __init__(
        self, path: Path, input_paths: Sequence[Path], frame_rate: float | None = None
    ) -> None:
        if path.suffix.lower() != ".mp4":
            raise ScenewordsError(f"--video needs a file name that ends in .mp4, not '{path}'.")
        if frame_rate is not None and not MIN_FRAME_RATE <= frame_rate <= MAX_FRAME_RATE:
            raise ScenewordsError(
                f"--frame-rate must be from {MIN_FRAME_RATE} to {MAX_FRAME_RATE}, "
                f"not {frame_rate:g}."
            )
        clips = list_clips(input_paths)
        if len(clips) > 1:
            raise ScenewordsError(
                f"--video needs one clip, and there are {len(clips):,}: "
                f"{format_truncated_list(clips)}. Name one of them."
            )
        for clip in filter(Path.is_file, clips):
            if path.resolve().exists() and path.resolve().samefile(clip):
                raise ScenewordsError(f"Cannot overwrite {path}: it is the input.")
            if frame_rate is not None and clip.suffix.lower() in VIDEO_SUFFIXES:
                raise ScenewordsError(f"--frame-rate is for image files, and {clip} is a video.")
        self.path = path
        self.frame_rate = frame_rate or DEFAULT_FRAME_RATE
        self._require_replaceable()
        try:
            require_writable(path.parent)
        except ScenewordsError:  # Its message names the option of `run`.
            raise ScenewordsError(
                f"Cannot write {path}: {path.parent} is not a writable directory."
            ) from None

    def write_frames(self, batch: PredictionBatch, classes: Sequence[str]) -> str:
        """Write a frame for each of `batch.names`, and return a message for the user.

        The clip is decoded again, so that one frame at a time is in memory.
        """
        if batch.video:
            durations = batch.video.compute_frame_durations()
            colour_space = ColourSpace.from_frame(next(batch.video.read_frames()))
            images = _read_video_images(batch.video, len(durations))
        else:
            durations = [1 / self.frame_rate] * len(batch.names)
            colour_space = ColourSpace()
            images = (_read_rgb_image(name, name) for name in batch.names)
        first_image = next(images)
        content_size = _compute_content_size(first_image.size)
        width, height = (side + side % 2 for side in content_size)  # 4:2:0 needs even sides.
        frames = (
            _fit_image(image, content_size, (width, height))
            for image in chain([first_image], images)
        )
        self._require_replaceable()  # Prediction may have taken a long time.
        write_video(
            self.path,
            _draw_labels(frames, batch, classes),
            durations,
            (width, height),
            colour_space,
        )
        seconds = sum(durations)
        return (
            f"Wrote {self.path}: {width} x {height} pixels, {seconds:,.1f} seconds "
            f"at {len(durations) / seconds:.4g} frames a second."
        )

    def _require_replaceable(self) -> None:
        require_replaceable(self.path, has_marker_tag, "a video that `predict` wrote")


def _read_rgb_image(image: ImageLike, name: str) -> Image.Image:
    pixels = ImageSource.from_image(image, name).read(MAX_SIDE, colour=True)
    return Image.fromarray(pixels.round().astype(np.uint8, copy=False)).convert("RGB")


def _read_video_images(video: Video, expected_count: int) -> Iterator[Image.Image]:
    """Yield upright RGB images with square pixels."""
    frame_count = 0
    for frame in video.read_frames():
        frame_count += 1
        if frame_count > expected_count:
            break
        image = _read_rgb_image(convert_frame(frame), str(video.path))
        size = (max(1, round(frame.width * video.pixel_aspect_ratio)), frame.height)
        yield image.resize(size[::-1] if count_quarter_turns(frame) % 2 else size)
    if frame_count != expected_count:
        raise ScenewordsError(f"{video.path} has changed since it was labelled. Run again.")


def _compute_content_size(size: tuple[int, int]) -> tuple[int, int]:
    """Scale `size` to within the limits. A very narrow frame is padded to `MIN_SIDE`."""
    width, height = size
    scale = min(ceil(MIN_SIDE / min(size)), MAX_SIDE / max(size), sqrt(MAX_PIXELS / width / height))
    return max(MIN_SIDE, round(scale * width)), max(MIN_SIDE, round(scale * height))


def _fit_image(
    image: Image.Image, content_size: tuple[int, int], frame_size: tuple[int, int]
) -> Image.Image:
    """Letterbox `image` into `content_size`, and pad that to `frame_size` without resampling."""
    scale = min(content_size[0] / image.width, content_size[1] / image.height)
    size = (max(1, round(scale * image.width)), max(1, round(scale * image.height)))
    frame = Image.new("RGB", frame_size)
    frame.paste(image.resize(size), ((frame.width - size[0]) // 2, (frame.height - size[1]) // 2))
    return frame


def _draw_labels(
    frames: Iterator[Image.Image], batch: PredictionBatch, classes: Sequence[str]
) -> Iterator[Image.Image]:
    """Yield each frame with a caption for each column of labels, in its top left corner."""
    get_caption = lru_cache(CACHED_CAPTION_COUNT)(render_caption)
    with create_progress_bar(len(batch.labels), "writing") as bar:
        for index, frame in enumerate(frames):
            top = 0
            for title, labels in zip(TITLES, [batch.labels, batch.smoothed], strict=True):
                if labels:
                    label = labels[index]
                    caption = get_caption(title, classes[label], label, frame.size)
                    frame.paste(caption, (0, top))
                    top += caption.height
            yield frame
            bar.update()
