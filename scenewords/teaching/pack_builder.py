"""Build an exercise's cases from its plan, the reference and a seed.

A plan is the function with the exercise's name in authoring/plans/MODULE.py. It takes a random
generator and the reference function, and returns an `authoring.plans.Plan`.
"""

import traceback
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from scenewords.course.registry import Course, Exercise
from scenewords.grading.cases import (
    EDGE,
    ORDINARY,
    REALISTIC,
    Case,
    deserialize_pack,
    serialize_pack,
)
from scenewords.grading.validators import VALIDATORS
from scenewords.grading.validators.base import ValidationFailure
from scenewords.runtime import Implementation
from scenewords.runtime.worker.arguments import deserialize_argument
from scenewords.runtime.worker.loader import read_sources
from scenewords.runtime.worker.serialization import coerce_result, subsample_rows
from scenewords.teaching.pair_builder import ReplaceableSolver, add_mistake_pairs
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.hashing import hash_value

VISIBLE_SEED = 0
MAX_MISTAKE_OUTPUT_SIZE = 1000  # Small cases are enough to identify a mistake.
MAX_REDUNDANT_OUTPUT_SIZE = 30
MIN_HIDDEN_ORDINARY_CASES = 2  # With fewer, a lookup table cannot be told from an ordinary bug.
RELATIVE_TOLERANCE = 1e-3  # Of a solver's rounding, between machines.


class PackBuilder:
    """Builds cases from the plans in `authoring_directories`, and the results of `reference`.

    The first directory that has a plan for an exercise provides it. Its modules may import those
    of the later directories as `authoring.plans`.
    """

    def __init__(self, authoring_directories: Sequence[Path], reference: Implementation) -> None:
        self.reference = reference
        self._authoring_packages: list[Implementation] = []
        self._visible_packs: dict[str, bytes] = {}
        sources: dict[str, bytes] = {}
        for directory in reversed(authoring_directories):
            # An empty __init__.py must not hide the helpers of a later directory.
            added = {path: source for path, source in read_sources(directory).items() if source}
            sources = sources | added
            self._authoring_packages.insert(0, Implementation(directory, sources))

    @classmethod
    def from_course(cls, course: Course, solutions: Path) -> PackBuilder:
        directories = [root / "authoring" for root in course.roots]
        return cls(directories, Implementation.from_directory(solutions))

    def build_cases(self, exercise: Exercise, seed: int) -> list[Case]:
        reference = partial(self.reference.call, f"{exercise.module}.{exercise.name}")
        solve = ReplaceableSolver(reference)
        rng = np.random.default_rng([seed, *exercise.name.encode()])
        try:
            with warnings.catch_warnings(action="ignore"):  # A mistake may divide by zero.
                plan = self._find_plan(exercise)(rng, solve)
                cases = [_add_outputs(case, plan.mistakes, solve) for case in plan.cases]
                cases = _drop_redundant_outputs(cases)
                _require_valid_reference(exercise, cases)
                if seed == VISIBLE_SEED:
                    cases = add_mistake_pairs(cases, plan.mistakes, solve)
                return _add_part_weights(cases, plan.part_weights)
        except ScenewordsError:
            raise
        except Exception as error:
            raise ScenewordsError(
                f"The plan of {exercise.name} failed{self._locate_error(error)} with "
                f"{type(error).__name__}: {error}"
            ) from error

    def build_visible_pack(self, exercise: Exercise) -> bytes:
        """Return the cases that students get. A course's stored pack may be of other solutions."""
        if exercise.name not in self._visible_packs:
            cases = self.build_cases(exercise, VISIBLE_SEED)
            self._visible_packs[exercise.name] = serialize_pack(cases)
        return self._visible_packs[exercise.name]

    def build_hidden_pack(self, exercise: Exercise, seed: int) -> bytes:
        """Return the visible cases, then those that differ with `seed`.

        Large cases take most of the time, so hidden ones replace the visible ones.
        """
        visible = deserialize_pack(self.build_visible_pack(exercise))

        def build_new_cases(seed: int) -> list[Case]:
            return [
                replace(case, is_hidden=True)
                for case in self.build_cases(exercise, seed)
                if case.category == REALISTIC
                or not any(_is_close(case.args, other.args) for other in visible)
            ]

        hidden = build_new_cases(seed)
        if sum(case.category == ORDINARY for case in hidden) < MIN_HIDDEN_ORDINARY_CASES:
            hidden += [case for case in build_new_cases(seed + 1) if case.category == ORDINARY]
        small_visible = [case for case in visible if case.category != REALISTIC]
        return serialize_pack(small_visible + hidden)

    def hash_inputs(self, modules: Iterable[str]) -> str:
        """Hash the solutions and plans from which the cases of `modules` are built."""
        modules = list(modules)
        hashes = [self.reference.hash_modules(modules)]
        for package in self._authoring_packages:
            sources = {path.removeprefix("plans/"): text for path, text in package.sources.items()}
            plans = Implementation(package.directory, sources)
            hashes.append(plans.hash_modules(["__init__", *modules]))
        return hash_value(list(dict.fromkeys(hashes)))

    def _find_plan(self, exercise: Exercise) -> Callable[..., Any]:
        path = f"plans/{exercise.file}"
        for package in self._authoring_packages:
            if path in package.sources:
                module = package.import_module(f"plans.{exercise.module}")
                if plan := getattr(module, exercise.name, None):
                    return plan
        raise ScenewordsError(
            f"The exercise {exercise.name} has no cases. Define the function {exercise.name}(rng, "
            f"solve) in {self._authoring_packages[0].directory / path}."
        )

    def _locate_error(self, error: Exception) -> str:
        directories = [package.directory for package in self._authoring_packages]
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            path = Path(frame.filename)
            if path.is_file() and any(map(path.is_relative_to, directories)):
                return f" at {path}:{frame.lineno}"
        return ""


def are_packs_equivalent(first: bytes, second: bytes) -> bool:
    """Return whether two packs differ by no more than a solver's rounding."""
    first_cases = [vars(case) for case in deserialize_pack(first)]
    second_cases = [vars(case) for case in deserialize_pack(second)]
    return _is_close(first_cases, second_cases)


def _require_valid_reference(exercise: Exercise, cases: Sequence[Case]) -> None:
    """Raise if a case's validator rejects the reference's own output."""
    for index, case in enumerate(cases):
        if case.expected is None:
            continue
        try:
            VALIDATORS[case.validator](case, case.expected)
        except ValidationFailure as failure:
            raise ScenewordsError(
                f"The validator '{case.validator}' rejects the solution of {exercise.name} on "
                f"case {index}: {failure.text}"
            ) from None


def _add_part_weights(cases: Sequence[Case], weights: Mapping[str, float]) -> list[Case]:
    """Give each case the relative `weights`, scaled to sum to 1."""
    total = sum(weights.values())
    part_weights = {name: weight / total for name, weight in weights.items()}
    return [replace(case, part_weights=part_weights) for case in cases]


def _add_outputs(
    case: Case, mistakes: Sequence[tuple[Any, ...]], solve: Callable[..., Any]
) -> Case:
    """Add the reference's result, and the output of each mistake that this case detects."""
    if "rng" in case.args:
        return case
    args = list(map(deserialize_argument, case.expand_arguments().values()))
    case = replace(case, expected=subsample_rows(coerce_result(solve(*args)), case.row_stride))
    if case.category == REALISTIC or getattr(case.expected, "size", 0) > MAX_MISTAKE_OUTPUT_SIZE:
        return case
    detected = []
    for diagnosis, *variants in mistakes:
        for index, variant in enumerate(variants):
            with suppress(ValueError, IndexError):  # A mistake that raises has no output.
                output = coerce_result(variant(*deepcopy(args)))
                try:
                    VALIDATORS[case.validator](case, output)
                except ValidationFailure as failure:
                    if failure.failure_code != "dtype":  # Its values are those of a right answer.
                        detected.append((diagnosis, index, output))
    return replace(case, mistakes=detected)


def _drop_redundant_outputs(cases: Sequence[Case]) -> list[Case]:
    """In large edge cases, keep only the outputs of mistakes that no ordinary case detects."""
    ordinary_cases = [case for case in cases if case.category == ORDINARY]
    detected = {mistake[:2] for case in ordinary_cases for mistake in case.mistakes}
    return [
        replace(case, mistakes=[entry for entry in case.mistakes if entry[:2] not in detected])
        if case.category == EDGE and getattr(case.expected, "size", 0) > MAX_REDUNDANT_OUTPUT_SIZE
        else case
        for case in cases
    ]


def _is_close(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return list(first) == list(second) and _is_close([*first.values()], [*second.values()])
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(_is_close, first, second, strict=True))
    if isinstance(first, np.ndarray | float) and np.shape(first) == np.shape(second):
        magnitude = np.nan_to_num(np.abs(first), posinf=0).max(initial=0)
        return np.allclose(first, second, atol=RELATIVE_TOLERANCE * magnitude, equal_nan=True)
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return False
    return bool(first == second)
