"""Measure the real-time system: its time per frame, and the search's speed and gain in accuracy.

Usage: python benchmarks/infrared.py frame|search|gain. `frame` needs thermal-drives and cyvlfeat,
and the others need scenes15.
"""

import sys
from functools import partial
from itertools import product
from statistics import mean, median
from time import perf_counter
from timeit import timeit

import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from scenewords import load_dataset, run
from scenewords.utils.parallel import create_thread_pool
from scenewords.vision.evaluation.splits import plan_splits
from scenewords.vision.pipeline.experiment import run_splits
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.vocabulary.selection.criterion import Criterion

SEEDS = range(5)
VOCABULARY_SIZES = (4, 8, 16)
MAX_SUBSET_SIZE = 33


def measure_milliseconds(function, call_count):
    return 1000 * timeit(function, number=call_count) / call_count


def measure_frame_time():
    """Time 324 x 256 thermal frames from pixels to label, in alternation with cyvlfeat's dsift."""
    from cyvlfeat.sift import dsift

    paths = load_dataset("thermal-drives").paths[::38]
    frames = [np.asarray(Image.open(path).convert("L").resize((324, 256))) for path in paths]
    for recipe in ("realtime", "infrared"):
        predictor = run(recipe, "thermal-drives").model.recogniser()
        predict_times = []
        dsift_times = []
        with threadpool_limits(1):
            for frame in frames:
                predict_times.append(measure_milliseconds(partial(predictor, frame), 10))
                describe_frame = partial(dsift, frame, size=4, step=8, fast=True)
                dsift_times.append(measure_milliseconds(describe_frame, 2))
        ratios = np.divide(dsift_times, predict_times)
        print(f"{recipe}: {median(predict_times):.2f} ms. dsift: {median(dsift_times):.2f} ms.")
        print(f"Ratio {median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})")


def measure_search_time():
    """Time the search with incremental counts, and with every subset quantised from scratch.

    Both use the same patches, the same criterion and all cores.
    """
    dataset = load_dataset("roads")
    pipeline = Pipeline.from_recipe("realtime", {}, None, cache=True)
    stage = pipeline.vocabulary
    all_rows = np.arange(len(dataset.labels))
    training_data = dataset.image_sources, dataset.labels, dataset.groups
    [arrays] = pipeline.fit_vocabularies(*training_data, [all_rows], include_intermediate=True)
    candidates = arrays["candidates"]
    initial_subset = np.flatnonzero(arrays["path"][0]).tolist()
    training_set = pipeline.create_training_set(*training_data, all_rows)
    patches, labels, folds = stage.select_search_images(training_set)

    def run_search(score):
        return pipeline.impl.call(
            "selection.floating_search", score, len(candidates), initial_subset, MAX_SUBSET_SIZE
        )

    start_time = perf_counter()
    with stage.create_scorer(candidates, patches, labels, folds) as scorer:
        path = run_search(scorer)
    incremental_seconds = perf_counter() - start_time

    start_time = perf_counter()
    criterion = Criterion(labels, folds)
    blocks = np.array_split(np.vstack(patches), 32)
    image_count = len(patches)
    image_indices = np.repeat(np.arange(image_count), list(map(len, patches)))
    with create_thread_pool() as pool:

        def score_from_scratch(subset):
            words = candidates[sorted(subset)]
            assignments = pool.map(
                lambda block: pipeline.impl.call("histograms.nearest_words", block, words), blocks
            )
            bins = np.concatenate(list(assignments)) * image_count + image_indices
            counts = np.bincount(bins, minlength=len(words) * image_count).astype(np.float32)
            return criterion(counts.reshape(1, len(words), image_count))[0]

        baseline_path = run_search(score_from_scratch)
    baseline_seconds = perf_counter() - start_time
    print(
        f"{len(path)} steps in {incremental_seconds:.1f} s; from scratch {baseline_seconds:.0f} s; "
        f"ratio {baseline_seconds / incremental_seconds:.0f}."
    )
    print("The paths are identical." if path == baseline_path else "THE PATHS DIFFER.")


def measure_accuracy_gain():
    """Cross-validate both types of vocabulary, with nu tuned on each fold's training images."""
    dataset = load_dataset("roads")
    for size in VOCABULARY_SIZES:
        accuracies = {"floating": [], "kmeans": []}
        for vocabulary, seed in product(accuracies, SEEDS):
            changes = {"vocabulary": vocabulary, "words": size, "nu": "auto", "seed": seed}
            pipeline = Pipeline.from_recipe("realtime", changes, None, cache=True)
            result = run_splits("", pipeline, dataset, plan_splits(dataset, 4, seed))
            accuracies[vocabulary].append(100 * result.accuracy)
        gains = np.subtract(accuracies["floating"], accuracies["kmeans"])
        print(
            f"{size:2} words: search {mean(accuracies['floating']):.1f}%, "
            f"k-means {mean(accuracies['kmeans']):.1f}%, "
            f"gain {gains.mean():.1f} ({gains.min():.1f} to {gains.max():.1f})"
        )


BENCHMARKS = {
    "frame": measure_frame_time,
    "search": measure_search_time,
    "gain": measure_accuracy_gain,
}

if __name__ == "__main__":
    BENCHMARKS[sys.argv[1]]()
