"""Deserialize a call's arguments, and detect afterwards whether the call modified them.

A random generator or a scoring function is serialized as a dict that describes it.
"""

from collections.abc import Callable, Iterable
from copy import deepcopy
from itertools import count
from typing import Any

import numpy as np

from .serialization import coerce_result

MAX_SCORE_CALLS = 60_000  # Many times what any search of a case needs.


def serialize_argument(argument: Any) -> Any:
    """Return an argument of a substituted call as data that the protocol can send."""
    if isinstance(argument, np.random.Generator):
        return {"seed": int(argument.integers(2**32))}
    if isinstance(argument, int | float | np.number):
        return argument
    return coerce_result(argument)


def deserialize_argument(argument: Any) -> Any:
    """Return a fresh argument: a generator, a scoring function, or a copy."""
    if is_rng(argument):
        return np.random.Generator(np.random.PCG64(argument["seed"]))
    if isinstance(argument, dict):
        return create_score_function(**argument)
    return deepcopy(argument)


def is_rng(argument: Any) -> bool:
    return isinstance(argument, dict) and "seed" in argument


def create_score_function(pair_scores: Any) -> Callable[[Iterable[int]], float]:
    """Return a function that scores a subset: the sum of ``pair_scores[i, j]`` over its pairs."""
    call_counter = count()
    rows = pair_scores.tolist()

    def score(subset: Iterable[int]) -> float:
        members = list(subset)
        if len(set(members)) < len(members):
            raise ValueError("score was given a subset that holds a candidate twice")
        if not all(0 <= member < len(rows) for member in members):
            raise ValueError(f"score was given a candidate outside 0 to {len(rows) - 1}")
        if next(call_counter) > MAX_SCORE_CALLS:
            raise RuntimeError(f"score was called more than {MAX_SCORE_CALLS:,} times")
        return float(sum(rows[i][j] for i in members for j in members))

    return score


def was_rng_used(argument: Any, serialized: Any) -> bool:
    """Return whether `argument` is a generator whose state differs from its `serialized` one."""
    if not is_rng(serialized):
        return False
    initial = deserialize_argument(serialized).bit_generator
    current = argument.bit_generator
    return bool(current.state != initial.state or current.seed_seq.n_children_spawned)


def was_modified(before: Any, after: Any) -> bool:
    if isinstance(before, list):
        return len(before) != len(after) or any(map(was_modified, before, after, strict=True))
    return isinstance(before, np.ndarray) and not np.array_equal(before, after)
