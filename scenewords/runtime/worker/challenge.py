"""Run a challenge entry. Its libraries and images are loaded before its budget starts."""

import os
import sys
from importlib import import_module
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
lazy from PIL import Image

from .routing import RoutedPackage
from .serialization import coerce_result

ENTRY_MODULE = "challenge"
PRELOADED_MODULES = {
    "scipy": "cluster fft linalg ndimage optimize signal sparse spatial special stats",
    "sklearn": (
        "cluster decomposition discriminant_analysis ensemble kernel_approximation kernel_ridge "
        "linear_model mixture model_selection multiclass neighbors neural_network pipeline "
        "preprocessing svm"
    ),
}


class ChallengeRun:
    """The images of one run. It is given no label of a test image."""

    def __init__(
        self,
        sift_bundle: dict[str, Any],
        train_files: list[Any],
        train_labels: Any,
        test_files: list[Any],
    ) -> None:
        _install_dense_sift(**sift_bundle)
        for package, modules in PRELOADED_MODULES.items():
            for module in modules.split():
                import_module(f"{package}.{module}")
        self._train_images = [np.array(Image.open(BytesIO(file))) for file in train_files]
        self._train_labels = train_labels
        self._test_images = [np.array(Image.open(BytesIO(file))) for file in test_files]

    def run_entry(self, package: RoutedPackage) -> dict[str, Any]:
        """Train the entry in `package`, and return its predictions."""
        train_model = package.get_function(ENTRY_MODULE, "train_model")
        predict_labels = package.get_function(ENTRY_MODULE, "predict_labels")
        model = train_model(list(self._train_images), self._train_labels)
        predictions = predict_labels(model, list(self._test_images))
        return {"value": coerce_result(predictions, allow_parts=False)}


def _install_dense_sift(sources: dict[str, Any], numba_cache: dict[str, Any]) -> None:
    """Import a copy of the toolkit that has only `dense_sift`, from the working directory."""
    root = Path("toolkit").absolute()
    _write_files(root / "scenewords", sources)
    sys.path.insert(0, str(root))
    os.environ.pop("NUMBA_CACHE_DIR", None)  # The copy's cache must be deleted with it.
    kernel = import_module("scenewords.vision.descriptors.sift_kernel").compute_descriptors
    _write_files(Path(kernel.stats.cache_path), numba_cache)
    import_module("scenewords").dense_sift(np.eye(16))  # This compiles it if the cache is stale.
    sys.path.remove(str(root))


def _write_files(directory: Path, files: dict[str, Any]) -> None:
    for name, contents in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
