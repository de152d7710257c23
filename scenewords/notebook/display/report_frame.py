"""A lesson's run, saved in the workspace and shown in a cell."""

from html import escape
from pathlib import Path

from IPython.display import HTML

from scenewords.utils.hashing import hash_value
from scenewords.vision.pipeline.experiment import Result
from scenewords.vision.report.outputs import RUNS_DIRECTORY, save_run


def save_lesson_run(result: Result, code_directory: Path, lesson: str) -> Path:
    """Save a run in the workspace of `code_directory`, and return the run's directory.

    The directory is named by a hash of the run, so only an identical run replaces it.
    """
    name = f"lesson-{lesson}-{result.dataset.name}-{_hash_run(result)}"
    return save_run(result, code_directory.parent / RUNS_DIRECTORY / name)


def save_and_embed_report(result: Result, code_directory: Path, lesson: str) -> HTML:
    """Save a run as `save_lesson_run` does, and return its report in a frame."""
    path = save_lesson_run(result, code_directory, lesson) / "report.html"
    # By default a frame has the notebook's base URL, so a link to a fragment would leave the page.
    page = escape(path.read_text("utf-8").replace("<base>", '<base href="about:srcdoc">', 1))
    frame = f'<iframe title="Report" srcdoc="{page}" width="100%" height="620"></iframe>'
    return HTML(f"<p>Saved as <code>{escape(str(path))}</code></p>{frame}")


def _hash_run(result: Result) -> str:
    """Hash the images, the settings, the model and its predictions."""
    dataset = result.dataset
    model = result.model
    images = [source.digest for source in dataset.image_sources]
    inputs = [images, dataset.labels, dataset.classes, result.recipe, model.params]
    arrays = [model.vocabulary, model.scaling, model.classifier]
    return hash_value([inputs, arrays, result.plan.test_rows, result.predicted])[:10]
