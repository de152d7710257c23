"""Progress bars for long loops. The caller of a loop selects their type for a `with` block."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

# Takes the item count and a label, and returns a context manager that has `update(count)`.
type ProgressBarFactory = Callable[[int, str], Any]

_factory: ContextVar[ProgressBarFactory | None] = ContextVar("progress_bar", default=None)


def create_progress_bar(total: int, label: str) -> Any:
    """Return a bar of the type that `use_progress_bar` selected, or else a terminal bar."""
    if factory := _factory.get():
        return factory(total, label)
    return tqdm(total=total, desc=label, delay=1, leave=False, disable=None)


@contextmanager
def use_progress_bar(factory: ProgressBarFactory) -> Iterator[None]:
    """Create this thread's progress bars with `factory` inside the block, or decorated function."""
    with _factory.set(factory):
        yield
