"""Label image files, directories and videos. An unreadable file does not affect the others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from time import perf_counter
from typing import Literal

import numpy as np

from scenewords.utils.arrays import Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_in_threads
from scenewords.utils.text import casefold_name, format_truncated_list
from scenewords.vision.images.listing import Listing, list_tree
from scenewords.vision.images.source import ImageSource
from scenewords.vision.images.video import VIDEO_SUFFIXES, Video
from scenewords.vision.pipeline.model import Predictor

VIDEO_HALF_LIFE_SECONDS = 0.5
MAX_BATCH_BYTES = 6 * 10**7  # Of decoded frames that are queued for the threads.


@dataclass
class PredictionBatch:
    """The predictions and messages for one video, or for a list of image files."""

    names: list[str] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    smoothed: list[int] = field(default_factory=list)  # Empty, unless these are a clip's frames.
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    video: Video | None = None  # The source of the frames, unless `names` are image files.


def sort_naturally(files: Iterable[Path]) -> list[Path]:
    """Sort by name, with frame9 before frame10."""

    def pad_numbers(file: Path) -> str:
        return re.sub(r"\d+", lambda match: match[0].zfill(20), casefold_name(file.name))

    return sorted(files, key=pad_numbers)


def list_clips(paths: Sequence[Path]) -> list[Path]:
    """Return a path for each clip that `predict_paths` would label, without reading any.

    That is a video, a directory of frames, or the first of consecutive image files.
    """
    clips = []
    for path_type, group in groupby(paths, _get_path_type):
        if path_type == "image":
            clips.append(next(group))
        elif path_type == "video":
            clips += group
        else:
            for listing in map(list_tree, group):
                directories = dict.fromkeys(file.parent for file in listing.images)
                clips += directories or _list_videos(listing)
    return clips


class PathPredictor:
    """Applies a predictor to paths, and smooths the labels of clips over time.

    `half_life` is in frames, and 0 disables smoothing. With None, a directory uses the model's
    `half_life` and a video uses half a second.
    """

    def __init__(self, predictor: Predictor, half_life: float | None = None) -> None:
        if half_life is not None and not 0 <= half_life < np.inf:
            raise ScenewordsError(f"--smooth must be 0 or more frames, not {half_life:g}.")
        self.predictor = predictor
        self.half_life = half_life

    def predict_paths(self, paths: Sequence[Path]) -> Iterator[PredictionBatch]:
        """Yield a batch for each video, each directory and each run of image files."""
        for path_type, group in groupby(paths, _get_path_type):
            if path_type == "image":
                yield self._predict_files(list(group), self._get_half_life(0), "These images")
            elif path_type == "video":
                yield from map(self._predict_video, group)
            else:
                for directory in group:
                    yield from self._predict_directory(directory)

    def _predict_directory(self, directory: Path) -> Iterator[PredictionBatch]:
        listing = list_tree(directory)
        videos = _list_videos(listing)
        if listing.images:  # Beside photographs, a video is usually a phone's "live" copy of one.
            skipped_files = listing.other_files
        elif videos:
            skipped_files = [file for file in listing.other_files if file not in videos]
            yield from map(self._predict_video, videos)
        else:
            yield PredictionBatch(errors=[f"The directory {directory} holds no images."])
            return
        if skipped_files:
            note = f"Not images, so not labelled: {format_truncated_list(skipped_files)}."
            if listing.images and videos:
                note += " To label a video, name it."
            yield PredictionBatch(notes=[note])

        half_life = self._get_half_life(self.predictor.model.params.half_life)
        for clip_directory, files in groupby(listing.images, lambda file: file.parent):
            yield self._predict_files(sort_naturally(files), half_life, str(clip_directory))

    def _predict_files(
        self, files: list[Path], half_life: float, clip_name: str
    ) -> PredictionBatch:
        result = PredictionBatch()
        start_time = perf_counter()
        for batch in self.predictor.split_batches(files):
            outputs = map_in_threads(self._extract_file_features, batch, "predicting")
            features = []
            for file, output in zip(batch, outputs, strict=True):
                if isinstance(output, str):
                    result.errors.append(output)
                else:
                    result.names.append(str(file))
                    features.append(output)
            if features:
                result.labels += self.predictor.predict_labels(features).tolist()
        if half_life and result.labels:
            self._finish_clip(result, clip_name, half_life, start_time)
        return result

    def _extract_file_features(self, file: Path) -> Floats | str:
        """Return the file's feature vector, or an error message if it cannot be read."""
        try:
            image = self.predictor.pipeline.descriptor.read_image(ImageSource.from_image(file))
        except ScenewordsError as error:
            return str(error)
        return self.predictor.encode_image(image)

    def _predict_video(self, path: Path) -> PredictionBatch:
        result = PredictionBatch()
        try:
            video = Video(path)
            start_time = perf_counter()
            frames = iter(video)
            for first_frame in frames:
                frame_count = min(MAX_BATCH_BYTES // first_frame.nbytes, self.predictor.batch_size)
                batch = [first_frame, *islice(frames, frame_count)]
                sources = [ImageSource.from_image(frame, str(path)) for frame in batch]
                features = map_in_threads(self.predictor.extract_features, sources, "predicting")
                result.labels += self.predictor.predict_labels(features).tolist()
        except ScenewordsError as error:
            return PredictionBatch(errors=[str(error)])
        result.video = video
        result.names = [f"{path}#{index}" for index in range(len(result.labels))]
        if video.damage:
            result.errors.append(f"{path} is damaged or cut short: {video.damage}.")
        half_life = self._get_half_life(VIDEO_HALF_LIFE_SECONDS * video.frame_rate)
        self._finish_clip(result, str(path), half_life, start_time)
        return result

    def _finish_clip(
        self, result: PredictionBatch, clip_name: str, half_life: float, start_time: float
    ) -> None:
        """Add the smoothed labels to `result`, and a note with the frame rate of prediction."""
        if half_life > 0:
            result.smoothed = self._smooth_labels(result.labels, half_life)
        frame_count = len(result.labels)
        frame_rate = frame_count / (perf_counter() - start_time)
        unit = "frames" if frame_count > 1 else "frame"
        note = f"{clip_name}: {frame_count:,} {unit}, at {frame_rate:,.0f} frames a second."
        if half_life > 0:
            note += (
                f" The last column is smoothed over time; its half-life is {half_life:g} frames."
            )
        result.notes.append(note)

    def _smooth_labels(self, labels: list[int], half_life: float) -> list[int]:
        votes = np.eye(len(self.predictor.model.classes))[labels]
        smoothed_votes = self.predictor.pipeline.impl.call_for_array(
            "temporal.smooth_over_time", votes, half_life, shape=votes.shape
        )
        return smoothed_votes.argmax(axis=1).tolist()

    def _get_half_life(self, default: float) -> float:
        return default if self.half_life is None else self.half_life


def _list_videos(listing: Listing) -> list[Path]:
    return [file for file in listing.other_files if _get_path_type(file) == "video"]


def _get_path_type(path: Path) -> Literal["directory", "video", "image"]:
    if path.is_dir():
        return "directory"
    return "video" if path.suffix.lower() in VIDEO_SUFFIXES else "image"
