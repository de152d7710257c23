"""Recognise the names of split directories, such as seg_train, Test Data or val2017."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from scenewords.utils.text import casefold_name, normalize_name
from scenewords.vision.images.listing import DirectoryTree


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"
    UNLABELLED = "unlabelled"


SPLIT_WORDS = {
    Split.TRAIN: "train|training|trainval|trn|treino|treinamento|entrenamiento",
    Split.VALIDATION: "val|valid|validate|validation|dev|eval|evaluation|validaci.n|valida..o",
    Split.TEST: "test|tests|testing|tst|holdout|heldout|teste|prueba",
    Split.UNLABELLED: "pred|predict|predictions?|inference|unlabell?ed",
}
GENERIC_WORDS = "data|datasets?|sets?|split|seg|images?|imgs?|photos?|pics?|files|folder|dir|final"


class SplitName(NamedTuple):
    split: Split
    qualifiers: tuple[str, ...]  # Words that are neither generic nor the split's.


def split_words(name: str) -> list[str]:
    """Return the case-folded words of a name in any naming style, without digits.

    >>> split_words("TrainingSet_v2")
    ['training', 'set', 'v']
    """
    spaced_name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize_name(name))
    return re.findall(r"[^\W\d_]+", spaced_name.casefold())


def parse_split_name(name: str) -> SplitName | None:
    """Return the split that a directory's name mentions, if any.

    >>> [tuple(parse_split_name(name)) for name in ("TrainingSet2", "test tube")]
    [(<Split.TRAIN: 'train'>, ()), (<Split.TEST: 'test'>, ('tube',))]
    """
    words = split_words(name)
    for split, pattern in SPLIT_WORDS.items():
        split_word = re.compile(f"({pattern})({GENERIC_WORDS})?")
        other_words = [word for word in words if not split_word.fullmatch(word)]
        if len(other_words) < len(words):
            qualifiers = [word for word in other_words if not re.fullmatch(GENERIC_WORDS, word)]
            return SplitName(split, tuple(qualifiers))
    return None


def find_split_directories(siblings: Sequence[DirectoryTree]) -> dict[DirectoryTree, Split]:
    """Return those of `siblings` that are named as splits.

    A name with further words, such as asl_train or "train station", needs the evidence of a sibling
    that names another split and has the same further words, or the same subdirectories.
    """
    names: dict[DirectoryTree, SplitName] = {}
    for tree in siblings:
        if name := parse_split_name(tree.path.name):
            names[tree] = name
    if any(tree.path.name.casefold() == "invalid" for tree in siblings):
        return {}  # "valid" is a class.

    def is_counterpart(tree: DirectoryTree, other: DirectoryTree) -> bool:
        if names[tree].split == names[other].split:
            return False
        has_same_classes = len(get_child_names(tree) & get_child_names(other)) > 1
        is_only_splits = len(names) == sum(sibling.has_images() for sibling in siblings)
        has_same_qualifiers = names[tree].qualifiers == names[other].qualifiers
        return has_same_qualifiers or (has_same_classes and is_only_splits)

    return {
        tree: name.split
        for tree, name in names.items()
        if not name.qualifiers or any(is_counterpart(tree, other) for other in names)
    }


def has_train_and_held_out(splits: Mapping[DirectoryTree, Split]) -> bool:
    """Return whether `splits` are certainly splits: "train" alone may be a class of vehicle."""
    present = set(splits.values())
    return Split.TRAIN in present and bool(present & {Split.VALIDATION, Split.TEST})


def get_child_names(tree: DirectoryTree) -> set[str]:
    return {casefold_name(child.path.name) for child in tree.children}
