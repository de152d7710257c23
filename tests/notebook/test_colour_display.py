"""Figures show an image's colour, while the arrays for exercises stay grey."""

from io import BytesIO
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from scenewords.notebook import LadderLesson, Lesson, ProjectLesson, draw, explore
from scenewords.notebook.lessons.image_set import Images
from scenewords.vision.datasets.registry import load_dataset
from scenewords.vision.datasets.synthetic import render_scene
from tests.support.colour import write_colour_classes
from tests.support.uploads import upload_file

pytestmark = pytest.mark.slow


def shows_image(figure, expected):
    arrays = [image.get_array() for axes in figure.axes for image in axes.images]
    return any(np.array_equal(array, expected) for array in arrays)


def read_pixels(images, index):
    with Image.open(images.dataset.paths[images.rows[index]]) as image:
        return np.asarray(image)


def test_classic_lesson_draws_colour_and_provides_grey_arrays(install_solutions):
    install_solutions()
    lesson = Lesson("05_visualise_and_tune", data="sample", per_class=2)
    images = Images.from_dataset(load_dataset(write_colour_classes(Path("photos"))))
    lesson.train = images
    lesson.classes = images.dataset.classes
    expected = read_pixels(images, 0)
    assert images[0].shape == expected.shape[:2]
    words = lesson.vocabulary(images, words=8)
    histograms = lesson.histograms(images, words)
    assert lesson.patches(words).shape == (8, 16, 16, 16)

    assert shows_image(draw.gallery(lesson, images[:1], [""]), expected)
    assert shows_image(draw.histograms(lesson, images[:1], histograms[:1], [""]), expected)
    assert shows_image(draw.decision(lesson, images, words, np.eye(3, 8), np.zeros(3)), expected)
    assert shows_image(draw.patch(lesson, images), expected)
    top_index = histograms[:, 0].argmax()
    assert shows_image(draw.word(lesson, words, histograms), read_pixels(images, top_index))
    explorer = explore.descriptor(lesson, images)
    assert explorer.image.value == draw.descriptor(lesson, expected).to_png()
    assert explore.word(lesson, words, histograms).image.value

    textured = (np.asarray(render_scene("street", 0))[..., None] * (1, 0.6, 0.3)).astype(np.uint8)
    assert shows_image(draw.weights(lesson, textured, np.vstack([words, words + 1])), textured)

    figure = draw.confusion(lesson, images, images.labels, "blue", "blue")
    np.testing.assert_array_equal(figure.axes[-1].images[0].get_array()[:64, :64], expected)


def test_corrupted_image_keeps_its_colour(install_solutions):
    install_solutions()
    lesson = LadderLesson("10_beyond_histograms", data="sample", per_class=1)
    images = Images.from_dataset(load_dataset(write_colour_classes(Path("photos"))))
    expected = read_pixels(images, 0)
    comparison = SimpleNamespace(rungs={"tiny": SimpleNamespace(recognise=lambda _: "blue")})
    figure = draw.spoilt(lesson, comparison, images, change="rotate", amount=1)
    assert shows_image(figure, expected)
    assert shows_image(figure, np.rot90(expected))


@pytest.mark.parametrize("descriptor", ["sift", "colour-sift"])
def test_uploaded_image_is_explained_in_colour(install_solutions, descriptor):
    install_solutions()
    lesson = ProjectLesson("11_your_own_scenes", write_colour_classes(Path("photos")))
    result = lesson.train(lesson.survey(), "classic", words=8, descriptor=descriptor)
    predictor, images = lesson.first_fold(result)
    expected = read_pixels(images, 5)
    figure = draw.why(lesson, predictor, expected)
    assert shows_image(figure, expected)

    file = BytesIO()
    Image.fromarray(expected).save(file, "png")
    explorer = explore.why(lesson, predictor, images)
    upload = explorer.control_row.children[-1]
    upload_file(upload, "new.png", file.getvalue())
    assert explorer.image.value == figure.to_png()


def test_recommendation_is_first_of_most_accurate_methods(install_solutions):
    install_solutions()
    lesson = ProjectLesson("11_your_own_scenes", per_class=1)
    results = {
        name: SimpleNamespace(accuracy=accuracy, interval=(accuracy - 0.1, accuracy + 0.1))
        for name, accuracy in {"tiny": 0.5, "colour-sift": 0.8, "dino": 0.8}.items()
    }
    assert lesson.recommend_method(results) == "colour-sift"
