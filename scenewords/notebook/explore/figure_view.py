"""The widget that shows a figure, and maps clicks and arrow keys to its targets."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import traitlets
from anywidget import AnyWidget

from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.notebook.draw.targets import Targets

DIRECTORY = Path(__file__).parent


class FigureView(AnyWidget):
    """A rendered figure. `on_select` receives the arguments of the target that the user selects.

    The browser sends one batch of events at a time, and collects the next until it is
    acknowledged. So any number of clicks or key repeats during a redraw cause one more redraw.
    """

    _esm = (DIRECTORY / "figure_view.js").read_text(encoding="utf-8")
    _css = (DIRECTORY / "widgets.css").read_text(encoding="utf-8")

    value = traitlets.Bytes().tag(sync=True)  # An image file, or empty.
    alt_text = traitlets.Unicode().tag(sync=True)
    bounds = traitlets.List[tuple[float, ...]]().tag(sync=True)  # Of each clickable panel.

    def __init__(self, on_select: Callable[[Mapping[str, Any]], None]) -> None:
        super().__init__()
        self.targets: Sequence[Targets] = ()
        self._on_select = on_select
        self.on_msg(self._on_message)

    def show_figure(self, figure: CaptionedFigure) -> None:
        contents = figure.to_png()
        self.targets = figure.targets
        with self.hold_sync():
            self.value = contents
            self.alt_text = f"{figure.alt_text}. {figure.caption}"
            self.bounds = [targets.get_bounds() for targets in self.targets]

    def clear_figure(self) -> None:
        self.targets = ()
        with self.hold_sync():
            self.value = b""
            self.alt_text = ""
            self.bounds = []

    def apply_events(self, events: Sequence[Mapping[str, Any]]) -> None:
        """Select the target to which `events` lead.

        A click is ``{"x": pixels, "y": pixels}``. An arrow key is ``{"dx": -1, "dy": 0}`` or
        similar, and moves among the figure's first targets.
        """
        if not self.targets:
            return
        keyboard_targets = self.targets[0]
        index = keyboard_targets.selected_index
        arguments: dict[str, Any] = {}
        for event in events:
            if "dx" in event:
                previous_index = index
                index = keyboard_targets.find_neighbour(index, event["dx"], event["dy"])
                if index != previous_index:
                    arguments |= keyboard_targets.get_arguments(index)
            elif targets := self._find_targets(event["x"], event["y"]):
                clicked_index = targets.find_nearest(event["x"], event["y"])
                arguments |= targets.get_arguments(clicked_index)
                if targets is keyboard_targets:
                    index = clicked_index
        if arguments:
            self._on_select(arguments)

    def _find_targets(self, x: float, y: float) -> Targets | None:
        for targets, (left, top, right, bottom) in zip(self.targets, self.bounds, strict=True):
            if left <= x <= right and top <= y <= bottom:
                return targets
        return None

    def _on_message(self, _widget: object, message: Mapping[str, Any], _buffers: object) -> None:
        try:
            self.apply_events(message["events"])
        finally:
            self.send({"type": "acknowledgement"})
