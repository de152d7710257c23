"""The page's widget: the image chooser, the tabs, and the open section."""

from base64 import b64encode
from html import escape
from io import BytesIO

import ipywidgets as widgets
import matplotlib
import numpy as np
from PIL import Image

from scenewords.course.loading import find_course
from scenewords.notebook.display.callout import Callout
from scenewords.notebook.explore.messages import describe_error
from scenewords.notebook.explore.photograph_input import PhotographInput
from scenewords.notebook.lessons.image_set import NO_LABEL, Images, format_dataset_title
from scenewords.notebook.page.panel import PanelView
from scenewords.notebook.page.sections import SECTIONS, Section
from scenewords.notebook.page.selector import Selector
from scenewords.notebook.page.state import PageState
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.datasets.dataset import Dataset
from scenewords.vision.images.source import ImageSource

THUMBNAIL_SIDE = 150


def create_page(data: Dataset | str | None, model_id: str | None = None) -> widgets.VBox:
    """Return the page for a result of `select_dataset`, or else a message that says why not."""
    matplotlib.rcParams["text.parse_math"] = False  # A class name may contain dollar signs.
    try:
        content = Page(PageState(find_course(), data))
    except Exception as error:  # Without a widget, the browser would wait forever.
        content = widgets.HTML(Callout("notice", describe_error(error))._repr_html_())
    return widgets.VBox([content], model_id=model_id).add_class("page")


class Page(widgets.VBox):  # type: ignore[misc]
    """Shows the sections of the course's lessons, and computes each when it is opened."""

    def __init__(self, state: PageState) -> None:
        self._state = state
        self._sections = _select_sections(state)
        self._panels: dict[int, list[PanelView]] = {}  # By the index of their section.
        self._bodies: dict[int, widgets.VBox] = {}

        self._thumbnails = Selector(options=_create_thumbnails(state.examples))
        self._thumbnails.add_class("thumbnails")
        photograph_input = PhotographInput(self._add_photograph)
        note = widgets.HTML(escape(_describe_data(state))).add_class("data-note")
        self._chooser = widgets.HBox([self._thumbnails, photograph_input, note])
        self._chooser.add_class("chooser")
        options = [{"label": entry.label, "fragment": entry.fragment} for entry in self._sections]
        self._tabs = Selector(options=options).add_class("tabs")
        self._body = widgets.VBox()
        super().__init__([self._chooser, self._tabs, self._body])

        # The browser gets no widget until this returns, so the other panels wait for its message.
        self._open_section()[0].show_image(0)
        self._tabs.on_msg(self._update_section)
        self._tabs.observe(self._update_section, "index")
        self._thumbnails.observe(self._update_section, "index")

    def _open_section(self) -> list[PanelView]:
        """Show the selected tab's section, and return its panels."""
        index = self._tabs.index
        if index not in self._panels:
            section = self._sections[index]
            self._panels[index] = [PanelView(panel, self._state) for panel in section.panels]
            introduction = widgets.HTML(_render_introduction(section)).add_class("introduction")
            self._bodies[index] = widgets.VBox([introduction, *self._panels[index]])
            self._body.children += (self._bodies[index],)
        for body_index, body in self._bodies.items():
            body.layout.display = None if body_index == index else "none"
        if any(panel.select_image for panel in self._sections[index].panels):
            self._chooser.remove_class("is-unused")
        else:
            self._chooser.add_class("is-unused")
        return self._panels[index]

    def _update_section(self, *_: object) -> None:
        for panel in self._open_section():
            panel.show_image(self._thumbnails.index)

    def _add_photograph(self, source: ImageSource) -> None:
        self._state.set_photograph(source)
        for panels in self._panels.values():
            for panel in panels:
                panel.reset_examples()
        self._thumbnails.options = _create_thumbnails(self._state.examples)
        self._thumbnails.index = len(self._state.examples) - 1
        self._update_section()


def _select_sections(state: PageState) -> list[Section]:
    """Return the sections without the panels of lessons that the course lacks."""
    sections = []
    for section in SECTIONS:
        panels = [panel for panel in section.panels if panel.lesson in state.course.lessons]
        if panels:
            sections.append(section._replace(panels=panels))
    if not sections:
        raise ScenewordsError("No lesson of this assignment has an explorer on this page.")
    return sections


def _render_introduction(section: Section) -> str:
    lessons = dict.fromkeys(panel.lesson for panel in section.panels)
    links = [
        f'<a href="/lessons/{name}.ipynb" target="_blank">Read lesson {name[:2]}</a>'
        for name in lessons
    ]
    return f"<h2>{escape(section.title)}</h2><p>{escape(section.text)} {' · '.join(links)}</p>"


def _describe_data(state: PageState) -> str:
    lesson = state.lesson
    sizes = (
        f"Data: {format_dataset_title(lesson.data)}, {len(lesson.train):,} training and "
        f"{len(lesson.validation):,} validation images of {len(lesson.classes)} classes."
    )
    return " ".join([sizes, *lesson.train.dataset.notes])


def _create_thumbnails(images: Images) -> list[dict[str, str]]:
    options = []
    for index, label in enumerate(images.labels):
        pixels = images.image_sources[index].read(THUMBNAIL_SIDE, colour=True)
        buffer = BytesIO()
        Image.fromarray(pixels.astype(np.uint8)).save(buffer, "jpeg")
        name = "your photograph" if label == NO_LABEL else images.dataset.classes[label]
        url = f"data:image/jpeg;base64,{b64encode(buffer.getvalue()).decode()}"
        options.append({"label": name, "image": url})
    return options
