"""Track which results do not come from the student's code, and report them."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from scenewords.notebook.dispatch.dependencies import get_tracker
from scenewords.notebook.display.callout import Callout, format_code_list

PRECOMPUTED_NOTE = (
    "Stored results fit only each other, so one unfinished step brings in those before it."
)


class Provenance:
    def __init__(self, exercise_names: Sequence[str], has_reference: bool) -> None:
        self.substituted_exercises: set[str] = set()  # As of the latest call of each.
        self._tracker = get_tracker()
        self._exercise_names = exercise_names
        self._source = "The reference" if has_reference else "A stored result"
        self._note = "" if has_reference else PRECOMPUTED_NOTE
        self._reported: set[str] | None = set()  # In this cell. None between cells.
        self._display_handle: Any = None

    def start_cell(self, *_: object) -> None:
        self._reported = set()
        self._display_handle = None

    def end_cell(self, *_: object) -> None:
        self._reported = None  # What an explorer displays now would go to Jupyter's log.

    def record_call(self, called: Iterable[str], substituted: Collection[str]) -> None:
        """Record a call, and report `substituted` in one callout for the whole cell."""
        self.substituted_exercises = self.substituted_exercises.difference(called)
        self.substituted_exercises.update(substituted)
        if self._tracker:
            self._tracker.record_exercises(substituted)
        if self._reported is None or self._reported.issuperset(substituted):
            return
        self._reported.update(substituted)
        names = format_code_list(self._sort_names(self._reported))
        callout = Callout("notice", f"{self._source} stands in for {names}.", self._note)
        if self._display_handle:
            self._display_handle.update(callout)
        else:
            self._display_handle = callout.show()

    def __str__(self) -> str:
        """Name what the running statement depends on or, in a script, all that is substituted."""
        tracker = self._tracker
        substituted = tracker.get_dependencies() if tracker else self.substituted_exercises
        names = ", ".join(self._sort_names(substituted))
        return f"{self._source} stood in for {names}." if names else ""

    def _sort_names(self, names: Collection[str]) -> list[str]:
        return [name for name in self._exercise_names if name in names]
