"""The accuracy of the recipes on real data sets."""

import pytest

from scenewords import run, save_run
from scenewords.utils.storage import get_data_directory
from scenewords.vision.datasets.download import fetch_dataset
from scenewords.vision.datasets.synthetic.buildings import render_landmark


@pytest.mark.real_data("poznan")
@pytest.mark.parametrize("recipe", ["pyramid", "fisher"])
def test_scene_recipes_generalise_to_landmarks(recipe):
    assert run(recipe, "poznan").accuracy > 0.92


@pytest.mark.real_data("scenes15")
@pytest.mark.slow
def test_realtime_on_roads_is_accurate_and_small(tmp_path):
    result = run("realtime", folds=4, cache=False)
    assert result.dataset.name == "roads"
    assert result.model.vocabulary["words"].shape == (16, 50)
    assert result.accuracy >= 0.94
    assert (save_run(result, tmp_path, report=False) / "model.npz").stat().st_size < 100_000


@pytest.mark.real_data("thermal-drives")
@pytest.mark.slow
def test_infrared_on_thermal_drives_is_accurate_and_small(tmp_path):
    result = run("infrared", folds=4, cache=False)
    assert result.dataset.name == "thermal-drives"
    assert len(set(result.dataset.groups)) == 28
    assert result.accuracy >= 0.94
    assert (save_run(result, tmp_path, report=False) / "model.npz").stat().st_size < 100_000


@pytest.mark.real_data("oxford-ground-truth")
@pytest.mark.slow
def test_landmarks_runs_on_synthetic_images_with_oxford_file_names(tmp_path, monkeypatch):
    label_directory = get_data_directory() / "oxford-ground-truth"
    image_directory = tmp_path / "images"
    image_directory.mkdir()
    for quality, first_seed in [("good", 0), ("ok", 1000)]:
        for list_path in label_directory.glob(f"*_1_{quality}.txt"):
            landmark = list_path.name.rsplit("_", 2)[0]
            for seed, name in enumerate(list_path.read_text().split(), first_seed):
                render_landmark(landmark, seed).save(image_directory / f"{name}.jpg")
    monkeypatch.setenv("SCENEWORDS_DATA", str(tmp_path / "data"))
    fetch_dataset("oxford", [image_directory, label_directory])
    result = run("landmarks", "oxford", settings={"words": 2000, "per_image": 60}, folds=4)
    class_sizes = result.confusion.sum(axis=1)
    assert (class_sizes.min(), class_sizes.max(), class_sizes.sum()) == (6, 220, 566)
    assert result.confusion.diagonal()[class_sizes.argmin()] >= 3
    assert result.accuracy > 0.8
