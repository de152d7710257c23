"""The tables of Lin and Gao (2014). One nearest-word search is reused for all J, sigma and T."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from scenewords.runtime import Implementation, ImplementationLike
from scenewords.utils.arrays import Arrays, Floats, Indices
from scenewords.utils.hashing import hash_code
from scenewords.utils.parallel import map_distributed
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.evaluation.metrics import evaluate_predictions
from scenewords.vision.evaluation.splits import plan_splits
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.descriptor import ImageDescriptors
from scenewords.vision.stages.distances import NEAREST_CENTRES
from scenewords.vision.stages.encoding.histograms import SOFT_HISTOGRAM
from scenewords.vision.stages.word_index import find_nearest_words
from scenewords.vision.studies.markdown import MarkdownReport, format_header, format_row

FOLD_COUNT = 4
SIZES = (10_000, 15_000, 20_000)  # Of the vocabulary.
J_VALUES = (1, 3, 5)
MAX_J = max(J_VALUES)
SIGMA2_VALUES = (5000, 50_000)
FILTERS = ("literal", "pooled")
RETAINED_FRACTIONS = (0.01, 0.03, 0.1, 0.3, 0.6, 1)
PAPER_CLASSIFIER_SETTINGS = {
    "floor": 1,
    "unbiased": False,
}  # Closer to the paper's classifier than the recipe.
# The paper's Tables 1 and 2: overall accuracy on Oxford by (sigma squared, J), for each of SIZES.
PAPER_ACCURACIES = {
    (5000, 1): (0.8142, 0.8646, 0.8688),
    (5000, 3): (0.8408, 0.8884, 0.8989),
    (5000, 5): (0.8496, 0.9007, 0.9184),
    (50_000, 1): (0.8142, 0.8646, 0.8688),
    (50_000, 3): (0.6241, 0.8391, 0.8461),
    (50_000, 5): (0.3169, 0.4074, 0.5405),
}


@dataclass(frozen=True, eq=False, repr=False)
class FoldAssignments:
    """A vocabulary of the `train` images, and the nearest words of every image's descriptors.

    No `image_size` is fitted, so the rows of `nearest` match the keypoints that `sparse_sift` finds
    in the same image. The lessons' figures depend on that.
    """

    train: Indices
    test: Indices
    words: Floats
    nearest: list[tuple[Indices, Floats]]  # Word indices and squared distances, for each image.
    impl: Implementation

    def histograms(self, J: int = 5, sigma2: float = 5000) -> Floats:
        """Return the soft histograms, of shape (n_images, n_words). `J` is at most 5."""
        n_words = len(self.words)
        histograms = [
            self.impl.call_for_array(
                SOFT_HISTOGRAM, indices[:, :J], distances[:, :J], n_words, sigma2, shape=(n_words,)
            )
            for indices, distances in self.nearest
        ]
        return np.array(histograms, np.float32)


def fit_fold_vocabularies(pipeline: Pipeline, dataset: Dataset) -> list[Arrays]:
    """Return the vocabulary of each fold's training images."""
    splits = plan_splits(dataset, FOLD_COUNT, pipeline.params.seed).splits
    subsets = [train_rows for train_rows, _ in splits]
    return pipeline.fit_vocabularies(dataset.image_sources, dataset.labels, dataset.groups, subsets)


def assign_nearest_words(
    pipeline: Pipeline, dataset: Dataset, vocabularies: list[Arrays]
) -> list[FoldAssignments]:
    """Find every descriptor's `MAX_J` nearest words in each fold's vocabulary."""
    impl = pipeline.impl

    def match_descriptors(image: ImageDescriptors, _: int) -> Floats:
        """Return (n_descriptors, n_folds, 2, MAX_J): word indices, then squared distances."""
        matches = [
            find_nearest_words(impl, arrays, image.descriptors, arrays["words"], MAX_J)
            for arrays in vocabularies
        ]
        return np.array(matches, np.float32).transpose(2, 0, 1, 3)

    key = [
        vocabularies,
        hash_code(__name__, recursive=False),
        hash_code(find_nearest_words.__module__),
        impl.hash_modules([NEAREST_CENTRES.partition(".")[0]]),
    ]
    matches_by_image = pipeline.reduce_descriptors(dataset.image_sources, match_descriptors, key)

    folds = []
    splits = plan_splits(dataset, FOLD_COUNT, pipeline.params.seed).splits
    for index, (train_rows, test_rows) in enumerate(splits):
        nearest = [
            (matches[:, index, 0].astype(int), matches[:, index, 1]) for matches in matches_by_image
        ]
        words = vocabularies[index]["words"]
        folds.append(FoldAssignments(train_rows, test_rows, words, nearest, impl))
    return folds


class Accuracy(NamedTuple):
    overall: float  # The paper calls this precision.
    by_class: float  # The mean over classes.

    def __str__(self) -> str:
        return f"{self.overall:.1%} ({self.by_class:.1%})"


@dataclass(frozen=True, repr=False)
class LandmarkTables(MarkdownReport):
    """Cross-validated accuracies of the Gaussian scene model.

    Attributes
    ----------
    soft : mapping
        By (sigma squared, J, vocabulary size), without the variance filter.
    filtered : mapping
        By (filter, fraction of words retained, vocabulary size), with J = 5.
    """

    dataset: Dataset
    sizes: Sequence[int]
    soft: Mapping[tuple[int, int, int], Accuracy]
    filtered: Mapping[tuple[str, float, int], Accuracy]

    @classmethod
    def from_dataset(
        cls, dataset: Dataset, pipeline: Pipeline, sizes: Sequence[int] = SIZES
    ) -> LandmarkTables:
        def create_pipeline(**changes: object) -> Pipeline:
            params = pipeline.params.with_changes(PAPER_CLASSIFIER_SETTINGS | changes)
            return Pipeline(params, pipeline.impl, cache=True)

        def evaluate_size(size: int) -> LandmarkTables:
            sized_pipeline = create_pipeline(words=size)
            vocabularies = fit_fold_vocabularies(sized_pipeline, dataset)
            folds = assign_nearest_words(sized_pipeline, dataset, vocabularies)
            soft = {}
            for sigma2, j in product(SIGMA2_VALUES, J_VALUES):
                features = [fold.histograms(j, sigma2) for fold in folds]
                soft[sigma2, j, size] = _cross_validate(
                    sized_pipeline, size, folds, features, dataset
                )
            filtered = {}
            features = [fold.histograms() for fold in folds]
            for filter_name, fraction in product(FILTERS, RETAINED_FRACTIONS):
                retained_count = max(1, round(fraction * size))
                filtered[filter_name, fraction, size] = _cross_validate(
                    create_pipeline(filter=filter_name), retained_count, folds, features, dataset
                )
            return cls(dataset, [size], soft, filtered)

        tables = map_distributed(evaluate_size, list(sizes), f"the tables on {dataset.name}")
        soft = {key: value for table in tables for key, value in table.soft.items()}
        filtered = {key: value for table in tables for key, value in table.filtered.items()}
        return cls(dataset, sizes, soft, filtered)

    def format_lines(self) -> Iterator[str]:
        size_titles = [f"{size:,}" for size in self.sizes]
        paper_titles = [f"{size:,}" for size in SIZES]
        paper_titles[0] = f"Paper: {paper_titles[0]}"
        yield from format_header("σ²", "J", *size_titles, *paper_titles)
        for (sigma2, j), paper_accuracies in PAPER_ACCURACIES.items():
            measured = [str(self.soft[sigma2, j, size]) for size in self.sizes]
            reported = [f"{accuracy:.1%}" for accuracy in paper_accuracies]
            yield format_row(f"{sigma2:,}", str(j), *measured, *reported)
        yield ""
        fraction_titles = [f"T = {fraction:.0%}" for fraction in RETAINED_FRACTIONS]
        yield from format_header("Filter", "Words", *fraction_titles)
        for filter_name, size in product(FILTERS, self.sizes):
            measured = [
                str(self.filtered[filter_name, fraction, size]) for fraction in RETAINED_FRACTIONS
            ]
            yield format_row(filter_name, f"{size:,}", *measured)
        yield ""
        yield f"Here: {self.dataset.title}. Overall accuracy (and the mean over classes)."
        yield "The paper's figures are overall accuracy on Oxford Buildings, by an unstated split."


def reproduce(dataset: Dataset, impl: ImplementationLike, seed: int) -> list[str]:
    """Return the tables as lines of Markdown."""
    pipeline = Pipeline.from_recipe("landmarks", {"seed": seed}, impl, cache=True)
    return list(LandmarkTables.from_dataset(dataset, pipeline).format_lines())


def _cross_validate(
    pipeline: Pipeline,
    retained_count: int,
    folds: list[FoldAssignments],
    features_by_fold: list[Floats],
    dataset: Dataset,
) -> Accuracy:
    """Return the classifier's accuracy when it retains `retained_count` words for each class."""
    classifier = pipeline.classifier
    predictions = []
    for fold, features in zip(folds, features_by_fold, strict=True):
        arrays = classifier.fit(features[fold.train], dataset.labels[fold.train], retained_count)
        predictions.append(classifier.apply(arrays, features[fold.test]))
    y_pred = np.concatenate(predictions)
    y_true = np.concatenate([dataset.labels[fold.test] for fold in folds])
    _, by_class = evaluate_predictions(pipeline.impl, y_true, y_pred, len(dataset.classes))
    return Accuracy(float(np.mean(y_pred == y_true)), by_class)
