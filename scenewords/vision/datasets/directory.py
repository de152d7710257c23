"""Load a directory with a subdirectory for each class, with or without a split."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import get_cache_directory
from scenewords.utils.text import casefold_name, format_truncated_list, normalize_name
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.groups import read_groups
from scenewords.vision.datasets.layout import ClassDirectory, find_class_directories
from scenewords.vision.datasets.partitions import number_keys
from scenewords.vision.datasets.split_names import Split
from scenewords.vision.datasets.unsupported import LayoutError, get_remedy
from scenewords.vision.images.listing import DirectoryTree, Listing, scan_tree
from scenewords.vision.images.source import to_image_sources
lazy from scenewords.vision.datasets.copies.detection import find_copies

RUN_FILES = {"model.npz", "result.json", "report.html"}
# Windows hides extensions, which leads to names such as groups.csv.csv or groups.csv.txt.
GROUP_TABLE = re.compile(r"groups\.(csv|tsv|xlsx)")


def read_directory(root: Path, merge: Mapping[str, str] | None = None) -> Dataset:
    """Return the data set in `root`. `merge` selects class directories and maps them to classes."""
    tree = scan_tree(root)
    _remove_outputs(tree, get_cache_directory().resolve())
    try:
        all_directories = find_class_directories(tree)
        directories = all_directories
        if merge:
            directories = [
                directory._replace(name=merge[directory.name])
                for directory in all_directories
                if directory.name in merge
            ]
        classes = _collect_class_names(root, directories)
    except LayoutError as error:
        raise ScenewordsError(f"{error}. {get_remedy(tree)}") from None

    test_split, split_notes = _select_test_split({directory.split for directory in directories})
    label_by_key = {key: label for label, key in enumerate(classes)}
    paths = []
    labels = []
    is_test = []
    for directory in directories:
        images = directory.tree.list_images()
        paths += images
        labels += [label_by_key[casefold_name(directory.name)]] * len(images)
        is_test += [directory.split == test_split] * len(images)

    listed_groups = None
    group_notes: list[str] = []
    if table_path := _find_group_table(tree, paths):
        group_names, group_notes = read_groups(table_path, paths)
        listed_groups = number_keys(group_names)
    unused_notes = _describe_unused(tree, all_directories, table_path)
    image_sources = to_image_sources(paths)
    return Dataset(
        name=normalize_name(root.resolve().name),
        directory=root,
        classes=tuple(classes.values()),
        image_sources=image_sources,
        labels=np.array(labels),
        copy_ids=number_keys(source.digest for source in image_sources),
        listed_groups=listed_groups,
        is_test=np.array(is_test) if any(is_test) else None,
        notes=(*split_notes, *group_notes, *unused_notes),
    )


def group_copies(dataset: Dataset, cache: bool) -> Dataset:
    """Return `dataset` with resized, recompressed and augmented copies counted as copies too."""
    return replace(dataset, copy_ids=find_copies(dataset.image_sources, dataset.labels, cache))


def _remove_outputs(tree: DirectoryTree, cache_directory: Path) -> None:
    """Remove run outputs and the cache directory from `tree`. The disk is not changed."""
    tree.listing.other_files = [
        path for path in tree.listing.other_files if path.name not in RUN_FILES
    ]
    tree.children = [child for child in tree.children if not _is_output(child, cache_directory)]
    for child in tree.children:
        _remove_outputs(child, cache_directory)


def _is_output(tree: DirectoryTree, cache_directory: Path) -> bool:
    if tree.path.name == cache_directory.name and tree.path.resolve() == cache_directory:
        return True
    has_run = any(path.name in RUN_FILES for path in tree.list_other_files())
    if tree.path.name == "runs":
        return not tree.has_images() or (has_run and not tree.listing.images)
    return has_run and not tree.has_images()


def _collect_class_names(root: Path, directories: Sequence[ClassDirectory]) -> dict[str, str]:
    """Return each class's first spelling by its case-folded name: Coast equals coast."""
    spellings: dict[str, str] = {}
    for directory in directories:
        if not directory.tree.has_images():
            raise LayoutError(f"The class directory {directory.tree.path} holds no images")
        spellings.setdefault(casefold_name(directory.name), normalize_name(directory.name))
    if not spellings:
        raise LayoutError(f"{root} has no classes")
    if len(spellings) == 1:
        [name] = spellings.values()
        raise LayoutError(f"{root} has only one class, '{name}'")
    return dict(sorted(spellings.items()))


def _select_test_split(splits: set[Split]) -> tuple[Split, list[str]]:
    """Return the split to test on, and a note on the use of any validation images."""
    if Split.VALIDATION not in splits:
        return Split.TEST, []
    if Split.TEST not in splits:
        return Split.VALIDATION, ["There are no labelled test images, so validation images test."]
    return Split.TEST, ["Validation images join the training images; tuning cross-validates both."]


def _find_group_table(tree: DirectoryTree, images: Sequence[Path]) -> Path | None:
    """Return the table of groups, which must be in an ancestor directory of all `images`."""
    tables = [
        path for path in tree.list_other_files() if GROUP_TABLE.match(casefold_name(path.name))
    ]
    for table in tables:
        if all(path.is_relative_to(table.parent) for path in images):
            return table
    if tables:
        raise ScenewordsError(
            f"{tables[0]} lies beside only some of the images. "
            f"List all images in one groups.csv, in {tree.path}."
        )
    return None


def _describe_unused(
    tree: DirectoryTree, directories: Sequence[ClassDirectory], group_table_path: Path | None
) -> list[str]:
    """Return notes that name the files and the empty directories which are not used."""
    used_trees = {subtree for directory in directories for subtree in directory.tree.walk()}
    unused_trees = [subtree for subtree in tree.walk() if subtree not in used_trees]
    images = [path for subtree in unused_trees for path in subtree.listing.images]
    other_files = [path for path in tree.list_other_files() if path != group_table_path]
    empty_directories = [subtree.path for subtree in unused_trees if subtree.listing == Listing()]

    def format_paths(paths: Sequence[Path]) -> str:
        return format_truncated_list(
            [normalize_name(path.relative_to(tree.path).as_posix()) for path in paths]
        )

    notes = []
    if images or other_files:
        names = format_paths(images + other_files)
        notes.append(f"Not used, as not images in a class directory: {names}.")
    if len(images) > 1:
        parents = list(dict.fromkeys(path.parent for path in images))
        notes.append(f"Unused images: {len(images):,}, in {format_paths(parents)}.")
    if empty_directories:
        notes.append(f"Empty, so not a class: {format_paths(empty_directories)}.")
    return notes
