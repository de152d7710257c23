"""Time the explorers, and the lessons against the course-style script.

Usage: python benchmarks/lessons.py explorers|DIRECTORY [NUMBER...]. The lessons, or those numbered,
run in the new DIRECTORY, and keep their outputs. Needs cyvlfeat, the real data sets, the weights of
DINOv2, and Linux or macOS.
"""

import os
import sys
from functools import partial
from pathlib import Path
from shutil import rmtree
from statistics import mean, median
from time import perf_counter

import nbformat
import numpy as np
from main_job import PEERS_DIRECTORY, measure_process
from nbclient import NotebookClient

from scenewords.course.workspace import initialize_workspace
from scenewords.notebook import (
    DiagnosisLesson,
    DinoLesson,
    InfraredLesson,
    LadderLesson,
    LandmarkLesson,
    Lesson,
    ProjectLesson,
    explore,
)
from scenewords.utils.storage import get_data_directory

UPDATE_COUNT = 30


def time_lessons(workspace, prefixes):
    """Run each lesson from an empty cache, all between two runs of the course-style script."""
    initialize_workspace(workspace)
    notebook_directory = workspace / "notebooks"
    resources = {"metadata": {"path": notebook_directory}}
    peer_command = [PEERS_DIRECTORY / "course_style.py", get_data_directory() / "scenes15"]
    peer_times = [measure_process(peer_command).seconds]
    times = {}
    for path in sorted(notebook_directory.glob("*.ipynb")):
        if prefixes and not path.name.startswith(prefixes):
            continue
        rmtree(workspace / "cache", ignore_errors=True)
        start_time = perf_counter()
        notebook = NotebookClient(nbformat.read(path, as_version=4), resources=resources).execute()
        times[path.stem] = perf_counter() - start_time
        nbformat.write(notebook, path)
        print(f"{path.stem:24}{times[path.stem]:6.1f} s", flush=True)
    peer_times.append(measure_process(peer_command).seconds)
    print(f"The course-style script took {peer_times[0]:.0f} and {peer_times[1]:.0f} s.")
    for name, seconds in times.items():
        print(f"{name:24}{seconds / mean(peer_times):5.2f} runs of it")


def create_classic_explorers():
    lesson = Lesson("04_confusion")
    train = lesson.train
    validation = lesson.validation
    words = lesson.vocabulary(train)
    features = lesson.histograms(train, words)
    weights, biases = lesson.code.train_one_vs_all(features, train.labels, len(lesson.classes), 100)
    y_pred = lesson.code.predict_classes(lesson.histograms(validation, words), weights, biases)
    return {
        "descriptor": explore.descriptor(lesson, train.first(1)),
        "kmeans": explore.kmeans(lesson, np.random.default_rng(0).normal(size=(300, 2))),
        "word": explore.word(lesson, words, features),
        "margin": explore.margin(lesson, features),
        "confusion": explore.confusion(lesson, validation, y_pred),
        "decision": explore.decision(lesson, validation, words, weights, biases),
    }


def create_infrared_explorers():
    lesson = InfraredLesson("07_floating_search")
    images = lesson.images
    clip = lesson.clip
    return {
        "patch": explore.patch(lesson, images.first(5)),
        "search": explore.search(lesson, lesson.search(images), images.first(5)),
        "clip": explore.clip(lesson, clip, np.arange(len(clip.frames)) // 3 % 2),
        "tradeoff": explore.tradeoff(lesson, lesson.costs(lesson.table(images, search_to=16))),
    }


def create_landmark_explorers():
    lesson = LandmarkLesson("09_gaussian_scenes")
    labels = lesson.images.labels
    fold = lesson.folds()[0]
    features = fold.histograms()
    model = lesson.code.fit_scene_models(
        features[fold.train], labels[fold.train], len(lesson.classes), 1
    )
    scores = lesson.code.scene_scores(features, *model, np.ones(model[0].shape, bool))
    return {
        "weights": explore.weights(lesson, lesson.images[0], fold.words),
        "kept": explore.kept(lesson, fold, *model),
        "threshold": explore.threshold(lesson, labels, scores),
    }


def create_advanced_explorers():
    lesson = LadderLesson("10_beyond_histograms")
    project = ProjectLesson("11_your_own_scenes")
    comparison = lesson.ladder(lesson.train + lesson.validation, lesson.test.first(40))
    predictor, test_images = project.first_fold(project.train(project.survey(), "fisher"))
    return {
        "spoilt": explore.spoilt(lesson, comparison, lesson.test.first(1)),
        "why": explore.why(project, predictor, test_images.first(3)),
    }


def create_dino_explorers():
    lesson = DinoLesson("12_learned_descriptors")
    train = lesson.train
    validation = lesson.validation

    def compute_accuracy(train_features, validation_features, rows, C):
        class_count = len(lesson.classes)
        svms = lesson.code.train_one_vs_all(
            train_features[rows], train.labels[rows], class_count, C
        )
        return np.mean(lesson.code.predict_classes(validation_features, *svms) == validation.labels)

    described_train = {}
    described_validation = {}
    vocabularies = {}
    evaluators = {}
    for name in ("sift", "dino"):
        described_train[name] = lesson.describe_images(train, descriptor=name)
        described_validation[name] = lesson.describe_images(validation, descriptor=name)
        vocabularies[name] = lesson.vocabulary(train, descriptor=name)
        features = [
            np.sqrt(lesson.histograms(images, vocabularies[name], descriptor=name))
            for images in (train, validation)
        ]
        evaluators[name] = partial(compute_accuracy, *features)
    return {
        "word_maps": explore.word_maps(lesson, described_validation, vocabularies),
        "similar_patches": explore.similar_patches(lesson, described_validation, described_train),
        "learning_curves": explore.learning_curves(lesson, evaluators),
    }


def create_diagnosis_explorers():
    lesson = DiagnosisLesson("13_diagnosis")
    cases = [lesson.load_practice_case(name) for name in "ABC"]
    names = ["case_confusion", "case_words", "case_rows", "case_weights"]
    return {name: getattr(explore, name)(lesson, *cases) for name in names}


def create_clickable_explorers():
    """Return the explorers of each lesson that has a clickable one."""
    return {
        **create_classic_explorers(),
        **create_infrared_explorers(),
        **create_landmark_explorers(),
        **create_dino_explorers(),
        **create_diagnosis_explorers(),
    }


def time_updates(explorer, rng):
    """Set random controls to random values, and return the milliseconds of each redraw."""
    controls = list(explorer.controls.values())
    times = []
    while len(times) < UPDATE_COUNT:
        control = controls[rng.integers(len(controls))]
        old_value = control.value
        start_time = perf_counter()
        if hasattr(control, "options"):
            control.index = int(rng.integers(len(control.options)))
        else:
            control.value = int(rng.integers(control.min, control.max + 1))
        if control.value != old_value:
            times.append(1000 * (perf_counter() - start_time))
    return times


def time_explorers():
    rng = np.random.default_rng(0)
    for name, explorer in (create_clickable_explorers() | create_advanced_explorers()).items():
        times = time_updates(explorer, rng)
        print(f"{name:16} median {median(times):4.0f} ms, slowest {max(times):4.0f} ms")


def main(target, *prefixes):
    os.environ["SCENEWORDS_WORK"] = "solutions"
    if target == "explorers":
        time_explorers()
    else:
        workspace = Path(target).absolute()
        workspace.mkdir()  # It must be new, since its cache is deleted.
        os.environ["SCENEWORDS_CACHE"] = str(workspace / "cache")
        time_lessons(workspace, prefixes)


if __name__ == "__main__":
    main(*sys.argv[1:])
