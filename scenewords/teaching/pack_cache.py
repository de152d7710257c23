"""Keep built packs in the user's cache, so that `release` and every `grade` build them once."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from importlib.metadata import version

import numpy as np

from scenewords.course.registry import Exercise
from scenewords.teaching.pack_builder import PackBuilder
from scenewords.utils.cache import Cache
from scenewords.utils.hashing import hash_code, hash_value

PLAN_LIBRARIES = ("numpy", "pillow", "scikit-learn", "scipy")


class CachedPackBuilder(PackBuilder):
    """Builds a pack again only if its seed, a plan, a solution or a library has changed."""

    def build_visible_pack(self, exercise: Exercise) -> bytes:
        return self._get_pack(exercise, None, partial(super().build_visible_pack, exercise))

    def build_hidden_pack(self, exercise: Exercise, seed: int) -> bytes:
        return self._get_pack(exercise, seed, partial(super().build_hidden_pack, exercise, seed))

    def _get_pack(self, exercise: Exercise, seed: int | None, build: Callable[[], bytes]) -> bytes:
        arrays = self._cache.get(
            "pack",
            [exercise.module, exercise.name, seed],
            lambda: {"pack": np.frombuffer(build(), np.uint8)},
            self._code_hash,
        )
        return arrays["pack"].tobytes()

    @cached_property
    def _cache(self) -> Cache:
        cache = Cache(enabled=True, name="packs")
        assert cache.directory
        with suppress(OSError):  # A read-only cache costs only time.
            cache.directory.mkdir(mode=0o700, parents=True)  # Hidden cases are secret.
        return cache

    @cached_property
    def _code_hash(self) -> str:
        sources = [dict(package.sources) for package in [self.reference, *self._authoring_packages]]
        libraries = [version(name) for name in PLAN_LIBRARIES]
        return hash_value([hash_code(__name__), sources, libraries])
