"""The clips that lesson 07 plays."""

from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scenewords.notebook.lessons.image_set import Images, format_dataset_title
from scenewords.utils.arrays import Indices
from scenewords.vision.datasets.builders import read_manifest
from scenewords.vision.datasets.registry import DATASETS
from scenewords.vision.images.listing import list_tree

UNCLEAR = -1
MAX_FRAMES_PER_GROUP = 30


class Clip(NamedTuple):
    title: str
    frames: list[Path]
    truth: Indices  # A class for each frame, or UNCLEAR.
    others: Images  # The frames of all other drives, to train on.

    @property
    def clear_frames(self) -> Indices:
        """The indices of the frames that have a class."""
        return np.flatnonzero(self.truth != UNCLEAR)


def join_groups(test: Images, train: Images) -> Clip:
    """Return a clip of the first frames of each group in `test`, with the classes alternating.

    Within a group, the order of the rows is that of the file names, and so of the recording.
    """
    groups_by_class = [np.unique(test.of(name).groups) for name in test.dataset.classes]
    segments = [
        np.flatnonzero(test.groups == group)[:MAX_FRAMES_PER_GROUP]
        for group in chain.from_iterable(zip_longest(*groups_by_class))
        if group is not None
    ]
    frames = test[np.concatenate(segments)]
    title = f"{format_dataset_title(test.dataset.name)}, {len(segments)} held-out groups, joined"
    return Clip(title, frames.as_dataset().paths, frames.labels, train)


def load_real_clips(thermal: Images) -> list[Clip]:
    directory = DATASETS["thermal-clips"].get_directory()
    clips = []
    rows = sorted(read_manifest("thermal-clips"), key=lambda row: int(row["frame"]))
    for name, drive in sorted({(row["file"].partition("/")[0], row["group"]) for row in rows}):
        clip_rows = [row for row in rows if row["file"].startswith(f"{name}/")]
        is_other_drive = [
            f"video-{drive}" not in Path(frame.name).name for frame in thermal.image_sources
        ]
        clips.append(
            Clip(
                f"{format_dataset_title('thermal-clips')}, {name}",
                [directory / row["file"] for row in clip_rows],
                _encode_labels([row["label"] for row in clip_rows], thermal),
                thermal[np.array(is_other_drive)],
            )
        )
    return clips


def load_synthetic_clip(night: Images) -> Clip:
    frames = list_tree(DATASETS["night-drive"].get_directory()).images
    names = [frame.stem.partition("-")[2] for frame in frames]
    return Clip(format_dataset_title("night-drive"), frames, _encode_labels(names, night), night)


def _encode_labels(names: list[str], images: Images) -> Indices:
    classes = images.dataset.classes
    return np.array([classes.index(name) if name in classes else UNCLEAR for name in names])
