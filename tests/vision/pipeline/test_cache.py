import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from scenewords import load_dataset, run
from scenewords.utils import cache
from scenewords.utils.storage import get_cache_directory

ALL_STAGES = {"vocabulary", "encoding", "classifier"}


def get_cache_hits(data, impl=None, **settings):
    """Assert that a run is the same with and without the cache, and return the cached stages."""
    options = {"data": data, "impl": impl, "settings": {"words": 12} | settings}
    cached = run(**options)
    uncached = run(**options, cache=False)
    np.testing.assert_array_equal(cached.decision_scores, uncached.decision_scores)
    return set(cached.pipeline.cache.hits)


def test_setting_invalidates_only_dependent_stages(split_directory):
    assert get_cache_hits(split_directory) == set()
    assert get_cache_hits(split_directory) == ALL_STAGES
    for change in ({"C": 5}, {"scaling": "range"}, {"classifier": "knn"}):
        assert get_cache_hits(split_directory, **change) == {"vocabulary", "encoding"}
    assert get_cache_hits(split_directory, bands=2) == {"vocabulary"}
    for change in (
        {"seed": 1},
        {"step": 6},
        {"fast": False},
        {"max_side": 64},
        {"per_image": 9},
        {"image_size": 64},
    ):
        assert get_cache_hits(split_directory, **change) == set()


def test_key_depends_on_image_contents_not_paths(split_directory):
    get_cache_hits(split_directory)
    moved = split_directory.rename(split_directory.with_name("moved"))
    assert get_cache_hits(moved) == ALL_STAGES
    Image.open(moved / "train/coast/00.png").rotate(90).save(moved / "train/coast/00.png")
    assert get_cache_hits(moved) == set()


def test_implementation_edit_invalidates_only_dependent_stages(
    split_directory, implementation_copy
):
    (implementation_copy.directory / "constants.py").write_text("POWER = 1")
    implementation_copy.append(
        "histograms", "from constants import POWER\noriginal = word_histogram"
    )
    implementation_copy.append(
        "histograms", "def word_histogram(*args): return original(*args) ** POWER"
    )
    get_cache_hits(split_directory, implementation_copy.directory)
    implementation_copy.append("constants", "POWER = 0.5")
    assert get_cache_hits(split_directory, implementation_copy.directory) == {"vocabulary"}
    implementation_copy.append("classifiers", "# A comment.")
    assert get_cache_hits(split_directory, implementation_copy.directory) == {
        "vocabulary",
        "encoding",
    }


def test_labels_invalidate_classifier_and_supervised_vocabulary(split_directory):
    dataset = load_dataset(split_directory)
    relabelled = replace(dataset, labels=(dataset.labels + 1) % 3)
    get_cache_hits(dataset)
    assert get_cache_hits(relabelled) == {"vocabulary", "encoding"}
    supervised = {"vocabulary": "floating", "words": 4, "candidates": 12, "search_to": 4}
    get_cache_hits(dataset, **supervised)
    assert "vocabulary" not in get_cache_hits(relabelled, **supervised)


def test_groups_invalidate_classifier(split_directory):
    dataset = load_dataset(split_directory)
    grouped = replace(dataset, listed_groups=np.arange(len(dataset.labels)) // 2)
    get_cache_hits(dataset)
    assert get_cache_hits(grouped) == {"vocabulary", "encoding"}


def test_damaged_entries_are_recomputed(split_directory):
    get_cache_hits(split_directory)
    for path in get_cache_directory().rglob("*.npz"):
        contents = bytearray(path.read_bytes())
        contents[300] ^= 0xFF
        path.write_bytes(contents)
    assert get_cache_hits(split_directory) == set()
    assert get_cache_hits(split_directory) == ALL_STAGES


def test_unwritable_cache_does_not_change_results(split_directory):
    get_cache_directory().write_text("a file, not a directory")
    assert get_cache_hits(split_directory) == get_cache_hits(split_directory) == set()


def test_disabled_cache_writes_nothing(split_directory):
    run("tiny", split_directory, cache=False)
    assert not get_cache_directory().exists()


def test_interrupted_write_leaves_no_file(monkeypatch):
    def write_and_interrupt(file, **_):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr(np, "savez", write_and_interrupt)
    with pytest.raises(KeyboardInterrupt):
        cache.Cache(True).get("stage", 1, lambda: {"a": np.ones(3)})
    assert list((get_cache_directory() / "stages").iterdir()) == []


def test_entries_are_evicted_past_max_bytes(monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 30_000)
    for key in range(9):
        cache.Cache(True).get("stage", key, lambda: {"a": np.ones(1000)})
    assert len(list(get_cache_directory().rglob("*.npz"))) == 3


@pytest.mark.slow
def test_concurrent_runs_save_identical_models_separately(split_directory, tmp_path):
    command = [sys.executable, "-m", "scenewords", "run", "--data", split_directory, "--no-report"]
    processes = [subprocess.Popen([*command, "--set", "words=12"], cwd=tmp_path) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    models = [dict(np.load(path)) for path in tmp_path.glob("runs/*/model.npz")]
    np.testing.assert_equal(models, [models[0]] * 3)
    assert get_cache_hits(split_directory) == ALL_STAGES
