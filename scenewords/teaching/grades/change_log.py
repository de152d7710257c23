"""The grades that each run of `grade` changed. Later runs add to the log, and remove nothing."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.change_causes import MANUAL_SCORES, GradeChange, list_changes
from scenewords.teaching.grades.grade_table import Grade
from scenewords.teaching.grades.output import OutputDirectory, find_unused_path
from scenewords.teaching.grades.snapshots import ClassSnapshot, create_snapshot, recover_snapshot
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import rename_path, write_text
from scenewords.utils.text import escape_control_characters

FORMAT_VERSION = 1
LOG_FILE = "grades.history"  # It contains JSON, but a file named *.json would be read as a record.
CHANGES_FILE = "grade-changes.csv"
MAX_PRINTED_CHANGES = 5


class Regrade(NamedTuple):
    time: str
    changes: list[GradeChange]

    def format_summary(self) -> str:
        """Return the number of changes that each category of cause contributes to."""
        counts = Counter(category for change in self.changes for category in change.causes)
        return "; ".join(f"{category}: {count:,}" for category, count in counts.most_common())


def update_change_log(
    grades: Sequence[Grade], assignment: Assignment, output: OutputDirectory
) -> list[Regrade]:
    """Store, print and tabulate the changes since the last run. Return all regrades, latest first.

    Call it before grades.csv and report.html are rewritten: see `recover_snapshot`.
    """
    path = output.records.directory / LOG_FILE
    old_snapshot, regrades = _read_log(path, output)
    snapshot = create_snapshot(grades, assignment, output)
    changes = list(list_changes(old_snapshot, snapshot)) if old_snapshot else []
    # Marking changes hundreds of totals, which would bury the unexpected changes.
    changes.sort(key=lambda change: change.causes.keys() == {MANUAL_SCORES})
    if changes:
        time = datetime.now().astimezone().isoformat(" ", "seconds")
        regrades.insert(0, Regrade(time, changes))
    # One atomic write stores both, so an interrupted run neither loses nor repeats a change.
    contents = {"format_version": FORMAT_VERSION, "snapshot": snapshot, "regrades": regrades}
    write_text(path, json.dumps(contents, default=vars))

    if regrades:
        output.write_table(CHANGES_FILE, _list_rows(regrades))
    if changes:
        for line in _summarize_changes(changes):
            output.log(line)
        output.log(f"Every change and its cause: {output.path / CHANGES_FILE}")
    elif regrades:
        output.log(f"No grade changed. Earlier changes: {output.path / CHANGES_FILE}")
    elif old_snapshot:
        output.log("No grade changed.")
    return regrades


def _read_log(path: Path, output: OutputDirectory) -> tuple[ClassSnapshot | None, list[Regrade]]:
    if not path.exists():
        return recover_snapshot(output), []
    try:
        contents = json.loads(path.read_bytes())
        if contents["format_version"] > FORMAT_VERSION:
            raise ScenewordsError(f"{path} was written by a later version of scenewords.")
        regrades = [
            Regrade(time, [GradeChange(*change) for change in changes])
            for time, changes in contents["regrades"]
        ]
        return ClassSnapshot.from_json(contents["snapshot"]), regrades
    except ValueError, TypeError, KeyError:
        output.log(f"{path} is damaged, so the log of changed grades starts again.")
        for earlier_path in filter(Path.exists, [output.path / CHANGES_FILE, path]):
            backup_path = rename_path(earlier_path, find_unused_path(earlier_path, "backup"))
            output.log(f"The earlier {earlier_path.name} is kept in {backup_path}")
        return recover_snapshot(output), []


def _list_rows(regrades: Sequence[Regrade]) -> Iterator[Sequence[object]]:
    yield "time", "student", "old total", "new total", "cause"
    for time, changes in regrades:
        for change in changes:
            totals = [
                "" if total is None else total for total in (change.old_total, change.new_total)
            ]
            yield time, change.student, *totals, change.format_causes()


def _summarize_changes(changes: Sequence[GradeChange]) -> Iterator[str]:
    yield f"{len(changes):,} {'grade' if len(changes) == 1 else 'grades'} changed:"
    for student, *totals, causes in changes[:MAX_PRINTED_CHANGES]:
        old_total, new_total = ("none" if total is None else f"{total:g}" for total in totals)
        label = escape_control_characters(student)
        yield f"  {label}: from {old_total} to {new_total} ({'; '.join(causes)})"
    if len(changes) > MAX_PRINTED_CHANGES:
        yield f"  and {len(changes) - MAX_PRINTED_CHANGES:,} more"
