"""Settings that are adjusted for a data set that is too small for its recipe."""

import numpy as np
import pytest

from scenewords import ScenewordsError, load_dataset, run


@pytest.fixture
def small_dataset(dataset_directory):
    """Four images of each class."""
    dataset = load_dataset(dataset_directory)
    rows = [np.flatnonzero(dataset.labels == label)[:4] for label in range(len(dataset.classes))]
    return dataset.select_rows(np.concatenate(rows))


@pytest.mark.parametrize(("recipe", "setting"), [("classic", "per_image"), ("landmarks", "words")])
def test_run_adjusts_and_reports_a_setting_on_a_small_dataset(small_dataset, recipe, setting):
    messages = []
    result = run(recipe, small_dataset, log=messages.append)
    value = getattr(result.model.params, setting)
    [note] = [note for note in result.notes if setting in note and f"{value:,}" in note]
    assert note in messages
    assert len(result.model.vocabulary["words"]) == result.model.params.words


@pytest.mark.parametrize("settings", [{"words": 90_000}, {"per_image": 1}])
def test_run_never_adjusts_an_explicit_setting(small_dataset, settings):
    with pytest.raises(ScenewordsError, match=r"words from \S+ sampled descriptors"):
        run("classic", small_dataset, settings=settings)
