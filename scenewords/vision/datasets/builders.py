"""For each public data set: extract its images from archives, verify them and write them.

A builder takes the archives and an empty output directory, and raises if verification fails.
"""

import csv
import re
from collections.abc import Container, Iterator, Sequence
from hashlib import file_digest, sha256
from io import BytesIO
from pathlib import Path, PurePosixPath

from PIL import Image

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import format_truncated_list
from scenewords.vision.datasets.archives import read_members
from scenewords.vision.images.listing import IMAGE_SUFFIXES
from scenewords.vision.images.reading import MAX_SIDE, decode_image

MANIFEST_DIRECTORY = Path(__file__).with_name("manifests")
SCENES15_SHA256 = "146002b31b26a2588a0b8e59ab47f0846cd49558a888787ea842b8eceac3b132"
SCENES15_AUTHORS_MD5 = "58828019197b2ad0a7efb472e7a85c2a"
OXFORD_PHOTOGRAPHS = 567


def read_manifest(name: str) -> list[dict[str, str]]:
    with (MANIFEST_DIRECTORY / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def build_scenes15(archives: Sequence[Path], output_directory: Path) -> None:
    """Extract a course's copy, or the authors' archive, which has other names and no split."""
    rows = read_manifest("scenes15")
    labels_by_directory = {}
    training_numbers = {}
    for row in rows:
        label = row["label"]
        labels_by_directory[label] = label
        labels_by_directory[row["authors_directory"]] = label
        training_numbers[label] = set(map(int, row["training_numbers"].split()))
    pattern = re.compile(rf"(?:^|/)({'|'.join(labels_by_directory)})/(image_(\d{{4}})\.jpg)$")
    digests = {}
    for name, contents in read_members(archives, pattern.search):
        class_directory, file, number = pattern.findall(name)[0]
        label = labels_by_directory[class_directory]
        split = "train" if int(number) in training_numbers[label] else "test"
        path = f"{split}/{label}/{file}"
        digests[path] = sha256(contents).hexdigest()
        _write_file(output_directory / path, contents)

    listing = "".join(f"{digests[path]}  {path}\n" for path in sorted(digests))
    if sha256(listing.encode()).hexdigest() == SCENES15_SHA256:
        return
    if not digests or SCENES15_AUTHORS_MD5 not in map(_compute_md5, archives):
        raise ScenewordsError(f"its {len(digests):,} images do not match the checksum of scenes15")


def build_thermal(name: str, archives: Sequence[Path], output_directory: Path) -> None:
    """Extract the frames of the manifest `name` from a copy of FLIR's data set."""
    rows = read_manifest(name)
    rows_by_name = {PurePosixPath(row["file"]).name: row for row in rows}
    for file_name, contents in _read_members_by_name(archives, rows_by_name):
        row = rows_by_name[file_name]
        if sha256(contents).hexdigest() == row["sha256"]:
            _write_file(output_directory / row["file"], contents)
    _require_files(output_directory, [row["file"] for row in rows])
    table = "file,group\n" + "".join(f"{row['file']},{row['group']}\n" for row in rows)
    _write_file(output_directory / "groups.csv", table.encode())


def build_poznan(archives: Sequence[Path], output_directory: Path) -> None:
    """Identify the originals by their SHA-256, and store them greyscale and downscaled."""
    rows = read_manifest("poznan")
    suffixes = IMAGE_SUFFIXES + tuple(PurePosixPath(row["source_path"]).suffix for row in rows)
    for name, contents in read_members(archives, lambda path: path.lower().endswith(suffixes)):
        digest = sha256(contents).hexdigest()
        for row in rows:
            if row["source_sha256"] == digest:
                grey = decode_image(contents, name, MAX_SIDE)
                jpeg = BytesIO()
                Image.fromarray(grey).convert("L").save(jpeg, "JPEG", quality=92)
                _write_file(output_directory / row["file"], jpeg.getvalue())
    _require_files(output_directory, [row["file"] for row in rows])


def build_oxford(archives: Sequence[Path], output_directory: Path) -> None:
    """Label each photograph with the landmark whose `good` or `ok` list names it."""
    list_pattern = re.compile(r"(?:^|/)([a-z][a-z_]*)_\d_(?:good|ok)\.txt$")
    landmarks: dict[str, set[str]] = {}
    for name, contents in read_members(archives, list_pattern.search):
        for photograph in re.findall(r"\w+", contents.decode("latin-1")):
            landmarks.setdefault(f"{photograph}.jpg", set()).update(list_pattern.findall(name))
    if len(landmarks) != OXFORD_PHOTOGRAPHS:
        raise ScenewordsError(
            f"its ground truth lists {len(landmarks)} photographs, not {OXFORD_PHOTOGRAPHS}; "
            "give gt_files_170407.tgz with a second --from"
        )

    # A photograph of two landmarks is put outside the class directories, where a run reports it.
    relative_paths = {
        file: f"{min(names)}/{file}" if len(names) == 1 else file
        for file, names in landmarks.items()
    }
    for file_name, contents in _read_members_by_name(archives, relative_paths):
        decode_image(contents, file_name, max_side=64)  # No checksum is published.
        _write_file(output_directory / relative_paths[file_name], contents)
    _require_files(output_directory, list(relative_paths.values()))


def _read_members_by_name(
    archives: Sequence[Path], file_names: Container[str]
) -> Iterator[tuple[str, bytes]]:
    """Yield the name and the contents of each file in `file_names`, from any directory."""
    members = read_members(archives, lambda path: PurePosixPath(path).name in file_names)
    for path, contents in members:
        yield PurePosixPath(path).name, contents


def _write_file(path: Path, contents: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)


def _require_files(output_directory: Path, files: Sequence[str]) -> None:
    if missing := [file for file in files if not (output_directory / file).exists()]:
        raise ScenewordsError(
            f"these images are missing or altered: {format_truncated_list(missing)}"
        )


def _compute_md5(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return file_digest(file, "md5").hexdigest()
