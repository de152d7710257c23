"""Measure the time that each stage takes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from time import perf_counter


class StageTimer:
    """Accumulates wall-clock seconds by stage name."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def measure(self, stage: str) -> Iterator[None]:
        """Time a block, excluding what nested calls of `measure` and `apportion` record."""
        start_time = perf_counter()
        initial_total = sum(self.seconds.values())
        yield
        nested_seconds = sum(self.seconds.values()) - initial_total
        self.seconds[stage] += perf_counter() - start_time - nested_seconds

    def apportion(self, seconds: float, weights: Mapping[str, float]) -> None:
        """Divide `seconds` among stages that ran concurrently, in proportion to `weights`."""
        for stage, weight in weights.items():
            self.seconds[stage] += seconds * weight / sum(weights.values())
