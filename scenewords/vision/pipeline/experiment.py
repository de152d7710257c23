"""Train a recipe on the training rows of each split, and evaluate it on the test rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from os import PathLike
from typing import NamedTuple

import numpy as np

from scenewords.runtime import ImplementationLike
from scenewords.utils.arrays import Floats, Indices
from scenewords.utils.hashing import hash_code
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.datasets.registry import load_dataset, load_default_dataset
from scenewords.vision.evaluation.metrics import compute_confidence_interval, evaluate_predictions
from scenewords.vision.evaluation.splits import SplitPlan, plan_splits
from scenewords.vision.pipeline.auto_params import increase_sample_count, reduce_vocabulary_size
from scenewords.vision.pipeline.colour_tuning import has_auto_colour_weight, tune_colour_weights
from scenewords.vision.pipeline.model import Model
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.pipeline.recipes import get_recipe
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix
from scenewords.vision.stages.vocabulary.base import TooFewDescriptorsError


class FittedFold(NamedTuple):
    """A model, and the scaled features of every image of the data set under that model."""

    model: Model
    features: LazyFeatureMatrix


@dataclass(frozen=True, eq=False)
class Result:
    """The outcome of a run. `predicted` and `decision_scores` follow ``plan.test_rows``."""

    recipe: str
    accuracy: float
    interval: tuple[float, float]
    model: Model
    dataset: Dataset = field(repr=False)
    pipeline: Pipeline = field(repr=False)
    plan: SplitPlan = field(repr=False)
    predicted: Indices = field(repr=False)
    decision_scores: Floats = field(repr=False)
    confusion: Indices = field(repr=False)
    folds: list[FittedFold] = field(repr=False)  # One for each split.
    is_colour_weight_tuned: bool = field(default=False, repr=False)

    @property
    def truth(self) -> Indices:
        """The true label of each test image."""
        return self.dataset.labels[self.plan.test_rows]

    @property
    def notes(self) -> list[str]:
        return [*self.dataset.notes, *self.plan.notes]

    @property
    def chosen(self) -> dict[str, float]:
        """The tuned value of each hyperparameter that was set to "auto"."""
        names = [name for name, value in self.pipeline.get_settings().items() if value == "auto"]
        chosen = {name: self.model.classifier[name].item() for name in names}
        if self.is_colour_weight_tuned:
            chosen["colour_weight"] = self.model.params.colour_weight
        return chosen


def run(
    recipe: str = "classic",
    data: str | PathLike[str] | Dataset | None = None,
    *,
    impl: ImplementationLike = None,
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
    folds: int | None = None,
    cache: bool = True,
    log: Callable[[str], object] = lambda line: None,
) -> Result:
    """Train and test a recipe.

    Parameters
    ----------
    recipe : str
        "classic", "tiny", "realtime", "infrared", "landmarks", "pyramid", "vlad", "fisher" or
        "dino".
    data : str, path or Dataset, optional
        A data set's name, or a directory with a subdirectory for each class. The default is the
        recipe's real data set if that is on disk, else a synthetic one.
    impl : str or path, optional
        "solutions", "starter" or a directory of their modules.
    settings : dict, optional
        Overrides of the recipe's settings, such as ``{"words": 400}``.
    seed : int, optional
        Short for the setting "seed".
    folds : int, optional
        Cross-validate over all images in this many folds; then train the model on all images.
    cache : bool
        Read and write each stage's output in the disk cache.
    log : callable
        Called with each line of text about the data.
    """
    user_settings = dict(settings or {})
    if seed is not None:
        user_settings["seed"] = seed
    pipeline = Pipeline.from_recipe(recipe, user_settings, impl, cache)
    with pipeline.timer.measure("images"):
        if data:
            dataset = load_dataset(data, cache=cache)
        else:
            dataset = load_default_dataset(*get_recipe(recipe).default_datasets)
        plan = plan_splits(dataset, folds, pipeline.params.seed)
    for line in [dataset.format_summary(), plan.summary, *dataset.notes, *plan.notes]:
        log(line)

    def run_with_adjustments(adjustments: Mapping[str, int]) -> Result:
        notes = [
            f"The data set is small, so the setting {name} was changed to {value:,}."
            for name, value in adjustments.items()
        ]
        result = run_splits(
            recipe,
            pipeline.with_changes(adjustments),
            dataset,
            replace(plan, notes=plan.notes + notes),
            refit=bool(folds),
        )
        for line in notes:
            log(line)
        return result

    min_train_count = min(len(train_rows) for train_rows, _ in plan.splits)
    adjustments = increase_sample_count(pipeline, min_train_count, user_settings)
    try:
        return run_with_adjustments(adjustments)
    except TooFewDescriptorsError as error:
        return run_with_adjustments(adjustments | reduce_vocabulary_size(error, user_settings))


def run_splits(
    recipe: str, pipeline: Pipeline, dataset: Dataset, plan: SplitPlan, refit: bool = False
) -> Result:
    """Train and test on each split of `plan`.

    The result's model is that of the last split or, if `refit`, one trained on all training rows.
    """
    pipeline = pipeline.fit_image_size(dataset.get_image_sources(plan.train_rows))
    subsets = [train_rows for train_rows, _ in plan.splits]
    if refit:
        subsets.append(plan.train_rows)
    folds = fit_folds(pipeline, dataset, subsets)
    tested_folds = folds[: len(plan.splits)]
    with pipeline.timer.measure("classifier"):
        y_pred, decision_scores = _predict_test_rows(pipeline, tested_folds, plan)

    with pipeline.timer.measure("evaluation"):
        y_true = dataset.labels[plan.test_rows]
        groups = dataset.groups[plan.test_rows]
        confusion, accuracy = evaluate_predictions(
            pipeline.impl, y_true, y_pred, len(dataset.classes)
        )
        interval = compute_confidence_interval(accuracy, y_true, y_pred, groups)
    return Result(
        recipe=recipe,
        accuracy=accuracy,
        interval=interval,
        model=folds[-1].model,
        dataset=dataset,
        pipeline=pipeline.with_changes(asdict(folds[-1].model.params)),
        plan=plan,
        predicted=y_pred,
        decision_scores=decision_scores,
        confusion=confusion,
        folds=tested_folds,
        is_colour_weight_tuned=has_auto_colour_weight(pipeline),
    )


def fit_folds(pipeline: Pipeline, dataset: Dataset, subsets: Sequence[Indices]) -> list[FittedFold]:
    """Train a model on each subset of rows.

    The models share the passes over the images and the `image_size`, and nothing else.
    """
    train_rows = np.unique(np.concatenate(subsets))
    pipeline = pipeline.fit_image_size(dataset.get_image_sources(train_rows))
    if not has_auto_colour_weight(pipeline):
        return _fit_subsets(pipeline, dataset, train_rows, subsets)

    weights = tune_colour_weights(
        pipeline, dataset.image_sources, dataset.labels, dataset.groups, subsets
    )
    folds: dict[int, FittedFold] = {}
    for weight in dict.fromkeys(weights):
        indices = [index for index in range(len(subsets)) if weights[index] == weight]
        weighted = pipeline.with_changes({"colour_weight": weight})
        fitted = _fit_subsets(weighted, dataset, train_rows, [subsets[index] for index in indices])
        folds.update(zip(indices, fitted, strict=True))
    return [folds[index] for index in range(len(subsets))]


def _fit_subsets(
    pipeline: Pipeline, dataset: Dataset, train_rows: Indices, subsets: Sequence[Indices]
) -> list[FittedFold]:
    """Train a model on each subset of `train_rows`, all with the same descriptor stage."""
    train_sources = dataset.get_image_sources(train_rows)
    vocabularies = pipeline.fit_vocabularies(
        train_sources,
        dataset.labels[train_rows],
        dataset.groups[train_rows],
        subsets=[train_rows.searchsorted(rows) for rows in subsets],
    )
    matrices = pipeline.create_feature_matrices(vocabularies, dataset.image_sources)

    folds = []
    for rows, vocabulary, unscaled in zip(subsets, vocabularies, matrices, strict=True):
        scaling = pipeline.scaling.fit(unscaled.take(rows))
        features = unscaled.map(partial(pipeline.scaling.apply, scaling))
        feature_key = [
            pipeline.get_encoding_key([vocabulary], dataset.get_image_sources(rows)),
            pipeline.scaling.get_cache_key(),
            hash_code(__name__, recursive=False),  # This function scales and selects the rows.
        ]
        classifier = pipeline.fit_classifier(
            features.take(rows), dataset.labels[rows], dataset.groups[rows], feature_key
        )
        model = Model(
            pipeline.params, dataset.classes, vocabulary, scaling, classifier, pipeline.impl
        )
        folds.append(FittedFold(model, features))
    return folds


def _predict_test_rows(
    pipeline: Pipeline, folds: Sequence[FittedFold], plan: SplitPlan
) -> tuple[Indices, Floats]:
    """Return the predicted labels and the decision scores of ``plan.test_rows``."""
    classifier = pipeline.classifier
    label_batches = []
    score_batches = []
    for fold, (_, test_rows) in zip(folds, plan.splits, strict=True):
        arrays = fold.model.classifier
        for features in fold.features.take(test_rows).iterate_batches():
            scores = classifier.decision_function(arrays, features)
            score_batches.append(scores)
            label_batches.append(classifier.predict_from_scores(scores, arrays, features))
    return np.concatenate(label_batches), np.concatenate(score_batches)
