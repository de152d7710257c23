"""Run every import inside a context manager, so that its cost and effects can be discounted."""

import importlib
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any


def wrap_imports(create_context: Callable[[str], AbstractContextManager[object]]) -> None:
    """Enter `create_context(name)` around the import of each module that is not loaded yet."""
    # No public hook covers `import`, `lazy import`, importlib and extension modules. All call this.
    bootstrap: Any = importlib._bootstrap
    find_and_load = bootstrap._find_and_load

    def load_in_context(name: str, *args: Any, **kwargs: Any) -> Any:
        if name in sys.modules:
            return find_and_load(name, *args, **kwargs)
        with create_context(name):
            return find_and_load(name, *args, **kwargs)

    bootstrap._find_and_load = load_in_context
