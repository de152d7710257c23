"""Inspect a notebook's statements and values, without running them."""

import dis
import pickle
import zlib
from collections.abc import Buffer, Iterator
from dataclasses import dataclass
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

LOAD_OPERATIONS = ("LOAD_NAME", "LOAD_GLOBAL")


@dataclass(frozen=True)
class ValueSummary:
    checksum: int | None  # None if the value's state cannot be read.
    global_names: frozenset[str] = frozenset()  # Read by the notebook's functions in the value.


def summarise_value(value: object, namespace: dict[str, Any]) -> ValueSummary:
    """Return a checksum of `value`, and the names of `namespace` that calling it may read."""
    pickler = _ChecksumPickler(namespace)
    try:
        pickler.dump(value)
    except Exception:
        return ValueSummary(None)
    return ValueSummary(pickler.checksum, frozenset(pickler.global_names))


def analyse_statement(code: CodeType) -> tuple[list[tuple[str, frozenset[str]]], set[str]]:
    """Return a top-level statement's reads, and the names that it assigns on every path.

    A read is a global name, with the names that are assigned on every path that leads to it.
    """
    instructions = list(dis.get_instructions(code))
    has_call = any(instruction.opname.startswith("CALL") for instruction in instructions)
    reads: list[tuple[str, frozenset[str]]] = []
    assigned: frozenset[str] = frozenset()
    assigned_at_targets: dict[int, frozenset[str]] = {}
    assigned_at_returns: list[frozenset[str]] = []
    for instruction in instructions:
        assigned &= assigned_at_targets.get(instruction.offset, assigned)
        if (target := instruction.jump_target) is not None:
            assigned_at_targets[target] = assigned & assigned_at_targets.get(target, assigned)
        elif instruction.opname in LOAD_OPERATIONS:
            reads.append((instruction.argval, assigned))
        elif isinstance(instruction.argval, CodeType) and has_call:  # A plain `def` reads nothing.
            reads += [(name, assigned) for name in _list_global_names(instruction.argval)]
        elif instruction.opname == "STORE_NAME":
            assigned |= {instruction.argval}
        elif instruction.opname == "RETURN_VALUE":
            assigned_at_returns.append(assigned)
    return reads, set(assigned).intersection(*assigned_at_returns)


def _list_global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname in LOAD_OPERATIONS:
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):
            yield from _list_global_names(instruction.argval)


class _ChecksumPickler(pickle.Pickler):
    """Uses pickle to traverse a value. Only the CRC of the output is retained."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.checksum = 0
        self.global_names: set[str] = set()
        self._namespace = namespace
        super().__init__(self, protocol=5)

    def write(self, data: Buffer) -> None:
        raw_data = data.raw() if isinstance(data, pickle.PickleBuffer) else data
        self.checksum = zlib.crc32(raw_data, self.checksum)

    def persistent_id(self, value: Any) -> int | None:
        """Return the identity of a value whose contents are not to be traversed."""
        if callable(value) and getattr(value, "__module__", None) == "__main__":
            is_plain = isinstance(value, FunctionType) and value.__globals__ is self._namespace
            if not is_plain or value.__closure__:
                raise pickle.PicklingError("A class, closure or wrapper may have hidden state.")
            self.global_names.update(_list_global_names(value.__code__))
        return id(value) if _is_constant(value) else None


def _is_constant(value: object) -> bool:
    """A random generator counts, since an exercise advances it but stores no result in it."""
    value_type = type(value)
    dataclass_options = getattr(value_type, "__dataclass_params__", None)
    return (
        isinstance(value, ModuleType | FunctionType | type | np.random.Generator)
        or value_type.__module__.startswith("scenewords.notebook.")
        or bool(dataclass_options and dataclass_options.frozen)
    )
