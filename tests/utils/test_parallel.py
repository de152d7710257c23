import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from scenewords.utils.parallel import (
    map_distributed,
    map_in_threads,
    map_sequentially,
    map_unordered,
)
from scenewords.utils.progress import use_progress_bar


def map_on_three_threads(function, items, label):
    return map_distributed(function, items, label, n_jobs=3)


MAPS = [map_in_threads, map_sequentially, map_on_three_threads]


@pytest.mark.parametrize("parallel_map", MAPS)
@pytest.mark.parametrize("item_count", [0, 1, 2, 501])
def test_map_preserves_order(parallel_map, item_count):
    assert parallel_map(str, range(item_count), "") == list(map(str, range(item_count)))


@pytest.mark.parametrize("parallel_map", MAPS)
def test_map_raises_the_error_of_a_task(parallel_map):
    with pytest.raises(ZeroDivisionError):
        parallel_map(lambda item: 1 / (item - 40), range(100), "")


@pytest.mark.parametrize("parallel_map", MAPS)
def test_progress_bar_is_selected_only_inside_the_block(parallel_map):
    counts = []

    @contextmanager
    def create_bar(total, label):
        yield SimpleNamespace(update=lambda count=1: counts.append(count))

    with use_progress_bar(create_bar):
        parallel_map(str, range(100), "")
    parallel_map(str, range(100), "")
    assert sum(counts) == 100


def test_blocked_task_does_not_delay_others_and_items_are_consumed_lazily():
    release = threading.Event()
    items = iter(range(100))
    outputs = map_unordered(lambda item: item or release.wait(10), items, 100, "", n_jobs=2)
    assert [next(outputs) for _ in range(5)] == [(index, index) for index in range(1, 6)]
    assert next(items) == 6
    release.set()
    outputs.close()
