"""The fault of each personal case. It depends only on hashes, so every computer agrees on it.

A change to this module or to FAULT_KINDS invalidates the keys of releases that are in use.
"""

from scenewords.course.diagnosis.faults import FAULT_KINDS, Diagnosis
from scenewords.course.diagnosis.pool import sample_by_hash


def create_answer_key(seed: int, pool_size: int) -> list[Diagnosis]:
    """Sample each fault independently, so that one case says nothing about another."""
    kinds = list(FAULT_KINDS)
    answer_key = []
    for index in range(pool_size):
        [kind_index] = sample_by_hash(range(len(kinds)), 1, f"{seed}/kind/{index}")
        answer_key.append(sample_fault(kinds[kind_index], f"{seed}/particulars/{index}"))
    return answer_key


def sample_fault(kind: str, key: str) -> Diagnosis:
    """Return a fault of `kind` whose particulars are uniformly sampled by `key`."""
    particulars = sample_by_hash(FAULT_KINDS[kind].values, FAULT_KINDS[kind].particular_count, key)
    return Diagnosis(kind, tuple(sorted(particulars)))
