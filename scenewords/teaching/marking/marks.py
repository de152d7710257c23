"""Compute an answer's score, feedback and conflicts from the action log, for `grade` and `mark`."""

from collections.abc import Iterable
from typing import NamedTuple

from scenewords.teaching.marking.action_log import ActionLog, Key, Version
from scenewords.teaching.marking.rubrics import Rubric, RubricItem
from scenewords.teaching.marking.snapshot import Cell


class Mark(NamedTuple):
    """The merged state of one answer. With a `conflict`, it has no score."""

    versions: list[Version]  # Each value is a list of item ids.
    comment: str
    item_ids: list[str]
    score: float | None = None
    conflict: str = ""

    def differs_from(self, cell: Cell) -> bool:
        return self.score is not None and round(self.score, 2) != round(cell.score, 2)


class Outcome(NamedTuple):
    """What one student gets for an answer, once the spreadsheets are taken into account."""

    score: float | None
    feedback: str = ""
    conflict: str = ""


class QuestionMarks:
    """The rubric and the marks of one question. Create another after the log has changed."""

    def __init__(self, log: ActionLog, number: str, points: float, initial_rubric: Rubric) -> None:
        self.log = log
        self.number = number
        self.points = points
        self.rubric: Rubric = {}
        self.conflicting_item_ids: set[str] = set()  # Their fractions differ between markers.
        added_ids = sorted(log.edited_item_ids[number] - initial_rubric.keys())
        for item_id in [*initial_rubric, *added_ids]:
            initial_item = initial_rubric.get(item_id)
            fractions = [version.value for version in self.get_versions("fraction", item_id)]
            texts = [version.value for version in self.get_versions("text", item_id)]
            if len(set(fractions)) > 1:
                self.conflicting_item_ids.add(item_id)
            if initial_item:
                fractions.append(initial_item.fraction)
                texts.append(initial_item.text)
            if fractions and texts:
                self.rubric[item_id] = RubricItem(fractions[0], texts[0])

    def get_versions(self, field: str, target: str) -> list[Version]:
        return self.log.get_versions(Key(self.number, field, target))

    def compute_score(self, item_ids: Iterable[str]) -> float:
        """Add up the items, within 0 and the question's points."""
        fraction = sum(self.rubric[item_id].fraction for item_id in item_ids)
        return min(round(max(0, fraction) * self.points, 2), self.points)

    def merge_mark(self, answer_id: str) -> Mark:
        comments = [version.value.strip() for version in self.get_versions("comment", answer_id)]
        comment = "\n".join(filter(None, dict.fromkeys(comments)))
        # A version without items withdraws its own marker's mark, and contradicts no other.
        versions = [version for version in self.get_versions("items", answer_id) if version.value]
        if not versions:
            return Mark(versions, comment, [])
        selected_ids = set(versions[0].value)
        if any(set(version.value) != selected_ids for version in versions):
            markers = " and ".join(dict.fromkeys(version.marker for version in versions))
            return Mark(versions, comment, [], None, f"{markers} gave it different rubric items.")
        item_ids = [item_id for item_id in self.rubric if item_id in selected_ids]
        if not selected_ids <= self.rubric.keys():
            conflict = "It has a rubric item that was removed, or whose marker's file is missing."
        elif selected_ids & self.conflicting_item_ids:
            conflict = "It has a rubric item to which markers gave different points."
        else:
            return Mark(versions, comment, item_ids, self.compute_score(item_ids))
        return Mark(versions, comment, item_ids, None, conflict)

    def get_precedence(self, cell: Cell) -> str:
        """Return "spreadsheet" or "mark" if the markers chose one and agree, and otherwise ""."""
        values = {version.value for version in self.get_versions("precedence", cell.id)}
        return values.pop() if len(values) == 1 else ""

    def compute_outcome(self, mark: Mark, cell: Cell | None) -> Outcome:
        if cell and not mark.versions:
            return Outcome(cell.score, mark.comment)
        if mark.score is None:
            return Outcome(None, "" if mark.conflict else mark.comment, mark.conflict)
        if cell and mark.differs_from(cell):
            precedence = self.get_precedence(cell)
            if precedence == "spreadsheet":
                return Outcome(cell.score, mark.comment)
            if not precedence:
                conflict = f"It is marked {mark.score:g}, but {cell.file_name} has {cell.score:g}."
                return Outcome(None, conflict=conflict)
        items = [self.rubric[item_id] for item_id in mark.item_ids]
        lines = [f"{item.text} ({round(item.fraction * self.points, 2):+g})" for item in items]
        return Outcome(mark.score, "\n".join([*lines, mark.comment]).strip())
