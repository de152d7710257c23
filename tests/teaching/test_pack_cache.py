import sys
from shutil import copytree

import pytest

from scenewords.teaching.pack_builder import PackBuilder
from scenewords.teaching.pack_cache import CachedPackBuilder
from scenewords.utils.storage import get_cache_directory
from tests.support.course import COURSE, EXERCISES
from tests.support.paths import ROOT

EXERCISE = EXERCISES["mean_class_accuracy"]


def build_hidden_pack(builder_class, seed=1, solutions=ROOT / "solutions"):
    return builder_class.from_course(COURSE, solutions).build_hidden_pack(EXERCISE, seed)


def test_pack_is_built_again_only_for_another_seed_or_solution(tmp_path, monkeypatch):
    expected = build_hidden_pack(PackBuilder)
    assert build_hidden_pack(CachedPackBuilder) == expected
    if sys.platform != "win32":
        assert not (get_cache_directory() / "packs").stat().st_mode & 0o077

    monkeypatch.delattr(PackBuilder, "build_cases")
    assert build_hidden_pack(CachedPackBuilder) == expected
    solutions = copytree(ROOT / "solutions", tmp_path / "edited")
    with (solutions / EXERCISE.file).open("a") as file:
        file.write("EDITED = True\n")
    for options in ({"seed": 2}, {"solutions": solutions}):
        with pytest.raises(AttributeError, match="build_cases"):
            build_hidden_pack(CachedPackBuilder, **options)
