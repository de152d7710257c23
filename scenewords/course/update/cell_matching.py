"""Find the cells of one version of a notebook in another."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from scenewords.course.notebook_format import get_tags
from scenewords.course.questions import QUESTION_HEADING, Cell, get_question_number

MIN_SIMILARITY = 0.5

type Matches = dict[int, int]  # From an index in one version to that in the other.


def match_local_cells(base: Sequence[Cell], local: Sequence[Cell]) -> Matches:
    """Match a student's cells. Jupyter preserves ids, and other editors may preserve only tags."""
    matcher = _Matcher(base, local)
    matcher.match_keys(lambda cell: cell.get("id") and (cell["id"], _get_text(cell)))
    matcher.match_keys(_get_role)
    matcher.match_keys(_get_text)
    matcher.match_keys(lambda cell: cell.get("id"))
    matcher.match_similar_texts()
    return matcher.matches


def match_released_cells(base: Sequence[Cell], released: Sequence[Cell]) -> Matches:
    """Match the cells of another release, which may have renumbered its ids and its questions."""
    matcher = _Matcher(base, released)
    matcher.match_keys(lambda cell: _get_text(cell) and (cell["cell_type"], _get_text(cell)))
    matcher.match_similar_texts()
    matcher.match_keys(lambda cell: "question" in get_tags(cell) and _get_role(cell))
    matcher.match_keys(
        lambda cell: "id" in cell and not _get_role(cell) and (cell["cell_type"], cell["id"])
    )
    answer_indices = {_get_role(cell): index for index, cell in enumerate(released)}
    released_numbers = {
        get_question_number(base[index]): get_question_number(released[released_index])
        for index, released_index in matcher.matches.items()
    }
    for index, cell in enumerate(base):  # An answer follows its question.
        role = ("answer", released_numbers.get(get_question_number(cell), ""))
        if "answer" in get_tags(cell) and role in answer_indices:
            matcher.matches[index] = answer_indices.pop(role)
    return matcher.matches


class _Matcher:
    """Each method matches only cells that the earlier calls left unmatched."""

    def __init__(self, first: Sequence[Cell], second: Sequence[Cell]) -> None:
        self.matches: Matches = {}
        self._first = dict(enumerate(first))
        self._second = dict(enumerate(second))

    def match_keys(self, get_key: Callable[[Cell], object]) -> None:
        """Match cells with equal keys, in order. A false key matches nothing."""
        keys = {index: get_key(cell) for index, cell in self._second.items()}
        for index, cell in list(self._first.items()):
            key = get_key(cell)
            candidates = [other for other in self._second if key and keys[other] == key]
            if candidates:
                self._add_match(index, candidates[0])

    def match_similar_texts(self) -> None:
        similarities = {
            (index, other_index): _compute_similarity(cell, other)
            for index, cell in self._first.items()
            for other_index, other in self._second.items()
        }
        for index, other_index in sorted(similarities, key=lambda pair: -similarities[pair]):
            is_unmatched = index in self._first and other_index in self._second
            if is_unmatched and similarities[index, other_index] >= MIN_SIMILARITY:
                self._add_match(index, other_index)

    def _add_match(self, index: int, other_index: int) -> None:
        self.matches[index] = other_index
        del self._first[index]
        del self._second[other_index]


def _compute_similarity(first: Cell, second: Cell) -> float:
    words = [re.findall(r"\w+", _get_text(cell)) for cell in (first, second)]
    is_same_type = first["cell_type"] == second["cell_type"]
    if not all(words) or not is_same_type or bool(_get_role(first)) != bool(_get_role(second)):
        return 0
    return SequenceMatcher(None, words[0], words[1], autojunk=False).ratio()


def _get_role(cell: Cell) -> tuple[str, str] | None:
    """Return ("question", number) or ("answer", number), or None for any other cell."""
    number = get_question_number(cell)
    return ("answer" if "answer" in get_tags(cell) else "question", number) if number else None


def _get_text(cell: Cell) -> str:
    """Return the source without a question's number. An answer is not identified by its text."""
    return "" if "answer" in get_tags(cell) else QUESTION_HEADING.sub(r"\2", cell["source"]).strip()
