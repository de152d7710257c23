"""The pool of cases, its file, and the five cases that a student's id selects."""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import sha256
from typing import ClassVar

import numpy as np

from scenewords.course.diagnosis.faults import CLASSES, PRACTICE_DIAGNOSES, Diagnosis
from scenewords.utils.arrays import Array, Arrays, Floats, Indices

POOL_FILE = "course/diagnosis/pool.npz"
ANSWER_KEY_FILE = "course/diagnosis/answer-key.json"  # Not in student.zip.
CASE_NUMBERS = range(1, 6)
PUBLIC_CASE_NAMES = ("healthy", *PRACTICE_DIAGNOSES)  # The pool's first cases, before the personal.


@dataclass(frozen=True, eq=False, repr=False)
class RecogniserCase:
    """What one run of a recogniser stored. A row has the same index in each array of its split.

    Attributes
    ----------
    vocabulary : (50, 128) array
    train_images, test_images : (200, 64, 64) and (100, 64, 64) arrays
        Thumbnails of the image files.
    train_features, test_features : (200, 50) and (100, 50) arrays
    train_labels, test_labels : (200,) and (100,) arrays
    weights, biases : (10, 50) and (10,) arrays
    predictions : (100,) array
        The predicted class of each test image.
    """

    classes: ClassVar[tuple[str, ...]] = CLASSES

    name: str
    vocabulary: Floats
    train_images: Array
    train_features: Floats
    train_labels: Indices
    test_images: Array
    test_features: Floats
    test_labels: Indices
    weights: Floats
    biases: Floats
    predictions: Indices

    @classmethod
    def from_arrays(cls, name: str, arrays: Arrays, thumbnails: Array) -> RecogniserCase:
        """Copy one case's stored `arrays`, in which an image is an index of `thumbnails`."""
        fields = {}
        for field, array in arrays.items():
            if field.endswith("images"):
                fields[field] = thumbnails[array]
            elif field.endswith(("labels", "predictions")):
                fields[field] = array.astype(int)
            else:
                fields[field] = array.astype(float)
        return cls(name, **fields)

    @property
    def accuracy(self) -> float:
        """The fraction of `predictions` that equal `test_labels`."""
        return float(np.mean(self.predictions == self.test_labels))

    def __repr__(self) -> str:
        return f"<Case {self.name}: {self.accuracy:.0%} of the test images are predicted correctly>"


class CasePool:
    """The arrays of a pool file: "thumbnails", and each field of the cases, stacked."""

    def __init__(self, arrays: Arrays) -> None:
        self._thumbnails = arrays["thumbnails"]
        self._fields = {field: array for field, array in arrays.items() if field != "thumbnails"}
        self.personal_count = len(arrays["biases"]) - len(PUBLIC_CASE_NAMES)

    def get_public_case(self, name: str) -> RecogniserCase:
        return self._get_case(name, PUBLIC_CASE_NAMES.index(name))

    def get_personal_cases(self, student_id: str) -> dict[int, RecogniserCase]:
        """Return the cases of `student_id`, by number."""
        return {
            number: self._get_case(str(number), len(PUBLIC_CASE_NAMES) + index)
            for number, index in select_case_indices(student_id, self.personal_count).items()
        }

    def _get_case(self, name: str, index: int) -> RecogniserCase:
        arrays = {field: array[index] for field, array in self._fields.items()}
        return RecogniserCase.from_arrays(name, arrays, self._thumbnails)


def normalize_student_id(student_id: str) -> str:
    """Return `student_id` without case, whitespace and leading zeros.

    >>> normalize_student_id(" 007 AB")
    '7ab'
    """
    text = "".join(unicodedata.normalize("NFKC", student_id).casefold().split())
    return re.sub(r"^0+(?=.)", "", text)


def sample_by_hash(values: Iterable[int], count: int, key: str) -> list[int]:
    """Sample `count` of `values`. Unlike a library's generator, this is stable across versions."""

    def compute_rank(value: int) -> bytes:
        return sha256(f"{key}/{value}".encode(errors="replace")).digest()

    return sorted(values, key=compute_rank)[:count]


def select_case_indices(student_id: str, personal_count: int) -> dict[int, int]:
    """Return, by case number, an index among the pool's `personal_count` personal cases."""
    key = normalize_student_id(student_id)
    indices = sample_by_hash(range(personal_count), len(CASE_NUMBERS), key)
    return dict(zip(CASE_NUMBERS, indices, strict=True))


def select_diagnoses(student_id: str, answer_key: list[Diagnosis]) -> dict[int, Diagnosis]:
    """Return the true diagnosis of each case of `student_id`, by number."""
    indices = select_case_indices(student_id, len(answer_key))
    return {number: answer_key[index] for number, index in indices.items()}


def serialize_answer_key(answer_key: list[Diagnosis]) -> bytes:
    return (json.dumps(answer_key) + "\n").encode()


def deserialize_answer_key(contents: bytes) -> list[Diagnosis]:
    return [Diagnosis(kind, tuple(particulars)) for kind, particulars in json.loads(contents)]
