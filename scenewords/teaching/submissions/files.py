"""List the files of a directory or a zip. Nothing is extracted, and no symlink is followed.

The error messages become notes of a record, and so are part of `Record.hash_version`.
"""

import errno
import os
import re
import shutil
import stat
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipExtFile, ZipFile, ZipInfo

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import IGNORED_NAMES, normalize_name

LIBRARY_DIRECTORIES = {"site-packages", "conda-meta", "node_modules"}
UTF8_FLAG = 0x800
MAX_SUBMISSION_BYTES = 500 * 10**6
MAX_SUBMISSION_FILES = 50_000
MAX_ZIP_DEPTH = 3
DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

type PathParts = tuple[str, ...]


class File(NamedTuple):
    """An entry of a directory or a zip."""

    parts: PathParts
    size: int = 0
    modified_time: float = 0
    open: Callable[[], IO[bytes]] | None = None  # None for a directory or a symlink.
    upload_id: int = 0  # Canvas assigns them in ascending order.
    stat_signature: tuple[int, ...] = ()  # Of the file on disk that contains this one.

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_zip(self) -> bool:
        return self.open is not None and self.name.lower().endswith(".zip")

    @property
    def has_unsafe_path(self) -> bool:
        """Whether the path is absolute, names a drive or contains `..`."""
        return any(re.fullmatch(r"|\.\.|[A-Za-z]:", part) for part in self.parts)

    def read_bytes(self, max_bytes: int) -> bytes:
        check_size(self.size, max_bytes, self.path)
        assert self.open
        with _report_read_errors(self.path), self.open() as stream:
            return stream.read(self.size)


def check_size(size: int, max_bytes: int, subject: str) -> None:
    if size > max_bytes:
        raise ScenewordsError(f"{subject} is larger than the limit of {max_bytes // 10**6:,} MB.")


def stat_file(path: Path, parts: PathParts) -> File:
    """Describe the regular file at `path`, under the relative path `parts`."""
    status = path.stat()
    return File(
        parts,
        size=status.st_size,
        modified_time=status.st_mtime,
        open=lambda: path.open("rb"),
        stat_signature=(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns),
    )


def list_directory_files(directory: Path, excluded_directory: Path | None = None) -> list[File]:
    """List `directory` recursively, without hidden files, system files and installed libraries."""
    return list(_walk_directory(directory, (), excluded_directory and excluded_directory.resolve()))


def list_zip_files(archive: File, stack: ExitStack) -> list[File]:
    """List the members of `archive` under its path. They can be read until `stack` closes."""
    assert archive.open
    temporary_directory = gettempdir()  # Its absence must not be reported as a damaged zip.
    with _report_read_errors(archive.path):
        stream = stack.enter_context(archive.open())
        if isinstance(stream, ZipExtFile):  # Seeking in a nested zip is slow.
            stream = stack.enter_context(_copy_to_temporary_file(stream, temporary_directory))
        zip_file = ZipFile(stream)
        files = [_describe_member(zip_file, entry, archive.parts) for entry in zip_file.infolist()]
    return [
        file._replace(upload_id=archive.upload_id, stat_signature=archive.stat_signature)
        for file in files
        if file.has_unsafe_path or not any(map(_is_ignored, file.parts))
    ]


def expand_zips(files: list[File], stack: ExitStack, notes: list[str]) -> list[File]:
    """Return the regular files of one submission, with each zip replaced by its members.

    Raise if a path is unsafe, a limit is exceeded, or there is nothing but damaged zips. Otherwise
    report damaged zips in `notes`.
    """
    queue = deque((file, 0) for file in files)
    regular_files = []
    zip_errors = []
    total_size = 0
    file_count = 0
    while queue:
        file, depth = queue.popleft()
        total_size += file.size
        file_count += 1
        check_size(total_size, MAX_SUBMISSION_BYTES, "Unpacked, it")
        if file_count > MAX_SUBMISSION_FILES:
            raise ScenewordsError(
                f"It holds more than the limit of {MAX_SUBMISSION_FILES:,} files."
            )
        if file.has_unsafe_path:
            raise ScenewordsError(f"It would unpack outside its own folder: {file.path[:200]}")
        if file.is_zip and depth < MAX_ZIP_DEPTH:
            try:
                queue.extend((member, depth + 1) for member in list_zip_files(file, stack))
            except ScenewordsError as error:
                zip_errors.append(error)
        elif file.open:
            regular_files.append(file)
    if zip_errors and not regular_files:
        raise zip_errors[0]
    notes.extend(map(str, zip_errors[:3]))
    return regular_files


@contextmanager
def _copy_to_temporary_file(stream: IO[bytes], directory: str) -> Iterator[IO[bytes]]:
    with TemporaryFile(dir=directory) as copy:
        shutil.copyfileobj(stream, copy)
        copy.flush()
        yield copy


def _walk_directory(
    directory: Path, parent_parts: PathParts, excluded_directory: Path | None
) -> Iterator[File]:
    for path in sorted(directory.iterdir()):
        if _is_ignored(path.name):
            continue
        parts = (*parent_parts, normalize_name(path.name))
        mode = path.lstat().st_mode
        if stat.S_ISREG(mode):
            yield stat_file(path, parts)
        elif path.resolve() != excluded_directory:
            yield File(parts)
            if stat.S_ISDIR(mode) and os.access(path, os.R_OK | os.X_OK):
                yield from _walk_directory(path, parts, excluded_directory)


def _describe_member(zip_file: ZipFile, entry: ZipInfo, parent_parts: PathParts) -> File:
    name = entry.filename
    if not entry.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without setting the flag.
            name = name.encode("cp437").decode()
    member_parts = re.split(r"[/\\]+", normalize_name(name).rstrip("/\\") or ".")
    parts = parent_parts + tuple(part for part in member_parts if part != ".")
    if name.endswith(("/", "\\")) or stat.S_ISLNK(entry.external_attr >> 16):
        return File(parts)
    modified_time = 0.0
    with suppress(ValueError):
        modified_time = datetime(*entry.date_time).timestamp()
    return File(parts, entry.file_size, modified_time, partial(_open_member, zip_file, entry))


def _open_member(zip_file: ZipFile, entry: ZipInfo) -> IO[bytes]:
    # Other compression methods are decompressed with no bound on the output's size.
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise NotImplementedError
    return zip_file.open(entry)


def _is_ignored(name: str) -> bool:
    is_hidden = name.startswith((".", "~$"))
    return is_hidden or name.lower() in IGNORED_NAMES or name in LIBRARY_DIRECTORIES


@contextmanager
def _report_read_errors(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in DISK_FULL_ERRNOS:  # Not caused by the submission, so it stops the run.
            raise OSError(f"Cannot write to {gettempdir()}: {error.strerror}.") from error
        raise ScenewordsError(f"{path} cannot be read ({error.strerror or error}).") from error
    except Exception as error:  # A damaged zip can raise nearly any exception.
        raise ScenewordsError(f"{path} is damaged, has a password, or is no plain zip.") from error
