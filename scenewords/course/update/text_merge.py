"""The three-way merge of texts, and the result of merging a file."""

from difflib import SequenceMatcher
from typing import NamedTuple


class Conflict(NamedTuple):
    description: str
    released_text: str = ""  # The text that was not applied.


class MergeResult(NamedTuple):
    contents: bytes
    conflicts: list[Conflict]


def merge_text(base: str | None, local: str, released: str) -> str | None:
    r"""Return `local` with the changes from `base` to `released`, or None if they conflict.

    If `base` is unknown, every difference is a conflict.

    >>> merge_text("a\nb\nc", "A\nb\nc", "a\nb\nC")
    'A\nb\nC'
    """
    if released in (base, local):
        return local
    if base is None:
        return None
    lines = base.split("\n")
    edits = _list_edits(lines, local.split("\n")) | _list_edits(lines, released.split("\n"))
    previous_start = len(lines) + 1
    for start, stop, replacement in sorted(edits, reverse=True):
        if stop >= previous_start:  # As in Git, adjacent edits conflict too.
            return None
        lines[start:stop] = replacement
        previous_start = start
    return "\n".join(lines)


def _list_edits(base: list[str], edited: list[str]) -> set[tuple[int, int, tuple[str, ...]]]:
    """Return the start, stop and replacement of each range of `base` that differs in `edited`."""
    opcodes = SequenceMatcher(None, base, edited, autojunk=False).get_opcodes()
    return {
        (start, stop, tuple(edited[edited_start:edited_stop]))
        for operation, start, stop, edited_start, edited_stop in opcodes
        if operation != "equal"
    }
