"""Reject versions of one data set, such as original/ and augmented/, that would be read as classes.

Such directories have the same shape as kitchen/{day,night} and office/{day,night}, so they are
recognised by their names or by the copies that they share.
"""

import re
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import casefold_name
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.split_names import (
    GENERIC_WORDS,
    get_child_names,
    parse_split_name,
    split_words,
)
from scenewords.vision.images.listing import DirectoryTree

ORIGINAL_WORDS = "originals?|orig|raw|unprocessed|unaugmented|colou?r"
DERIVED_WORDS = (
    "aug|augment|augmented|augmentations?|processed|preprocessed|resized|rescaled|downscaled|"
    "cropped|segmented|enhanced|normali[sz]ed|balanced|gr[ae]yscale"
)


def reject_versions_by_name(parent: DirectoryTree) -> None:
    """Raise if the names of two subdirectories of `parent` mark them as versions of each other."""
    candidates = [tree for tree in parent.children if len(get_child_names(tree)) > 1]
    derived_trees = [tree for tree in candidates if _contains_word(tree, DERIVED_WORDS)]
    for derived in derived_trees:
        sources = [tree for tree in candidates if _is_version_of(derived, tree)]
        if sources:
            source = min(sources, key=lambda tree: _contains_word(tree, DERIVED_WORDS))
            raise ScenewordsError(
                f"{derived.path.name} and {source.path.name} are named as versions of one data "
                f"set, not as classes. Give {source.path} as the data. If they are classes, "
                "rename them."
            )


def reject_versions_by_copies(dataset: Dataset) -> None:
    """Raise if most images of a class have a copy in the same subdirectory of another class."""
    copy_ids, _ = np.unique([dataset.copy_ids, dataset.labels], axis=1)
    class_counts = np.bincount(copy_ids)  # For each group of copies.
    rows = np.flatnonzero(class_counts[dataset.copy_ids] > 1)

    # For each group of copies and subdirectory name, the number of images by class.
    counts_by_key: dict[tuple[int, str], Counter[int]] = {}
    directories_by_label = {}
    for row in rows.tolist():
        subdirectory = _find_class_subdirectory(dataset, row)
        if subdirectory and not parse_split_name(subdirectory.name):
            label = int(dataset.labels[row])
            key = int(dataset.copy_ids[row]), casefold_name(subdirectory.name)
            counts_by_key.setdefault(key, Counter())[label] += 1
            directories_by_label[label] = subdirectory.parent

    copy_counts: Counter[tuple[int, int]] = Counter()
    subdirectory_names: dict[tuple[int, int], set[str]] = {}
    for (_, name), counts in counts_by_key.items():
        for label, other_label in permutations(counts, 2):
            copy_counts[label, other_label] += counts[label]
            subdirectory_names.setdefault((label, other_label), set()).add(name)

    class_sizes = np.bincount(dataset.labels)
    # The smallest class is checked first, since augmentation only adds images.
    for label, other_label in sorted(copy_counts, key=lambda pair: (class_sizes[pair[0]], pair)):
        copy_count = copy_counts[label, other_label]
        if 2 * copy_count > class_sizes[label] and len(subdirectory_names[label, other_label]) > 1:
            name = dataset.classes[label]
            raise ScenewordsError(
                f"{name} and {dataset.classes[other_label]} are versions of one data set: "
                f"{copy_count:,} of the {class_sizes[label]:,} images of {name} have copies in the "
                f"same subdirectories of the other. Give {directories_by_label[label]} as the "
                "data. If they are classes, move their images out of the subdirectories."
            )


def _contains_word(tree: DirectoryTree, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in split_words(tree.path.name))


def _is_version_of(derived: DirectoryTree, source: DirectoryTree) -> bool:
    """Return whether the names differ only in version words, as leaves_resized and leaves do.

    OriginalDataset beside AugmentedMriDataset also counts: it has a version word, and no subject.
    """
    if derived is source:
        return False
    source_words = _get_subject_words(source)
    if not source_words and _contains_word(source, ORIGINAL_WORDS):
        return True
    return source_words == _get_subject_words(derived)


def _get_subject_words(tree: DirectoryTree) -> list[str]:
    ignored_words = re.compile(f"{ORIGINAL_WORDS}|{DERIVED_WORDS}|{GENERIC_WORDS}")
    return [word for word in split_words(tree.path.name) if not ignored_words.fullmatch(word)]


def _find_class_subdirectory(dataset: Dataset, row: int) -> Path | None:
    """Return the subdirectory of its class directory that contains an image, if there is one."""
    class_name = casefold_name(dataset.classes[dataset.labels[row]])
    path = Path(dataset.image_sources[row].name).relative_to(dataset.directory)
    for directory in path.parents:
        if casefold_name(directory.parent.name) == class_name:
            return dataset.directory / directory
    return None
