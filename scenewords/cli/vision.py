"""The commands that work on images: run, predict, reproduce and data."""

import sys
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from scenewords.cli.console import SCHEDULER_OPTION, add_command, log_message
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import escape_control_characters
lazy from scenewords.course.loading import find_course
lazy from scenewords.utils.distributed import connect_to_cluster
lazy from scenewords.utils.storage import get_data_directory, require_writable
lazy from scenewords.vision.datasets.download import fetch_dataset
lazy from scenewords.vision.datasets.registry import DATASETS, load_dataset
lazy from scenewords.vision.datasets.weights_download import fetch_weights
lazy from scenewords.vision.descriptors.dino import weights
lazy from scenewords.vision.pipeline import experiment
lazy from scenewords.vision.pipeline.dataset_validation import DatasetValidation
lazy from scenewords.vision.pipeline.model import Model
lazy from scenewords.vision.pipeline.prediction import PathPredictor
lazy from scenewords.vision.report.labelled_video import LabelledVideo
lazy from scenewords.vision.report.outputs import RUNS_DIRECTORY, require_run_directory, save_run

IMPL_OPTION = {
    "metavar": "solutions|starter|FOLDER",
    "help": "whose algorithms to use (default: solutions if present, else starter)",
}
SMALL_TEST_COUNT = 100  # With fewer, the 95% interval can be over 20 percentage points wide.


class Study(NamedTuple):
    module: str  # In scenewords.vision.studies.
    real_datasets: tuple[str, ...]
    synthetic_dataset: str


STUDIES = {
    "infrared": Study("infrared", ("thermal-drives", "roads"), "night-sample"),
    "landmarks": Study("landmarks", ("poznan", "oxford"), "landmark-sample"),
    "ladder": Study("recipe_comparison", ("scenes15",), "sample"),
}


def add_commands(commands: Any) -> None:
    add_argument = add_command(commands, "run", run_recipe)
    add_argument(
        "recipe",
        nargs="?",
        default="classic",
        metavar="RECIPE",
        help="classic, tiny, realtime, infrared, landmarks, pyramid, vlad, fisher or dino",
    )
    add_argument(
        "--data",
        metavar="NAME|FOLDER",
        help="a data set, or a directory with a subdirectory for each class "
        "(default: the recipe's real set if it is on disk, else a synthetic one)",
    )
    add_argument("--impl", **IMPL_OPTION)
    add_argument(
        "--set",
        dest="assignments",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting, as in words=400; repeatable",
    )
    add_argument("--seed", type=int, metavar="N", help="the random seed (default: 0)")
    add_argument("--folds", type=int, metavar="N", help="cross-validate in N folds")
    add_argument("--no-cache", dest="cache", action="store_false", help="recompute everything")
    add_argument("--no-report", dest="report", action="store_false", help="skip report.html")
    add_argument(
        "--out",
        dest="output_directory",
        type=Path,
        metavar="FOLDER",
        help="where to write (default: a new runs/ directory)",
    )
    add_argument("--scheduler", **SCHEDULER_OPTION)

    add_argument = add_command(commands, "predict", predict_paths)
    add_argument("model_path", type=Path, metavar="MODEL", help="the model.npz of a run")
    add_argument("paths", type=Path, nargs="+", metavar="IMAGE|FOLDER|VIDEO", help="what to label")
    add_argument(
        "--smooth",
        type=float,
        metavar="FRAMES",
        help="the half-life of the smoothing over time; 0 for none "
        "(default: half a second for a video, and the model's half_life for a directory)",
    )
    add_argument(
        "--video",
        dest="video_path",
        type=Path,
        metavar="OUT.mp4",
        help="also write one clip as a video, with its labels drawn on it",
    )
    add_argument(
        "--frame-rate",
        type=float,
        metavar="FPS",
        help="the frames a second of --video, if the clip is image files (default: 10)",
    )
    add_argument("--impl", **IMPL_OPTION)

    add_argument = add_command(commands, "reproduce", reproduce_study)
    add_argument("paper", choices=list(STUDIES), metavar="PAPER", help=" or ".join(STUDIES))
    add_argument(
        "--data",
        dest="dataset_names",
        action="append",
        metavar="NAME|FOLDER",
        help="repeatable (default: the paper's real sets that are on disk, else a synthetic one)",
    )
    add_argument("--impl", **IMPL_OPTION)
    add_argument("--seed", type=int, default=0, metavar="N", help="the random seed (default: 0)")
    add_argument("--scheduler", **SCHEDULER_OPTION)

    data = commands.add_parser("data", help="List and download data sets and weights.")
    data.set_defaults(command=list_datasets)
    data_commands = data.add_subparsers(title="commands", metavar="COMMAND")
    add_command(data_commands, "list", list_datasets)
    add_argument = add_command(data_commands, "check", check_dataset)
    add_argument("directory", metavar="FOLDER", help="one with a subdirectory for each class")
    add_argument = add_command(data_commands, "fetch", download_dataset)
    add_argument("name", metavar="NAME", help="a name from `scenewords data list`")
    add_argument(
        "--from",
        dest="archives",
        type=Path,
        action="append",
        default=[],
        metavar="ARCHIVE",
        help="use a zip, tar, directory or file of weights that you have; repeatable",
    )


def run_recipe(
    recipe: str,
    assignments: list[str],
    report: bool,
    output_directory: Path | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Train and test a recipe, and write a report, a model and the results."""
    if output_directory and output_directory.is_file():
        raise ScenewordsError(f"--out needs a directory, and {output_directory} is a file.")
    require_writable(output_directory or RUNS_DIRECTORY)
    if output_directory:
        require_run_directory(output_directory)
    settings = dict(map(_parse_setting, assignments))
    with connect_to_cluster(scheduler):
        result = experiment.run(recipe, settings=settings, log=log_message, **options)
    for name, value in result.chosen.items():
        log_message(f"Chose {name} = {value:g} on the training images.")
    low, high = result.interval
    log_message(
        f"Accuracy of {recipe} on {result.dataset.name}: {result.accuracy:.1%} "
        f"(mean over classes; 95% interval {low:.1%} to {high:.1%})"
    )
    test_count = len(result.predicted)
    is_holdout = not options["folds"] and result.dataset.is_test is None
    if is_holdout and test_count < SMALL_TEST_COUNT:
        log_message(f"Only {test_count} images were tested. To test every image, add: --folds 4")
    run_directory = save_run(result, output_directory, report=report)
    log_message(f"Wrote model.npz and result.json to {run_directory}")
    if report:
        log_message(f"Report: {run_directory / 'report.html'}")


def predict_paths(
    model_path: Path,
    paths: list[Path],
    smooth: float | None,
    video_path: Path | None,
    frame_rate: float | None,
    impl: str | None,
) -> int:
    """Print each image's or frame's name and class, and for a clip its smoothed class too."""
    if frame_rate is not None and not video_path:
        raise ScenewordsError("--frame-rate needs --video.")
    video = LabelledVideo(video_path, paths, frame_rate) if video_path else None
    model = Model.load(model_path, impl)
    exit_status = 0
    if not model.signature:
        log_message(
            "This model is of format 1, which records neither its image size nor its "
            "implementation. Train it again to use it on images of another size.",
            is_error=True,
        )
    classes = list(map(escape_control_characters, model.classes))
    for batch in PathPredictor(model.recogniser(), smooth).predict_paths(paths):
        columns = filter(None, [batch.labels, batch.smoothed])
        for name, *labels in zip(batch.names, *columns, strict=True):
            print(escape_control_characters(name), *(classes[label] for label in labels), sep="\t")
        sys.stdout.flush()
        for line in batch.notes + [f"Error: {error}" for error in batch.errors]:
            log_message(line, is_error=True)
        if batch.errors:
            exit_status = 1
        if video and batch.labels:
            log_message(video.write_frames(batch, classes), is_error=True)
    return exit_status


def reproduce_study(
    paper: str, dataset_names: list[str] | None, impl: str | None, seed: int, scheduler: str | None
) -> None:
    """Rebuild a paper's tables, or the comparison of recipes."""
    study = STUDIES[paper]
    module = import_module(f"scenewords.vision.studies.{study.module}")
    ready_names = [name for name in study.real_datasets if DATASETS[name].is_ready()]
    names = dataset_names or ready_names or [study.synthetic_dataset]
    datasets = [load_dataset(name) for name in names]  # An invalid name fails before any study.
    for dataset in datasets:
        for line in [dataset.format_summary(), *dataset.notes]:
            log_message(line)
        with connect_to_cluster(scheduler):
            lines = module.reproduce(dataset, impl, seed)
        for line in ["", *lines, ""]:
            log_message(line)


def list_datasets() -> None:
    """Show the named data sets and weights, and which of them are on disk."""
    for name, entry in DATASETS.items():
        status = "ready" if entry.is_ready() else "not fetched"
        log_message(f"{name:17}{status:13}{entry.description}")
    status = "not fetched"
    if weights.has_weights():
        status = "ready" if weights.has_valid_weights() else "damaged"
    log_message(f"{weights.NAME:17}{status:13}{weights.DESCRIPTION}")
    log_message(f"Data directory: {get_data_directory()} (set SCENEWORDS_DATA to change it)")


def check_dataset(directory: str) -> None:
    """List a directory's unreadable files, copies and small classes. It changes nothing."""
    dataset = load_dataset(directory)
    log_message(dataset.format_summary())
    for line in list(DatasetValidation.from_dataset(dataset).format_lines()) or ["No problems."]:
        log_message(line)


def download_dataset(name: str, archives: list[Path]) -> None:
    """Download a data set, or a network's weights, and verify the files."""
    mirrors = find_course().mirrors
    if name == weights.NAME:
        fetch_weights(archives, log_message, mirrors)
    else:
        fetch_dataset(name, archives, log_message, mirrors)


def _parse_setting(assignment: str) -> tuple[str, str]:
    key, separator, value = assignment.partition("=")
    if not separator:
        raise ScenewordsError(f"--set needs KEY=VALUE, such as words=400, not '{assignment}'.")
    return key.strip(), value
