"""Compile a kernel with Numba, and cache it for the next run."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from scenewords.utils.storage import report_write_errors


def jit_kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like ``njit(cache=True)``, but it also works if the package and HOME are read-only."""

    def compile_kernel(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # Without a writable cache, each run compiles it.
            dispatcher.enable_caching()
        report_cache_errors = report_write_errors(
            "Numba's cache", "Set NUMBA_CACHE_DIR to another directory."
        )
        dispatcher.compile = report_cache_errors(dispatcher.compile)  # Compiling saves the cache.
        return dispatcher

    return compile_kernel
