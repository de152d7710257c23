"""What lessons 06 and 07 rely on, without a kernel."""

from itertools import groupby
from pathlib import Path

import numpy as np
import pytest

from scenewords.notebook import InfraredLesson, draw, explore
from scenewords.notebook.lessons.infrared import Cost
from scenewords.vision.datasets.builders import read_manifest
from scenewords.vision.datasets.registry import DatasetEntry
from scenewords.vision.pipeline.model import Model


@pytest.mark.slow
def test_explorers_update_on_every_control_and_name_their_dataset(
    install_solutions, assert_explorer_updates
):
    install_solutions(temporal="def smooth_over_time(votes, half_life): return votes")
    lesson = InfraredLesson("07_floating_search", per_class=12)
    images = lesson.images
    [clip] = lesson.clips
    search_result = lesson.search(images, candidates=30, search_to=8, words=8)
    labels = np.where(np.arange(len(clip.truth)) % 7, clip.truth, 0)
    costs = [Cost("slow", 0.9, 4, 80, images.title), Cost("quick", 0.8, 1, 9, images.title)]
    search = explore.search(lesson, search_result, images)
    pairs = [
        (explore.patch(lesson, images), draw.patch(lesson, images)),
        (search, draw.search(lesson, search_result, images, search.controls["step"].value)),
        (explore.tradeoff(lesson, costs), draw.tradeoff(lesson, costs)),
        (explore.clip(lesson, clip, labels), draw.clip(lesson, clip, labels)),
    ]
    for explorer, figure in pairs:
        assert_explorer_updates(explorer, figure)
        assert "(synthetic)" in figure.caption
    assert "stood in for smooth_over_time" in figure.caption

    explorer.children[0].value = 9  # Play moves the frame.
    assert explorer.controls["frame"].value == 9


@pytest.mark.usefixtures("workspace")
@pytest.mark.slow
def test_only_shuffled_folds_split_a_drive():
    lesson = InfraredLesson("06_grey_patches", per_class=30)
    drives = lesson.drives.dataset.groups[lesson.drives.rows]
    for shuffled in (False, True):
        splits = lesson.cross_validate(lesson.drives, shuffled, words=4).plan.splits
        assert any(set(drives[train]) & set(drives[test]) for train, test in splits) == shuffled


@pytest.mark.real_data("thermal")
@pytest.mark.usefixtures("workspace")
def test_subset_has_three_real_examples_of_each_class():
    examples = InfraredLesson("06_grey_patches", data="roads", per_class=2).examples
    assert examples.dataset.name == "thermal"
    assert list(examples.labels) == [0, 0, 0, 1, 1, 1]


@pytest.mark.real_data("thermal-clips")
@pytest.mark.usefixtures("workspace")
def test_training_images_of_a_clip_exclude_its_drive():
    _, *clips = InfraredLesson("07_floating_search", data="roads").clips
    assert [(len(clip.frames), len(clip.others)) for clip in clips] == [(22, 188), (40, 162)]
    for clip in clips:
        training_drives = {
            Path(source.name).name.split("-")[1] for source in clip.others.image_sources
        }
        assert clip.frames[0].name.split("-")[1] not in training_drives
        assert "model-labelled" in clip.title


@pytest.mark.parametrize(
    ("directory_names", "expected"),
    [
        (["scenes15", "thermal-drives"], "thermal-drives"),
        (["thermal-drives"], "thermal-drives"),
        (["scenes15"], "roads"),
        ([], "night-sample"),
    ],
)
@pytest.mark.real_data("scenes15")
@pytest.mark.real_data("thermal-drives")
@pytest.mark.slow
@pytest.mark.usefixtures("workspace")
def test_default_dataset_is_the_first_on_disk(directory_names, expected, monkeypatch):
    def is_ready(entry):
        return entry.download is None or entry.download.directory_name in directory_names

    monkeypatch.setattr(DatasetEntry, "is_ready", is_ready)
    lesson = InfraredLesson("06_grey_patches")
    assert lesson.data == expected
    assert set(lesson.test.labels) == {0, 1}
    assert set(lesson.test.groups).isdisjoint(lesson.images.groups)


@pytest.mark.real_data("thermal-drives")
@pytest.mark.slow
@pytest.mark.usefixtures("workspace")
def test_clip_has_consecutive_frames_of_held_out_groups():
    lesson = InfraredLesson("07_floating_search", per_class=1000)
    manifest = {Path(row["file"]).name: row for row in read_manifest("thermal-drives")}
    training_groups = {manifest[path.name]["group"] for path in lesson.images.as_dataset().paths}
    clip = lesson.clip
    assert clip.others is lesson.images
    names = [frame.name for frame in clip.frames]
    assert [lesson.classes[label] for label in clip.truth] == [manifest[n]["label"] for n in names]
    assert np.count_nonzero(np.diff(clip.truth)) > 3
    for group, segment in groupby(names, lambda name: manifest[name]["group"]):
        assert group not in training_groups
        actual = list(segment)
        recording = sorted(name for name, row in manifest.items() if row["group"] == group)
        assert actual == recording[: len(actual)]


@pytest.mark.slow
@pytest.mark.usefixtures("workspace")
def test_saved_model_repeats_the_held_out_predictions():
    lesson = InfraredLesson("07_floating_search", per_class=12)
    result = lesson.evaluate(lesson.images, lesson.test, patch=3, bands=2)
    paths = lesson.test.as_dataset().paths
    expected = [lesson.classes[label] for label in result.predicted]
    saved_predictor = Model.load(lesson.save_model(result)).recogniser()
    assert [saved_predictor(path) for path in paths] == expected
    predictor = lesson.train(lesson.images, patch=3, bands=2)
    assert np.array_equal(predictor.model.vocabulary["words"], result.model.vocabulary["words"])


@pytest.mark.slow
@pytest.mark.usefixtures("workspace")
def test_expect_without_a_range_for_the_dataset_shows_the_value(capsys):
    InfraredLesson("06_grey_patches").expect("16 words", 0.5, roads=(0.85, 0.96))
    assert "16 words: 50.0%. This cell has no expected range" in capsys.readouterr().out
