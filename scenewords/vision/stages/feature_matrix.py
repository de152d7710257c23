"""A feature matrix that need not fit in memory: one Fisher vector takes 330 kB."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from scenewords.utils.arrays import Floats, Indices


def get_batch_row_count(width: int) -> int:
    """Return how many rows take about 130 MB, as `width` features or as 5,000 kernel values."""
    return max(64, 2**25 // max(width, 5000))


@dataclass(frozen=True, eq=False)
class LazyFeatureMatrix:
    """A (len(rows), width) matrix. `read` looks rows up, or computes them from their images."""

    read: Callable[[Indices], Floats]
    rows: Indices
    width: int

    @classmethod
    def from_array(cls, features: Floats) -> LazyFeatureMatrix:
        return cls(features.__getitem__, np.arange(len(features)), features.shape[1])

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, indices: Indices) -> LazyFeatureMatrix:
        """Select rows, as `ndarray.take` does, without reading them."""
        return replace(self, rows=self.rows[indices])

    def map(self, function: Callable[[Floats], Floats]) -> LazyFeatureMatrix:
        """Apply `function`, which must preserve the shape, to each batch when it is read."""
        return replace(self, read=lambda rows: function(self.read(rows)))

    def to_array(self) -> Floats:
        return self.read(self.rows)

    def iterate_batches(self) -> Iterator[Floats]:
        batch_size = get_batch_row_count(self.width)
        for start in range(0, len(self), batch_size):
            yield self.read(self.rows[start : start + batch_size])
