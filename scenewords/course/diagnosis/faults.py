"""The kinds of fault, and the particulars that identify one instance of each."""

from typing import NamedTuple

CLASSES = (
    "bedroom",
    "coast",
    "field",
    "forest",
    "highway",
    "mountain",
    "office",
    "skyline",
    "street",
    "suburb",
)
WORD_COUNT = 50
TRAIN_COUNT = 200
TEST_COUNT = 100


class FaultKind(NamedTuple):
    """The particulars of a kind are `particular_count` distinct `values`, in any order."""

    particular_count: int
    unit: str  # What the values are, for messages.
    values: range

    @classmethod
    def from_class_count(cls, count: int) -> FaultKind:
        return cls(count, "classes", range(len(CLASSES)))


FAULT_KINDS = {
    "narrow_vocabulary": FaultKind(1, "training row", range(TRAIN_COUNT)),
    "repeated_image": FaultKind.from_class_count(3),
    "leaked_images": FaultKind(20, "test rows", range(TEST_COUNT)),
    "blank_images": FaultKind(25, "test rows", range(TEST_COUNT)),
    "swapped_labels": FaultKind.from_class_count(2),
    "shifted_labels": FaultKind(1, "training row", range(40, 140)),
    "word_order": FaultKind(1, "shift", range(1, WORD_COUNT)),
    "missing_words": FaultKind(20, "words", range(WORD_COUNT)),
    "wrong_normalisation": FaultKind(1, "divisor", range(10, 100)),
    "small_c": FaultKind.from_class_count(4),
    "flipped_signs": FaultKind.from_class_count(3),
    "swapped_svms": FaultKind.from_class_count(2),
    "shifted_predictions": FaultKind(1, "shift", range(1, TEST_COUNT)),
}


class Diagnosis(NamedTuple):
    kind: str  # A key of FAULT_KINDS.
    particulars: tuple[int, ...]  # Sorted. A class is its index in CLASSES.

    def list_particulars(self) -> list[int] | list[str]:
        """Return the particulars, with each class as its name."""
        if FAULT_KINDS[self.kind].unit == "classes":
            return [CLASSES[label] for label in self.particulars]
        return list(self.particulars)

    def format_literal(self) -> str:
        """Return it as it is written in diagnoses.py.

        >>> Diagnosis("swapped_labels", (1, 8)).format_literal()
        "('swapped_labels', ['coast', 'street'])"
        """
        return repr((self.kind, self.list_particulars()))


PRACTICE_DIAGNOSES = {
    "A": Diagnosis("swapped_labels", (3, 7)),
    "B": Diagnosis("word_order", (17,)),
    "C": Diagnosis("shifted_labels", (83,)),
}
