"""Matplotlib classes without the repeated work that is half of an explorer's redraw."""

from functools import lru_cache
from math import ceil, floor
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import XAxis, YAxis
from matplotlib.font_manager import FontProperties

from scenewords.utils.arrays import Array
from scenewords.vision.report.fonts import FallbackCanvas, FallbackRenderer

MAX_CACHED_TEXT_COUNT = 1024
TEXT_PADDING = 4  # In pixels. A glyph can extend beyond its measured box.


class _Tickless:
    majorTicks: Any = ()
    minorTicks: Any = ()


class _TicklessXAxis(_Tickless, XAxis):
    pass


class _TicklessYAxis(_Tickless, YAxis):
    pass


class TicklessAxes(Axes):
    """Axes whose axis is never drawn. Ordinary ones create four ticks, which is slow."""

    def _init_axis(self) -> None:
        self.xaxis = _TicklessXAxis(self, clear=False)
        self.yaxis = _TicklessYAxis(self, clear=False)


class TextCachingRenderer(FallbackRenderer):
    """Reuses the metrics and pixels of plain text, most of which is the same in each redraw."""

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        return _measure_text(s, prop.copy(), ismath, self.dpi)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if angle or ismath or gc.get_clip_rectangle():
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        pixels, baseline = _rasterise_text(s, prop.copy(), gc.get_rgb(), self.dpi, x % 1, y % 1)
        bottom = self.height - (floor(y) - baseline + len(pixels))
        self.draw_image(self.new_gc(), floor(x) - TEXT_PADDING, bottom, pixels)


class TextCachingCanvas(FallbackCanvas):
    renderer_class = TextCachingRenderer


@lru_cache(MAX_CACHED_TEXT_COUNT)
def _measure_text(
    text: str, font: FontProperties, ismath: Any, dpi: float
) -> tuple[float, float, float]:
    renderer = FallbackRenderer(1, 1, dpi)  # type: ignore[no-untyped-call]
    return renderer.get_text_width_height_descent(text, font, ismath)


@lru_cache(MAX_CACHED_TEXT_COUNT)
def _rasterise_text(
    text: str, font: FontProperties, colour: Any, dpi: float, x_offset: float, y_offset: float
) -> tuple[Array, int]:
    """Return RGBA pixels with the bottom row first, and the baseline's distance from the top.

    The offsets are the fractions of a pixel by which the text's origin is displaced.
    """
    width, height, descent = _measure_text(text, font, False, dpi)
    baseline = ceil(height - descent) + TEXT_PADDING
    renderer = FallbackRenderer(  # type: ignore[no-untyped-call]
        ceil(width) + 3 * TEXT_PADDING, baseline + ceil(descent) + TEXT_PADDING, dpi
    )
    gc = renderer.new_gc()
    gc.set_foreground(colour, isRGBA=True)
    renderer.draw_text(gc, TEXT_PADDING + x_offset, baseline + y_offset, text, font, 0)
    pixels = np.asarray(renderer.buffer_rgba())  # type: ignore[no-untyped-call]
    return pixels[::-1].copy(), baseline
