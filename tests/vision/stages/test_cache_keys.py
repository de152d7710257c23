"""An edit to the toolkit changes the cache keys of the stages that import that code, only."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import scenewords
from tests.support.paths import SOLUTIONS

PRINT_CACHE_KEYS = """
import json
import sys

from scenewords.runtime import Implementation
from scenewords.vision.pipeline.params import Params
from scenewords.vision.stages.classifier import CLASSIFIERS
from scenewords.vision.stages.descriptor import DESCRIPTORS
from scenewords.vision.stages.encoding import ENCODINGS
from scenewords.vision.stages.scaling import SCALINGS
from scenewords.vision.stages.vocabulary import VOCABULARIES

impl = Implementation.load(sys.argv[1])
params = Params(words=8)
keys = {}
for registry in (DESCRIPTORS, VOCABULARIES, ENCODINGS, SCALINGS, CLASSIFIERS):
    for stage_class in registry.values():
        settings = {name: getattr(params, name) for name in stage_class.get_setting_names()}
        module = stage_class.__module__.removeprefix("scenewords.vision.stages.")
        keys.setdefault(module, []).append(stage_class(impl, **settings).get_cache_key())
print(json.dumps(keys))
"""


def compute_cache_keys(root_directory):
    """Return the keys of all stages, by module, for the toolkit that is in `root_directory`."""
    command = [sys.executable, "-c", PRINT_CACHE_KEYS, str(SOLUTIONS)]
    return json.loads(subprocess.check_output(command, cwd=root_directory))


@pytest.fixture(scope="module")
def original_keys():
    return compute_cache_keys(Path(scenewords.__file__).parents[1])


@pytest.mark.parametrize(
    ("edited_patterns", "expected_modules"),
    [
        (["stages/**/__init__.py", "pipeline/*.py", "report/*.py"], set()),
        (["stages/classifier/knn.py", "stages/scaling.py"], {"classifier.knn", "scaling"}),
        (
            ["descriptors/sift_kernel.py"],
            {"descriptor.sift", "descriptor.colour_sift", "descriptor.root_sift"},
        ),
        (
            ["stages/vocabulary/projected.py", "stages/vocabulary/selection/criterion.py"],
            {"vocabulary.projected", "vocabulary.floating"},
        ),
    ],
    ids=["registries and callers", "classifier and scaling", "SIFT kernel", "vocabularies"],
)
def test_edit_changes_only_the_keys_of_dependent_stages(
    tmp_path, original_keys, edited_patterns, expected_modules
):
    package_directory = shutil.copytree(
        Path(scenewords.__file__).parent,
        tmp_path / "scenewords",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for pattern in edited_patterns:
        paths = list((package_directory / "vision").glob(pattern))
        assert paths
        for path in paths:
            with path.open("a", encoding="utf-8") as file:
                file.write("# An edit.\n")
    keys = compute_cache_keys(tmp_path)
    assert {module for module in keys if keys[module] != original_keys[module]} == expected_modules
