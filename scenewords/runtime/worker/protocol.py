"""The worker's message format: a line of JSON, then the bytes of each array in it. No pickle."""

import json
import re
from math import prod
from typing import IO, Any

import numpy as np

MAX_ARRAY_BYTES = 128 * 10**6  # Of all arrays in one message.
MAX_JSON_BYTES = 10**6
NUMERIC_KINDS = "biuf"


def send_message(stream: IO[bytes], message: dict[str, Any]) -> None:
    arrays = []

    def encode_array(value: Any) -> object:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.kind not in NUMERIC_KINDS:
            raise TypeError(f"A {type(value).__name__} is not serializable.")
        arrays.append(value)
        return {"$array": [value.dtype.str, value.shape]}

    stream.write(json.dumps(message, default=encode_array).encode() + b"\n")
    for array in arrays:
        stream.write(np.ravel(array).view(np.uint8).data)
    stream.flush()


def receive_message(stream: IO[bytes]) -> Any:
    """Return the next message. Raise EOFError at the end, and ValueError if it is malformed."""
    remaining_bytes = MAX_ARRAY_BYTES

    def decode_array(entry: dict[str, Any]) -> object:
        nonlocal remaining_bytes
        if "$array" not in entry:
            return entry
        dtype, shape = entry["$array"]
        if not re.fullmatch(rf"[<>|][{NUMERIC_KINDS}]\d+", dtype):
            raise ValueError(f"{dtype} is not a numeric dtype.")
        remaining_bytes -= prod(map(int, shape)) * np.dtype(dtype).itemsize
        if remaining_bytes < 0:
            raise ValueError(f"The message's arrays exceed {MAX_ARRAY_BYTES:,} bytes.")
        array = np.empty(shape, dtype)
        if stream.readinto(array.reshape(-1).view(np.uint8)) != array.nbytes:  # type: ignore[attr-defined]
            raise EOFError
        return array

    line = stream.readline(MAX_JSON_BYTES)
    if not line:
        raise EOFError
    try:
        return json.loads(line, object_hook=decode_array)
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError("The message is malformed.") from error
