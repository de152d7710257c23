"""Downloads come from a server on loopback, and contain placeholder images unless marked real."""

import io
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from dataclasses import replace
from hashlib import md5, sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from PIL import Image

from scenewords import ScenewordsError, load_dataset, read_image
from scenewords.utils.storage import get_data_directory
from scenewords.vision.datasets import builders, http_client
from scenewords.vision.datasets.download import fetch_dataset
from scenewords.vision.datasets.registry import DATASETS
from tests.support.paths import ROOT


def encode_jpeg(level, size=(20, 20)):
    file = io.BytesIO()
    Image.new("RGB", size, (level,) * 3).save(file, "jpeg")
    return file.getvalue()


def encode_zip(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return file.getvalue()


def write_tar(path, files):
    with tarfile.open(path, "w:gz") as archive:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(contents)
            archive.addfile(entry, io.BytesIO(contents))
    return path


def read_tree(directory):
    paths = directory.rglob("*.*")
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def serve_sources(monkeypatch):
    """Point a data set at a local server. A source maps names to bytes; None is a 404."""
    files = {}
    monkeypatch.setattr(http_client, "sleep", lambda seconds: None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files.get(self.path)
            if body is None:
                return self.send_error(404)
            self.send_response(200)
            declared_length = len(body) + 1 if "truncated" in self.path else len(body)
            self.send_header("Content-Length", str(declared_length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def set_sources(name, *sources):
        root = f"http://127.0.0.1:{server.server_port}"
        files.update({f"/{file}": body for source in sources for file, body in source.items()})
        urls = [[f"{root}/{file}" for file in source] for source in sources]
        download = replace(DATASETS[name].download, sources=urls)
        if download.companion_url:
            download = replace(download, companion_url=urls[0][0])
        monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], download=download))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield set_sources
        server.shutdown()


@pytest.fixture
def scene_files(monkeypatch):
    """Three files that match a patched checksum of scenes15. Coast 6 is in its train split."""
    names = ["test/Coast/image_0001", "test/Forest/image_0328", "train/Coast/image_0006"]
    files = {f"{name}.jpg": encode_jpeg(level) for level, name in enumerate(names)}
    listing = "".join(f"{sha256(body).hexdigest()}  {name}\n" for name, body in files.items())
    monkeypatch.setattr(builders, "SCENES15_SHA256", sha256(listing.encode()).hexdigest())
    return files


def test_fetch_falls_back_to_the_next_source_and_extracts_only_images(serve_sources, scene_files):
    good = {f"repo/data/{name}": body for name, body in scene_files.items()}
    altered = good | {"repo/data/test/Coast/image_0002.jpg": encode_jpeg(9)}
    extras = {"repo/code/answer.py": b"", "../../escape.jpg": b""}
    serve_sources(
        "scenes15",
        {"gone.zip": None},
        {"truncated.zip": encode_zip(good)},
        {"page.zip": b"<html>Sign in</html>"},
        {"altered.zip": encode_zip(altered)},
        {"good.zip": encode_zip(good | extras)},
    )
    messages = []
    assert read_tree(fetch_dataset("scenes15", log=messages.append)) == scene_files
    assert [path.name for path in get_data_directory().iterdir()] == ["scenes15"]
    failures = [line for line in messages if line.startswith("That failed")]
    causes = ["404", "closed the connection", "not a zip", "checksum"]
    for line, cause in zip(failures, causes, strict=True):
        assert cause in line
    assert "Oliva" in messages[1]


def test_authors_archive_gets_the_same_split(serve_sources, scene_files, monkeypatch):
    files = {
        f"MIT{name.split('/', 1)[1].lower()}": body + b" " for name, body in scene_files.items()
    }
    archive = encode_zip(files)
    monkeypatch.setattr(builders, "SCENES15_AUTHORS_MD5", md5(archive).hexdigest())
    serve_sources("scenes15", {"scene_categories.zip": archive})
    assert set(read_tree(fetch_dataset("scenes15"))) == set(scene_files)


def test_failed_fetch_leaves_no_files(serve_sources):
    serve_sources("scenes15", {"a.zip": encode_zip({"Coast/image_0001.jpg": encode_jpeg(0)})})
    with pytest.raises(ScenewordsError, match=r"No source .* --from"):
        fetch_dataset("scenes15")
    assert list(get_data_directory().iterdir()) == []


def test_interrupted_extraction_keeps_only_the_download(serve_sources, scene_files, monkeypatch):
    write_bytes = Path.write_bytes

    def write_and_interrupt(path, contents):
        write_bytes(path, contents)
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", write_and_interrupt)
    serve_sources("scenes15", {"a.zip": encode_zip(scene_files)})
    with pytest.raises(KeyboardInterrupt):
        fetch_dataset("scenes15")
    assert [path.name for path in get_data_directory().iterdir()] == [".download-scenes15"]
    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    serve_sources("scenes15", {"a.zip": None})
    assert read_tree(fetch_dataset("scenes15")) == scene_files


def test_poznan_files_are_stored_greyscale_and_downscaled(serve_sources, monkeypatch):
    originals = {f"{index}%20(1).jpg": encode_jpeg(60 * index, (1600, 400)) for index in range(4)}
    rows = [
        {
            "file": f"{'ab'[index % 2]}/{index}.jpg",
            "source_path": name,
            "source_sha256": sha256(contents).hexdigest(),
        }
        for index, (name, contents) in enumerate(originals.items())
    ]
    monkeypatch.setattr(builders, "read_manifest", lambda name: rows)
    serve_sources("poznan", originals)
    path = fetch_dataset("poznan") / "b/3.jpg"
    assert (Image.open(path).mode, Image.open(path).size) == ("L", (800, 200))
    assert read_image(path).mean() == pytest.approx(180, abs=1)
    assert load_dataset("poznan").classes == ("a", "b")


def test_oxford_is_labelled_by_its_downloaded_ground_truth(serve_sources, tmp_path, monkeypatch):
    monkeypatch.setattr(builders, "OXFORD_PHOTOGRAPHS", 4)
    ground_truth = {
        "all_souls_1_good.txt": b"keble_1\nboth_1\n",
        "all_souls_2_ok.txt": b"oxford_2\r\n",
        "all_souls_1_junk.txt": b"junk_1\n",
        "keble_1_good.txt": b"keble_2\nboth_1\n",
    }
    names = ["keble_1", "keble_2", "oxford_2", "both_1", "junk_1"]
    photos = {f"{name}.jpg": encode_jpeg(0) for name in names}
    serve_sources("oxford", {"gt.tgz": write_tar(tmp_path / "gt.tgz", ground_truth).read_bytes()})
    directory = fetch_dataset("oxford", [write_tar(tmp_path / "images.tgz", photos)])
    expected = {
        "all_souls/keble_1.jpg",
        "all_souls/oxford_2.jpg",
        "keble/keble_2.jpg",
        "both_1.jpg",
    }
    assert set(read_tree(directory)) == expected
    assert "both_1.jpg" in load_dataset("oxford").notes[0]


@pytest.mark.real_data("oxford-ground-truth")
def test_real_oxford_ground_truth_has_eleven_classes(tmp_path, monkeypatch):
    ground_truth = get_data_directory() / "oxford-ground-truth"
    names = {name for path in ground_truth.iterdir() for name in path.read_text().split()}
    photos = write_tar(tmp_path / "images.tgz", {f"{name}.jpg": encode_jpeg(0) for name in names})
    monkeypatch.setenv("SCENEWORDS_DATA", str(tmp_path / "data"))
    fetch_dataset("oxford", [photos, ground_truth])
    dataset = load_dataset("oxford")
    assert (len(dataset.classes), len(dataset.image_sources)) == (11, 566)
    assert "all_souls_000183" in dataset.notes[0]


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=pytest.mark.real_data(name))
        for name in ("scenes15", "thermal-drives", "thermal", "thermal-clips")
    ],
)
def test_data_scripts_verify_the_real_images(name, tmp_path, monkeypatch):
    files = read_tree(get_data_directory() / name)
    images = {path: contents for path, contents in files.items() if ".jp" in path}
    members = {f"repo/{path}": contents for path, contents in images.items()}
    (tmp_path / "a.zip").write_bytes(encode_zip(members))
    monkeypatch.setenv("SCENEWORDS_DATA", str(tmp_path / "data"))
    script = ROOT / "data_scripts" / f"{name.replace('-', '_')}.py"
    subprocess.run([sys.executable, script, "--from", tmp_path / "a.zip"], check=True)
    assert read_tree(get_data_directory() / name).items() >= images.items()


def test_mirror_is_tried_first(serve_sources, scene_files, tmp_path):
    serve_sources("scenes15", {"gone.zip": None}, {"copy": encode_zip(scene_files)})
    [_, [url]] = DATASETS["scenes15"].download.sources
    (tmp_path / "copy.zip").write_bytes(encode_zip(scene_files))
    for mirror in (url, str(tmp_path / "copy.zip")):
        messages = []
        directory = fetch_dataset("scenes15", log=messages.append, mirrors={"scenes15": mirror})
        assert read_tree(directory) == scene_files
        assert [line for line in messages if line.startswith("Trying")] == [f"Trying {mirror}"]
        shutil.rmtree(directory)
