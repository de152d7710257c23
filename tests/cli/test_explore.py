"""The options of `scenewords explore`. tests/notebook/test_page*.py test its page."""

import socket

import numpy as np
import pytest
from PIL import Image

from scenewords.cli import explore, explore_data
from scenewords.cli.explore_data import select_dataset


def write_noise_images(directory, class_sizes):
    for name, size in class_sizes.items():
        (directory / name).mkdir(parents=True)
        rng = np.random.default_rng(list(f"{directory.name}/{name}".encode()))
        for index in range(size):
            pixels = rng.integers(0, 256, (40, 40), np.uint8)
            Image.fromarray(pixels).save(directory / name / f"{index}.png")


@pytest.fixture
def _forbid_server(monkeypatch):
    monkeypatch.setattr(explore, "serve_page", lambda *_: pytest.fail("The server started."))


@pytest.mark.usefixtures("_forbid_server")
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--data", "scenes51"], "scenes15"),
        (["--data", "scenes15"], "scenewords data fetch scenes15"),
        (["--data", "dinov2"], "weights"),
        (["--data", "small/a/0.png"], "is a file"),
        (["--data", "small"], "two classes with 4 distinct images"),
        (["--data", ""], "--data is empty"),
        (["--port", "70000"], "port 70000"),
    ],
)
def test_invalid_option_is_refused_before_the_server_starts(cli, tmp_path, options, cause):
    write_noise_images(tmp_path / "small", {"a": 4, "b": 3})
    result = cli("explore", *options)
    assert result.status == 1
    assert cause in result.err


@pytest.mark.usefixtures("_forbid_server")
def test_occupied_port_is_refused(cli):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert f"Cannot listen on port {port}" in cli("explore", "--port", port).err


def test_subset_has_the_largest_classes_and_no_test_image(tmp_path, monkeypatch):
    monkeypatch.setattr(explore_data, "MAX_IMAGE_COUNT", 12)
    monkeypatch.setattr(explore_data, "MAX_CLASS_COUNT", 2)
    write_noise_images(tmp_path / "train", {"a": 5, "b": 9, "c": 8})
    write_noise_images(tmp_path / "test", {"a": 6, "b": 1, "c": 1})
    dataset = select_dataset(str(tmp_path))
    assert dataset.classes == ("b", "c")
    assert np.bincount(dataset.labels).tolist() == [6, 6]
    assert {path.parent.parent.name for path in dataset.paths} == {"train"}
    assert set(dataset.labels[dataset.is_test]) == set(dataset.labels[~dataset.is_test]) == {0, 1}
    for fact in ["8 test images", "2 largest of 3", "12 of 22"]:
        assert fact in " ".join(dataset.notes)


def test_unreadable_image_is_excluded_and_counted(tmp_path):
    write_noise_images(tmp_path, {"a": 4, "b": 4})
    (tmp_path / "a" / "damaged.jpg").write_bytes(b"not an image")
    dataset = select_dataset(str(tmp_path))
    assert len(dataset.labels) == 8
    assert ": 1." in dataset.notes[0]
