"""A server on loopback acts as the Hub, and random bytes as the weights."""

import errno
import os
import shutil
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from scenewords import ScenewordsError
from scenewords.cli import doctor
from scenewords.utils.storage import get_data_directory
from scenewords.vision.datasets.weights_download import fetch_weights
from scenewords.vision.descriptors.dino import weights
from tests.support.servers import find_free_port

CONTENTS = Random(0).randbytes(5000)
DIGEST = sha256(CONTENTS).hexdigest()
HUB_PATH = f"/facebook/dinov2-small/resolve/{weights.REVISION}/model.safetensors"


def set_endpoint(monkeypatch, url):
    template = url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


def write_file(path, contents=CONTENTS):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(contents)
    return path


def list_stored_paths():
    directory = get_data_directory()
    return sorted(path.relative_to(directory).as_posix() for path in directory.rglob("*"))


def assert_only_weights_are_stored():
    assert list_stored_paths() == ["dinov2", "dinov2/model.safetensors"]
    assert weights.get_weights_path().read_bytes() == CONTENTS


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """Serve `files`, record `requests`, and close a connection at the offset `max_offset`."""
    state = SimpleNamespace(files={HUB_PATH: CONTENTS}, requests=[], max_offset=None)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            body = state.files.get(self.path)
            self.send_response(404 if body is None else 200)
            self.send_header("ETag", DIGEST)
            self.send_header("X-Repo-Commit", weights.REVISION)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()

        def do_GET(self):
            offset = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
            state.requests.append((self.path, offset))
            body = state.files.get(self.path)
            if body is None:
                return self.send_error(404)
            self.send_response(206 if offset else 200)
            if offset:
                self.send_header("Content-Range", f"bytes {offset}-{len(body) - 1}/{len(body)}")
            self.send_header("Content-Length", str(len(body) - offset))
            self.end_headers()
            self.wfile.write(body[offset : state.max_offset])

        def log_message(self, *_):
            pass

    monkeypatch.setattr(weights, "SHA256", DIGEST)
    monkeypatch.setattr(weights, "SIZE_BYTES", len(CONTENTS))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub-cache"))
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10)
    monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1000)
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # Between the library's retries.
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}"
        set_endpoint(monkeypatch, state.url)
        threading.Thread(target=server.serve_forever, args=[0.001]).start()
        yield state
        server.shutdown()


def test_fetch_shows_the_terms_and_downloads_the_pinned_revision_once(hub, cli):
    assert "dinov2           not fetched" in cli("data", "list").out
    for _ in range(2):
        result = cli("data", "fetch", "dinov2")
        assert result.status == 0
        assert all(text in result.out for text in ("Oquab", "Apache", DIGEST))
    assert hub.requests == [(HUB_PATH, 0)]
    assert_only_weights_are_stored()
    assert "dinov2           ready" in cli("data", "list").out


def test_interrupted_download_stores_nothing(hub):
    hub.max_offset = 2000
    with pytest.raises(ScenewordsError, match=r"127\.0\.0\.1 failed.*--from"):
        fetch_weights()
    assert list_stored_paths() == []
    hub.max_offset = None
    fetch_weights()
    assert_only_weights_are_stored()


@pytest.mark.parametrize(
    ("body", "cause"),
    [(None, "404"), (b"<html>Sign in</html>", "SHA-256"), (CONTENTS[::-1], "SHA-256")],
    ids=["missing", "page", "altered"],
)
def test_wrong_response_stores_nothing(hub, body, cause):
    hub.files[HUB_PATH] = body
    with pytest.raises(ScenewordsError, match=f"{cause}.*--from"):
        fetch_weights()
    assert list_stored_paths() == []


def test_unreachable_hub_is_named(monkeypatch):
    set_endpoint(monkeypatch, f"http://127.0.0.1:{find_free_port()}")
    with pytest.raises(ScenewordsError, match=r"127\.0\.0\.1 failed.*--from"):
        fetch_weights()
    assert list_stored_paths() == []


def test_offline_mode_sends_no_request(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ScenewordsError, match="HF_HUB_OFFLINE"):
        fetch_weights()
    assert hub.requests == []


@pytest.mark.parametrize("name", ["model.safetensors", "model (1).safetensors", f"blobs/{DIGEST}"])
@pytest.mark.parametrize("container", ["file", "directory", "zip", "gztar"])
def test_copy_is_found_and_left_unchanged(hub, tmp_path, name, container):
    path = write_file(tmp_path / "copy" / "dinov2-small" / name)
    write_file(tmp_path / "copy" / "another-model" / "model.safetensors", CONTENTS[::-1])
    source = {"file": path, "directory": tmp_path / "copy"}.get(container)
    source = source or Path(shutil.make_archive(tmp_path / "copy", container, tmp_path / "copy"))
    fetch_weights([source])
    assert_only_weights_are_stored()
    assert path.read_bytes() == CONTENTS
    assert hub.requests == []


@pytest.mark.parametrize("contents", [b"", CONTENTS[:-1], CONTENTS[::-1]], ids=len)
def test_wrong_copy_is_rejected(hub, cli, tmp_path, contents):
    result = cli("data", "fetch", "dinov2", "--from", write_file(tmp_path / "w.bin", contents))
    assert result.status != 0
    assert "w.bin: no file there has the SHA-256" in result.err
    assert list_stored_paths() == []
    assert hub.requests == []


def test_damaged_file_is_replaced_only_by_a_valid_one(cli):
    path = write_file(weights.get_weights_path(), CONTENTS[:99])
    assert "dinov2           damaged" in cli("data", "list").out
    with pytest.raises(ScenewordsError, match="SHA-256"):
        fetch_weights([path])
    assert path.read_bytes() == CONTENTS[:99]
    fetch_weights()
    assert_only_weights_are_stored()


@pytest.mark.parametrize("is_url", [True, False])
@pytest.mark.parametrize("is_valid", [True, False])
def test_mirror_is_tried_before_the_hub(hub, tmp_path, is_url, is_valid):
    hub.files["/copy"] = CONTENTS if is_valid else CONTENTS[::-1]
    mirror = f"{hub.url}/copy" if is_url else str(write_file(tmp_path / "copy", hub.files["/copy"]))
    fetch_weights(mirrors={"dinov2": mirror})
    assert ((HUB_PATH, 0) in hub.requests) != is_valid
    assert_only_weights_are_stored()


def test_read_only_directory_fails_before_a_download_unless_it_has_the_weights(hub, monkeypatch):
    def reject_mkdir(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    with monkeypatch.context() as patch:
        patch.setattr(Path, "mkdir", reject_mkdir)
        with pytest.raises(ScenewordsError, match=r"Cannot write.*Set SCENEWORDS_DATA"):
            fetch_weights()
    path = write_file(weights.get_weights_path())
    with monkeypatch.context() as patch:
        patch.setattr(Path, "mkdir", reject_mkdir)
        assert fetch_weights() == path
    assert hub.requests == []


@pytest.mark.parametrize(
    ("contents", "expected_status"),
    [(None, "optional"), (CONTENTS[::-1], "problem"), (CONTENTS, "ok")],
    ids=["missing", "damaged", "valid"],
)
def test_doctor_verifies_the_weights(monkeypatch, contents, expected_status):
    for name in ("libraries", "sift", "workspace", "grader", "kernel"):
        monkeypatch.setattr(doctor, f"_diagnose_{name}", lambda: doctor.DiagnosticResult("ok", ""))
    if contents:
        write_file(weights.get_weights_path(), contents)
    [result] = [result for result in doctor.run_diagnostics() if "dinov2" in result.message.lower()]
    assert result.status == expected_status
    assert (weights.FETCH_COMMAND in result.message) == (expected_status != "ok")


def test_commands_tell_weights_from_images(cli):
    assert "scenewords run dino" in cli("run", "--data", "dinov2").err
    assert "Did you mean 'dinov2'?" in cli("data", "fetch", "dino").err
