"""Options and fixtures of all tests: isolated directories, no network, optional dependencies."""

import os
import signal
import socket
from importlib.util import find_spec
from shutil import which

import pytest
from hypothesis import settings

from scenewords.utils.storage import get_data_directory

pytest_plugins = [
    f"tests.support.{name}"
    for name in ("commands", "dino", "submissions", "teaching", "vision", "workspaces")
]

REAL_DATA = get_data_directory().absolute()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--require-optional",
        action="store_true",
        help="fail, rather than skip, tests that lack a program, a library or the real data",
    )
    parser.addoption(
        "--seeds", type=int, default=0, help="test the grader on this many hidden packs too"
    )


def pytest_configure():
    # A shell's background job ignores SIGINT, and so would the commands that tests interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Test processes share the cores, and idle library threads spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")


def pytest_xdist_auto_num_workers(config):
    """Two processes share the whole suite. A part that is named runs in this one."""
    return 2 if config.args_source is pytest.Config.ArgsSource.TESTPATHS else 0


def pytest_runtest_setup(item):
    skip_or_fail = pytest.fail if item.config.getoption("--require-optional") else pytest.skip
    if item.get_closest_marker("vlfeat") and not find_spec("cyvlfeat"):
        skip_or_fail("needs cyvlfeat")
    if item.get_closest_marker("browser") and not (find_spec("playwright") and which("chromium")):
        skip_or_fail("needs Playwright and chromium")
    if item.get_closest_marker("bubblewrap") and not which("bwrap"):
        skip_or_fail("needs bubblewrap")
    for marker in item.iter_markers("real_data"):
        if not (REAL_DATA / marker.args[0]).is_dir():
            skip_or_fail(f"needs {marker.args[0]} in SCENEWORDS_DATA")


@pytest.fixture(autouse=True)
def _isolate_directories(request, tmp_path_factory, monkeypatch):
    is_real = request.node.get_closest_marker("real_data")
    root_directory = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("SCENEWORDS_DATA", str(REAL_DATA if is_real else root_directory / "data"))
    monkeypatch.setenv("SCENEWORDS_CACHE", str(root_directory / "cache"))


@pytest.fixture(autouse=True)
def _block_network(monkeypatch):
    resolve = socket.getaddrinfo

    def resolve_loopback_only(host, *args, **options):
        assert host in ("127.0.0.1", "localhost"), f"A test tried to reach {host}."
        return resolve(host, *args, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback_only)
    monkeypatch.setenv("no_proxy", "*")
