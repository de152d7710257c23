"""Resized, recompressed and augmented copies stay on one side of every split."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from scenewords import BagOfWords, ScenewordsError, load_dataset, run
from scenewords.vision.datasets.copies import detection
from scenewords.vision.datasets.copies.detection import find_copies
from scenewords.vision.datasets.synthetic import render_scene
from scenewords.vision.evaluation.splits import plan_splits
from scenewords.vision.images.source import to_image_sources
from scenewords.vision.stages.vocabulary import floating
from tests.support.group_tables import write_group_table

BILINEAR = Image.Resampling.BILINEAR


def add_noise(pixels, sigma, seed):
    noise = np.random.default_rng(seed).normal(0, sigma, np.shape(pixels))
    return (np.asarray(pixels) + noise).clip(0, 255).astype(np.uint8)


def make_texture(seed, side=128):
    coarse = Image.fromarray(add_noise(np.full((20, 20), 128), 45, seed))
    return coarse.resize((side, side), Image.Resampling.BICUBIC)


def group_images(images, labels=None):
    labels = np.arange(len(images)) if labels is None else labels
    return find_copies(to_image_sources(images), labels, cache=False).tolist()


AUGMENTATIONS = {
    "stretched": lambda image: image.resize((150, 90)),
    "mirrored": ImageOps.mirror,
    "right angle": lambda image: image.rotate(90),
    "rotated": lambda image: image.rotate(12, BILINEAR),
    "cropped": lambda image: image.crop((20, 8, 120, 112)),
    "shifted": lambda image: image.rotate(0, translate=(15, -10)),
    "padded": lambda image: ImageOps.expand(image, (0, 30), 114),
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.3),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(1.5)),
    "noisy": lambda image: add_noise(image, 15, 99),
}


@pytest.mark.parametrize("name", AUGMENTATIONS)
def test_augmented_copy_joins_only_its_original(name):
    originals = [make_texture(seed) for seed in range(4)]
    assert group_images([*originals, *map(AUGMENTATIONS[name], originals)]) == [0, 1, 2, 3] * 2


def test_noisy_gratings_are_not_copies():
    y, x = np.mgrid[:64, :64]
    gratings = [128 + 60 * np.sin((x * np.cos(n % 3) + y * np.sin(n % 3)) / 2) for n in range(18)]
    images = [add_noise(grating, 5, seed) for seed, grating in enumerate(gratings)]
    assert group_images(images) == list(range(18))


def test_shapes_are_copies_only_at_the_same_position():
    images = [Image.new("L", (128, 128), 40) for _ in range(6)]
    for index, image in enumerate(images):
        ImageDraw.Draw(image).circle((40 + 9 * index, 45), 20 + index, 220)
    assert group_images([*images, images[2].resize((100, 100))]) == [0, 1, 2, 3, 4, 5, 2]


def test_fixed_background_does_not_join_a_class():
    images = [make_texture(0) for _ in range(12)]
    for index, image in enumerate(images):
        image.paste(make_texture(index + 1).crop((0, 0, 40, 40)), (44, 44))
    images.append(images[0].resize((120, 120)))
    assert group_images(images, np.arange(13) % 2) == [*range(12), 0]


def test_roboflow_names_join_variants_within_a_class(tmp_path):
    names = ["a/1_jpg.rf.0a.jpg", "a/1_jpg.rf.0b.jpg", "a/2_jpg.rf.0c.jpg", "b/1_jpg.rf.0d.jpg"]
    for seed, name in enumerate(names):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        make_texture(seed).save(tmp_path / name)
    assert load_dataset(tmp_path).groups.tolist() == [0, 0, 1, 2]


def write_mirrored_copy(source, target):
    ImageOps.mirror(Image.open(source)).save(target, quality=90)


@pytest.mark.parametrize("folds", [None, 3])
def test_copies_do_not_cross_a_split(dataset_directory, folds):
    for path in list(dataset_directory.glob("*/*")):
        write_mirrored_copy(
            path, dataset_directory / "coast" / f"{path.stem} {path.parent.name}.jpg"
        )
    dataset = load_dataset(dataset_directory)
    original_names = np.array(
        [
            path.stem if path.suffix == ".jpg" else f"{path.stem} {path.parent.name}"
            for path in dataset.paths
        ]
    )
    assert len(set(dataset.groups)) == 36
    for train, test in plan_splits(dataset, folds, seed=0).splits:
        assert not set(original_names[train]) & set(original_names[test])


def test_copy_joins_two_listed_groups(dataset_directory):
    write_mirrored_copy(dataset_directory / "coast/00.png", dataset_directory / "forest/11.png")
    write_group_table(dataset_directory, group_size=3)
    assert load_dataset(dataset_directory).groups[:12:3].tolist() == [0, 1, 2, 0]


def test_copy_of_a_training_image_leaves_the_given_test_set(split_directory):
    write_mirrored_copy(
        split_directory / "train/coast/00.png", split_directory / "test/street/08.png"
    )
    write_group_table(split_directory, group_size=4)
    result = run("tiny", split_directory)
    excluded_paths = [result.dataset.get_relative_path(row) for row in result.plan.duplicates]
    assert excluded_paths == ["test/street/08.png"]
    assert result.confusion.sum() == 11
    assert "nearly identical to a training file: 1" in result.notes[0]


def test_class_with_one_distinct_image_is_rejected(dataset_directory):
    for index in range(12):
        make_texture(0, 100 + index).save(dataset_directory / f"coast/{index:02}.png")
    with pytest.raises(ScenewordsError, match="'coast' has only one image or group"):
        run("tiny", dataset_directory)


def test_floating_search_keeps_copies_in_one_fold(monkeypatch):
    def record_groups(labels, groups, *_):
        raise InterruptedError(groups.tolist())

    monkeypatch.setattr(floating, "assign_folds", record_groups)
    images = [render_scene("street", index) for index in range(4)]
    bag = BagOfWords("realtime", settings={"words": 2, "candidates": 4, "search_to": 2})
    with pytest.raises(InterruptedError, match=r"\[0, 1, 2, 3, 0, 1, 2, 3\]"):
        bag.fit([*images, *map(ImageOps.mirror, images)], [0, 1] * 4)


def test_search_is_cached_unless_the_cache_is_disabled(dataset_directory, monkeypatch):
    expected = load_dataset(dataset_directory).groups.tolist()
    monkeypatch.delattr(detection, "extract_keypoints")
    assert load_dataset(dataset_directory).groups.tolist() == expected
    with pytest.raises(NameError):
        run("tiny", dataset_directory, cache=False)


def test_named_set_is_not_searched():
    assert len(set(load_dataset("album").groups)) == 92  # Its resized copy stays apart.


def move_into_subdirectories(root):
    """Move the images of each class into day/ and night/."""
    for path in list(root.glob("*/*")):
        subdirectory = path.parent / ("day" if int(path.stem) < 6 else "night")
        subdirectory.mkdir(exist_ok=True)
        path.rename(subdirectory / path.name)


def test_versions_of_a_data_set_are_rejected_by_their_copies(dataset_directory, tmp_path):
    root = tmp_path / "versions"
    shutil.copytree(dataset_directory, root / "first")
    shutil.copytree(dataset_directory, root / "second")
    for path in root.glob("second/*/*"):
        write_mirrored_copy(path, path)
    with pytest.raises(ScenewordsError, match=r"first and second .* 36 of the 36 .*Give .*first "):
        load_dataset(root)
    assert load_dataset(root / "first").classes == ("coast", "forest", "street")


def test_classes_with_equal_subdirectories_may_share_a_few_copies(dataset_directory):
    move_into_subdirectories(dataset_directory)
    for file in ("day/00.png", "night/11.png"):
        write_mirrored_copy(dataset_directory / "coast" / file, dataset_directory / "forest" / file)
    dataset = load_dataset(dataset_directory)
    assert dataset.classes == ("coast", "forest", "street")
    assert len(set(dataset.groups)) == 34


def test_class_without_subdirectories_may_consist_of_copies(dataset_directory):
    for path in dataset_directory.glob("coast/*"):
        write_mirrored_copy(path, dataset_directory / "forest" / path.name)
    assert len(set(load_dataset(dataset_directory).groups)) == 24
