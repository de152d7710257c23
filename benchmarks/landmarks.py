"""Measure the landmark system's clustering against faiss, its medoid step, and its memory.

Usage: python benchmarks/landmarks.py clustering|medoids|memory. Needs poznan; `clustering` needs
`pip install faiss-cpu`, and `memory` Linux.
"""

import sys
from collections import defaultdict
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
from main_job import measure_process
from PIL import Image
from threadpoolctl import threadpool_info

from scenewords import Implementation, load_dataset, sparse_sift
from scenewords.utils.parallel import map_in_threads
from scenewords.vision.evaluation.splits import plan_splits
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.distances import find_nearest_centres
from scenewords.vision.studies.landmarks import FOLD_COUNT, MAX_J, FoldAssignments
from scenewords.vision.studies.markdown import format_header, format_row

POINT_COUNT = 350_000
WORD_COUNT = 10_000
# A quarter of the recipe's words, and about a third of its descriptors.
REDUCED_SETTINGS = {"words": 5000, "max_side": 400}
SEEDS = (0, 1, 2)
MEDOID_SCHEDULES = ("every iteration", "last iteration", "never")


def time_local_clustering(points, medoids):
    """Return the words of the recipe's vocabulary stage, and the seconds that it took."""
    settings = {"words": WORD_COUNT, "medoids": medoids}
    stage = Pipeline.from_recipe("landmarks", settings, None, cache=False).vocabulary
    start_time = perf_counter()
    words = stage.fit(points)["words"]
    return words, perf_counter() - start_time


def compute_distortion(points, words):
    """Return the exact mean squared distance from a point to its nearest word."""
    impl = Implementation.load()
    distances = map_in_threads(
        lambda block: find_nearest_centres(impl, block, words, 1)[1],
        np.array_split(points, 100),
        "distortion",
    )
    return np.vstack(distances).mean(dtype=float)


def compare_clustering():
    """Time both methods on the same real descriptors and all cores, and compare distortions."""
    import faiss

    sources = load_dataset("poznan").image_sources
    descriptors = map_in_threads(lambda source: sparse_sift(source.read())[1], sources, "SIFT")
    points = np.random.default_rng(0).permutation(np.vstack(descriptors))[:POINT_COUNT]

    means, seconds = time_local_clustering(points, medoids=False)
    local_times = [seconds]
    start_time = perf_counter()
    exact_kmeans = faiss.Kmeans(128, WORD_COUNT, niter=20, min_points_per_centroid=1)
    exact_kmeans.train(points)
    faiss_seconds = perf_counter() - start_time
    for _ in range(2):
        medoids, seconds = time_local_clustering(points, medoids=True)
        local_times.append(seconds)
    local_seconds = median(local_times)

    print("BLAS kernels:", *(pool.get("architecture", "") for pool in threadpool_info()))
    print(
        f"Local: {local_seconds:.1f} s. faiss: {faiss_seconds:.0f} s. "
        f"Ratio {faiss_seconds / local_seconds:.1f}."
    )
    exact_distortion = compute_distortion(points, exact_kmeans.centroids)
    for name, words in [("means", means), ("medoids", medoids)]:
        increase = compute_distortion(points, words) / exact_distortion - 1
        print(f"Distortion of the {name}: {increase:+.1%}")


def run_to_convergence(stage, points, centres, candidate_indices, schedule):
    """Return the words after `max_iter` iterations, the iteration count and the processor seconds.

    The iterations go on until no centre moves, and the count includes that last one.
    """
    start_time = process_time()
    for iteration in count(1):
        previous_centres = centres
        centres, assignments = stage.update_means(points, centres, candidate_indices)
        if schedule == "every iteration":
            centres = stage.find_medoids(points, centres, assignments)
        if iteration <= stage.max_iter:
            words, word_assignments = centres, assignments
        if np.array_equal(centres, previous_centres):
            break
    if schedule == "last iteration":
        words = stage.find_medoids(points, words, word_assignments)
    return words, iteration, process_time() - start_time


def evaluate_words(pipeline, words, descriptors, labels, train_rows, test_rows):
    """Return the distortions on the training and test images, and which test images are correct."""
    nearest = [find_nearest_centres(pipeline.impl, image, words, MAX_J) for image in descriptors]
    distortions = [
        np.concatenate([nearest[row][1][:, 0] for row in rows]).mean(dtype=float)
        for rows in (train_rows, test_rows)
    ]
    features = FoldAssignments(train_rows, test_rows, words, nearest, pipeline.impl).histograms()
    arrays = pipeline.classifier.fit(features[train_rows], labels[train_rows], len(words))
    y_pred = pipeline.classifier.apply(arrays, features[test_rows])
    return distortions, y_pred == labels[test_rows]


def compare_medoid_schedules():
    """Cross-validate each of `MEDOID_SCHEDULES` from the same initial centres, with T = words."""
    dataset = load_dataset("poznan")
    descriptors = map_in_threads(
        lambda source: sparse_sift(source.read(REDUCED_SETTINGS["max_side"]))[1],
        dataset.image_sources,
        "SIFT",
    )
    measurements = defaultdict(list)
    correct_counts = defaultdict(int)
    for seed in SEEDS:
        settings = REDUCED_SETTINGS | {"seed": seed}
        pipeline = Pipeline.from_recipe("landmarks", settings, None, cache=False)
        stage = pipeline.vocabulary
        for train_rows, test_rows in plan_splits(dataset, FOLD_COUNT, seed).splits:
            points = np.vstack([descriptors[row] for row in train_rows])
            centres, candidate_indices = stage.initialise_clustering(points)
            for schedule in MEDOID_SCHEDULES:
                words, iteration_count, seconds = run_to_convergence(
                    stage, points, centres, candidate_indices, schedule
                )
                distortions, is_correct = evaluate_words(
                    pipeline, words, descriptors, dataset.labels, train_rows, test_rows
                )
                measurements[schedule].append([iteration_count, seconds, *distortions])
                correct_counts[schedule, seed] += int(is_correct.sum())

    image_count = len(descriptors)
    print(f"{sum(map(len, descriptors)):,} descriptors of {image_count} images.")
    titles = ["Iterations", "Seconds", "Training distortion", "Test distortion"]
    print(*format_header("Medoids", *titles, "Correct, by seed", "Accuracy"), sep="\n")
    for schedule, rows in measurements.items():
        means = [f"{mean:,.1f}" for mean in np.mean(rows, axis=0)]
        counts = [correct_counts[schedule, seed] for seed in SEEDS]
        print(format_row(schedule, *means, str(counts), f"{np.mean(counts) / image_count:.1%}"))


def measure_memory():
    """Run the recipe on five rotations of each photograph: over a million training descriptors."""
    with TemporaryDirectory() as temporary_directory:
        data_directory = Path(temporary_directory, "data")
        for path in load_dataset("poznan").paths:
            class_directory = data_directory / path.parent.name
            class_directory.mkdir(parents=True, exist_ok=True)
            for index in range(5):
                rotated = Image.open(path).rotate(3 * index)
                rotated.save(class_directory / f"{index}-{path.name}", quality=92)
        command = ["-m", "scenewords", "run", "landmarks", "--data", data_directory, "--no-cache"]
        output_directory = Path(temporary_directory, "out")
        seconds, megabytes, _ = measure_process([*command, "--out", output_directory])
    print(f"{seconds:.0f} s, and {megabytes:,.0f} MB at the peak.")


BENCHMARKS = {
    "clustering": compare_clustering,
    "medoids": compare_medoid_schedules,
    "memory": measure_memory,
}

if __name__ == "__main__":
    BENCHMARKS[sys.argv[1]]()
