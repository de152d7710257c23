"""Scene recognition with visual words: the toolkit that runs and shows the course."""

lazy from scenewords.course.hints import hint
lazy from scenewords.grading.api import check, get_failing_case
lazy from scenewords.runtime import Implementation
lazy from scenewords.utils.errors import ScenewordsError
lazy from scenewords.vision.datasets.registry import load_dataset
lazy from scenewords.vision.descriptors.dense_sift import dense_sift
lazy from scenewords.vision.descriptors.sparse_sift import sparse_sift
lazy from scenewords.vision.images.reading import read_image
lazy from scenewords.vision.pipeline.experiment import run
lazy from scenewords.vision.pipeline.model import Model
lazy from scenewords.vision.pipeline.transformer import BagOfWords
lazy from scenewords.vision.report.outputs import save_run

__all__ = [
    "BagOfWords",
    "Implementation",
    "Model",
    "ScenewordsError",
    "check",
    "dense_sift",
    "get_failing_case",
    "hint",
    "load_dataset",
    "read_image",
    "run",
    "save_run",
    "sparse_sift",
]
