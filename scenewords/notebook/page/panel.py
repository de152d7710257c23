"""A panel's widget: its explorer, or else its progress or the reason that it has none."""

from html import escape

import ipywidgets as widgets

from scenewords.notebook.dispatch.blocked_cells import MissingWeightsError, UnfinishedExerciseError
from scenewords.notebook.display.callout import Callout
from scenewords.notebook.display.progress import redirect_progress
from scenewords.notebook.explore import Explorer
from scenewords.notebook.explore.messages import describe_error
from scenewords.notebook.page.sections import Panel
from scenewords.notebook.page.state import PageState
from scenewords.vision.descriptors.dino.weights import FETCH_COMMAND

BUSY_HTML = '<div class="busy" role="status">Computing</div>'


class PanelView(widgets.VBox):  # type: ignore[misc]
    def __init__(self, panel: Panel, state: PageState) -> None:
        self._panel = panel
        self._state = state
        self._explorer: Explorer | None = None
        self._image_index: int | None = None
        self._title = widgets.HTML(f"<h3>{escape(panel.title)}</h3>")
        self._status = widgets.HTML(BUSY_HTML)
        super().__init__([self._title, self._status])
        self.add_class("panel")

    def show_image(self, index: int) -> None:
        """Create the explorer if there is none yet, and make it show the example at `index`."""
        try:
            with redirect_progress(self._show_progress):
                self._explorer = self._explorer or self._panel.create_explorer(self._state)
                if self._panel.select_image and index != self._image_index:
                    self._panel.select_image(self._state, self._explorer, index)
            self._image_index = index
            self.children = (self._title, self._explorer)
        except Exception as error:  # A student's code can raise anything.
            self._status.value = Callout("notice", self._describe_error(error))._repr_html_()
            self.children = (self._title, self._status)

    def reset_examples(self) -> None:
        """Discard an explorer that was created for the previous `examples` of the state."""
        if self._panel.select_image and self._explorer:
            self._status.value = BUSY_HTML
            self.children = (self._title, self._status)
            self._explorer.close()
            self._explorer = None
            self._image_index = None

    def _show_progress(self, callout: Callout) -> None:
        self._status.value = BUSY_HTML + callout._repr_html_()

    def _describe_error(self, error: Exception) -> str:
        if isinstance(error, UnfinishedExerciseError):
            exercise = self._state.course.exercises[error.exercise]
            return (
                f"This waits for your `{exercise.name}`, in `starter/{exercise.file}`. When "
                f"`scenewords check {exercise.name}` passes, reload this page."
            )
        if isinstance(error, MissingWeightsError):
            return (
                f"This needs the weights of DINOv2. Run `{FETCH_COMMAND}` in a terminal (88 MB), "
                "then reload this page."
            )
        return describe_error(error)
