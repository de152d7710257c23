"""Table 1 of Forslund, Cronvall and Roll (2010), on other images, since theirs are private."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from typing import NamedTuple

from scenewords.runtime import ImplementationLike
from scenewords.utils.parallel import map_distributed
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.evaluation.splits import plan_splits
from scenewords.vision.pipeline.experiment import Result, run_splits
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.pipeline.recipes import INFRARED, REALTIME
from scenewords.vision.studies.markdown import MarkdownReport, format_header, format_row
from scenewords.vision.studies.nested_cv import (
    NestedSelection,
    format_accuracy,
    select_in_nested_folds,
)

FOLD_COUNT = 4
type Cell = tuple[str, str]  # The names of a method and of a classifier.
CLASSIFIERS = {"SVM": "nu-svm", "kNN": "knn"}
# The paper reports each method's best result without its settings. These settings are fixed.
BASE_SETTINGS = {"vocabulary": "kmeans", "shrink": 1, "step": 5, "words": 100, "nu": "auto"}
# Four cells of 2, 4, 6 and 8 pixels span the paper's radii of 4, 8, 12 and 16.
FOUR_SCALES = {"size": 2, "scales": 4, "step": 8, "words": 400}
# A car's camera always has sky above and road below. A wide kernel suits few images.
BANDS = {"bands": 3, "gamma": 0.1}
LARGE_IMAGES = {"max_side": 640, "size": 4, "step": 12}


class Method(NamedTuple):
    settings: Mapping[str, object]  # Changes to the recipe "realtime".
    paper: Mapping[str, float]  # The accuracy that the paper reports, by classifier.
    classifiers: Mapping[str, str] = CLASSIFIERS


def _define_method(descriptor: str, *paper_accuracies: float, **changes: object) -> Method:
    """Return a method. `paper_accuracies` are in the order of `CLASSIFIERS`."""
    settings = BASE_SETTINGS | {"descriptor": descriptor} | changes
    return Method(settings, dict(zip(CLASSIFIERS, paper_accuracies, strict=False)))


METHODS = {
    "EDH": _define_method("edges", 0.882, 0.905, encoding="none"),
    "IM": _define_method("moments", 0.810, 0.720, encoding="none"),
    "GP-Raw": _define_method("gp-raw", 0.928, 0.943),
    "GP-DC": _define_method("gp-dc", 0.963, 0.967),
    "GP-PL": _define_method("gp-pl", 0.929, 0.960),
    "GP-PS": _define_method("gp-ps", 0.963, 0.967),
    "GP-HGM": _define_method("gp-hgm", 0.954, 0.960),
    "S-SIFT": _define_method("sparse-sift", 0.891, 0.832),
    "D-SIFT": _define_method("sift", 0.963, 0.970, **FOUR_SCALES),
    "RTV": Method({}, {"SVM": 0.927}),
}
RECIPE_METHOD = "Recipe infrared"
EXTRA_METHODS = {  # Variants that the paper does not have.
    "GP-Raw, bands": _define_method("gp-raw", **BANDS),
    "GP-DC, bands": _define_method("gp-dc", **BANDS),
    "D-SIFT, bands": _define_method("sift", **(FOUR_SCALES | BANDS)),
    "D-SIFT, bands, large": _define_method("sift", **(FOUR_SCALES | BANDS | LARGE_IMAGES)),
    RECIPE_METHOD: Method(asdict(INFRARED), {}, CLASSIFIERS | {"SVM": INFRARED.classifier}),
}
# Labels chose RTV's words and the recipe's settings, which would inflate their inner accuracies.
SUPERVISED_METHODS = ("RTV", RECIPE_METHOD)


def create_pipelines(
    methods: Mapping[str, Method], impl: ImplementationLike, **changes: object
) -> dict[Cell, Pipeline]:
    """Return each cell's pipeline. A method's classifiers share its features through the cache."""
    pipelines = {}
    for name, method in methods.items():
        for column, classifier in method.classifiers.items():
            params = REALTIME.with_changes({**method.settings, "classifier": classifier, **changes})
            pipelines[name, column] = Pipeline(params, impl, cache=True)
    return pipelines


@dataclass(frozen=True, repr=False)
class MethodComparison(MarkdownReport):
    """The results of several methods under both classifiers, on the same folds of one data set."""

    dataset: Dataset
    cells: dict[Cell, Result]

    @classmethod
    def from_pipelines(
        cls, dataset: Dataset, pipelines: Mapping[Cell, Pipeline], seed: int = 0
    ) -> MethodComparison:
        plan = plan_splits(dataset, FOLD_COUNT, seed)
        results = map_distributed(
            lambda pipeline: run_splits("realtime", pipeline, dataset, plan),
            list(pipelines.values()),
            f"the table on {dataset.name}",
        )
        return cls(dataset, dict(zip(pipelines, results, strict=True)))

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(name for name, _ in self.cells))

    def best(self) -> NestedSelection:
        """Return the accuracy of selecting a cell by nested cross-validation."""
        candidates = {
            f"{name} with {column}": result
            for (name, column), result in self.cells.items()
            if name not in SUPERVISED_METHODS
        }
        return select_in_nested_folds(candidates)

    def format_lines(self) -> Iterator[str]:
        yield from format_header("Method", "Paper, SVM", "Paper, kNN", "Here, SVM", "Here, kNN")
        for name in self.methods:
            paper = (METHODS | EXTRA_METHODS)[name].paper
            reported = [f"{paper[column]:.1%}" if column in paper else "" for column in CLASSIFIERS]
            measured = [format_accuracy(self.cells[name, column]) for column in CLASSIFIERS]
            yield format_row(name, *reported, *measured)
        yield ""
        yield f"Here: {self.dataset.title}, with 95% intervals."
        yield "The paper's figures are on different data: its own 8,000 infrared images."


def reproduce(dataset: Dataset, impl: ImplementationLike, seed: int) -> list[str]:
    """Return the table, and the accuracy of its best method, as lines of Markdown."""
    pipelines = create_pipelines(METHODS | EXTRA_METHODS, impl, seed=seed)
    table = MethodComparison.from_pipelines(dataset, pipelines, seed)
    return [*table.format_lines(), *str(table.best()).splitlines()]
