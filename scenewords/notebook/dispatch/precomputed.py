"""Results that `release` precomputed, from which a lesson continues where there is no reference."""

from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from scenewords.utils.array_files import read_arrays
from scenewords.utils.hashing import hash_value


def get_file_name(key: object) -> str:
    return f"{hash_value(key)[:24]}.npz"


def serialize_result(result: Any) -> bytes:
    """Return a number, an array, a tuple of arrays or a list of `Arrays` as a file's contents."""
    buffer = BytesIO()
    if isinstance(result, list):
        stacked = {name: np.array([arrays[name] for arrays in result]) for name in result[0]}
        np.savez_compressed(buffer, allow_pickle=False, **stacked)
    else:
        arrays = result if isinstance(result, tuple) else [result]
        np.savez_compressed(buffer, *arrays)
    return buffer.getvalue()


def load_result(directory: Path, key: object) -> Any:
    """Return the result that `directory` has for exactly this `key`, or None."""
    path = directory / get_file_name(key)
    if not path.exists():
        return None
    named_arrays = read_arrays(path)
    if "arr_0" not in named_arrays:  # NumPy gives that name to the first positional array.
        rows = zip(*named_arrays.values(), strict=True)
        return [dict(zip(named_arrays, row, strict=True)) for row in rows]
    arrays = tuple(named_arrays.values())
    if len(arrays) > 1:
        return arrays
    return arrays[0] if arrays[0].ndim else float(arrays[0])
