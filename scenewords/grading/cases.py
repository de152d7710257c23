"""A case pack: all that the grader knows about one exercise. It holds data and no code."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from io import BytesIO
from typing import Any

import numpy as np

from scenewords.course.registry import Course
from scenewords.runtime.worker import protocol
from scenewords.utils.arrays import Array
from scenewords.utils.errors import ScenewordsError

ORDINARY = "ordinary input"
EDGE = "edge cases"
REALISTIC = "realistic size"
CATEGORY_WEIGHTS = {ORDINARY: 0.5, EDGE: 0.3, REALISTIC: 0.2}  # Of an exercise's points.


@dataclass(frozen=True, eq=False)
class Case:
    category: str
    args: dict[str, Any]  # By name, in order. "rng" is a list of seeds: one call for each.
    validator: str = "close"
    expected: Any = None  # One correct output, if there is one to show.
    validator_options: dict[str, Any] = field(default_factory=dict)  # Tolerances, bounds.
    description: str = ""  # What is special about this input.
    notes: dict[str, str] = field(default_factory=dict)  # The diagnosis, by failure code.
    type_notes: dict[str, str] = field(default_factory=dict)  # The same, if it passes as floats.
    mistakes: Sequence[tuple[str, int, Any]] = ()  # (diagnosis, variant, its output)
    # Two mistakes at once: "diagnoses", pairs of "indices" into them, "fingerprints".
    mistake_pairs: dict[str, Any] = field(default_factory=dict)
    # The fraction of its category's weight that each separable part of the result earns.
    part_weights: dict[str, float] = field(default_factory=dict)
    row_stride: int = 1  # Of a large output, only rows [::-row_stride] are validated.
    is_hidden: bool = False  # Students have not seen it, and feedback must not show it.

    def expand_arguments(self) -> dict[str, Any]:
        return {name: _expand_tiled_array(value) for name, value in self.args.items()}

    def list_calls(self) -> list[list[Any]]:
        """Return the arguments of each call, with a generator as ``{"seed": n}``."""
        arguments = self.expand_arguments()
        return [
            [{"seed": seed} if name == "rng" else value for name, value in arguments.items()]
            for seed in self.args.get("rng", [None])
        ]


def describe_tiled_array(n_rows: int, *tables: Array, dtype: str = "f") -> dict[str, Any]:
    """Describe a large array in a few bytes: the sum of tables that repeat down its rows.

    No row repeats before the product of the tables' lengths, if those are different primes.

    >>> description = describe_tiled_array(4, np.array([[0], [1]]), np.array([[10], [20], [30]]))
    >>> _expand_tiled_array(description).ravel().tolist()
    [10.0, 21.0, 30.0, 11.0]
    """
    return {"rows": n_rows, "tables": list(tables), "dtype": dtype}


def _expand_tiled_array(value: Any) -> Any:
    if not isinstance(value, dict) or "tables" not in value:
        return value
    total = np.zeros((value["rows"], value["tables"][0].shape[1]), value["dtype"])
    for table in value["tables"]:
        total += np.resize(table, total.shape)
    return total


def read_pack(course: Course, name: str) -> list[Case]:
    """Return the cases of the exercise `name`. They are shared, and must not be modified."""
    pack = course.get_pack(name)
    try:
        return deserialize_pack(pack)
    except ScenewordsError as error:
        raise ScenewordsError(f"{name}.pack: {error} {course.pack_remedy}") from None


def serialize_pack(cases: list[Case]) -> bytes:
    stream = BytesIO()
    protocol.send_message(stream, {"cases": [vars(case) for case in cases]})
    return zlib.compress(stream.getvalue())


@lru_cache(64)
def deserialize_pack(pack: bytes) -> list[Case]:
    try:
        message = protocol.receive_message(BytesIO(zlib.decompress(pack)))
        return [Case(**fields) for fields in message["cases"]]
    except (zlib.error, EOFError, ValueError, TypeError, KeyError) as error:
        raise ScenewordsError("The pack is damaged, or is for another version.") from error
