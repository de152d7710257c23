import shutil
import unicodedata

import numpy as np
import pytest

from scenewords import ScenewordsError, load_dataset


def test_subdirectories_are_classes(dataset_directory):
    dataset = load_dataset(dataset_directory)
    assert (dataset.name, dataset.classes) == ("my scènes", ("coast", "forest", "street"))
    class_names = [dataset.classes[label] for label in dataset.labels]
    assert class_names == [path.parent.name for path in dataset.paths]
    assert dataset.is_test is None


def test_class_names_ignore_case_and_unicode_form(split_directory):
    (split_directory / "train/coast").rename(split_directory / "train/Côte")
    (split_directory / "test/coast").rename(
        split_directory / "test" / unicodedata.normalize("NFD", "côte")
    )
    (split_directory / "train").rename(split_directory / "Train")
    dataset = load_dataset(split_directory)
    assert dataset.classes == ("Côte", "forest", "street")
    assert np.bincount(dataset.labels[dataset.is_test]).tolist() == [4, 4, 4]


def test_train_may_be_a_class(dataset_directory):
    (dataset_directory / "street").rename(dataset_directory / "train")
    assert load_dataset(dataset_directory).classes == ("coast", "forest", "train")


def test_system_files_are_ignored_and_unused_files_are_reported(dataset_directory):
    for name in (".DS_Store", "coast/._00.png", "coast/Thumbs.db", "__MACOSX/a.png", ".git/a.png"):
        (dataset_directory / name).parent.mkdir(exist_ok=True)
        (dataset_directory / name).write_text("not an image")
    (dataset_directory / "coast/day 2").mkdir()
    (dataset_directory / "coast/00.png").rename(dataset_directory / "coast/day 2/00.PNG")
    dataset = load_dataset(dataset_directory)
    assert (len(dataset.image_sources), dataset.notes) == (36, ())

    (dataset_directory / "forest/raw.cr2").touch()
    shutil.copy(dataset_directory / "coast/01.png", dataset_directory / "loose.png")
    assert "loose.png, forest/raw.cr2" in load_dataset(dataset_directory).notes[0]


def test_empty_class_directory_is_rejected(split_directory):
    (split_directory / "train/desert").mkdir()
    with pytest.raises(ScenewordsError, match="desert holds no images"):
        load_dataset(split_directory)


@pytest.mark.parametrize(
    ("deleted_patterns", "message"),
    [
        (["train"], "no train directory"),
        (["*/forest", "*/street"], "only one class, 'coast'"),
        (["test/*"], "test needs a subdirectory"),
        (["*"], "no classes"),
    ],
)
def test_incomplete_directory_is_rejected(split_directory, deleted_patterns, message):
    for pattern in deleted_patterns:
        for directory in list(split_directory.glob(pattern)):
            shutil.rmtree(directory)
    with pytest.raises(ScenewordsError, match=message):
        load_dataset(split_directory)


def test_missing_directory_is_rejected(tmp_path):
    with pytest.raises(ScenewordsError, match=r"no directory or data set .*missing"):
        load_dataset(tmp_path / "missing")


@pytest.mark.parametrize(
    ("name", "sizes", "group_count"),
    [
        pytest.param("roads", [600, 670], None, marks=pytest.mark.real_data("scenes15")),
        pytest.param("thermal", [116, 94], 17, marks=pytest.mark.real_data("thermal")),
    ],
)
def test_road_sets_have_their_published_sizes(name, sizes, group_count):
    dataset = load_dataset(name)
    assert dataset.classes == ("city", "rural")
    assert np.bincount(dataset.labels).tolist() == sizes
    assert group_count in (None, len(set(dataset.groups)))
