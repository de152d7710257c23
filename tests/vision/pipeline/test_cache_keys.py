"""An edit to the toolkit invalidates the cache entries that depend on it, and no others."""

import shutil

import pytest

from scenewords import run, save_run
from scenewords.utils import hashing
from scenewords.utils.storage import get_cache_directory
from scenewords.vision.studies.landmarks import FOLD_COUNT, assign_nearest_words

DESCRIPTOR_ENTRIES = {"vocabulary", "encoding", "classifier", "patches", "rows"}
INVALIDATED_ENTRIES = {
    "notebook/draw/figure.py": set(),
    "notebook/lessons/classic.py": set(),
    "grading/grader.py": set(),
    "vision/report/html.py": set(),
    "vision/pipeline/model.py": set(),
    "vision/pipeline/recipes.py": set(),
    "vision/stages/classifier/knn.py": set(),
    "vision/stages/vocabulary/floating.py": set(),
    "vision/report/thumbnails.py": {"thumbnails"},
    "vision/datasets/copies/alignment.py": {"copies"},
    "vision/pipeline/word_patches.py": {"patches"},
    "vision/studies/landmarks.py": {"rows"},
    "vision/stages/classifier/linear.py": {"classifier"},
    "vision/stages/scaling.py": {"classifier"},
    "vision/pipeline/tuning.py": {"classifier"},
    "vision/pipeline/experiment.py": {"classifier"},
    "vision/evaluation/folds.py": {"classifier"},
    "vision/evaluation/metrics.py": {"classifier"},
    "vision/stages/encoding/histograms.py": {"encoding", "classifier"},
    # Later entries depend on the words, which this edit does not change.
    "vision/stages/vocabulary/kmeans.py": {"vocabulary"},
    "vision/pipeline/pipeline.py": {"sizes", "vocabulary", "encoding", "classifier", "rows"},
    "vision/descriptors/sift_kernel.py": DESCRIPTOR_ENTRIES,
    "vision/images/decoding.py": DESCRIPTOR_ENTRIES | {"sizes", "copies", "thumbnails"},
}


def clear_memoised_hashes():
    """Make `hashing` read the source again, as it does in a new process."""
    for function in vars(hashing).values():
        if hasattr(function, "cache_clear"):
            function.cache_clear()


@pytest.fixture
def package_copy(tmp_path, monkeypatch):
    """A copy of the package, from which source hashes are computed."""
    ignore = shutil.ignore_patterns("__pycache__", "*.pack")
    directory = shutil.copytree(hashing.PACKAGE_DIRECTORY, tmp_path / "scenewords", ignore=ignore)
    monkeypatch.setattr(hashing, "PACKAGE_DIRECTORY", directory)
    yield directory
    clear_memoised_hashes()


def find_recomputed_entries(data, output_directory):
    """Run every cached computation, and return the types of the entries that it wrote."""
    clear_memoised_hashes()
    old_paths = set(get_cache_directory().glob("stages/*.npz"))
    result = run(data=data, settings={"words": 6})
    save_run(result, output_directory)
    vocabularies = [result.model.vocabulary] * FOLD_COUNT
    assign_nearest_words(result.pipeline, result.dataset, vocabularies)
    new_paths = set(get_cache_directory().glob("stages/*.npz")) - old_paths
    return {path.name.partition("-")[0] for path in new_paths}


@pytest.mark.slow
def test_source_edit_invalidates_only_dependent_entries(package_copy, split_directory, tmp_path):
    all_entries = set().union(*INVALIDATED_ENTRIES.values())
    assert find_recomputed_entries(split_directory, tmp_path / "out") == all_entries

    actual = {}
    for relative_path in INVALIDATED_ENTRIES:
        path = package_copy / relative_path
        path.write_bytes(path.read_bytes() + b"# An edit.\n")
        actual[relative_path] = find_recomputed_entries(split_directory, tmp_path / "out")
    assert actual == INVALIDATED_ENTRIES
