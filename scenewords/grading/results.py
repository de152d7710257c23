"""The results of checking, as text for a terminal or a notebook, and as JSON."""

import json
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from textwrap import indent
from typing import Literal

from scenewords.course.registry import Exercise
from scenewords.utils.storage import require_replaceable, write_text
from scenewords.utils.text import escape_control_characters
lazy from scenewords.grading.case_runner import CaseResult

Status = Literal["passed", "failed", "todo", "error", "timeout"]
STATUS_SYMBOLS = {"passed": "✓", "todo": "·", "failed": "✗", "error": "✗", "timeout": "✗"}
STATUS_COLOURS = {"passed": "#1a7f37", "todo": "#8c959f"}
FAILURE_COLOUR = "#cf222e"
ASCII_SYMBOLS = str.maketrans("✓·✗█░", "+.x#-")  # For consoles that lack these characters.
PROGRESS_BAR_WIDTH = 20


@dataclass(frozen=True)
class ExerciseResult:
    exercise: Exercise
    status: Status
    score_fraction: float  # Of the exercise's points.
    source_location: str  # The function's file and line.
    message: str = ""
    waiting_for: tuple[str, ...] = ()  # Dependencies that must pass before it can be graded.
    substituted_exercises: tuple[str, ...] = ()  # Dependencies that the reference replaced.
    is_loaded: bool = True
    mistake: str = ""  # The diagnosis, if any: the same text for every student who makes it.
    # The first failing case that is not hidden.
    visible_failure: CaseResult | None = field(default=None, repr=False, compare=False)

    @property
    def points(self) -> float:
        return round(self.score_fraction * self.exercise.points, 2)

    @property
    def is_stub(self) -> bool:
        return self.status == "todo" and not self.waiting_for

    def format_heading(self) -> str:
        if self.waiting_for:
            state = "waiting"
        elif self.status == "todo":
            state = "to do"
        else:
            state = f"{self.points:g}/{self.exercise.points:g}"
        heading = f"{STATUS_SYMBOLS[self.status]} {self.exercise.name:25}{state:>7}"
        if self.status == "passed":
            return heading
        return f"{heading}   {escape_control_characters(self.source_location)}".rstrip()

    def format_details(self) -> str:
        return "\n".join(map(escape_control_characters, self.message.split("\n")))

    def format_report(self, debug_call: str) -> str:
        """Return the heading, the details, and how to debug a failing case, if there is one."""
        if not self.visible_failure:
            return str(self)
        return f"{self}\n  To debug it: {debug_call.format(self.exercise.name)}"

    def __str__(self) -> str:
        details = "" if self.is_stub else indent(self.format_details(), "  ")
        return f"{self.format_heading()}\n{details}".rstrip("\n")


@dataclass(frozen=True, repr=False)
class Scorecard:
    """The result of each exercise that was checked, by name."""

    results: dict[str, ExerciseResult]
    hint_call: str = 'scenewords.hint("{}")'  # Template of the call or command that shows a hint.
    debug_call: str = 'scenewords.get_failing_case("{}").debug()'  # The same, for the debugger.

    @property
    def passed(self) -> bool:
        return all(result.status == "passed" for result in self.results.values())

    @property
    def points(self) -> float:
        return round(sum(result.points for result in self.results.values()), 2)

    @property
    def max_points(self) -> float:
        return sum(result.exercise.points for result in self.results.values())

    @property
    def is_provisional(self) -> bool:
        return any(result.waiting_for for result in self.results.values())

    def format_summary(self, hint_call: str = "scenewords hint {}") -> str:
        """Return a progress bar and, on a second line, the next exercise to work on."""
        return f"{self._format_progress()}\n{self._format_next_step(hint_call)}".rstrip("\n")

    def save(self, path: Path) -> None:
        require_scorecard_path(path)
        exercises = {
            name: {
                "status": result.status,
                "points": result.points,
                "max_points": result.exercise.points,
                "message": result.format_details(),
            }
            for name, result in self.results.items()
        }
        contents = {
            "exercises": exercises,
            "points": self.points,
            "max_points": self.max_points,
            "provisional": self.is_provisional,
        }
        write_text(path, json.dumps(contents, indent=1) + "\n")

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        blocks = [result.format_report(self.debug_call) for result in self.results.values()]
        return "\n".join([*blocks, self._format_footer()]).rstrip()

    def _repr_html_(self) -> str:
        blocks = [
            _format_html_block(
                result.format_report(self.debug_call),
                STATUS_COLOURS.get(result.status, FAILURE_COLOUR),
            )
            for result in self.results.values()
        ]
        if footer := self._format_footer():
            blocks.append(_format_html_block(footer, "transparent"))
        return "".join(blocks)

    def _format_footer(self) -> str:
        if len(self.results) > 1:
            return self.format_summary(self.hint_call)
        return self._format_next_step(self.hint_call)

    def _format_progress(self) -> str:
        total_count = len(self.results)
        passed_count = sum(result.status == "passed" for result in self.results.values())
        fraction = self.points / self.max_points if self.max_points else passed_count / total_count
        bar = ("█" * int(PROGRESS_BAR_WIDTH * fraction)).ljust(PROGRESS_BAR_WIDTH, "░")
        text = (
            f"{bar} {passed_count} of {total_count} passed, "
            f"{self.points:g} of {self.max_points:g} points"
        )
        return f"{text} (provisional)" if self.is_provisional else text

    def _format_next_step(self, hint_call: str) -> str:
        for result in self.results.values():
            if result.status != "passed":
                name = result.waiting_for[0] if result.waiting_for else result.exercise.name
                return f"Next: {name}. For a hint: {hint_call.format(name)}"
        return ""


def _format_html_block(text: str, border_colour: str) -> str:
    style = f"border-left: 4px solid {border_colour}; margin: 0 0 4px; padding: 2px 10px"
    return f'<pre style="{style}">{escape(text)}</pre>'


def require_scorecard_path(path: Path) -> None:
    """Raise if `Scorecard.save` would replace a file that it did not write."""
    require_replaceable(path, _is_saved_scorecard, "the output of `check --json`")


def _is_saved_scorecard(path: Path) -> bool:
    keys = json.loads(path.read_bytes()).keys()
    return keys == {"exercises", "points", "max_points", "provisional"}
