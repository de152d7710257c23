"""Lesson 12, and the recipe dino in lesson 10, without a notebook."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from scenewords import ScenewordsError, dense_sift, load_dataset
from scenewords.notebook import DinoLesson, LadderLesson, draw, explore
from scenewords.notebook.draw.descriptor_comparison import find_similar_patches
from scenewords.vision.descriptors.dino.network import prepare_image
from scenewords.vision.stages.descriptor import dino
from scenewords.vision.studies import recipe_comparison
from tests.support.course import COURSE
from tests.support.kernel import start_kernel

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("workspace")]

LESSON_NAME = "12_learned_descriptors"
STUDENT_COURSE = replace(COURSE, reference_directory=None)
DESCRIPTOR_SETTINGS = {"SIFT": {}, "learned": {"descriptor": "dino", "dino_size": 56}}


@pytest.fixture
def short_comparison(monkeypatch):
    """Compare dino with one fast recipe, on inputs of four patches."""
    monkeypatch.setattr(recipe_comparison, "COMPARED_RECIPES", {"tiny images": ("tiny", {})})
    monkeypatch.setattr(recipe_comparison, "REDUCED_DINO_SIZE", 28)
    monkeypatch.setattr(recipe_comparison, "REDUCED_DINO_PER_CLASS", 2)


def compare_recipes(**options):
    lesson = LadderLesson("10_beyond_histograms", data="sample", per_class=3, **options)
    return lesson, lesson.ladder(lesson.train, lesson.test.first(1))


def test_lesson_without_weights_says_how_to_fetch_them(capsys):
    lesson = DinoLesson(LESSON_NAME)
    assert "lesson.fetch_weights()" in capsys.readouterr().out
    assert set(np.bincount(lesson.train.labels)) == {12}
    with pytest.raises(ScenewordsError, match="fetch_weights"):
        lesson.describe_images(lesson.train, descriptor="dino")

    described = lesson.describe_images(lesson.train[:2], descriptor="sift")
    image = lesson.train[1]
    frames, descriptors = dense_sift(image)
    np.testing.assert_array_equal(described.descriptors[1], descriptors)
    np.testing.assert_allclose(described.frames[1][:, :2] * len(image), frames)


def test_missing_weights_block_only_dependent_cells(workspace):
    with start_kernel(workspace / "notebooks") as kernel:
        kernel.run_cell("from scenewords.notebook import DinoLesson")
        kernel.run_cell(f"lesson = DinoLesson({LESSON_NAME!r}, per_class=1)")
        for code in ("network = lesson.load_network()", "blocks = network.blocks", "blocks[0]"):
            output = kernel.run_cell(code)
            assert output.status == "ok"
            assert "lesson.fetch_weights()" in output.text
        output = kernel.run_cell("misspelt_name")
        assert output.status == "error"
        assert "NameError" in output.text


@pytest.mark.real_data("dinov2")
def test_network_without_a_reference_names_the_unfinished_exercise():
    lesson = DinoLesson(LESSON_NAME, data="sample", per_class=1, course=STUDENT_COURSE)
    with pytest.raises(ScenewordsError, match="needs `extract_tokens` to pass"):
        lesson.describe_images(lesson.train, descriptor="dino")


@pytest.mark.real_data("dinov2")
def test_explorers_match_their_figures_and_update_on_every_control(assert_explorer_updates):
    lesson = DinoLesson(LESSON_NAME, data="sample", per_class=3)
    train = lesson.train
    validation = lesson.validation.first(1)
    candidates = {}
    queries = {}
    vocabularies = {}
    for name, settings in DESCRIPTOR_SETTINGS.items():
        candidates[name] = lesson.describe_images(train, **settings)
        queries[name] = lesson.describe_images(validation, **settings)
        vocabularies[name] = np.vstack(candidates[name].descriptors)[::37][:50]
    assert_explorer_updates(
        explore.word_maps(lesson, queries, vocabularies),
        draw.word_maps(lesson, queries, vocabularies),
    )
    figure = draw.similar_patches(lesson, queries, candidates)
    assert "The reference stood in for" in figure.caption
    assert "compute_attention" in figure.caption
    assert_explorer_updates(explore.similar_patches(lesson, queries, candidates), figure)

    query = queries["learned"].descriptors[0][5]
    distances = [
        cdist([query], descriptors)[0] for descriptors in candidates["learned"].descriptors
    ]
    matches = find_similar_patches(lesson, query, candidates["learned"])
    expected_indices = np.argsort([row.min() for row in distances])[:5]
    assert [index for index, _ in matches] == expected_indices.tolist()
    for index, frame in matches:
        expected_frame = candidates["learned"].frames[index][distances[index].argmin()]
        np.testing.assert_array_equal(frame, expected_frame)

    one_word = {name: words[:1] for name, words in vocabularies.items()}
    assert draw.word_maps(lesson, queries, one_word).to_png()


def test_learning_curves_use_equal_nested_balanced_subsets(assert_explorer_updates):
    lesson = DinoLesson(LESSON_NAME, per_class=5)
    subsets = {"first": [], "second": []}

    def record_subset(name, rows, C):
        subsets[name].append(set(rows.tolist()))
        return rows.sum() % 97 / (100 + C)

    evaluators = {name: partial(record_subset, name) for name in subsets}
    figure = draw.learning_curves(lesson, evaluators)
    assert subsets["first"] == subsets["second"]
    for size, rows in zip([1, 2, 4, 5], subsets["first"], strict=True):
        assert set(np.bincount(lesson.train.labels[list(rows)], minlength=10)) == {size}
    assert subsets["first"][0] < subsets["first"][1] < subsets["first"][2]
    assert_explorer_updates(explore.learning_curves(lesson, evaluators), figure)


@pytest.mark.usefixtures("short_comparison")
def test_comparison_without_weights_says_how_to_fetch_them(split_directory):
    lesson, comparison = compare_recipes()
    assert list(comparison.rungs) == ["tiny images"]
    assert "scenewords data fetch dinov2" in draw.ladder(lesson, comparison).caption
    lines = recipe_comparison.reproduce(load_dataset(split_directory), None, seed=0)
    assert "scenewords data fetch dinov2" in lines[-1]


@pytest.mark.real_data("dinov2")
@pytest.mark.usefixtures("short_comparison")
def test_lesson_comparison_ends_with_reduced_dino(monkeypatch):
    described_images = set()

    def record_image(image, size):
        described_images.add(image.tobytes())
        return prepare_image(image, size)

    monkeypatch.setattr(dino, "prepare_image", record_image)
    lesson, comparison = compare_recipes()
    assert len(described_images) == 20 + comparison.n_test < comparison.n_train + comparison.n_test
    assert list(comparison.rungs) == ["tiny images", "dino, reduced"]
    assert list(comparison.p_values) == ["dino, reduced"]
    result = comparison.rungs["dino, reduced"]
    test = lesson.test.first(1)
    y_pred = [lesson.classes.index(result.recognise(source)) for source in test.image_sources]
    np.testing.assert_array_equal(result.is_right, y_pred == test.labels)
    assert result.megabytes > 88
    assert result.recognise.pipeline.params.dino_size == 28
    caption = draw.ladder(lesson, comparison).caption
    assert "reduced to 20 training images" in caption
    assert "compute_attention" in caption


@pytest.mark.real_data("dinov2")
@pytest.mark.usefixtures("short_comparison")
def test_study_ends_with_full_dino(split_directory):
    for directory in split_directory.glob("*/*"):
        for path in sorted(directory.iterdir())[3 if directory.parent.name == "train" else 1 :]:
            path.unlink()
    comparison = recipe_comparison.RecipeComparison.from_dataset(
        load_dataset(split_directory), None
    )
    assert list(comparison.rungs) == ["tiny images", "dino"]
    assert comparison.dino_note == ""


@pytest.mark.real_data("dinov2")
@pytest.mark.usefixtures("short_comparison")
def test_comparison_needs_no_exercise_of_lesson_12(workspace, install_solutions, split_directory):
    stub_path = workspace / "starter" / "vision_transformer.py"
    stub = stub_path.read_bytes()
    install_solutions()
    stub_path.write_bytes(stub)
    _, comparison = compare_recipes(course=STUDENT_COURSE)
    assert list(comparison.rungs) == ["tiny images"]
    assert "extract_tokens" in comparison.dino_note

    lines = recipe_comparison.reproduce(load_dataset(split_directory), "starter", seed=0)
    assert "Please finish extract_tokens" in lines[-1]

    exercises = {
        name: exercise
        for name, exercise in COURSE.exercises.items()
        if exercise.lesson != LESSON_NAME
    }
    _, comparison = compare_recipes(course=replace(STUDENT_COURSE, exercises=exercises))
    assert "not in this assignment" in comparison.dino_note
