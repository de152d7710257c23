"""Write a run's output files."""

import json
import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write, require_replaceable, write_text
from scenewords.vision.pipeline.experiment import Result
lazy from scenewords.vision.report.html import render_page

FORMAT_VERSION = 1
RUNS_DIRECTORY = Path("runs")
REPORT_TITLE = re.compile(r"<title>[^<]+ on [^<]* · scenewords</title>")


def summarize_result(result: Result) -> dict[str, Any]:
    """Return the contents of result.json."""
    dataset = result.dataset
    plan = result.plan
    pipeline = result.pipeline
    return {
        "format_version": FORMAT_VERSION,
        "dataset": dataset.name,
        "recipe": result.recipe,
        "implementation": pipeline.impl.directory.name,
        "params": pipeline.get_settings() | dict.fromkeys(result.chosen, "auto"),
        "chosen": result.chosen,
        "classes": list(dataset.classes),
        "folds": len(plan.splits) if len(plan.splits) > 1 else None,
        "n_train": len(plan.train_rows),
        "n_test": len(plan.test_rows),
        "n_duplicates": len(plan.duplicates),
        "duplicates": [dataset.get_relative_path(row) for row in plan.duplicates],
        "accuracy": result.accuracy,
        "interval": list(result.interval),
        "confusion": result.confusion.tolist(),
        "seconds": {stage: round(time, 4) for stage, time in pipeline.timer.seconds.items()},
        "cached": sorted(set(pipeline.cache.hits)),
        "notes": result.notes,
    }


def save_run(result: Result, out: str | PathLike[str] | None = None, report: bool = True) -> Path:
    """Write a run's files into `out`, or a new directory under runs/, and return the directory."""
    if out is None:
        directory = _create_run_directory(f"{result.recipe}-{result.dataset.name}")
    else:
        directory = Path(out)
    require_run_directory(directory)
    summary = summarize_result(result)
    try:
        # The writes are nested, so that an earlier run is replaced only if both succeed.
        with atomic_write(directory / "result.json") as temporary_path:
            temporary_path.write_bytes(f"{json.dumps(summary, indent=1)}\n".encode())
            result.model.save(directory / "model.npz")
            (directory / "report.html").unlink(missing_ok=True)  # It describes the earlier model.
    finally:
        if out is None:
            with suppress(OSError):
                directory.rmdir()  # Releases the name if nothing was written.
    if report:
        write_text(directory / "report.html", render_page(result, summary))
    return directory


def require_run_directory(directory: Path) -> None:
    """Raise if saving a run in `directory` would replace a file that no run wrote."""
    require_replaceable(directory / "result.json", _is_run_summary, "the result of a run")
    require_replaceable(directory / "model.npz", _is_run_model, "the model of a run saved there")
    require_replaceable(directory / "report.html", _is_run_report, "the report of a run")


def _is_run_summary(path: Path) -> bool:
    return {"format_version", "recipe", "confusion"} <= json.loads(path.read_bytes()).keys()


def _is_run_model(path: Path) -> bool:
    """`Model.save` writes the same format, so the model must match the result.json beside it."""
    summary = json.loads(path.with_name("result.json").read_bytes())
    with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
        return "format_version" in arrays and arrays["classes"].tolist() == summary["classes"]


def _is_run_report(path: Path) -> bool:
    page = path.read_text(encoding="utf-8")
    return bool(REPORT_TITLE.search(page)) and '<h2 id="confusion">' in page


def _create_run_directory(name: str) -> Path:
    """Create runs/NAME, or NAME-2 and so on, so that by default no run overwrites another."""
    if RUNS_DIRECTORY.is_file():
        raise ScenewordsError(f"'{RUNS_DIRECTORY}' is a file. Name an output directory with --out.")
    directory = RUNS_DIRECTORY / name
    number = 1
    while True:
        with suppress(FileExistsError):
            directory.mkdir(parents=True)
            return directory
        number += 1
        directory = RUNS_DIRECTORY / f"{name}-{number}"
