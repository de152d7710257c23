"""The process-wide state that one exercise could leave for the next."""

import os
import random
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np


class ProcessState:
    """A snapshot of the settings of Python and its libraries, taken before a submission runs."""

    def __init__(self) -> None:
        self._directory = Path.cwd()
        self._paths = set(self._directory.iterdir())
        self._environment = dict(os.environ)
        self._import_path = list(sys.path)
        self._recursion_limit = sys.getrecursionlimit()
        self._warning_filters = list(warnings.filters)
        self._numpy_error_modes = np.geterr()
        self._numpy_print_options = np.get_printoptions()
        self._numpy_attributes = dict(vars(np))  # Old tutorials advise `np.float = float`.
        self._sklearn_config: dict[str, Any] = {}
        self.record_library_defaults()

    def record_library_defaults(self) -> None:
        """Add the settings of a library that has just been imported."""
        if "sklearn" in sys.modules and not self._sklearn_config:
            self._sklearn_config = sys.modules["sklearn"].get_config()

    def is_restorable(self) -> bool:
        """Return False if a thread or a file is left, which only a new worker is free of."""
        try:
            return threading.active_count() == 1 and set(self._directory.iterdir()) == self._paths
        except OSError:
            return False

    def restore_settings(self) -> None:
        for name, value in list(vars(np).items()):
            is_submodule = isinstance(value, ModuleType)  # NumPy imports some on first use.
            if name not in self._numpy_attributes and not is_submodule:
                delattr(np, name)
        vars(np).update(self._numpy_attributes)
        np.seterr(**self._numpy_error_modes)
        np.set_printoptions(**self._numpy_print_options)
        if self._sklearn_config:
            sys.modules["sklearn"].set_config(**self._sklearn_config)
        warnings.resetwarnings()  # This also lets a warning that was already shown appear again.
        warnings.filters[:] = self._warning_filters  # type: ignore[index]
        os.chdir(self._directory)
        if os.environ != self._environment:
            os.environ.clear()
            os.environ.update(self._environment)
        sys.path[:] = self._import_path
        sys.setrecursionlimit(self._recursion_limit)
        seed_global_generators(0)


def seed_global_generators(seed: int | None) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


def get_global_rng_state() -> object:
    """Return the state of `random` and `np.random`, as a value that `==` can compare."""
    _, keys, *remaining_state = np.random.get_state()  # noqa: NPY002
    return random.getstate(), np.asarray(keys).tobytes(), remaining_state


@contextmanager
def preserve_global_generators() -> Iterator[None]:
    """Undo any seeding of, or draw from, `random` and `np.random` inside the block."""
    python_state = random.getstate()
    numpy_state = np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
