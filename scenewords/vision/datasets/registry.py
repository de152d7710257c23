"""The data sets that have names: what they are, whose they are, and where they come from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from urllib.parse import quote

from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.utils.storage import get_data_directory
from scenewords.vision.datasets import builders
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.directory import group_copies, read_directory
from scenewords.vision.datasets.synthetic import get_synthetic_directory
from scenewords.vision.images.listing import list_directory

Source = Sequence[str]  # Addresses that together hold a whole set.


@dataclass(frozen=True)
class Download:
    directory_name: str
    build: Callable[[Sequence[Path], Path], None]
    sources: Sequence[Source]  # Tried in order.
    companion: str | None = None  # Needed beside an archive that the user brings.


@dataclass(frozen=True)
class DatasetEntry:
    description: str
    credit: str
    terms: str
    download: Download | None  # None for a set that is drawn,
    synthetic_name: str = ""  # under this name.
    merge: Mapping[str, str] | None = None  # Class folder -> class, for a view of another set.
    has_classes: bool = True

    def get_directory(self) -> Path:
        return (
            get_data_directory() / self.download.directory_name
            if self.download
            else get_synthetic_directory(self.synthetic_name)
        )

    def is_ready(self) -> bool:
        """Tell whether the set can be used without the network."""
        if self.download is None:
            return True
        return self.get_directory().is_dir() and bool(
            list_directory(self.get_directory()).directories
        )


def _github_archive(repository: str, commit: str) -> Source:
    return [f"https://github.com/{repository}/archive/{commit}.zip"]


def _github_sources(name: str, repository: str, commit: str) -> list[Source]:
    """Return the files of a manifest one by one, then the whole repository."""
    root = f"https://raw.githubusercontent.com/{repository}/{commit}"
    files = [f"{root}/{quote(row['source_path'])}" for row in builders.read_manifest(name)]
    return [files, _github_archive(repository, commit)]


def _flir(name: str) -> Download:
    origin = "tfiroze/Thermal-Image-Object-Detection", "8ceeff6236f66c67da724bb82b7518623d5714fb"
    return Download(name, partial(builders.thermal, name), _github_sources(name, *origin))


_SCENES15 = Download(
    "scenes15",
    builders.scenes15,
    [
        _github_archive(
            "AlaaRoshdy/Scene-Recognition-BoW", "ed99637129fdaf70a0ad30b46c37664f87d9c4a5"
        ),
        _github_archive("jielyugt/scene_recognition", "a8b7630adc7887543ea9cf1ae00c5a26ff9c6719"),
        _github_archive(
            "littlelittlemoon/Scene-Recognition-with-Bag-of-Words",
            "9756c86b17fbcdee650fbed01b92a1e680a0b727",
        ),
        [
            "https://web.archive.org/web/20070829035029/http://www-cvr.ai.uiuc.edu"
            "/ponce_grp/data/scene_categories/scene_categories.zip"
        ],
    ],
)
_POZNAN = Download(
    "poznan",
    builders.poznan,
    _github_sources(
        "poznan", "MichalPogodski/Bag_of_Visual_Words", "ce7e37a5480e90e7ffa81111281b1402cc836f34"
    ),
)
_OXFORD_HOME = "https://www.robots.ox.ac.uk/~vgg/data/oxbuildings"
_OXFORD = Download(
    "oxford",
    builders.oxford,
    [[f"{_OXFORD_HOME}/gt_files_170407.tgz", f"{_OXFORD_HOME}/oxbuild_images-v1.tgz"]],
    companion=f"{_OXFORD_HOME}/gt_files_170407.tgz",
)
_NO_LICENCE = "No open licence is stated. Do not pass the images on."
_SCENES15_CREDIT = (
    "15-Scenes, collected and labelled by Oliva and Torralba; Fei-Fei and Perona; and Lazebnik, "
    "Schmid and Ponce."
)
_FLIR_CREDIT = "Frames of the Teledyne FLIR ADAS thermal data set v2. Model-labelled."
_FLIR_TERMS = (
    "FLIR's terms apply, and are reported to forbid commercial use and re-hosting: "
    "https://www.flir.com/oem/adas/adas-dataset-agree/"
)


def _drawn(name: str, about: str, has_classes: bool = True) -> dict[str, DatasetEntry]:
    credit, terms = "Synthetic images, drawn by scenewords.", "The licence of scenewords."
    return {name: DatasetEntry(about, credit, terms, None, name, has_classes=has_classes)}


DATASETS = {
    **_drawn("sample", "synthetic scenes, drawn from a seed"),
    **_drawn("night-sample", "synthetic thermal-like frames of city and rural drives"),
    **_drawn("night-drive", "a synthetic thermal-like drive, to predict on", has_classes=False),
    **_drawn("landmark-sample", "synthetic buildings, seen from changing viewpoints"),
    **_drawn("album", "a synthetic folder of photographs, with problems to find"),
    "scenes15": DatasetEntry(
        "photographs of 15 kinds of scene", _SCENES15_CREDIT, _NO_LICENCE, _SCENES15
    ),
    "roads": DatasetEntry(
        "city and rural scenes from scenes15, in visible light",
        _SCENES15_CREDIT,
        _NO_LICENCE,
        _SCENES15,
        merge={"Street": "city", "InsideCity": "city", "Highway": "rural", "OpenCountry": "rural"},
    ),
    "thermal": DatasetEntry(
        "infrared frames from a car, model-labelled", _FLIR_CREDIT, _FLIR_TERMS, _flir("thermal")
    ),
    "thermal-clips": DatasetEntry(
        "two stretches of infrared drives, model-labelled, to predict on",
        _FLIR_CREDIT,
        _FLIR_TERMS,
        _flir("thermal-clips"),
        has_classes=False,
    ),
    "poznan": DatasetEntry(
        "photographs of 5 buildings in Poznań",
        "Gathered from the web and labelled in MichalPogodski/Bag_of_Visual_Words on GitHub.",
        _NO_LICENCE,
        _POZNAN,
    ),
    "oxford": DatasetEntry(
        "photographs of 11 Oxford landmarks",
        "Oxford Buildings, by Philbin, Chum, Isard, Sivic and Zisserman, 2007.",
        f"Flickr's terms apply, and those at {_OXFORD_HOME}/",
        _OXFORD,
    ),
}


def get_dataset_entry(name: str) -> DatasetEntry:
    if name not in DATASETS:
        raise create_unknown_name_error("data set", name, DATASETS)
    return DATASETS[name]


def load_dataset(data: str | PathLike[str] | Dataset, *, cache: bool = True) -> Dataset:
    """Return the data set in a folder or, if there is no such folder, the one of that name.

    A folder is searched for copies, which share a group; `cache` keeps the result on disk. A named
    set keeps its published split, so only its byte-identical files count as copies.
    """
    if isinstance(data, Dataset):
        return data
    folder, name = Path(data).expanduser(), str(data)
    if folder.is_dir() and not (name in DATASETS and _is_home_of(name, folder)):
        return group_copies(read_directory(folder), cache)
    if folder.is_file():
        raise ScenewordsError(f"{folder} is a file. Give a folder with a subfolder for each class.")
    if name not in DATASETS:
        raise create_unknown_name_error("folder or data set", name, DATASETS)
    return _load_named(name)


def load_default_dataset(real: str, drawn: str = "sample") -> Dataset:
    """Return the set called `real` if it is on disk, else `drawn` with a note that says so."""
    if DATASETS[real].is_ready():
        return _load_named(real)
    note = f"These images are synthetic. For real ones, run: scenewords data fetch {real}"
    return replace(_load_named(drawn), notes=(note,))


def _is_home_of(name: str, folder: Path) -> bool:
    return (
        DATASETS[name].download is not None
        and folder.resolve() == DATASETS[name].get_directory().resolve()
    )


def _load_named(name: str) -> Dataset:
    entry = DATASETS[name]
    if not entry.is_ready():
        raise ScenewordsError(
            f"{name} is not in {get_data_directory()}. Get it with: scenewords data fetch {name}"
        )
    if not entry.has_classes:
        raise ScenewordsError(
            f"{name} has clips, not classes. Give {entry.get_directory()} to scenewords predict."
        )
    dataset = read_directory(entry.get_directory(), entry.merge)
    return replace(dataset, name=name, description=entry.description, credit=entry.credit)
