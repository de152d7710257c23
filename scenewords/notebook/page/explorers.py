"""Create each panel's explorer from the page's state, as the lessons' cells do."""

from functools import partial

import ipywidgets as widgets
import numpy as np

from scenewords.notebook import draw, explore
from scenewords.notebook.draw.words import compute_mean_patches
from scenewords.notebook.explore import Explorer
from scenewords.notebook.explore.controls import create_int_slider
from scenewords.notebook.lessons.image_set import NO_LABEL
from scenewords.notebook.page import figures
from scenewords.notebook.page.state import PageState

CLOUD_CENTRES = np.array([[0, 0], [3.2, 0.6], [1.4, 3], [8, 1.5], [9.5, 4]])


def select_image(state: PageState, explorer: Explorer, index: int) -> None:
    control = explorer.controls["image"]
    control.layout.display = "none"  # The thumbnails replace it.
    control.value = index


def select_cell(state: PageState, explorer: Explorer, index: int) -> None:
    classes = state.lesson.classes
    predicted = state.predict_labels(state.examples[[index]])[0]
    label = state.examples.labels[index]
    truth = classes[predicted if label == NO_LABEL else label]
    explorer.select_values({"truth": truth, "called": classes[predicted]})


def create_descriptor(state: PageState) -> Explorer:
    return explore.descriptor(state.lesson, state.examples)


def create_vocabulary(state: PageState) -> Explorer:
    mean_patches = compute_mean_patches(state.patches)
    initial_word = int(mean_patches.std(axis=(1, 2)).argmax())  # The one of highest contrast.
    controls = {"word": create_int_slider("word", 0, len(mean_patches) - 1, value=initial_word)}
    draw_figure = partial(figures.draw_vocabulary, state.lesson, state.patches, mean_patches)
    return Explorer("vocabulary", draw_figure, controls)


def create_kmeans(state: PageState) -> Explorer:
    rng = np.random.default_rng(3)
    points = np.vstack([centre + rng.normal(0, 0.75, (60, 2)) for centre in CLOUD_CENTRES])
    state.lesson.require_exercises("squared_distances", "kmeans")
    return explore.kmeans(state.lesson, points)


def create_histogram(state: PageState) -> Explorer:
    draw_figure = partial(
        figures.draw_histogram, state.lesson, state.examples, state.words, state.patches
    )
    state.lesson.require_exercises("nearest_words", "word_histogram")
    return Explorer("histogram", draw_figure, {"image": _create_image_control(state)})


def create_word(state: PageState) -> Explorer:
    return explore.word(state.lesson, state.words, state.train_histograms)


def create_scores(state: PageState) -> Explorer:
    draw_figure = partial(
        figures.draw_scores, state.lesson, state.examples, state.words, *state.svms
    )
    return Explorer("scores", draw_figure, {"image": _create_image_control(state)})


def create_margin(state: PageState) -> Explorer:
    histograms = state.train_histograms
    state.lesson.require_exercises("train_one_vs_all")
    return explore.margin(state.lesson, histograms)


def create_confusion(state: PageState) -> Explorer:
    validation = state.lesson.validation
    predicted = state.predict_labels(validation)
    state.lesson.require_exercises("confusion_matrix")
    return explore.confusion(state.lesson, validation, predicted)


def create_decision(state: PageState) -> Explorer:
    draw_figure = partial(draw.decision, state.lesson, state.examples, state.words, *state.svms)
    return Explorer("decision", draw_figure, {"image": _create_image_control(state)})


def create_playground(state: PageState) -> Explorer:
    lesson = state.lesson
    code = lesson.code
    class_count = len(lesson.classes)

    def validate_settings(words: int, step: int, C: float, per_class: int) -> float:
        train = lesson.train.first(per_class)
        vocabulary = lesson.vocabulary(train, words=words, step=step)
        train_histograms = lesson.histograms(train, vocabulary, step=step)
        histograms = lesson.histograms(lesson.validation, vocabulary, step=step)
        svms = code.train_one_vs_all(train_histograms, train.labels, class_count, C)
        predicted = code.predict_classes(histograms, *svms)
        counts = code.confusion_matrix(lesson.validation.labels, predicted, class_count)
        return code.mean_class_accuracy(counts)

    lesson.require_exercises(*lesson.chained_exercises)
    return explore.playground(lesson, validate_settings)


def create_patch(state: PageState) -> Explorer:
    lesson = state.roads
    lesson.require_exercises("extract_patches", "gp_dc", "gp_pl", "gp_ps", "gp_hgm")
    return explore.patch(lesson, lesson.images.split(5, np.random.default_rng(0))[0])


def create_search(state: PageState) -> Explorer:
    lesson = state.roads
    result = lesson.search(lesson.images)
    lesson.require_exercises("extract_patches", "gp_dc", "nearest_words")
    return explore.search(lesson, result, lesson.images.split(5, np.random.default_rng(0))[0])


def create_weights(state: PageState) -> Explorer:
    fold = state.building_fold
    lesson = state.buildings
    lesson.require_exercises("nearest_centres", "soft_histogram")
    return explore.weights(lesson, lesson.images[fold.test[0]], fold.words)


def create_kept(state: PageState) -> Explorer:
    fold = state.building_fold
    lesson = state.buildings
    lesson.require_exercises("fit_scene_models", "variance_filter")
    histograms = fold.histograms(J=5, sigma2=5000)[fold.train]
    labels = lesson.images.labels[fold.train]
    means, variances = lesson.code.fit_scene_models(histograms, labels, len(lesson.classes), 1)
    return explore.kept(lesson, fold, means, variances)


def create_word_maps(state: PageState) -> Explorer:
    described = state.describe_images(state.examples)
    state.lesson.require_exercises("sample_descriptors", "kmeans", "nearest_words")
    draw_figure = partial(draw.word_maps, state.lesson, described, state.vocabularies)
    return Explorer("word_maps", draw_figure, {"image": _create_image_control(state)})


def create_similar_patches(state: PageState) -> Explorer:
    queries = state.describe_images(state.examples)
    state.lesson.require_exercises("squared_distances")
    draw_figure = partial(draw.similar_patches, state.lesson, queries, state.described_train)
    return Explorer("similar_patches", draw_figure, {"image": _create_image_control(state)})


def _create_image_control(state: PageState) -> widgets.IntSlider:
    return create_int_slider("image", 0, len(state.examples) - 1, value=0)
