"""The markers' append-only files, and their merge.

A line is an action, which sets some keys. For each key it lists the actions that its marker had
seen, and so replaces. The versions that nothing replaces are current, and several of them are
concurrent (a multi-value register). So the merge is a set union: it depends on no clock, and not on
the order or duplication of files and lines.
"""

import json
import os
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from scenewords.teaching.grades.records import make_file_stem
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import report_write_errors
from scenewords.utils.text import format_truncated_list

FORMAT_VERSION = 1
MARKING_DIRECTORY = "marking"
# Sync clients rename a conflicting file or directory, and some append to the suffix.
FILE_PATTERNS = ("*.jsonl*", f"{MARKING_DIRECTORY}*/**/*.jsonl*")


class Key(NamedTuple):
    """`target` identifies an answer, a rubric item or a spreadsheet cell, depending on `field`."""

    question: str
    field: str
    target: str


class Change(NamedTuple):
    key: Key
    value: Any
    replaces: list[str]  # Action ids.


class Action(NamedTuple):
    id: str
    marker: str
    sequence: int  # Orders one marker's actions, for undo.
    changes: list[Change]
    undoes: str  # An action id, or "".


class Version(NamedTuple):
    marker: str
    value: Any


class ActionLog:
    """The union of the actions in all markers' files in an output directory of `grade`."""

    def __init__(self, output_directory: Path) -> None:
        self.output_directory = output_directory
        self.actions: dict[str, Action] = {}
        self._damaged_lines: dict[Path, list[int]] = {}
        self.revisions: Counter[str] = Counter()  # By question. It grows with each change.
        self.edited_item_ids: dict[str, set[str]] = defaultdict(set)  # By question.
        self._changes: dict[Key, dict[str, Change]] = {}  # By action id.
        self._undone_ids: set[str] = set()
        self._sequences: Counter[str] = Counter()  # The highest of each marker.
        self._parsed_lines: set[bytes] = set()
        self._file_signatures: dict[Path, tuple[int, int]] = {}
        self.read_files()

    def read_files(self) -> None:
        """Add the actions of the files that are new or have changed since the last call."""
        for pattern in FILE_PATTERNS:
            for path in sorted(self.output_directory.glob(pattern, case_sensitive=False)):
                if path.is_file() and not path.name.startswith("."):
                    self._read_file(path)

    def list_warnings(self) -> Iterator[str]:
        for path, line_numbers in self._damaged_lines.items():
            if line_numbers:
                lines = format_truncated_list(line_numbers)
                yield f"{path}: skipped the incomplete or damaged line {lines}."

    def get_versions(self, key: Key) -> list[Version]:
        """Return the current versions of `key`, in an order that is the same on every computer."""
        changes = self._changes.get(key)
        if not changes:
            return []
        live_ids = changes.keys() - self._undone_ids
        current_ids = live_ids.difference(*(changes[live_id].replaces for live_id in live_ids))
        return [
            Version(self.actions[action_id].marker, changes[action_id].value)
            for action_id in sorted(current_ids, key=lambda name: (self.actions[name].marker, name))
        ]

    def list_action_ids(self, key: Key) -> list[str]:
        """Return what a change to `key` must replace in order to become its only version."""
        return sorted(self._changes.get(key, ()))

    def get_marker_path(self, marker: str) -> Path:
        return self.output_directory / MARKING_DIRECTORY / f"{make_file_stem(marker)}.jsonl"

    def append_action(self, marker: str, changes: Sequence[Change], undoes: str = "") -> None:
        """Write an action to the file of `marker`, and return once it is on the disk."""
        contents = {
            "format_version": FORMAT_VERSION,
            "id": secrets.token_hex(8),
            "marker": marker,
            "sequence": self._sequences[marker] + 1,
            "changes": [
                change.key._asdict() | {"value": change.value, "replaces": change.replaces}
                for change in changes
            ],
            "undoes": undoes,
        }
        line = json.dumps(contents).encode()
        action = _parse_action(line)
        path = self.get_marker_path(marker)
        # The file is opened each time, since a sync client may have replaced it.
        with report_write_errors(path), path.open("ab") as file:
            file.write(b"\n" + line + b"\n")  # The first newline terminates a torn line.
            file.flush()
            os.fsync(file.fileno())
        self._parsed_lines.add(line)
        self._add_action(action)

    def undo_last_action(self, marker: str) -> Action | None:
        """Undo and return the last action of `marker` that is still in effect, if there is one."""
        candidates = [
            action
            for action in self.actions.values()
            if action.marker == marker and action.changes and action.id not in self._undone_ids
        ]
        action = max(candidates, key=lambda action: (action.sequence, action.id), default=None)
        if action:
            self.append_action(marker, [], undoes=action.id)
        return action

    def _read_file(self, path: Path) -> None:
        status = path.stat()
        signature = status.st_size, status.st_mtime_ns
        if self._file_signatures.get(path) == signature:
            return
        damaged_lines = []
        for line_number, line in enumerate(path.read_bytes().splitlines(), 1):
            if not line.strip() or line in self._parsed_lines:
                continue
            try:
                action = _parse_action(line)
            except ScenewordsError as error:
                raise ScenewordsError(f"{path}: {error}") from None
            except ValueError, RecursionError:
                damaged_lines.append(line_number)
            else:
                self._parsed_lines.add(line)
                self._add_action(action)
        self._damaged_lines[path] = damaged_lines
        self._file_signatures[path] = signature

    def _add_action(self, action: Action) -> None:
        if action.id in self.actions:
            return
        self.actions[action.id] = action
        self._sequences[action.marker] = max(self._sequences[action.marker], action.sequence)
        for change in action.changes:
            self._changes.setdefault(change.key, {})[action.id] = change
            if change.key.field == "text":
                self.edited_item_ids[change.key.question].add(change.key.target)
        if action.undoes:
            self._undone_ids.add(action.undoes)
        affected_action = self.actions.get(action.undoes, action)
        self.revisions.update({change.key.question for change in affected_action.changes})


def parse_change(contents: Any) -> Change:
    """Validate a change from a file or a request. Raise ValueError if it is malformed."""
    match contents:
        case {
            "question": str(question),
            "field": str(field),
            "target": str(target),
            "value": value,
            "replaces": replaces,
        } if _is_valid_value(field, value) and _is_string_list(replaces):
            return Change(Key(question, field, target), value, replaces)
    raise ValueError("A change needs a valid question, field, target, value and replaces.")


def _is_valid_value(field: str, value: Any) -> bool:
    match field:
        case "items":  # The ids of the rubric items that an answer has.
            return _is_string_list(value)
        case "comment":  # On an answer.
            return isinstance(value, str)
        case "text":  # Of a rubric item.
            return isinstance(value, str) and bool(value.strip())
        case "fraction":  # A rubric item's value, relative to the question's points.
            return type(value) in (int, float) and -1 <= value <= 1
        case "precedence":  # Which score counts, if a spreadsheet's cell differs from the mark.
            return value in ("spreadsheet", "mark")
    return False


def _is_string_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _parse_action(line: bytes) -> Action:
    match json.loads(line):
        case {"format_version": int(version)} if version > FORMAT_VERSION:
            raise ScenewordsError("It was written by a later version of scenewords.")
        case {
            "id": str(action_id),
            "marker": str(marker),
            "sequence": int(sequence),
            "changes": list(changes),
            "undoes": str(undoes),
        }:
            return Action(action_id, marker, sequence, list(map(parse_change, changes)), undoes)
    raise ValueError("An action needs an id, marker, sequence, changes and undoes.")
