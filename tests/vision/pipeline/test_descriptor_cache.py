"""Each image's learned descriptors are computed once, and stored within a size limit."""

import json

import numpy as np
import pytest

from scenewords import BagOfWords, load_dataset, run, save_run
from scenewords.utils.storage import get_cache_directory
from scenewords.vision.pipeline import descriptor_cache
from scenewords.vision.stages.descriptor import dino

SETTINGS = {"dino_size": 42, "words": 4}
IMAGE_COUNT = 36


@pytest.fixture
def forward_passes(random_network, monkeypatch):
    """The inputs of the forward passes so far."""
    inputs = []
    run_network = dino.run_network

    def record_forward_pass(impl, network, pixels, earlier_block):
        inputs.append(pixels)
        return run_network(impl, network, pixels, earlier_block)

    monkeypatch.setattr(dino, "run_network", record_forward_pass)
    return inputs


def test_each_image_is_described_once_with_or_without_the_disk(split_directory, forward_passes):
    uncached = run("dino", split_directory, settings=SETTINGS, cache=False)
    assert len(forward_passes) == IMAGE_COUNT
    assert not list(get_cache_directory().rglob("descriptors-*"))

    run("dino", split_directory, settings=SETTINGS | {"words": 5}, folds=2)
    cached = run("dino", split_directory, settings=SETTINGS)
    paths = load_dataset(split_directory).paths
    BagOfWords("dino", settings=SETTINGS, cache=True).fit_transform(paths[::3])
    assert len(forward_passes) == 2 * IMAGE_COUNT
    np.testing.assert_array_equal(cached.decision_scores, uncached.decision_scores)


def test_interrupted_run_resumes(split_directory, forward_passes, monkeypatch):
    prepare_image = dino.prepare_image

    def interrupt_after_ten_images(*args):
        if len(forward_passes) >= 10:
            raise KeyboardInterrupt
        return prepare_image(*args)

    with monkeypatch.context() as patch:
        patch.setattr(dino, "prepare_image", interrupt_after_ten_images)
        with pytest.raises(KeyboardInterrupt):
            run("dino", split_directory, settings=SETTINGS)
    run("dino", split_directory, settings=SETTINGS)
    assert len(forward_passes) == IMAGE_COUNT


def test_edited_exercise_invalidates_the_descriptors(
    split_directory, forward_passes, implementation_copy
):
    run("dino", split_directory, settings=SETTINGS, impl=implementation_copy.directory)
    implementation_copy.append("vision_transformer", "compute_attention = lambda q, k, v: v")
    run("dino", split_directory, settings=SETTINGS, impl=implementation_copy.directory)
    assert len(forward_passes) == 2 * IMAGE_COUNT


def test_stored_descriptors_stay_within_the_limit(split_directory, random_network, monkeypatch):
    monkeypatch.setattr(descriptor_cache, "MAX_DISK_BYTES", 100_000)
    run("dino", split_directory, settings=SETTINGS)
    sizes = [path.stat().st_size for path in get_cache_directory().rglob("descriptors-*")]
    assert 50_000 < sum(sizes) <= 100_000


def test_model_and_result_name_the_weights(split_directory, random_network, tmp_path):
    result = run("dino", split_directory, settings=SETTINGS)
    run_directory = save_run(result, tmp_path / "run", report=False)
    with np.load(run_directory / "model.npz") as arrays:
        assert json.loads(str(arrays["params"]))["weights"] == "facebook/dinov2-small@ed25f3a"
    assert "facebook/dinov2-small@ed25f3a" in (run_directory / "result.json").read_text("utf-8")
