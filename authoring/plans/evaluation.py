"""Cases for confusion_matrix and mean_class_accuracy."""

import numpy as np

from authoring.plans import (
    Plan,
    Solver,
    create_case_factory,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC
from scenewords.utils.arrays import Array


def confusion_matrix(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["truth", "predicted", "n_classes"], "non_negative_close")

    def renumber_labels(truth: Array, predicted: Array, n: int) -> Array:
        present, labels = np.unique([truth, predicted], return_inverse=True)
        return solve(*labels.reshape(2, -1), len(present))

    large_labels = np.hstack([rng.integers(0, 23, (2, 2003)), np.full((2, 66_001), 4), [[22], [0]]])
    missing_note = "A class that does not occur still has its row and its column."
    notes = dict.fromkeys(["shape", "error", "wrong_value"], missing_note)
    cases = [
        make_case(ORDINARY, [0, 0, 0, 1, 2], [0, 1, 1, 1, 2], 3),
        make_case(ORDINARY, [1, 0, 1, 1], [0, 0, 0, 1], 2),
        make_case(ORDINARY, rng.permutation(41) % 5, rng.permutation(41) % 5, 5),
        make_case(EDGE, [0, 1, 1], [1, 1, 0], 3, notes=notes),
        make_case(EDGE, [1, 3, 3], [3, 3, 1], 4, notes=notes),
        make_case(EDGE, [0, 0, 0], [2, 1, 1], 3, notes=notes),
        make_case(EDGE, [2, 1, 0], [1, 1, 1], 3, notes=notes),
        make_case(EDGE, [1], [0], 2),
        make_case(EDGE, [1] * 301, [0] * 301, 2),
        make_case(
            REALISTIC,
            large_labels[0],
            large_labels[1],
            23,
            description="One count is above 65,535.",
        ),
    ]
    return Plan(
        cases,
        [
            (
                "Rows and columns are swapped. The row is the true label, the column the "
                "predicted one.",
                lambda *args: solve(*args).T,
            ),
            (
                "A pair that occurs again is counted only once. Both matrix[truth, predicted] += "
                "1 and = 1 in a loop do that.",
                lambda *args: solve(*args).clip(0, 1),
            ),
            (
                "These are fractions. Return counts; the report normalises them later.",
                lambda *args: solve(*args) / solve(*args).sum(axis=1, keepdims=True),
                lambda *args: solve(*args) / solve(*args).sum(axis=1, keepdims=True).clip(1),
                lambda *args: solve(*args) / solve(*args).sum(),
            ),
            (
                "You take the classes from the labels that occur. Go by n_classes.",
                renumber_labels,
                lambda truth, predicted, n: solve(truth, predicted, np.max([truth, predicted]) + 1),
            ),
            (
                "Everything is one class too low. Labels start at 0, so they are indices already.",
                lambda *args: np.roll(solve(*args), -1, axis=(0, 1)),
            ),
            (
                "Your counts overflow. The matrix has a small integer type.",
                lambda *args: solve(*args).astype(np.uint8),
                lambda *args: solve(*args).astype(np.int8),
            ),
            (
                "You count only the right answers. The wrong ones go off the diagonal.",
                lambda *args: np.diag(solve(*args).diagonal()),
            ),
            (
                "All your rows are the same. [[0] * n] * n repeats one list; use np.zeros.",
                lambda truth, predicted, n: [solve(truth, predicted, n).sum(axis=0)] * n,
            ),
            (
                "You add row and column, or use the wrong stride. A flat index is truth * "
                "n_classes + predicted.",
                lambda truth, predicted, n: np.bincount(truth + predicted, minlength=n * n).reshape(
                    n, n
                ),
            ),
            (
                "You count each pair in both directions. The matrix is not symmetric.",
                lambda *args: solve(*args) + solve(*args).T,
            ),
        ],
    )


def mean_class_accuracy(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["confusion"], "non_negative_close", atol=1e-6)

    def make_confusion(n: int, max_count: int) -> Array:
        return rng.integers(1, max_count, (n, n)) + np.diag(rng.integers(0, 9 * max_count, n))

    def compute_recalls(confusion: Array) -> Array:
        return confusion.diagonal() / confusion.sum(axis=1)

    absent_note = "A class has no images, so its accuracy is 0 / 0. Leave it out of the mean."
    cases = [
        make_case(ORDINARY, [[8, 2], [1, 1]]),
        make_case(ORDINARY, [[5, 1, 0], [2, 2, 3], [0, 1, 19]]),
        make_case(ORDINARY, make_confusion(7, 9)),
        make_case(EDGE, [[3]]),
        make_case(EDGE, [[3, 1], [0, 0]], notes={"nan": absent_note, "error": absent_note}),
        make_case(
            EDGE,
            [[2, 0], [3, 0]],
            description="A class is never labelled correctly. It still counts.",
        ),
        make_case(EDGE, [[0, 2], [1, 0]]),
        make_case(EDGE, [[0, 0, 0], [1, 1, 1], [0, 0, 1]]),
        make_case(
            EDGE,
            [[10**9, 10**8], [1, 0]],
            description="One class is far smaller than the other. It counts as much.",
        ),
        make_case(REALISTIC, make_confusion(23, 300)),
        make_case(
            REALISTIC,
            make_confusion(37, 9) * (np.arange(37) % 9 > 0)[:, None],
            notes={"nan": absent_note},
        ),
    ]
    return Plan(
        cases,
        [
            (
                "This is overall accuracy, in which a large class outweighs a small one. Find "
                "each class's own accuracy first, then average those.",
                lambda confusion: confusion.trace() / confusion.sum(),
            ),
            (
                "You divide by column sums, which count the images that were given each label. "
                "Divide by row sums, which count the images whose true label is each class.",
                lambda confusion: solve(confusion.T),
            ),
            (
                "This is a percentage. Return a fraction from 0 to 1.",
                lambda confusion: 100 * solve(confusion),
            ),
            (
                "A class without images counts in your mean, as 0 or as 1. Leave it out.",
                lambda confusion: np.nan_to_num(compute_recalls(confusion)).mean(),
                lambda confusion: np.nan_to_num(compute_recalls(confusion), nan=1).mean(),
            ),
            (
                "You leave out a class that has images but no right answers. Its accuracy is 0.",
                lambda confusion: compute_recalls(confusion)[compute_recalls(confusion) > 0].mean(),
                lambda confusion: np.nanmean(compute_recalls(confusion)[confusion.sum(axis=0) > 0]),
            ),
            (
                "You average the counts on the diagonal. Divide each by the size of its class.",
                lambda confusion: confusion.diagonal().mean(),
            ),
            ("These are the per-class accuracies. Return their mean.", compute_recalls),
            (
                "You add up the per-class accuracies. Return their mean.",
                lambda confusion: np.nansum(compute_recalls(confusion)),
            ),
            (
                "You divide each diagonal count by the total. Divide it by its own row's sum.",
                lambda confusion: confusion.diagonal().mean() / confusion.sum(),
            ),
            (
                "You round the result. Return it in full.",
                *(
                    lambda confusion, digits=digits: round(solve(confusion), digits)
                    for digits in (2, 3, 4)
                ),
            ),
        ],
    )
