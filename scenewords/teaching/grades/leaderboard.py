"""Rank the challenge's entries, and choose the axes of their chart."""

from collections.abc import Iterable, Sequence
from itertools import count
from math import ceil, floor
from typing import NamedTuple

MAX_INTERVAL_COUNT = 6  # Between the ticks of an axis.


class Entry(NamedTuple):
    student: str  # One of its authors.
    nickname: str
    public_accuracy: float
    private_accuracy: float
    cpu_seconds: float
    megabytes: float


class Row(NamedTuple):
    rank: int  # Equal accuracies have equal ranks.
    entry: Entry
    is_pareto_optimal: bool  # No entry is as accurate and faster, or more accurate and as fast.


class Leaderboard(NamedTuple):
    rows: list[Row]
    second_ticks: list[int]
    percent_ticks: list[int]


def build_leaderboard(entries: Iterable[Entry]) -> Leaderboard | None:
    """Sort `entries` by private accuracy, then by time. Return None if there are none."""
    entries = sorted(entries, key=lambda entry: (-entry.private_accuracy, entry.cpu_seconds))
    if not entries:
        return None
    rows = []
    ranks: dict[float, int] = {}
    min_seconds = float("inf")
    for position, entry in enumerate(entries, 1):
        rank = ranks.setdefault(entry.private_accuracy, position)
        rows.append(Row(rank, entry, entry.cpu_seconds < min_seconds))
        min_seconds = min(min_seconds, entry.cpu_seconds)
    return Leaderboard(
        rows,
        second_ticks=_compute_ticks([0, *(entry.cpu_seconds for entry in entries)]),
        percent_ticks=_compute_ticks([100 * entry.private_accuracy for entry in entries]),
    )


def _compute_ticks(values: Sequence[float]) -> list[int]:
    """Return at least two round numbers that enclose `values`.

    >>> _compute_ticks([52.5, 81])
    [50, 60, 70, 80, 90]
    """
    steps = (factor * 10**exponent for exponent in count() for factor in (1, 2, 5))
    while True:
        step = next(steps)
        last = max(ceil(max(values) / step), 1)
        first = min(floor(min(values) / step), last - 1)
        if last - first <= MAX_INTERVAL_COUNT:
            return [step * index for index in range(first, last + 1)]
