"""Cases for tf_idf_similarities."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from authoring.plans import (
    MANY_ROWS_DESCRIPTION,
    Plan,
    Solver,
    create_case_factory,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, describe_tiled_array
from scenewords.utils.arrays import Array


def tf_idf_similarities(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["train", "test"], "close", atol=1e-5)

    def make_sparse_histograms(n: int, d: int) -> Array:
        """Return rows of which none is empty, in which every word occurs, but not in every row."""
        is_used = (rng.random((n, d)) < 0.5) & (np.arange(n)[:, None] != (np.arange(d) + 1) % n)
        is_used |= np.arange(n)[:, None] == np.arange(d) % n
        return (rng.uniform(0.1, 1, (n, d)) * is_used).round(2)

    def make_variant(compute_weights: Solver, order: Any = 2, weight_test: bool = True) -> Solver:
        def compute_similarities(train: Array, test: Array) -> Array:
            weights = compute_weights(len(train), np.count_nonzero(train, axis=0), train, test)
            a = test * weights if weight_test else test
            b = train * weights
            if order:
                a, b = (
                    rows / np.linalg.norm(rows, order, axis=1, keepdims=True) for rows in (a, b)
                )
            return a @ b.T

        return compute_similarities

    def compute_idf(n: int, df: Array, *_: Array) -> Array:
        return np.log(n / df)

    def compute_separate_idf(rows: Array) -> Array:
        return compute_idf(len(rows), np.count_nonzero(rows, axis=0).clip(1))

    unseen_notes = dict.fromkeys(
        ["nan", "wrong_value"], "A word that no training image has weighs 0."
    )
    zero_notes = dict.fromkeys(
        ["nan", "wrong_value"],
        "A weighted histogram is all zero here. Its similarity to everything is 0.",
    )
    small_notes = {"wrong_value": "These values are small, as real ones are. Any above 0 counts."}
    large_args = (
        describe_tiled_array(n, (sample_uint8(rng, 0, 9, rows, 9973) // 6).clip(0, 1))
        for n, rows in [(199, 5), (197, 3)]
    )
    cases = [
        make_case(ORDINARY, [[9.0, 1, 0], [1, 0, 1], [3, 3, 0]], [[9.0, 3, 4], [0, 1, 0]]),
        make_case(ORDINARY, make_sparse_histograms(7, 13), make_sparse_histograms(3, 13)),
        make_case(
            ORDINARY,
            make_sparse_histograms(11, 37).astype(np.float32),
            make_sparse_histograms(11, 37).astype(np.float32),
        ),
        make_case(EDGE, [[1.0, 0, 0], [0, 2, 0]], [[3.0, 4, 5]], notes=unseen_notes),
        make_case(EDGE, [[1.0, 0], [4, 2]], [[0.0, 0], [1, 1]], notes=zero_notes),
        make_case(EDGE, [[1.0, 0], [4, 2]], [[3.0, 0]], notes=zero_notes),
        make_case(
            EDGE,
            make_sparse_histograms(5, 9) * 1e-5,
            make_sparse_histograms(2, 9) * 1e-5,
            notes=small_notes,
        ),
        make_case(
            EDGE, [[1e-6, 0, 1], [0, 1e-6, 1], [1e-6, 1e-6, 1]], [[1e-6, 0, 1]], notes=small_notes
        ),
        make_case(
            REALISTIC,
            make_sparse_histograms(3, 5),
            make_sparse_histograms(211, 5),
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(REALISTIC, *large_args, row_stride=47),
    ]
    return Plan(
        cases,
        [
            (
                "You compare the unweighted histograms. Weight the words first.",
                make_variant(lambda *_: 1),
            ),
            ("The logarithm is missing from the weights.", make_variant(lambda n, df, *_: n / df)),
            (
                "These are scikit-learn's weights, or some with 1 added. Use log(n / df).",
                make_variant(lambda n, df, *_: np.log((1 + n) / (1 + df)) + 1),
                make_variant(lambda n, df, *_: np.log(n / df) + 1),
                make_variant(lambda n, df, *_: np.log(n / (1 + df))),
                make_variant(lambda n, df, *_: np.log((1 + n) / (1 + df))),
            ),
            (
                "df counts the images that have a word. You add up its values.",
                make_variant(lambda n, df, train, test: np.log(n / train.sum(axis=0))),
            ),
            (
                "The test images affect your weights. Only the training images may.",
                make_variant(
                    lambda n, df, train, test: compute_idf(
                        n + len(test), df + (test > 0).sum(axis=0)
                    )
                ),
            ),
            (
                "The test images have weights of their own. Give both sets the training weights.",
                lambda a, b: (
                    1
                    - np.nan_to_num(
                        cdist(b * compute_separate_idf(b), a * compute_separate_idf(a), "cosine"),
                        nan=1,
                    )
                ),
            ),
            ("The test images must be weighted too.", make_variant(compute_idf, weight_test=False)),
            (
                "A cosine divides by the Euclidean norms of both weighted histograms.",
                make_variant(compute_idf, None),
                make_variant(compute_idf, 1),
                lambda a, b: make_variant(compute_idf, None)(
                    *(x / np.linalg.norm(x, axis=1, keepdims=True) for x in (a, b))
                ),
            ),
            ("Give a row for each test image.", lambda *args: solve(*args).T),
            ("These are distances. Return the cosines.", lambda *args: 1 - solve(*args)),
            (
                "n is the number of training images, not of words or of test images.",
                make_variant(lambda n, df, train, test: np.log(train.shape[1] / df)),
                make_variant(lambda n, df, train, test: np.log(len(test) / df)),
            ),
            (
                "Your weights come from the test images. Count df in the training images.",
                make_variant(lambda n, df, train, test: compute_separate_idf(test)),
            ),
            (
                "The weights are applied twice, or once in the product. Multiply each histogram by"
                " them once.",
                make_variant(lambda n, df, *_: np.log(n / df) ** 2),
                make_variant(lambda n, df, *_: np.log(n / df) ** 0.5),
            ),
            (
                "The weight is log(n / df). You divide with //, or outside the logarithm.",
                make_variant(lambda n, df, *_: np.log(n // df)),
                make_variant(lambda n, df, *_: np.log(n) / df),
            ),
            (
                "A word that no training image has gets a weight, as if df were 1. Its weight is "
                "0.",
                lambda *args: np.nan_to_num(
                    make_variant(lambda n, df, *_: np.log(n / df.clip(1)))(*args)
                ),
            ),
            (
                "You replace the histograms' values by 0 or 1. That is only for counting df.",
                lambda a, b: solve(np.sign(a), np.sign(b)),
            ),
        ],
    )
