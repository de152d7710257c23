"""A download retries, reuses its connection and resumes. The server is on loopback."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from zlib import crc32

import pytest
import requests

from scenewords import ScenewordsError
from scenewords.utils.storage import get_data_directory
from scenewords.vision.datasets import http_client
from scenewords.vision.datasets.archives import read_members
from scenewords.vision.datasets.download import fetch_dataset
from scenewords.vision.datasets.registry import DATASETS, DatasetEntry, DownloadSpec
from tests.support.files import read_directory_files

IMAGES = {f"{index}.jpg": f"image {index}".encode() for index in range(5)}
ARCHIVE = Random(0).randbytes(4 * http_client.CHUNK_BYTES)
SERVER_DATE = "Sun, 06 Nov 1994 08:49:00 GMT"
FETCH_SCRIPT = """
import sys
from scenewords.vision.datasets import download, registry
spec = registry.DownloadSpec("set", None, [sys.argv[1:]])
registry.DATASETS["set"] = registry.DatasetEntry("", "", "", spec)
download.fetch_dataset("set")
"""


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files`, after the `server.faults` that are queued for the file.

    A fault is a status with its Retry-After, "truncate", or a function to call instead of replying.
    """

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        name = self.path.removeprefix("/")
        self.server.requested_names.append(name)
        self.server.client_addresses.add(self.client_address)
        faults = self.server.faults.get(name)
        fault = faults.pop(0) if faults else None
        if callable(fault):
            self.close_connection = True
            fault()
        elif isinstance(fault, tuple):
            self.send_body(fault[0], b"error", {"Retry-After": fault[1]})
        else:
            self.send_file(self.server.files[name], is_truncated=fault == "truncate")

    def send_file(self, contents, is_truncated):
        etag = f'"{crc32(contents)}"'
        offset = 0
        if self.server.supports_ranges and self.headers["If-Range"] == etag:
            offset = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        self.server.offsets.append(offset)
        self.send_body(206 if offset else 200, contents[offset:], {"ETag": etag}, is_truncated)

    def send_body(self, status, body, headers, is_truncated=False):
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": len(body), "Date": SERVER_DATE}).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if is_truncated else body)
        self.close_connection = is_truncated


def copy_images(archives, output_directory):
    (output_directory / "class").mkdir(parents=True)
    for path, contents in read_members(archives, lambda path: path.endswith(".jpg")):
        (output_directory / "class" / path.rpartition("/")[2]).write_bytes(contents)
    if read_directory_files(output_directory / "class") != IMAGES:
        raise ScenewordsError("its images do not match")


@pytest.fixture
def server(monkeypatch):
    """A server with the data set "set". `delays` records the client's calls of sleep."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.files = IMAGES | {"archive": ARCHIVE}
        server.faults = {}
        server.supports_ranges = True
        server.requested_names = []
        server.client_addresses = set()
        server.offsets = []
        server.delays = []
        server.sources = [[f"{server.url}/{name}" for name in IMAGES]]
        spec = DownloadSpec("set", copy_images, server.sources)
        monkeypatch.setitem(DATASETS, "set", DatasetEntry("", "", "", spec))
        monkeypatch.setattr(http_client, "sleep", server.delays.append)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def assert_fetch_succeeds(log=print):
    assert read_directory_files(fetch_dataset("set", log=log) / "class") == IMAGES
    assert [path.name for path in get_data_directory().iterdir()] == ["set"]


def download_archive(server, path):
    with requests.Session() as session:
        http_client.HttpClient(session, print).download_file(f"{server.url}/archive", path, False)
    return path.read_bytes()


def raise_keyboard_interrupt(seconds):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("status", "retry_after", "expected_delays"),
    [
        (429, "7", [7, 7]),
        (429, "0", [1, 1]),
        (429, "Sun, 06 Nov 1994 08:49:37 GMT", [37, 37]),
        (503, "Sun Nov  6 08:49:37 1994", [37, 37]),
        (429, "Sun, 06 Nov 1994 08:00:00 GMT", [1, 1]),
        (403, "60", [60, 60]),
        (429, "soon", [2, 4]),
        (429, None, [2, 4]),
        (502, None, [2, 4]),
    ],
)
def test_transient_error_is_retried_on_one_connection(server, status, retry_after, expected_delays):
    server.faults["2.jpg"] = [(status, retry_after)] * 2
    messages = []
    assert_fetch_succeeds(messages.append)
    assert server.delays == expected_delays
    assert len(server.requested_names) == len(IMAGES) + 2
    assert len(server.client_addresses) == 1
    assert any(f"{status}. Retry 1 of 6 in {expected_delays[0]} s" in line for line in messages)


@pytest.mark.parametrize(
    ("faults", "expected_delays"),
    [
        ([(429, None)] * 7, [2, 4, 8, 16, 32, 64]),
        ([(429, "3600")], []),
        ([(429, "600")] * 4, [600] * 3),
        ([(404, None)], []),
    ],
)
def test_failed_fetch_has_bounded_delays_and_resumes(server, faults, expected_delays):
    server.faults["3.jpg"] = list(faults)
    with pytest.raises(ScenewordsError, match=rf"HTTP {faults[0][0]}.* again to resume"):
        fetch_dataset("set")
    assert server.delays == expected_delays
    assert not DATASETS["set"].is_ready()
    server.requested_names.clear()
    assert_fetch_succeeds()
    assert server.requested_names == ["3.jpg", "4.jpg"]


def test_retry_after_applies_to_other_sources_on_the_host(server):
    server.sources.append([f"{server.url}/archive"])
    server.faults["0.jpg"] = [(429, "3600")]
    with pytest.raises(ScenewordsError, match="retry in 3,600 s"):
        fetch_dataset("set")
    assert server.requested_names == ["0.jpg"]


def test_dropped_connection_is_retried_only_if_the_host_has_answered(server):
    server.faults = {"0.jpg": [lambda: None], "1.jpg": [lambda: None]}
    with pytest.raises(ScenewordsError, match="unreachable"):
        fetch_dataset("set")
    assert server.delays == []
    assert_fetch_succeeds()
    assert server.delays == [2]


def test_files_that_fail_verification_are_downloaded_again(server):
    server.files["1.jpg"] = b"<html>Sign in</html>"
    with pytest.raises(ScenewordsError, match="do not match"):
        fetch_dataset("set")
    server.files.update(IMAGES)
    assert_fetch_succeeds()


@pytest.mark.slow
def test_killed_fetch_resumes(server):
    server.faults["3.jpg"] = [lambda: process.kill()]
    with subprocess.Popen([sys.executable, "-c", FETCH_SCRIPT, *server.sources[0]]) as process:
        assert process.wait() != 0
    server.requested_names.clear()
    assert_fetch_succeeds()
    assert server.requested_names == ["3.jpg", "4.jpg"]


def test_concurrent_fetches_all_succeed(server):
    with ThreadPoolExecutor() as executor:
        directories = list(executor.map(fetch_dataset, ["set"] * 3))
    assert read_directory_files(directories[0] / "class") == IMAGES


@pytest.mark.parametrize(
    ("supports_ranges", "contents", "faults", "expected_offset"),
    [
        (True, ARCHIVE, [], len(ARCHIVE) // 2),
        (False, ARCHIVE, [], 0),
        (True, b"a new version", [], 0),
        (True, ARCHIVE, [(416, None)], 0),
    ],
    ids=["resumed", "no ranges", "changed", "range rejected"],
)
def test_interrupted_archive_resumes_if_it_is_unchanged(
    server, tmp_path, monkeypatch, supports_ranges, contents, faults, expected_offset
):
    server.supports_ranges = supports_ranges
    server.faults["archive"] = ["truncate", *faults]
    monkeypatch.setattr(http_client, "sleep", raise_keyboard_interrupt)
    with pytest.raises(KeyboardInterrupt):
        download_archive(server, tmp_path / "archive")
    server.files["archive"] = contents
    assert download_archive(server, tmp_path / "archive") == contents
    assert server.offsets == [0, expected_offset]
