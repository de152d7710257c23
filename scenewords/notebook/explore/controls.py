"""The explorer widget, and factories for its controls."""

import gc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Timer
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from scenewords.notebook.dispatch.dependencies import bind_dependencies
from scenewords.notebook.display.callout import Callout
from scenewords.notebook.display.progress import redirect_progress
from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.notebook.explore.figure_view import FigureView
from scenewords.notebook.explore.messages import describe_error
from scenewords.notebook.explore.snapshot import create_snapshot
from scenewords.utils.errors import ScenewordsError

SNAPSHOT_DELAY_SECONDS = 0.4


class Explorer(widgets.VBox):  # type: ignore[misc]
    """A row of controls above a figure, which is redrawn whenever a control is released.

    If the figure has `targets`, a click or an arrow key selects one. Each of its arguments sets
    the control of that name or, if there is none, is stored in `selection`.

    Parameters
    ----------
    name : str
        The widget gets the CSS class ``explorer-NAME``.
    figure : callable
        Takes the controls' values and `selection` as keyword arguments, and returns the figure.
    controls : mapping of str to widget
    button : str, optional
        The label of a button. With it, the figure is redrawn only when that is clicked.
    is_cumulative : bool
        Whether the figure is a history of results, which stays valid after an error.
    """

    def __init__(
        self,
        name: str,
        figure: Callable[..., CaptionedFigure],
        controls: Mapping[str, widgets.ValueWidget],
        button: str = "",
        *,
        is_cumulative: bool = False,
    ) -> None:
        self._draw_figure = bind_dependencies(figure)
        self._is_cumulative = is_cumulative
        self._is_redraw_suspended = False
        self._snapshot_handles: list[Any] = []
        self._snapshot_timer: Timer | None = None
        self.controls = controls
        self.selection: dict[str, Any] = {}
        self.control_row = widgets.HBox(list(controls.values()), layout={"flex_flow": "wrap"})
        self.button = widgets.Button(description=button)
        self.status = widgets.HTML()
        self.progress = widgets.HTML()
        self.image = FigureView(self.select_values)
        super().__init__([self.control_row, self.status, self.progress, self.image])
        self.add_class("explorer")
        self.add_class(f"explorer-{name}")
        if button:
            self.control_row.children += (self.button,)
            self.button.on_click(self._on_click)
        else:
            for control in controls.values():
                control.observe(self.redraw, "value")
        gc.unfreeze()
        try:  # This runs in a cell, which shows its own progress bars and tracebacks.
            self._show_figure()
        except ScenewordsError as error:
            self.show_error(str(error))
        gc.collect()
        gc.freeze()  # Otherwise each collection would traverse all the libraries' objects.

    def redraw(self, *_: object) -> None:
        """Render the figure for the current values, or show why that fails."""
        if self._is_redraw_suspended:
            return
        try:
            with redirect_progress(self._show_progress):
                self._show_figure()
        except (Exception, KeyboardInterrupt) as error:
            self.show_error(describe_error(error))
        # Collect after the image is sent, so that many figures' garbage never delays one redraw.
        gc.collect()

    def select_values(self, values: Mapping[str, Any]) -> None:
        """Set several controls or entries of `selection`, and redraw once."""
        with self.suspend_redraws():
            for name, value in values.items():
                if name in self.controls:
                    self.controls[name].value = value
                else:
                    self.selection[name] = value
        self.redraw()

    def show_error(self, message: str) -> None:
        """Show `message` instead of the figure, which no longer matches the controls."""
        self.status.value = Callout("notice", message)._repr_html_()
        if not self._is_cumulative:
            self.image.clear_figure()
            self.selection.clear()  # It may be the cause, and only a figure can change it.
        self._schedule_snapshot_update()

    @contextmanager
    def suspend_redraws(self) -> Iterator[None]:
        """Ignore changes to the controls inside the block."""
        was_suspended = self._is_redraw_suspended
        self._is_redraw_suspended = True
        try:
            yield
        finally:
            self._is_redraw_suspended = was_suspended

    def _show_figure(self) -> None:
        self._cancel_snapshot_update()
        values = {name: control.value for name, control in self.controls.items()}
        with self.suspend_redraws():  # The function may adjust a control's range.
            figure = self._draw_figure(**values, **self.selection)
        self.image.show_figure(figure)
        self.status.value = ""
        self._schedule_snapshot_update()

    def _show_progress(self, callout: Callout) -> None:
        self.progress.value = callout._repr_html_()

    def _on_click(self, _: object) -> None:
        self.button.disabled = True
        self.status.value = Callout("info", "Training...")._repr_html_()
        try:
            self.redraw()
        finally:
            self.button.disabled = False

    def _create_snapshot(self) -> dict[str, str]:
        return create_snapshot(self.image.value, self.image.alt_text, self.status.value)

    def _schedule_snapshot_update(self) -> None:
        """Wait for a pause in the redraws: the browser would handle a snapshot before painting."""
        self._cancel_snapshot_update()
        if self._snapshot_handles:
            self._snapshot_timer = Timer(SNAPSHOT_DELAY_SECONDS, self._update_snapshots)
            self._snapshot_timer.start()

    def _cancel_snapshot_update(self) -> None:
        if self._snapshot_timer:
            self._snapshot_timer.cancel()

    def _update_snapshots(self) -> None:
        for handle in self._snapshot_handles:
            handle.update(self._create_snapshot(), raw=True)

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_() | {"text/plain": ""}, raw=True)
        self._snapshot_handles.append(display(self._create_snapshot(), raw=True, display_id=True))


def create_int_slider(label: str, min_value: int, max_value: int, value: int) -> widgets.IntSlider:
    return widgets.IntSlider(
        value=value, min=min_value, max=max_value, continuous_update=False, **_get_appearance(label)
    )


def create_selection_slider(
    label: str, options: Sequence[float], value: float
) -> widgets.SelectionSlider:
    return widgets.SelectionSlider(
        options=options, value=value, continuous_update=False, **_get_appearance(label)
    )


def create_dropdown(label: str, options: Sequence[object], index: int = 0) -> widgets.Dropdown:
    """Create a dropdown whose `options` are values or (label, value) pairs."""
    return widgets.Dropdown(options=options, index=index, **_get_appearance(label))


def create_image_dropdown(names: Sequence[str]) -> widgets.Dropdown:
    """Create a dropdown that lists `names`, and whose value is the index of the selected one."""
    return create_dropdown("image", [(name, index) for index, name in enumerate(names)])


def _get_appearance(label: str) -> dict[str, Any]:
    """Return the keyword arguments that give every control the same width."""
    return {
        "description": label,
        "style": {"description_width": "80px"},
        "layout": {"width": "440px"},
    }
