"""What the checks and the lessons share when the reference substitutes for a failed exercise."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scenewords.course.registry import Course
from scenewords.grading.cases import read_pack
from scenewords.runtime.discovery import PACKAGE_DIRECTORY


def list_array_parameters(course: Course, name: str) -> dict[str, bool]:
    """Map each parameter of the exercise `name`, in order, to whether it takes an array."""
    example = read_pack(course, name)[0]
    return {key: isinstance(value, np.ndarray) for key, value in example.args.items()}


def adapt_arguments(
    array_parameters: Mapping[str, bool], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> list[Any]:
    """Convert a student's call to the reference's arguments: arrays for lists, and no extras.

    >>> adapt_arguments({"words": True, "n_words": False}, [[3, 4], 10, "added"], {"block": 9})
    [array([3, 4]), 10]
    """
    provided = dict(zip(array_parameters, args, strict=False)) | dict(kwargs)
    return [
        np.asarray(provided[name]) if is_array else provided[name]
        for name, is_array in array_parameters.items()
        if provided.get(name) is not None
    ]


def add_array_types(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """Add arrays.py, which a student who submits only the files with exercises lacks."""
    array_types = (PACKAGE_DIRECTORY / "utils" / "arrays.py").read_bytes()
    return {"arrays.py": array_types} | dict(sources)


def add_supplied_modules(sources: Mapping[str, bytes]) -> dict[str, bytes]:
    """Add arrays.py, and toolkit.py, through which a challenge entry gets `dense_sift`."""
    return {"toolkit.py": b"from scenewords import dense_sift\n"} | add_array_types(sources)
