"""List directories in a platform-independent order, without hidden and system files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scenewords.utils.text import IGNORED_NAMES, casefold_name
from scenewords.vision.images.decoding import SUFFIXES_BY_FORMAT

IMAGE_SUFFIXES = tuple(" ".join(SUFFIXES_BY_FORMAT.values()).split())


@dataclass
class Listing:
    """The entries of a directory, by type."""

    directories: list[Path] = field(default_factory=list)
    images: list[Path] = field(default_factory=list)
    other_files: list[Path] = field(default_factory=list)


def list_directory(directory: Path) -> Listing:
    """List the direct entries of `directory`, sorted case-insensitively."""
    listing = Listing()
    with os.scandir(directory) as entries:
        for entry in sorted(entries, key=lambda entry: (casefold_name(entry.name), entry.name)):
            name = entry.name.lower()
            if name.startswith(".") or name in IGNORED_NAMES or name.endswith(":zone.identifier"):
                continue
            path = directory / entry.name
            if entry.is_dir():
                listing.directories.append(path)
            elif name.endswith(IMAGE_SUFFIXES):
                listing.images.append(path)
            else:
                listing.other_files.append(path)
    return listing


@dataclass(eq=False)
class DirectoryTree:
    """The listing of a directory, and a tree for each of its subdirectories."""

    path: Path
    listing: Listing
    children: list[DirectoryTree]

    def walk(self) -> Iterator[DirectoryTree]:
        yield self
        for child in self.children:
            yield from child.walk()

    def list_images(self) -> list[Path]:
        return [path for tree in self.walk() for path in tree.listing.images]

    def list_other_files(self) -> list[Path]:
        return [path for tree in self.walk() for path in tree.listing.other_files]

    def has_images(self) -> bool:
        return any(tree.listing.images for tree in self.walk())


def scan_tree(directory: Path, _ancestors: tuple[Path, ...] = ()) -> DirectoryTree:
    """List `directory` recursively. A symbolic link to an ancestor is not followed."""
    listing = list_directory(directory)
    ancestors = (*_ancestors, directory.resolve())
    paths = [path for path in listing.directories if path.resolve() not in ancestors]
    return DirectoryTree(directory, listing, [scan_tree(path, ancestors) for path in paths])


def list_tree(directory: Path) -> Listing:
    """List the files at any depth below `directory`, and its direct subdirectories."""
    tree = scan_tree(directory)
    return Listing(tree.listing.directories, tree.list_images(), tree.list_other_files())
