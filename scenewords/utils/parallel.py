"""The parallel map, on threads or on a cluster. Pillow, NumPy and the kernels release the GIL."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import batched, islice
from threading import Thread
from typing import Any

from threadpoolctl import threadpool_limits
lazy from joblib import cpu_count

from scenewords.utils.distributed import get_cluster
from scenewords.utils.progress import create_progress_bar

MAX_THREADS = 8  # More only queue for the GIL, and each holds an image's descriptors.
MAX_BATCH_SIZE = 16  # Batches amortise scheduling, but Ctrl-C waits for those that are running.


def map_in_threads[Item, Output](
    function: Callable[[Item], Output], items: Sequence[Item], label: str
) -> list[Output]:
    """Return `function` of each item, in order, computed in batches on this machine's cores."""
    if len(items) == 1:
        return [function(items[0])]

    def process_batch(batch: tuple[Item, ...]) -> list[Output]:
        return [function(item) for item in batch]

    n_jobs = get_thread_count()
    batch_size = min(MAX_BATCH_SIZE, len(items) // (MAX_BATCH_SIZE * n_jobs) + 1)
    batches = batched(items, batch_size, strict=False)
    outputs = {}
    with create_progress_bar(len(items), label) as bar, create_thread_pool() as pool:
        for index, batch_outputs in _execute_tasks(pool, process_batch, batches, 2 * n_jobs):
            outputs[index] = batch_outputs
            bar.update(len(batch_outputs))
    return [output for index in sorted(outputs) for output in outputs[index]]


def map_sequentially[Item, Output](
    function: Callable[[Item], Output], items: Sequence[Item], label: str
) -> list[Output]:
    """Return `function` of each item, one at a time, for work that has threads of its own."""
    outputs = []
    with create_progress_bar(len(items), label) as bar:
        for item in items:
            outputs.append(function(item))
            bar.update()
    return outputs


def map_distributed[Item, Output](
    function: Callable[[Item], Output], items: Sequence[Item], label: str, n_jobs: int = 1
) -> list[Output]:
    """Return `function` of each item, in order: on the cluster, or else on `n_jobs` threads."""
    if n_jobs == 1 and get_cluster() is None:
        return map_sequentially(function, items, label)
    outputs = dict(map_unordered(function, items, len(items), label, n_jobs))
    return [outputs[index] for index in range(len(items))]


def map_unordered[Item, Output](
    function: Callable[[Item], Output], items: Iterable[Item], total: int, label: str, n_jobs: int
) -> Iterator[tuple[int, Output]]:
    """Yield (index, output) as each item finishes: on the cluster, or else on `n_jobs` threads."""
    executor: Executor = _DaemonThreadExecutor()
    if cluster := get_cluster():
        executor, n_jobs = cluster
    with create_progress_bar(total, label) as bar, threadpool_limits(1):
        for index, output in _execute_tasks(executor, function, items, max_pending=n_jobs):
            bar.update()
            yield index, output


@contextmanager
def create_thread_pool() -> Iterator[ThreadPoolExecutor]:
    """Yield a pool, and limit BLAS to one thread meanwhile. On exit, cancel the queued tasks."""
    with threadpool_limits(1):
        pool = ThreadPoolExecutor(get_thread_count())
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def get_thread_count() -> int:
    return min(cpu_count(), MAX_THREADS)


def _execute_tasks[Item, Output](
    executor: Executor, function: Callable[[Item], Output], items: Iterable[Item], max_pending: int
) -> Iterator[tuple[int, Output]]:
    """Yield (index, output) as tasks finish. At most `max_pending` are submitted at a time."""
    numbered_items = enumerate(items)
    pending: dict[Future[Output], int] = {}
    while True:
        for index, item in islice(numbered_items, max_pending - len(pending)):
            pending[executor.submit(function, item)] = index
        if not pending:
            return
        finished, _ = wait(pending, return_when=FIRST_COMPLETED)
        for future in sorted(finished, key=pending.__getitem__):
            yield pending.pop(future), future.result()


class _DaemonThreadExecutor(Executor):
    """Runs each task on its own daemon thread, so that Ctrl-C does not wait for a long task."""

    def submit[Output](
        self, function: Callable[..., Output], /, *args: Any, **kwargs: Any
    ) -> Future[Output]:
        future: Future[Output] = Future()

        def run_task() -> None:
            try:
                future.set_result(function(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        Thread(target=run_task, daemon=True).start()
        return future
