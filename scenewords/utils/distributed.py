"""Connect to a Dask cluster, to which the parallel map then sends its long tasks."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from scenewords.utils.errors import ScenewordsError

TIMEOUT_SECONDS = 10


class Cluster(NamedTuple):
    executor: Executor
    thread_count: int


_cluster: ContextVar[Cluster | None] = ContextVar("cluster", default=None)


def get_cluster() -> Cluster | None:
    """Return the cluster of the enclosing `connect_to_cluster` block, if there is one."""
    return _cluster.get()


@contextmanager
def connect_to_cluster(address: str | None) -> Iterator[None]:
    """Use the Dask scheduler at `address` inside the block. None selects this machine."""
    if address is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        raise ScenewordsError(
            '--scheduler needs Dask. Run: pip install "dask[distributed]"'
        ) from None
    try:
        client = Client(address, timeout=TIMEOUT_SECONDS)
        client.wait_for_workers(1, TIMEOUT_SECONDS)
    except (OSError, ValueError) as error:
        raise ScenewordsError(f"Found no Dask scheduler with workers at {address}.") from error
    with client:
        cluster = Cluster(client.get_executor(pure=False), sum(client.nthreads().values()))
        with _cluster.set(cluster):
            yield
