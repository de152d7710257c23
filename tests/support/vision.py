"""Synthetic image directories, an editable implementation, and a pipeline factory."""

import shutil
from types import SimpleNamespace

import pytest

from scenewords.vision.datasets.synthetic import render_scene
from scenewords.vision.datasets.synthetic.buildings import LANDMARKS, render_landmark
from scenewords.vision.pipeline.pipeline import Pipeline
from tests.support.paths import SOLUTIONS


def create_pipeline(recipe, impl=None, **settings):
    """Return the pipeline of `recipe` with `settings`, without a cache."""
    return Pipeline.from_recipe(recipe, settings, impl, cache=False)


@pytest.fixture(scope="session")
def _scene_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("scenes")
    for class_name in ("coast", "forest", "street"):
        (directory / class_name).mkdir()
        for index in range(12):
            image = render_scene(class_name, index).resize((96, 96))
            image.save(directory / class_name / f"{index:02}.png")
    return directory


@pytest.fixture(scope="session")
def landmark_directory(tmp_path_factory):
    """Three synthetic buildings with 14, 8 and 4 images. Tests share it, so do not modify it."""
    directory = tmp_path_factory.mktemp("landmarks")
    for class_name, image_count in zip(LANDMARKS, (14, 8, 4), strict=False):
        (directory / class_name).mkdir()
        for index in range(image_count):
            render_landmark(class_name, index).save(directory / class_name / f"{index}.png")
    return directory


@pytest.fixture
def dataset_directory(_scene_directory, tmp_path):
    """A directory of three classes, with twelve synthetic images each and no split."""
    return shutil.copytree(_scene_directory, tmp_path / "my scènes")


@pytest.fixture
def split_directory(dataset_directory):
    """The same images, with eight of each class in train/ and four in test/."""
    for class_directory in list(dataset_directory.iterdir()):
        for index, path in enumerate(sorted(class_directory.iterdir())):
            split_name = "train" if index < 8 else "test"
            target = dataset_directory / split_name / class_directory.name / path.name
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)
        class_directory.rmdir()
    return dataset_directory


@pytest.fixture
def implementation_copy(tmp_path):
    """A copy of the solutions in `directory`. `append(module, code)` redefines names in it."""
    directory = shutil.copytree(SOLUTIONS, tmp_path / "own work")

    def append_code(module, code):
        with (directory / f"{module}.py").open("a", encoding="utf-8") as file:
            file.write(f"\n{code}\n")

    return SimpleNamespace(directory=directory, append=append_code)
