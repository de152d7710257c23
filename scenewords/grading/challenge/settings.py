"""The data, budget and tiers of the challenge: the `[challenge]` table of assignment.toml."""

import json
from collections.abc import Mapping
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from scenewords.course.registry import Course
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error

ENTRY_FILE = "challenge.py"
SETTINGS_FILE = "course/challenge.json"  # Only in a release.
PRIVATE_DATA = "private"  # What students see in place of the path of an instructor's directory.


class Tier(NamedTuple):
    accuracy: float  # The minimum mean class accuracy.
    fraction: float  # Of the points.


class ChallengeSettings(NamedTuple):
    """The budget covers training and prediction together."""

    data: str  # "scenes15", "sample" or a directory.
    tiers: tuple[Tier, ...]  # In ascending order.
    train_per_class: int = 60
    public_per_class: int = 20
    private_per_class: int = 60
    seconds: float = 30  # Of CPU time.
    megabytes: int = 256
    code_kilobytes: int = 60  # Of all modules, compressed. It bounds any stored table.

    def get_fraction(self, accuracy: float) -> float:
        """Return the fraction of the points that `accuracy` earns."""
        rounded = round(accuracy, 9)  # A mean of recalls may miss a threshold by rounding alone.
        return max((tier.fraction for tier in self.tiers if rounded >= tier.accuracy), default=0)

    def format_tiers(self) -> str:
        tiers = [f"{100 * tier.accuracy:g}% earns {tier.fraction:.0%}" for tier in self.tiers]
        return f"an accuracy of {', '.join(tiers)} of the points"

    def format_limits(self) -> str:
        return (
            f"{self.seconds:g} seconds of processor time, {self.megabytes} MB of memory and "
            f"{self.code_kilobytes} kB of compressed code"
        )

    def to_json(self) -> bytes:
        """Serialize for a release, without the path of a private directory."""
        data = self.data if self.data in DEFAULT_SETTINGS else PRIVATE_DATA
        return json.dumps(self._asdict() | {"data": data}).encode()


def _create_tiers(*accuracies: float) -> tuple[Tier, ...]:
    return tuple(map(Tier, accuracies, (0.25, 0.5, 0.75, 1), strict=True))


# The tiers come from benchmarks/challenge.py.
DEFAULT_SETTINGS = {
    "scenes15": ChallengeSettings("scenes15", _create_tiers(0.45, 0.53, 0.65, 0.72)),
    "sample": ChallengeSettings("sample", _create_tiers(0.6, 0.75, 0.85, 0.87), 40, 10, 30),
}


def parse_settings(table: Mapping[str, Any]) -> ChallengeSettings:
    """Validate `table`, and fill in the defaults of its `data`."""
    values = {key.lower(): value for key, value in table.items()}
    for name, value in values.items():
        if name not in ChallengeSettings._fields:
            raise create_unknown_name_error(
                "setting of [challenge]", name, ChallengeSettings._fields
            )
        if name == "data":
            if not isinstance(value, str) or not value.strip():
                raise ScenewordsError(
                    '\'data\' of [challenge] must be "scenes15", "sample" or a directory in quotes.'
                )
        elif name == "tiers":
            values[name] = _parse_tiers(value)
        elif name == "seconds":
            if type(value) not in (int, float) or not 0 < value < inf:
                raise ScenewordsError(f"'seconds' of [challenge] must be above 0, not {value!r}.")
        elif type(value) is not int or value < 1:
            raise ScenewordsError(
                f"'{name}' of [challenge] must be a positive integer, not {value!r}."
            )
    data = values.get("data", "scenes15")
    if data in DEFAULT_SETTINGS:
        return DEFAULT_SETTINGS[data]._replace(**values)
    if "tiers" not in values:
        raise ScenewordsError(
            f"[challenge] needs 'tiers' for the data '{data}'. Only scenes15 and sample have "
            "default tiers."
        )
    return ChallengeSettings(**values)


def read_released_settings(course: Course) -> ChallengeSettings | None:
    """Return the settings that `release` wrote for `course`, or None if it is not a release."""
    if not course.is_release:
        return None
    path = course.roots[0] / SETTINGS_FILE
    try:
        return parse_settings(json.loads(path.read_bytes()))
    except (OSError, ValueError, AttributeError) as error:
        raise ScenewordsError(f"Cannot read {path} ({error}). {course.pack_remedy}") from None


def _parse_tiers(rows: Any) -> tuple[Tier, ...]:
    def is_valid_row(row: Any) -> bool:
        is_pair = isinstance(row, list) and len(row) == 2
        return is_pair and all(type(value) in (int, float) and 0 < value <= 1 for value in row)

    if not isinstance(rows, list) or not rows or not all(map(is_valid_row, rows)):
        raise ScenewordsError(
            "'tiers' of [challenge] must be pairs of an accuracy and a fraction of the points, "
            f"each above 0 and at most 1, such as [[0.5, 0.5], [0.7, 1]], not {rows!r}."
        )
    tiers = sorted(Tier(*row) for row in rows)
    for lower, higher in pairwise(tiers):
        if lower.accuracy == higher.accuracy or lower.fraction >= higher.fraction:
            raise ScenewordsError(
                f"In 'tiers' of [challenge], {list(higher)} must have both a higher accuracy and "
                f"a higher fraction than {list(lower)}."
            )
    if tiers[-1].fraction != 1:
        raise ScenewordsError("The highest of 'tiers' of [challenge] must have the fraction 1.")
    return tuple(tiers)
