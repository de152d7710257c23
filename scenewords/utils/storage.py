"""The data and cache directories, atomic writes, and protection against overwriting."""

import os
import platform
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from time import sleep
from zlib import crc32

from platformdirs import user_cache_path, user_data_path
lazy from bs4 import UnicodeDammit
lazy from psutil import pid_exists

from scenewords.utils.errors import ScenewordsError

# A temporary directory is named after its host and process, so one in use is never removed.
TEMPORARY_PREFIX = f".draft-{crc32(ascii(platform.node()).encode()):08x}-"
TEXT_ENCODINGS = ("utf-8", "utf-16le", "utf-16be", "cp1252")
WINDOWS_LOCK_ERRORS = (5, 32, 33)  # Access denied, sharing violation, lock violation.
RENAME_DELAYS_SECONDS = (0.01, 0.05, 0.2, 0.5, 1, 2, 3, 3)


def get_data_directory() -> Path:
    """Return the directory of the downloaded data sets."""
    return Path(os.getenv("SCENEWORDS_DATA") or user_data_path("scenewords", False)).expanduser()


def get_cache_directory() -> Path:
    """Return the directory for results that can be recomputed."""
    return Path(os.getenv("SCENEWORDS_CACHE") or user_cache_path("scenewords", False)).expanduser()


@contextmanager
def report_write_errors(target: object, remedy: str = "") -> Iterator[None]:
    """Convert an OSError to a message that names `target`. That of a full disk names no file."""
    try:
        yield
    except OSError as error:
        message = f"Cannot write {target}: {error.strerror or error}. {remedy}"
        raise ScenewordsError(message.strip()) from error


def require_writable(directory: Path) -> None:
    """Raise if `directory`, which need not exist yet, cannot be written. Call before long work."""
    with report_write_errors(f"to {directory}", "Name another directory with --out."):
        nearest = next(path for path in [directory, *directory.parents] if path.exists())
        with TemporaryFile(dir=nearest) as file:
            file.write(b"\0")


def require_replaceable(
    path: Path, is_replaceable: Callable[[Path], bool], description: str
) -> None:
    """Raise unless `path` is absent, an empty file, or a file that `is_replaceable` recognizes.

    `is_replaceable` may raise on a file that it cannot parse. `description` says what it accepts.
    """
    # "missing/../file" does not exist yet, but will once its directories are created.
    target = path.parent.resolve() / path.name
    if not target.exists(follow_symlinks=False):
        return
    if target.is_file(follow_symlinks=False):
        with suppress(Exception):  # The parsers of JSON, zip and NumPy files raise many types.
            if target.stat().st_size == 0 or is_replaceable(target):
                return
    cause = "a symbolic link" if target.is_symlink() else f"not {description}"
    raise ScenewordsError(
        f"Cannot overwrite {path}: it is {cause}. Move it, or choose another output path."
    )


def rename_path(source: Path, target: Path) -> Path:
    """Rename a file or directory, replacing any file at `target`, and return `target`.

    Windows refuses while a virus scanner or an indexer has a file open, so that is retried.
    """
    for delay_seconds in RENAME_DELAYS_SECONDS:
        try:
            return source.replace(target)
        except OSError as error:
            if getattr(error, "winerror", None) not in WINDOWS_LOCK_ERRORS or target.is_dir():
                raise
        sleep(delay_seconds)
    return source.replace(target)


@contextmanager
def atomic_write(target: Path, remedy: str = "") -> Iterator[Path]:
    """Yield a temporary path for a file or directory, and rename it to `target` on success."""
    with report_write_errors(target, remedy):
        target.parent.mkdir(parents=True, exist_ok=True)
        _remove_abandoned_directories(target.parent)
        with _create_temporary_directory(target.parent) as temporary_directory:
            temporary_path = temporary_directory / target.name
            yield temporary_path
            try:
                rename_path(temporary_path, target)
            except OSError:
                # Another process may have created the same directory meanwhile.
                if not (temporary_path.is_dir() and target.is_dir()):
                    raise


def read_saved_text(path: Path) -> str:
    """Decode by the byte order mark, else as UTF-8 if that is valid, else as Windows-1252."""
    decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"])
    text = decoded.unicode_markup or ""
    if decoded.original_encoding not in TEXT_ENCODINGS or "\0" in text:
        raise ScenewordsError(f"Cannot read the text of {path}. Save it as UTF-8.")
    return text


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 with the same line ends on every system, atomically."""
    with atomic_write(path) as temporary_path:
        temporary_path.write_text(text, encoding="utf-8", errors="replace", newline="\n")


@contextmanager
def _create_temporary_directory(parent_directory: Path) -> Iterator[Path]:
    """Yield a new directory that inherits the permissions of `parent_directory`.

    One from `tempfile` is private, and on Windows its files stay private after they are moved out.
    """
    directory = parent_directory / f"{TEMPORARY_PREFIX}{os.getpid()}-{os.urandom(4).hex()}"
    directory.mkdir()
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)


@cache  # Once is enough, and a directory may get thousands of files.
def _remove_abandoned_directories(directory: Path) -> None:
    """Delete the temporary directories of killed processes."""
    for path in directory.glob(f"{TEMPORARY_PREFIX}*"):
        match = re.fullmatch(r"([0-9]{1,9})-\w+", path.name.removeprefix(TEMPORARY_PREFIX))
        if match and not pid_exists(int(match[1])):
            shutil.rmtree(path, ignore_errors=True)
