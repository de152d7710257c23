"""The synthetic data sets, which let everything run without a download.

Every image is a function of its seed. Reordering any random draws changes the images.
"""

from collections.abc import Callable, Iterator
from functools import partial
from hashlib import sha256
from itertools import product
from pathlib import Path

from scenewords.utils.parallel import map_in_threads
from scenewords.utils.storage import atomic_write, get_cache_directory, write_text
from scenewords.vision.datasets.synthetic import buildings
from scenewords.vision.datasets.synthetic.album import plan_album
from scenewords.vision.datasets.synthetic.canvas import RenderTask
from scenewords.vision.datasets.synthetic.night import CLASSES, Drive
from scenewords.vision.datasets.synthetic.scenes import SCENES, render_scene

__all__ = ["get_synthetic_directory", "render_scene"]

TRAIN_PER_CLASS = 60
TEST_PER_CLASS = 40
DRIVE_COUNT = 20
VIEWS_PER_LANDMARK = 20


def get_synthetic_directory(name: str) -> Path:
    """Return the directory of a set, which is generated on first use and when this code changes."""
    source_paths = sorted(Path(__file__).parent.glob("[!.]*.py"))
    source_hash = sha256(b"".join(path.read_bytes() for path in source_paths)).hexdigest()
    directory = get_cache_directory() / f"{name}-{source_hash[:8]}"
    if not directory.is_dir():
        remedy = "Set SCENEWORDS_CACHE to another directory."
        with atomic_write(directory, remedy) as temporary_directory:
            tasks = list(PLANNERS[name](temporary_directory))
            map_in_threads(_save_image, tasks, f"generating {name}")
    return directory


def _save_image(task: RenderTask) -> None:
    path, render_image = task
    path.parent.mkdir(parents=True, exist_ok=True)
    render_image().save(path, quality=90)


def _plan_scenes(directory: Path) -> Iterator[RenderTask]:
    for name, index in product(SCENES, range(TRAIN_PER_CLASS + TEST_PER_CLASS)):
        split = "train" if index < TRAIN_PER_CLASS else "test"
        path = directory / split / name / f"{name}_{index:03}.jpg"
        yield path, partial(render_scene, name, index)


def _plan_night_frames(directory: Path) -> Iterator[RenderTask]:
    """Yield twelve frames of each drive, which has a single class, and write groups.csv."""
    group_table = "file,group\n"
    for seed in range(DRIVE_COUNT):
        drive = Drive(seed, [CLASSES[seed % 2]] * 3)
        for index, (name, render_frame) in enumerate(drive.plan_frames(spacing=15)):
            file = f"{name}/drive{seed:02}-frame{index:02}.jpg"
            group_table += f"{file},{seed}\n"
            yield directory / file, render_frame
    write_text(directory / "groups.csv", group_table)


def _plan_night_drive(directory: Path) -> Iterator[RenderTask]:
    """Yield the frames of one more drive, through a town. Each file name ends in its class."""
    drive = Drive(DRIVE_COUNT, ["rural"] * 2 + ["city"] * 3 + ["rural"] * 2)
    for index, (name, render_frame) in enumerate(drive.plan_frames(spacing=4)):
        yield directory / "through_town" / f"frame{index:03}-{name}.jpg", render_frame


def _plan_landmarks(directory: Path) -> Iterator[RenderTask]:
    for name, index in product(buildings.LANDMARKS, range(VIEWS_PER_LANDMARK)):
        path = directory / name / f"{name}_{index:02}.jpg"
        yield path, partial(buildings.render_landmark, name, index)


PLANNERS: dict[str, Callable[[Path], Iterator[RenderTask]]] = {
    "sample": _plan_scenes,
    "night-sample": _plan_night_frames,
    "night-drive": _plan_night_drive,
    "landmark-sample": _plan_landmarks,
    "album": plan_album,
}
