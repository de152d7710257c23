"""The exception that validators raise, and the type and shape checks that they share."""

from collections.abc import Mapping

import numpy as np

from scenewords.grading.call_result import Value
from scenewords.grading.cases import EDGE, Case
from scenewords.utils.arrays import Array, Floats

DTYPE_NAMES = {"f": "floats", "i": "integers", "u": "integers", "b": "booleans"}  # By kind.


class ValidationFailure(Exception):
    """A wrong result. `failure_code` is a key of `Case.notes`; `text` describes the defect.

    `correct_parts` names the separable parts of the result that are correct nonetheless.
    """

    def __init__(self, failure_code: str, text: str = "") -> None:
        self.failure_code = failure_code
        self.text = text
        self.correct_parts: list[str] = []

    def record_parts(self, is_part_correct: Mapping[str, bool]) -> None:
        """Set `correct_parts`. If there are any, list the correct and the wrong parts in `text`."""
        self.correct_parts = [name for name, is_correct in is_part_correct.items() if is_correct]
        wrong_parts = [name for name in is_part_correct if name not in self.correct_parts]
        if self.correct_parts:
            summary = f"Right: {', '.join(self.correct_parts)}. Wrong: {', '.join(wrong_parts)}."
            self.text = f"{summary} {self.text}".strip()


def require_float_array(
    value: Value, shape: tuple[int, ...], subject: str = "Your answer"
) -> Floats:
    """Return `value` as floats. Raise, naming `subject`, unless it is finite and has `shape`."""
    if isinstance(value, str):
        if value == "NoneType":
            raise ValidationFailure(
                "type", f"{subject} is None, where numbers are needed. Is a `return` missing?"
            )
        raise ValidationFailure("type", f"{subject} is a {value}, where numbers are needed.")
    if isinstance(value, list):
        raise ValidationFailure(
            "type", f"{subject} has {len(value)} parts of unequal shapes; it must be one array."
        )
    if value.shape != shape:
        requirement = f"have shape {shape}" if shape else "be a single number"
        raise ValidationFailure(
            "shape", f"{subject} has shape {value.shape}, and should {requirement}."
        )
    if not np.isfinite(value).all():
        raise ValidationFailure("nan", f"{subject} contains NaN or infinity.")
    return value.astype(float)


def require_dtype(case: Case, value: Array, expected: Array, subject: str = "Your answer") -> None:
    """Raise unless `value` holds floats, integers or booleans, whichever `expected` does.

    Only edge cases check this, so that correct values of a wrong dtype cost just that category.
    Scalars and all-zero results pass as floats, and empty results as any dtype: ``1``, ``[0, 0]``
    and ``[]`` are natural ways to write them.
    """
    actual_name = DTYPE_NAMES.get(value.dtype.kind)
    expected_name = DTYPE_NAMES[expected.dtype.kind]
    if case.category != EDGE or actual_name == expected_name or not value.size:
        return
    if expected_name == "floats" and not (value.ndim and value.any()):
        return
    raise ValidationFailure(
        "dtype",
        f"{subject} has the right values, but its dtype is {value.dtype}. The docstring requires "
        f"{expected_name}.",
    )


def require_pair(value: Value, *names: str) -> None:
    """Raise unless `value` is a list of two arrays, or one array that stacks two."""
    length = len(value) if isinstance(value, list) or np.ndim(value) else 0
    if length != 2:
        raise ValidationFailure("type", f"Return a pair of arrays: ({', '.join(names)}).")


def squeeze_column(value: Value, shape: tuple[int, ...]) -> Value:
    """Drop the last axis of an array of shape ``(*shape, 1)``. Return other values unchanged."""
    if isinstance(value, np.ndarray) and value.shape == (*shape, 1):
        return value[..., 0]
    return value
