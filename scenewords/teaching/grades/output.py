"""The output directory of `grade`, in which it replaces only files that it wrote itself."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path
from typing import Any

from scenewords.teaching.grades.records import RECORDS_DIRECTORY, Record, RecordStore
from scenewords.teaching.templating import write_template
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.spreadsheets import encode_csv
from scenewords.utils.storage import atomic_write, rename_path, report_write_errors, write_text
from scenewords.utils.text import format_truncated_list

GRADES_FILE = "grades.csv"
GRADEBOOK_FILE = "gradebook-filled.csv"
FEEDBACK_ARCHIVES = {"canvas": "feedback-canvas.zip", "moodle": "feedback-moodle.zip"}
CONVERSATIONS_FILE = "conversations.html"
PAGES = ("report.html", "answers.html", CONVERSATIONS_FILE)
SUBDIRECTORIES = ("code", "feedback", "figures", RECORDS_DIRECTORY)
HASH_FILE = "written.sha256"
ASSIGNMENT_PATH_FILE = "assignment.txt"


class OutputDirectory:
    """Logs the hash of each page and table that it writes, to detect later edits."""

    def __init__(self, path: Path, log: Callable[[str], object] = print) -> None:
        self.path = path.resolve()
        self.log = log
        self.records = RecordStore(self.path)
        self._hash_file = self.records.directory / HASH_FILE
        self._hashes: set[str] = set()
        # Format 1 has a hash file for each table.
        for hash_file in self.records.directory.glob("*.sha256"):
            self._hashes.update(hash_file.read_text(encoding="latin-1").split())

    def validate_location(self, source: Path) -> None:
        """Raise if writing here could change the submissions in `source`, or unrelated files."""
        if self.path.is_file() or source.resolve() == self.path:
            raise ScenewordsError(
                f"--out needs a directory of its own, and {self.path} is a file or the submissions."
            )
        for name in SUBDIRECTORIES:
            directory = self.path / name
            links_into_source = directory.is_symlink() and _contains_path(source, directory)
            if _contains_path(directory, source) or links_into_source:
                raise ScenewordsError(
                    f"`grade` writes to {directory}, which overlaps the submissions in "
                    f"{source}. Move or copy them elsewhere, or name another --out."
                )
        if not self._has_earlier_run() and (foreign_names := self._list_foreign_files(source)):
            raise ScenewordsError(
                f"{self.path} contains {format_truncated_list(foreign_names)}, which `grade` did "
                "not write. Name another --out."
            )

    def initialize(self) -> None:
        """Create the hash log. Format 1 logged no pages, so copy them in case they were edited."""
        if self._hash_file.exists():
            return
        feedback_pages = [f"feedback/{record.stem}.html" for record in self.records.read_intact()]
        names = [name for name in [*PAGES, *feedback_pages] if (self.path / name).is_file()]
        if names:
            backup_directory = find_unused_path(self.path / "pages", "backup")
            with atomic_write(backup_directory) as temporary_path:
                (temporary_path / "feedback").mkdir(parents=True)
                for name in names:
                    shutil.copyfile(self.path / name, temporary_path / name)
            self.log(f"Copied the pages of an earlier version of scenewords to {backup_directory}")
        hashes = {_hash_contents(self.path / name) for name in names}
        write_text(self._hash_file, "\n".join(sorted(hashes)))
        self._hashes |= hashes

    def write_page(self, name: str, template: str, **values: Any) -> None:
        with self._replace_file(self.path / name) as temporary_path:
            write_template(temporary_path, template, **values)

    def write_table(
        self, name: str, rows: Iterable[Iterable[object]], separator: str = ","
    ) -> None:
        self.write_bytes(name, encode_csv(rows, separator))

    def write_bytes(self, name: str, contents: bytes) -> None:
        with self._replace_file(self.path / name) as temporary_path:
            temporary_path.write_bytes(contents)

    def write_figure(self, contents: bytes, suffix: str) -> str:
        """Return the file's name, which is a hash since most figures recur among students."""
        path = self.path / "figures" / f"{sha256(contents).hexdigest()[:24]}{suffix}"
        if not path.exists():
            with atomic_write(path) as temporary_path:
                temporary_path.write_bytes(contents)
        return path.name

    def write_code(self, record: Record, previous_code: Mapping[str, bytes]) -> None:
        """Write the code to a directory for each student, the layout that JPlag and MOSS read.

        Only a file that is equal to its entry in `previous_code` is overwritten or deleted.
        """
        code = record.code
        for name in sorted(code.keys() | previous_code.keys()):
            path = self.path / "code" / record.stem / name
            exists = os.path.lexists(path)
            if exists and code.get(name) == previous_code.get(name):
                continue
            if path.parent.resolve() != path.parent:
                raise ScenewordsError(
                    f"{path.parent} is a link to {path.parent.resolve()}, which `grade` did not "
                    "write. Remove the link."
                )
            known_contents = (code.get(name), previous_code.get(name))
            is_unedited = _is_regular_file(path) and path.read_bytes() in known_contents
            if name in code:
                with atomic_write(path) as temporary_path:
                    temporary_path.write_bytes(code[name])
                    if exists and not is_unedited:
                        self._back_up_edits(path)
            elif is_unedited:
                path.unlink()

    def has_files_of(self, record: Record) -> bool:
        """Tell whether all the code files and figures of `record` exist."""
        paths = [self.path / "code" / record.stem / name for name in record.sources]
        for answer in record.answers.values():
            paths += [self.path / "figures" / name for name in answer["figures"]]
        return all(path.exists() for path in paths)

    def is_unedited(self, path: Path) -> bool:
        """Tell whether `path` is a regular file with a page or table that `grade` wrote."""
        return _is_regular_file(path) and _hash_contents(path) in self._hashes

    def _has_earlier_run(self) -> bool:
        paths = [self._hash_file, self.records.directory / ASSIGNMENT_PATH_FILE]
        return any(path.exists() for path in paths) or any(self.records.read_intact())

    def _list_foreign_files(self, source: Path) -> list[str]:
        """List the files of a new output directory that `grade` would overwrite or mix with."""
        paths = [self.path / name for name in (GRADES_FILE, GRADEBOOK_FILE, *PAGES)]
        paths = [path for path in paths if os.path.lexists(path)]
        for name in ("code", "feedback", RECORDS_DIRECTORY):
            paths += (self.path / name).glob("[!.]*")
        if _contains_path(source, self.path):  # It may be a student's directory.
            suffixes = (".py", ".ipynb", ".zip")
            paths += [path for path in self.path.rglob("*") if path.suffix in suffixes]
        return [path.relative_to(self.path).as_posix() for path in paths]

    def _back_up_edits(self, path: Path) -> None:
        backup_path = rename_path(path, find_unused_path(path, "edited"))
        self.log(f"Your edits to {path.name} are kept in {backup_path}, and change no grade.")

    @contextmanager
    def _replace_file(self, path: Path) -> Iterator[Path]:
        with atomic_write(path) as temporary_path:
            yield temporary_path
            # The hash is logged first, so that a run that stops here is not taken for an edit.
            self._log_hash(_hash_contents(temporary_path))
            if os.path.lexists(path) and not self.is_unedited(path):
                self._back_up_edits(path)

    def _log_hash(self, content_hash: str) -> None:
        if content_hash not in self._hashes:
            with (
                report_write_errors(self._hash_file),
                self._hash_file.open("a", encoding="ascii") as file,
            ):
                file.write(f"\n{content_hash}")
            self._hashes.add(content_hash)


def find_unused_path(path: Path, label: str) -> Path:
    """Return the first STEM-LABEL-N.SUFFIX beside `path` that does not exist."""
    candidates = (path.with_stem(f"{path.stem}-{label}-{number}") for number in count(1))
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def _hash_contents(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _is_regular_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _contains_path(directory: Path, path: Path) -> bool:
    """Tell whether `path` is `directory` or lies in it, through links and in any letter case."""
    ancestors = [path.resolve(), *path.resolve().parents]
    return directory.exists() and any(
        ancestor.exists() and ancestor.samefile(directory) for ancestor in ancestors
    )
