"""A progress bar for cells. It names a slow exercise, and suggests a subset of the data."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from time import monotonic
from typing import Any, Self

from scenewords.course.registry import Exercise
from scenewords.notebook.display.callout import Callout
from scenewords.utils.progress import use_progress_bar

DELAY_SECONDS = 1.5  # Before the bar appears.
REFRESH_SECONDS = 0.3
HOTSPOT_SECONDS = 15  # In a shorter loop, no exercise is named.
SLOW_SECONDS = 60
MIN_HOTSPOT_SAMPLES = 4
HOTSPOT_FRACTION = 0.7
BAR_WIDTH = 30
SUBSET_ADVICE = (
    "This is slow on so much data. You can wait. Or press the stop button, and run again on fewer "
    "images: if the line `lesson = ...` at the top has a `per_class`, lower it; if not, add "
    "`per_class=10`."
)
VECTORISE_ADVICE = (
    "Most of this time goes in your `{name}`. It has a Python loop, which NumPy can vectorise: "
    "see `{hint}`."
)
EXPECTED_LOOP_ADVICE = (
    "Most of this time goes in your `{name}`. It is meant to loop, so that need not be a bug. "
    "`{hint}` outlines the steps that it needs."
)
HINT_CALL = 'lesson.hint("{}", 3)'
HINT_COMMAND = "scenewords hint {} 3"

_redirect: ContextVar[Callable[[Callout], None] | None] = ContextVar("redirect", default=None)


@contextmanager
def redirect_progress(show_callout: Callable[[Callout], None]) -> Iterator[None]:
    """Pass the state of each progress bar in the block to `show_callout`, and at last an empty one.

    A widget's callback needs this, because it has no cell in which to display a bar.
    """
    try:
        with _redirect.set(show_callout), use_progress_bar(ProgressBar):
            yield
    finally:
        show_callout(Callout("info"))


class ProgressBar:
    """Use it like tqdm. Without a `total`, it shows the time that one long call has taken.

    `find_exercise` is polled for the student's exercise that is running, as in a sampling profiler.
    """

    def __init__(
        self,
        total: int | None,
        label: str,
        find_exercise: Callable[[], Exercise | None] = lambda: None,
        suggest_subset: bool = True,
    ) -> None:
        self._total = total
        self._label = label
        self._find_exercise = find_exercise
        self._redirect = _redirect.get()
        self._display_handle: Any = None
        # A widget's user may have no cell in which to take a subset or call `lesson.hint`.
        self._suggest_subset = suggest_subset and not self._redirect
        self._hint_template = HINT_COMMAND if self._redirect else HINT_CALL
        self._completed_count = 0
        self._start_time = monotonic()
        self._stop_event = Event()
        self._thread = Thread(target=self._refresh_until_stopped, daemon=True)
        self._sample_counts: Counter[str | None] = Counter()  # By the advice that each supports.

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_event.set()
        self._thread.join()

    def update(self, count: int = 1) -> None:
        self._completed_count += count

    def record_sample(self) -> None:
        advice = None
        if exercise := self._find_exercise():
            template = EXPECTED_LOOP_ADVICE if exercise.needs_loop else VECTORISE_ADVICE
            hint = self._hint_template.format(exercise.name)
            advice = template.format(name=exercise.name, hint=hint)
        self._sample_counts[advice] += 1

    def create_callout(self, elapsed_seconds: float) -> Callout:
        """Return the state after `elapsed_seconds`, and below it any advice."""
        if self._total and self._completed_count:
            total_seconds = elapsed_seconds * self._total / self._completed_count
            is_slow = total_seconds > SLOW_SECONDS and elapsed_seconds > 2 * DELAY_SECONDS
            bar = ("█" * (BAR_WIDTH * self._completed_count // self._total)).ljust(BAR_WIDTH, "░")
            state = (
                f"`{bar}` {self._completed_count:,} of {self._total:,}, "
                f"about {total_seconds - elapsed_seconds:.0f} s left"
            )
        else:  # There is no rate from which to estimate the total.
            total_seconds = elapsed_seconds
            is_slow = elapsed_seconds > SLOW_SECONDS / 3
            state = f"{elapsed_seconds:.0f} s so far"
        advice = []
        if total_seconds > HOTSPOT_SECONDS and (hotspot_advice := self._get_hotspot_advice()):
            advice.append(hotspot_advice)
        if is_slow and self._suggest_subset:
            advice.append(SUBSET_ADVICE)
        return Callout("notice" if advice else "info", f"{self._label}: {state}", *advice)

    def _get_hotspot_advice(self) -> str | None:
        threshold = HOTSPOT_FRACTION * self._sample_counts.total()
        for advice, count in self._sample_counts.items():
            if count > threshold and count >= MIN_HOTSPOT_SAMPLES:
                return advice
        return None

    def _refresh_until_stopped(self) -> None:
        callout = None
        while not self._stop_event.wait(REFRESH_SECONDS if callout else DELAY_SECONDS):
            self.record_sample()
            callout = self.create_callout(monotonic() - self._start_time)
            self._show_callout(callout)
        if callout:  # Keep the advice: it matters most to someone who has pressed stop.
            self._show_callout(Callout("notice", *callout.lines[1:]))

    def _show_callout(self, callout: Callout) -> None:
        if self._redirect:
            self._redirect(callout)
        elif self._display_handle:
            self._display_handle.update(callout)
        else:
            self._display_handle = callout.show()
