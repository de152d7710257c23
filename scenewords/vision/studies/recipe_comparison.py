"""Compare recipes, from tiny images to learned descriptors, by accuracy, time and model size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from time import perf_counter
from typing import NamedTuple

import numpy as np

from scenewords.runtime import Implementation, ImplementationLike
from scenewords.utils.arrays import Array
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_sequentially
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.descriptors.dino.forward import run_network
from scenewords.vision.descriptors.dino.network import PATCH_SIZE, load_network
from scenewords.vision.descriptors.dino.weights import get_weights_path
from scenewords.vision.evaluation.folds import sample_balanced
from scenewords.vision.evaluation.metrics import compute_mcnemar_p_value
from scenewords.vision.evaluation.splits import SplitPlan, plan_splits
from scenewords.vision.pipeline.experiment import run_splits
from scenewords.vision.pipeline.model import Predictor
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.studies.markdown import MarkdownReport, format_header, format_row

PUBLISHED_ACCURACY = 0.6007  # The accuracy in McGill's write-up, on his own split of other images.
COMPARED_RECIPES: dict[str, tuple[str, dict[str, object]]] = {  # A recipe, and changes to it.
    "tiny images": ("tiny", {}),
    "classic": ("classic", {}),
    "soft assignment": ("classic", {"encoding": "soft"}),
    "χ² kernel": ("classic", {"encoding": "soft", "classifier": "chi2-svm"}),
    "pyramid": ("pyramid", {}),
    "VLAD": ("vlad", {}),
    "Fisher": ("fisher", {}),
}
DINO = "dino"  # The recipe that follows those, if its network can run.
REDUCED_DINO = "dino, reduced"
REDUCED_DINO_SIZE = 140
REDUCED_DINO_PER_CLASS = 10


class RecipeResult(NamedTuple):
    accuracy: float
    interval: tuple[float, float]
    seconds: float  # For training and testing.
    megabytes: float  # Of the model, with any pretrained weights.
    is_right: Array  # For each test image.
    recognise: Predictor


def create_pipelines(impl: ImplementationLike, seed: int = 0) -> dict[str, Pipeline]:
    """Return each recipe's pipeline. The cache is disabled, since it would distort the times."""
    return {
        name: Pipeline.from_recipe(recipe, changes | {"seed": seed}, impl, cache=False)
        for name, (recipe, changes) in COMPARED_RECIPES.items()
    }


def evaluate_pipeline(pipeline: Pipeline, dataset: Dataset, plan: SplitPlan) -> RecipeResult:
    start_time = perf_counter()
    result = run_splits("", pipeline, dataset, plan)
    weight_bytes = get_weights_path().stat().st_size if pipeline.params.descriptor == DINO else 0
    return RecipeResult(
        accuracy=result.accuracy,
        interval=result.interval,
        seconds=perf_counter() - start_time,
        megabytes=(result.model.n_bytes + weight_bytes) / 10**6,
        is_right=result.predicted == result.truth,
        recognise=result.model.recogniser(),
    )


def find_network_error(impl: ImplementationLike) -> str:
    """Return why the network cannot describe one patch, such as missing weights, or else ""."""
    pixels = np.zeros((PATCH_SIZE, PATCH_SIZE, 3), np.float32)
    try:
        run_network(Implementation.load(impl), load_network(), pixels)
    except ScenewordsError as error:
        return str(error)
    return ""


def reduce_training_rows(dataset: Dataset, plan: SplitPlan, seed: int) -> tuple[Dataset, SplitPlan]:
    """Keep `REDUCED_DINO_PER_CLASS` training images a class, and every test image.

    The others leave the data set too, since a run encodes all of its images.
    """
    count = REDUCED_DINO_PER_CLASS * len(dataset.classes)
    indices = sample_balanced(dataset.labels[plan.train_rows], count, seed)
    rows = np.concatenate([plan.train_rows[indices], plan.test_rows])
    train_rows, test_rows = np.split(np.arange(len(rows)), [len(indices)])
    reduced_plan = replace(plan, splits=[(train_rows, test_rows)], duplicates=rows[:0])
    return dataset.select_rows(rows), reduced_plan


@dataclass(frozen=True, repr=False)
class RecipeComparison(MarkdownReport):
    """The results of `COMPARED_RECIPES`, and then of the recipe "dino", on one split."""

    rungs: dict[str, RecipeResult]
    p_values: dict[str, float]  # Of McNemar's test between each recipe and the previous one.
    n_train: int
    n_test: int
    notes: Sequence[str] = ()  # On the split, such as the test images that were excluded.
    dino_note: str = ""  # Why that recipe is left out, or how it is reduced.

    @classmethod
    def from_dataset(
        cls,
        dataset: Dataset,
        impl: ImplementationLike,
        seed: int = 0,
        *,
        reduce_dino: bool = False,
        dino_error: str = "",
    ) -> RecipeComparison:
        """Train and test each recipe.

        With `reduce_dino`, "dino" gets fewer training images and smaller inputs. It is left out
        if its network cannot run, or if the caller gives a reason in `dino_error`.
        """
        plan = plan_splits(dataset, folds=None, seed=seed)
        jobs = {
            name: (pipeline, dataset, plan)
            for name, pipeline in create_pipelines(impl, seed).items()
        }
        dino_pipeline = Pipeline.from_recipe(DINO, {"seed": seed}, impl, cache=False)
        dino_note = ""
        if error := dino_error or find_network_error(impl):
            dino_note = f"{DINO} is left out. {error}"
        elif reduce_dino:
            reduced_dataset, reduced_plan = reduce_training_rows(dataset, plan, seed)
            reduced_pipeline = dino_pipeline.with_changes({"dino_size": REDUCED_DINO_SIZE})
            jobs[REDUCED_DINO] = (reduced_pipeline, reduced_dataset, reduced_plan)
            dino_note = (
                f"{DINO} is reduced to {len(reduced_plan.train_rows):,} training images, and to "
                f"dino_size={REDUCED_DINO_SIZE}."
            )
        else:
            jobs[DINO] = (dino_pipeline, dataset, plan)

        outputs = map_sequentially(
            lambda job: evaluate_pipeline(*job), list(jobs.values()), "recipes"
        )
        results = dict(zip(jobs, outputs, strict=True))
        y_true = dataset.labels[plan.test_rows]
        groups = dataset.groups[plan.test_rows]
        p_values = {
            name: compute_mcnemar_p_value(
                results[previous_name].is_right, results[name].is_right, y_true, groups
            )
            for previous_name, name in pairwise(results)
        }
        return cls(
            results, p_values, len(plan.train_rows), len(plan.test_rows), plan.notes, dino_note
        )

    def format_p_value(self, name: str) -> str:
        if name not in self.p_values:
            return ""
        return "< 0.001" if self.p_values[name] < 0.001 else f"{self.p_values[name]:.3f}"

    def format_lines(self) -> Iterator[str]:
        yield from format_header(
            "Recipe", "Accuracy", "95% interval", "p, against the previous", "Seconds", "Model, MB"
        )
        for name, result in self.rungs.items():
            low, high = result.interval
            yield format_row(
                name,
                f"{result.accuracy:.1%}",
                f"{low:.1%} to {high:.1%}",
                self.format_p_value(name),
                f"{result.seconds:.0f}",
                f"{result.megabytes:.2g}",
            )
        yield ""
        yield f"{self.n_train:,} training and {self.n_test:,} test images."
        yield from self.notes
        if self.dino_note:
            yield self.dino_note


def reproduce(dataset: Dataset, impl: ImplementationLike, seed: int) -> list[str]:
    """Return the comparison as lines of Markdown."""
    return list(RecipeComparison.from_dataset(dataset, impl, seed).format_lines())
