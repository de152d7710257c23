"""The initial rubric of each question, from authoring/rubrics.toml. Markers' edits apply on top."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from scenewords.teaching.assignment import Assignment
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import read_saved_text

RUBRICS_FILE = "authoring/rubrics.toml"


class RubricItem(NamedTuple):
    fraction: float  # Of the question's points. A deduction is negative.
    text: str


type Rubric = dict[str, RubricItem]  # By item id.

FULL_CREDIT_ID = "full_credit"
NO_CREDIT_ID = "no_credit"
FULL_CREDIT = RubricItem(1, "Complete and correct")
NO_CREDIT = RubricItem(0, "Missing or incorrect")
DEFAULT_CRITERIA = {"partial_credit": RubricItem(0.5, "Partly correct, or not explained")}


def read_rubrics(assignment: Assignment) -> dict[str, Rubric]:
    """Return each question's rubric: the workspace's, else the installed one, else the default."""
    criteria: dict[str, Rubric] = {}
    for root in reversed(assignment.course.roots):
        path = root / RUBRICS_FILE
        for number, table in _read_tables(path).items():
            excerpt = table.pop("question", "")
            items = _parse_items(table, f"{path}, {number}")
            question = assignment.questions.get(number)
            # An instructor's own question may have the number of an installed one.
            if question and str(excerpt) in question.text:
                criteria[number] = items
    return {
        number: {FULL_CREDIT_ID: FULL_CREDIT}
        | criteria.get(number, DEFAULT_CRITERIA)
        | {NO_CREDIT_ID: criteria.get(number, {}).get(NO_CREDIT_ID, NO_CREDIT)}
        for number in assignment.questions
    }


def _read_tables(path: Path) -> dict[str, dict[str, Any]]:
    try:
        tables = tomllib.loads(read_saved_text(path)) if path.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise ScenewordsError(f"{path}: {error}.") from None
    for name, table in tables.items():
        if not isinstance(table, dict) or "." not in name:
            raise ScenewordsError(
                f"{path}: '{name}' must be a table whose name is in quotes, such as [\"q2.1\"]."
            )
    return tables


def _parse_items(table: Mapping[str, Any], location: str) -> Rubric:
    items = {}
    for item_id, value in table.items():
        match value:
            case [int(fraction) | float(fraction), str(text)] if -1 <= fraction <= 1 and text:
                items[item_id] = RubricItem(fraction, text)
            case _:
                raise ScenewordsError(
                    f"{location}: '{item_id}' must be [FRACTION, \"TEXT\"] with a fraction from -1 "
                    f"to 1, not {value!r}."
                )
    return items
