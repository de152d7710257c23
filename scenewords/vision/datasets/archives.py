"""Read the members of a zip, a tar or a directory. No member's name is used as an output path."""

import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO

from scenewords.utils.errors import ScenewordsError

MAX_MEMBER_BYTES = 100 * 10**6


def read_members(
    archives: Sequence[Path], is_selected: Callable[[str], object]
) -> Iterator[tuple[str, bytes]]:
    """Yield the path and the contents of each file whose path satisfies `is_selected`."""
    for archive in archives:
        try:
            for name, file in _open_members(archive, is_selected):
                with file:
                    contents = file.read(MAX_MEMBER_BYTES + 1)
                if len(contents) > MAX_MEMBER_BYTES:
                    raise ScenewordsError(
                        f"{name} exceeds the limit of {MAX_MEMBER_BYTES // 10**6} MB"
                    )
                yield name, contents
        except tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError:
            raise ScenewordsError(f"{archive.name} is damaged, or not a zip or tar file") from None
        except OSError as error:  # The caller would report it as a write error.
            cause = error.strerror or error
            raise ScenewordsError(f"{archive.name} cannot be read ({cause})") from None


def _open_members(
    archive: Path, is_selected: Callable[[str], object]
) -> Iterator[tuple[str, IO[bytes]]]:
    if archive.is_dir():
        for path in sorted(archive.rglob("*")):
            if path.is_file() and is_selected(path.as_posix()):
                yield path.as_posix(), path.open("rb")
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for entry in tar:
                if entry.isfile() and is_selected(entry.name):
                    file = tar.extractfile(entry)
                    assert file  # It is None only for other types of entry.
                    yield entry.name, file
    else:
        with zipfile.ZipFile(archive) as zip_file:
            for name in filter(is_selected, zip_file.namelist()):
                yield name, zip_file.open(name)
