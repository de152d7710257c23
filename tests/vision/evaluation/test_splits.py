"""No information from a test image reaches the model that is tested on it."""

import shutil

import numpy as np
import pytest
from PIL import Image

from scenewords import ScenewordsError, run
from tests.support.group_tables import write_group_table

SMALL_SEARCH = {"words": 4, "candidates": 20, "search_to": 6, "nu": "auto"}
SMALL_VOCABULARY = {"words": 12}


@pytest.mark.parametrize("recipe", ["classic", "tiny"])
def test_model_is_independent_of_test_images(split_directory, recipe):
    before = run(recipe, split_directory, cache=False).model
    for path in split_directory.glob("test/*/*"):
        Image.open(path).rotate(90).save(path)
    after = run(recipe, split_directory, cache=False).model
    np.testing.assert_equal(after.vocabulary, before.vocabulary)
    np.testing.assert_equal(after.classifier, before.classifier)


def test_copies_of_training_files_are_excluded_and_counted(split_directory):
    shutil.copy(split_directory / "train/coast/00.png", split_directory / "test/coast/copy.png")
    shutil.copy(
        split_directory / "train/coast/01.png",
        split_directory / "test/street/under another label.png",
    )
    result = run(data=split_directory, settings=SMALL_VOCABULARY)
    assert (result.confusion.sum(), len(result.plan.duplicates)) == (12, 2)
    assert "identical to a training file: 2" in result.notes[0]


def test_folds_never_test_a_file_against_its_copy(dataset_directory):
    for path in list(dataset_directory.glob("*/*")):
        shutil.copy(path, path.with_stem(f"{path.stem} copy"))
    result = run("tiny", dataset_directory, folds=3)
    assert result.confusion.sum() == 72
    digests = np.array([source.digest for source in result.dataset.image_sources])
    for train_rows, test_rows in result.plan.splits:
        assert not set(digests[train_rows]) & set(digests[test_rows])


@pytest.mark.parametrize(
    ("recipe", "settings"), [("classic", SMALL_VOCABULARY), ("realtime", SMALL_SEARCH)]
)
def test_each_fold_is_fitted_without_its_test_groups(dataset_directory, recipe, settings):
    write_group_table(dataset_directory, group_size=3)
    before = run(recipe, dataset_directory, settings=settings, folds=4)
    assert sorted(before.plan.test_rows) == list(range(36))
    _, test_rows = before.plan.splits[0]
    assert len(set(before.dataset.groups[test_rows])) == 1
    for source in before.dataset.get_image_sources(test_rows):
        Image.open(source.source).rotate(90).save(source.source)
    after = run(recipe, dataset_directory, settings=settings, folds=4)

    def get_fitted_arrays(result, fold):
        model = result.folds[fold].model
        return model.vocabulary, model.scaling, model.classifier

    np.testing.assert_equal(get_fitted_arrays(after, 0), get_fitted_arrays(before, 0))
    assert not np.array_equal(
        get_fitted_arrays(after, 1)[0]["words"], get_fitted_arrays(before, 1)[0]["words"]
    )


def test_group_across_a_given_split_is_rejected(split_directory):
    write_group_table(split_directory, group_size=3)
    with pytest.raises(ScenewordsError, match=r"08\.png is a test image"):
        run("tiny", split_directory)


def test_split_requires_two_images_per_class(dataset_directory):
    for path in dataset_directory.glob("*/*"):
        if int(path.stem) > 1:
            path.unlink()
    assert run(data=dataset_directory, settings=SMALL_VOCABULARY).confusion.sum(
        axis=1
    ).tolist() == [1, 1, 1]
    (dataset_directory / "coast/00.png").unlink()
    with pytest.raises(ScenewordsError, match="'coast' has only one image"):
        run(data=dataset_directory, settings=SMALL_VOCABULARY)
