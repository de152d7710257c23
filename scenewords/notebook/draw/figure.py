"""A Matplotlib figure with a caption. Its layout is manual, since a layout engine is slow."""

from io import BytesIO
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from scenewords.notebook.draw.rendering import TextCachingCanvas, TicklessAxes
from scenewords.notebook.draw.targets import Targets
from scenewords.utils.arrays import Array
from scenewords.vision.images.channels import to_grey

# The Okabe-Ito palette, which is distinguishable with every common type of colour blindness.
BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
RED = "#d55e00"
SKY_BLUE = "#56b4e9"
PINK = "#cc79a7"
YELLOW = "#f0e442"
PALETTE = (BLUE, ORANGE, GREEN, RED, SKY_BLUE, PINK, YELLOW)
GREY = "#5f6368"

DPI = 100
FIGURE_WIDTH = 9.0  # In inches, as are all layout dimensions.
LINE_HEIGHT = 0.17
CAPTION_CHARACTERS_PER_INCH = 14

type Box = tuple[float, float, float, float]  # Left, top, width and height.


class CaptionedFigure(Figure):
    """A figure with `height` inches of content, and `caption` below that.

    Positions are in inches from the top left corner. `alt` is the text for screen readers.
    `targets` lists what an explorer's user can click; the arrow keys move among the first.
    """

    def __init__(self, height: float, caption: str, alt: str, width: float = FIGURE_WIDTH) -> None:
        lines = wrap(caption, int(CAPTION_CHARACTERS_PER_INCH * width))
        total_height = height + LINE_HEIGHT * len(lines) + 0.08
        super().__init__(figsize=(width, total_height), dpi=DPI, facecolor="white")
        TextCachingCanvas(self)
        self.caption = caption
        self.alt_text = alt
        self.targets: list[Targets] = []
        self.add_text(0.08, height + 0.02, "\n".join(lines), size=8.5, color=GREY, va="top")

    def add_text(self, left: float, top: float, text: str, **style: Any) -> None:
        """Add literal text: dollar signs do not start mathematics."""
        x = left / self.get_figwidth()
        y = 1 - top / self.get_figheight()
        self.text(x, y, text, {"size": 10} | style, parse_math=False)

    def add_panel(self, box: Box, title: str = "", *, show_axis: bool = True) -> Axes:
        """Add axes at `box`. Without `show_axis`, they have no spines and no ticks."""
        left, top, width, height = box
        figure_width, figure_height = self.get_size_inches()
        bottom = 1 - (top + height) / figure_height
        axes = self.add_axes(
            (left / figure_width, bottom, width / figure_width, height / figure_height),
            axes_class=Axes if show_axis else TicklessAxes,
        )
        if show_axis:
            axes.spines[["top", "right"]].set_visible(False)
            axes.tick_params(labelsize=9)
        else:
            axes.set_axis_off()
        axes.set_title("", y=1)  # An explicit `y` skips Matplotlib's slow title positioning.
        self.add_text(left + width / 2, top - 0.08, title, ha="center", va="bottom")
        return axes

    def add_image(self, box: Box, image: Array, title: str = "", **style: Any) -> Axes:
        """Add `image` at `box`, as RGB or grey from 0 to 255. `style` is passed to imshow."""
        if image.ndim == 3:  # imshow reads float RGB as 0 to 1.
            image = image.round().clip(0, 255).astype(np.uint8)
        axes = self.add_panel(box, title, show_axis=False)
        options: dict[str, Any] = {"cmap": "gray", "vmin": 0, "vmax": 255} | style
        axes.imshow(image, **options)
        axes.set_anchor("N")
        axes.autoscale(False)
        return axes

    def to_png(self) -> bytes:
        """Render the figure, and return the contents of a PNG file."""
        self.canvas.draw()
        pixels = np.asarray(self.canvas.buffer_rgba())  # type: ignore[attr-defined]
        buffer = BytesIO()
        Image.fromarray(pixels).convert("RGB").save(buffer, "png", compress_level=1)
        return buffer.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        return self.to_png(), {"alt": f"{self.alt_text}. {self.caption}"}


def format_percent(fraction: float, _tick_index: object = None) -> str:
    """Format a tick as a percentage with at most two decimals, and no trailing zeros."""
    return f"{round(100 * fraction, 2):g}%"


def format_count(count: int, noun: str) -> str:
    """Return "1 flip" or "2 flips", for a `noun` with a regular plural."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


def lighten_image(image: Array) -> Array:
    """Return a light grey background for a heat map, whose colours must be the only ones."""
    return 110 + 0.57 * to_grey(image)
