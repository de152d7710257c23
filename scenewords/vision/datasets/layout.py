"""Find the class directories and the split of a data set, or refuse its layout with the remedy."""

import re
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import casefold_name, format_truncated_list
from scenewords.vision.datasets.split_names import (
    GENERIC_WORDS,
    Split,
    find_split_directories,
    get_child_names,
    has_train_and_held_out,
    parse_split_name,
)
from scenewords.vision.datasets.unsupported import ANNOTATION_DIRECTORIES, LayoutError
from scenewords.vision.datasets.versions import reject_versions_by_name
from scenewords.vision.images.listing import DirectoryTree

DATASET_NAME = re.compile(r"data|data ?sets?|images")


class ClassDirectory(NamedTuple):
    name: str
    tree: DirectoryTree
    split: Split


def find_class_directories(root: DirectoryTree) -> list[ClassDirectory]:
    """Return the directories whose images are labelled, each with its class and its split."""
    root = _unwrap_root(root)
    splits = find_split_directories(root.children)
    if _is_split_root(root, splits):
        return _read_splits(splits)
    if not root.children:
        raise LayoutError(f"{root.path} has no classes")
    # An empty directory here may be an output directory. Inside a split it is a missing class.
    trees = [tree for tree in _list_classes(root) if tree.has_images() or tree.list_other_files()]
    has_splits = any(map(_has_split_directories, trees))
    return [directory for tree in trees for directory in _read_class(tree, has_splits)]


def _unwrap_root(tree: DirectoryTree) -> DirectoryTree:
    """Descend through directories that only wrap the data, such as data/ or NAME/NAME."""
    candidates = [child for child in tree.children if child.has_images()]
    if len(candidates) != 1 or not any(child.has_images() for child in candidates[0].children):
        return tree
    child = candidates[0]
    name = casefold_name(child.path.name)
    is_doubled = name == casefold_name(tree.path.absolute().name)
    if find_split_directories(tree.children) and not is_doubled:
        return tree
    is_wrapper = (
        len(tree.children) == 1
        or is_doubled
        or re.fullmatch(GENERIC_WORDS, name)
        or find_split_directories(child.children)
    )
    return _unwrap_root(child) if is_wrapper else tree


def _is_split_root(root: DirectoryTree, splits: Mapping[DirectoryTree, Split]) -> bool:
    """Return whether `splits` are splits, rather than classes with such names."""
    if has_train_and_held_out(splits):
        return True
    nested = [tree for tree in map(_unwrap_split, splits) if _has_class_directories(tree)]
    others = [tree for tree in root.children if tree not in splits and tree.has_images()]
    if not (nested and others):
        return bool(nested)
    # A class may have subdirectories too, but then it is one of several, and unrelated to them.
    other_names = get_child_names(root).union(*map(get_child_names, others))
    is_minority = 2 * len(nested[0].list_images()) < len(root.list_images())
    if len(others) > 1 and is_minority and not get_child_names(nested[0]) & other_names:
        return False
    raise ScenewordsError(
        f"{nested[0].path} is named as a split and has subdirectories, but "
        f"{others[0].path.name} beside it is not a split. If it is a class, rename it. If it is a "
        "split, give it as the data, or name the splits train and test."
    )


def _has_class_directories(tree: DirectoryTree) -> bool:
    return sum(child.has_images() for child in tree.children) > 1 and not _has_split_directories(
        tree
    )


def _has_split_directories(tree: DirectoryTree) -> bool:
    return has_train_and_held_out(find_split_directories(tree.children))


def _read_splits(splits: Mapping[DirectoryTree, Split]) -> list[ClassDirectory]:
    """Read SPLIT/CLASS. A held-out split without class directories is unlabelled, and skipped."""
    if Split.TRAIN not in splits.values():
        path = next(iter(splits)).path
        raise ScenewordsError(f"{path.parent} has a {path.name} directory, but no train directory.")
    directories: list[ClassDirectory] = []
    for split in (Split.TRAIN, Split.VALIDATION, Split.TEST):
        known_names = {casefold_name(directory.name) for directory in directories}
        trees = [_unwrap_split(tree, known_names) for tree in splits if splits[tree] == split]
        for tree in trees:
            is_labelled = _has_class_directories(tree) or get_child_names(tree) & known_names
            if split != Split.TRAIN and tree.has_images() and not is_labelled:
                continue
            if not tree.children:
                raise LayoutError(f"{tree.path} needs a subdirectory for each class")
            directories += [
                ClassDirectory(child.path.name, child, split) for child in _list_classes(tree)
            ]
    return directories


def _unwrap_split(tree: DirectoryTree, class_names: Container[str] = ()) -> DirectoryTree:
    """Descend through seg_train/seg_train or train/images, but not into a split's only class."""
    if len(tree.children) != 1:
        return tree
    child = tree.children[0]
    name = casefold_name(child.path.name)
    is_wrapper = child.children or parse_split_name(name) or re.fullmatch(GENERIC_WORDS, name)
    return _unwrap_split(child, class_names) if is_wrapper and name not in class_names else tree


def _list_classes(parent: DirectoryTree) -> Sequence[DirectoryTree]:
    """Return the subdirectories of `parent`, unless they are something other than classes."""
    names = get_child_names(parent)
    if any(re.fullmatch(GENERIC_WORDS, name) for name in names) and names & ANNOTATION_DIRECTORIES:
        raise LayoutError(f"{parent.path} has images and annotations, not classes")
    if _has_split_directories(parent):
        raise ScenewordsError(f"{parent.path} is a split that has splits. Give it as the data.")
    reject_versions_by_name(parent)
    for tree in parent.children:
        if DATASET_NAME.fullmatch(casefold_name(tree.path.name)) and _has_class_directories(tree):
            raise ScenewordsError(
                f"{tree.path} is named as a data set and has subdirectories. Give it as the data. "
                "If it is a class, rename it."
            )
        sibling_names = names - {casefold_name(tree.path.name)}
        repeated_names = sorted(get_child_names(tree) & sibling_names)
        if len(repeated_names) > 1:
            raise ScenewordsError(
                f"{tree.path} repeats the classes beside it "
                f"({format_truncated_list(repeated_names)}), so it is not a class. "
                "Give it as the data, or move it elsewhere."
            )
    return parent.children


def _read_class(tree: DirectoryTree, has_splits: bool) -> list[ClassDirectory]:
    """Read CLASS or CLASS/SPLIT. If any class `has_splits`, this one may have only some of them."""
    splits = find_split_directories(tree.children)
    has_only_splits = bool(splits) and len(splits) == len(tree.children)
    if not (has_train_and_held_out(splits) or (has_splits and has_only_splits)):
        return [ClassDirectory(tree.path.name, tree, Split.TRAIN)]
    if any(_has_class_directories(_unwrap_split(child)) for child in splits):
        raise ScenewordsError(
            f"{tree.path} has its own splits and classes, so it is a data set and not a class. "
            "Give it as the data."
        )
    return [
        ClassDirectory(tree.path.name, child, split)
        for child, split in splits.items()
        if split != Split.UNLABELLED
    ]
