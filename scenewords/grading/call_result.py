"""The result of one request to a worker. The worker is not trusted, so every field is coerced."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from scenewords.utils.arrays import Array

Value = Array | list[Any] | str  # A string is the name of a non-numeric type.

MAX_RETAINED_ELEMENTS = 10**5
MAX_OUTPUT_LENGTH = 2000
MAX_ERROR_LENGTH = 500
MAX_TYPE_NAME_LENGTH = 100


class ExceptionInfo(NamedTuple):
    """An exception that was raised in the worker."""

    type_name: str  # The name of its class.
    message: str
    file: str = ""  # With `line`, the innermost frame of the traceback in the submission.
    line: int = 0
    operands: str = ""  # The shapes and values of the variables in that line.


@dataclass
class CallResult:
    value: Value = "NoneType"
    error: ExceptionInfo | None = None
    termination_reason: Literal["timeout", "memory", "crash"] | None = None
    printed_output: str = ""
    mutated_argument_indices: list[int] = field(default_factory=list)
    used_rng_argument: bool = False
    used_global_rng: bool = False  # It drew from, or seeded, np.random or random.
    # Monitored library calls, each with the maximum number of classes passed to its `fit`.
    library_calls: dict[str, int] = field(default_factory=dict)
    called_exercises: set[str] = field(
        default_factory=set
    )  # Names of the exercises that it called.
    loading_module: str | None = None  # The last module whose import began.

    def update_from_reply(self, reply: dict[str, Any]) -> None:
        """Set the fields from the worker's final message."""
        self.value = _coerce_value(reply.get("value"))
        self.printed_output = str(reply.get("printed_output", ""))[:MAX_OUTPUT_LENGTH]
        self.mutated_argument_indices = [
            int(index) for index in reply.get("mutated_argument_indices", [])
        ]
        self.used_rng_argument = bool(reply.get("used_rng_argument"))
        self.used_global_rng = bool(reply.get("used_global_rng"))
        self.library_calls = {
            name: int(count) for name, count in reply.get("library_calls", {}).items()
        }
        if error := reply.get("error"):
            self.error = ExceptionInfo(
                str(error["type_name"])[:MAX_ERROR_LENGTH],
                str(error["message"])[:MAX_ERROR_LENGTH],
                str(error["file"])[:MAX_ERROR_LENGTH],
                int(error["line"]),
                str(error.get("operands", ""))[:MAX_ERROR_LENGTH],
            )
            self.termination_reason = "memory" if self.error.type_name == "MemoryError" else None

    def discard_large_arrays(self) -> None:
        """Keep only the shape of a large value, or a submission could fill the parent's memory."""
        self.value = _replace_large_arrays(self.value, MAX_RETAINED_ELEMENTS)


def list_parts(value: Any) -> list[Any]:
    """Return the arrays of a pair, or else `value` alone."""
    return value if isinstance(value, list) else [value]


def has_values(value: Any) -> bool:
    """Return whether `value` is an array, and not one of which only the shape was retained."""
    return isinstance(value, np.ndarray) and (value.size < 2 or any(value.strides))


def _replace_large_arrays(value: Value, max_size: int) -> Value:
    """Replace arrays beyond a total of `max_size` elements by zeros that need no memory."""
    if isinstance(value, list):
        return [_replace_large_arrays(part, max_size // len(value)) for part in value]
    if isinstance(value, str) or value.size <= max_size:
        return value
    return np.broadcast_to(np.zeros((), value.dtype), value.shape)


def _coerce_value(value: Any) -> Value:
    if isinstance(value, list):
        return [_coerce_value(part) for part in value]
    if isinstance(value, str):
        return value[:MAX_TYPE_NAME_LENGTH]
    return value if hasattr(value, "dtype") else type(value).__name__
