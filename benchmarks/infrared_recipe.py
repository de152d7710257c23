"""Measure the recipe `infrared` on real thermal frames.

Usage: python benchmarks/infrared_recipe.py settings|search|accuracy. Needs thermal-drives, and
`accuracy` needs thermal too. `settings` and `search` compare within each fold's training groups.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.metrics import balanced_accuracy_score

from scenewords import load_dataset, run
from scenewords.vision.evaluation.folds import assign_folds
from scenewords.vision.evaluation.metrics import compute_confidence_interval
from scenewords.vision.evaluation.splits import SplitPlan, plan_splits
from scenewords.vision.pipeline.experiment import run_splits
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.studies.nested_cv import compute_inner_accuracies, select_in_nested_folds

FOLD_COUNT = 4
INNER_FOLD_COUNT = 3
SEEDS = range(5)
ALTERNATIVES = [
    {},
    {"shrink": 2},
    {"patch": 5},
    {"patch": 7},
    {"step": 5},
    {"appended": 1},
    {"words": 16},
    {"words": 64},
    {"bands": 1},
    {"bands": 3},
    {"scaling": "none"},
    {"scaling": "range"},
]
VOCABULARIES = [
    {"words": 16},
    {"words": 16, "vocabulary": "floating", "search_to": 64},
    {"words": 64},
    {"words": 64, "vocabulary": "floating", "search_to": 64},
    {"words": 128},
]


def run_plan(changes, dataset, plan):
    return run_splits("", Pipeline.from_recipe("infrared", changes, None, True), dataset, plan)


def print_accuracies(changes, accuracies):
    by_fold = " ".join(f"{accuracy:.1%}" for accuracy in accuracies)
    print(f"{np.mean(accuracies):.1%} ({by_fold}) {changes}", flush=True)


def compare_settings():
    """Change one setting at a time, then let each fold's training groups select among them all."""
    dataset = load_dataset("thermal-drives")
    plan = plan_splits(dataset, FOLD_COUNT, seed=0)
    results = {}
    for changes in ALTERNATIVES:
        result = run_plan(changes, dataset, plan)
        print_accuracies(changes, compute_inner_accuracies(result))
        results[str(changes)] = result
    print(select_in_nested_folds(results))


def compare_vocabularies():
    """The search reads labels, so every inner fold fits a vocabulary of its own."""
    dataset = load_dataset("thermal-drives")
    inner_plans = []
    for rows, _ in plan_splits(dataset, FOLD_COUNT, seed=0).splits:
        folds = assign_folds(dataset.labels[rows], dataset.groups[rows], INNER_FOLD_COUNT, seed=0)
        splits = [(rows[folds != fold], rows[folds == fold]) for fold in range(INNER_FOLD_COUNT)]
        inner_plans.append(SplitPlan(splits, summary="", duplicates=rows[:0], notes=[]))
    for changes in VOCABULARIES:
        accuracies = [run_plan(changes, dataset, plan).accuracy for plan in inner_plans]
        print_accuracies(changes, accuracies)


def measure_accuracy():
    """Cross-validate with each seed. Then test the model of the first seed on `thermal`."""
    results = [run("infrared", "thermal-drives", folds=FOLD_COUNT, seed=seed) for seed in SEEDS]
    print_accuracies("thermal-drives, by seed", [result.accuracy for result in results])
    model = results[0].model
    with TemporaryDirectory() as directory:
        path = Path(directory, "model.npz")
        model.save(path)
        print(f"The model takes {path.stat().st_size / 1000:.0f} kB.")

    thermal = load_dataset("thermal")
    y_pred = np.array([thermal.classes.index(name) for name in model.predict(thermal.paths)])
    accuracy = balanced_accuracy_score(thermal.labels, y_pred)
    low, high = compute_confidence_interval(accuracy, thermal.labels, y_pred, thermal.groups)
    print(f"{accuracy:.1%} ({low:.1%} to {high:.1%}) on thermal")


BENCHMARKS = {
    "settings": compare_settings,
    "search": compare_vocabularies,
    "accuracy": measure_accuracy,
}

if __name__ == "__main__":
    BENCHMARKS[sys.argv[1]]()
