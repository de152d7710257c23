"""Render a label as an image. Matplotlib does it, since it shapes text on every platform."""

from math import ceil

import numpy as np
from matplotlib import colormaps, style
from matplotlib.font_manager import FontProperties
from PIL import Image

from scenewords.vision.report.fonts import FallbackRenderer
from scenewords.vision.report.text_layout import (
    POINTS_PER_INCH,
    measure_width,
    to_printable_text,
    wrap_text,
)

TITLES = ("raw", "smoothed")
FONT_SIZE_FRACTION = 1 / 18  # Of the frame's shorter side.
MIN_FONT_SIZE = 9  # In pixels.
LINE_SPACING = 1.4
MAX_HEIGHT_FRACTION = 0.2  # Of the frame, for one caption. A taller one gets a smaller font.
CLASS_COLOURS = colormaps["Set3"]  # Twelve light colours.


def render_caption(title: str, name: str, label: int, frame_size: tuple[int, int]) -> Image.Image:
    """Return one of `TITLES` and the class `name` on black. A long name is wrapped, never cut."""
    with style.context("default"):
        text = to_printable_text(name)
        font_size = FONT_SIZE_FRACTION * min(frame_size)
        while True:
            margin = font_size / 2
            indent = max(measure_width(title, font_size) for title in TITLES) + 2 * margin
            lines = wrap_text(text, font_size, frame_size[0] - indent - margin)
            line_height = LINE_SPACING * font_size
            height = len(lines) * line_height
            if height <= MAX_HEIGHT_FRACTION * frame_size[1] or font_size <= MIN_FONT_SIZE:
                break
            font_size = max(0.9 * font_size, MIN_FONT_SIZE)

        width = indent + max(measure_width(line, font_size) for line in lines) + margin
        width = min(width, frame_size[0])
        dpi = POINTS_PER_INCH  # So a point is a pixel.
        renderer = FallbackRenderer(ceil(width), ceil(height), dpi)  # type: ignore[no-untyped-call]
        font = FontProperties(size=font_size)
        context = renderer.new_gc()
        context.set_foreground("white")
        renderer.draw_text(context, margin, font_size, title, font, 0)
        context.set_foreground(CLASS_COLOURS(label % CLASS_COLOURS.N))
        for index, line in enumerate(lines):
            renderer.draw_text(context, indent, font_size + index * line_height, line, font, 0)
    foreground = Image.fromarray(np.asarray(renderer.buffer_rgba()))  # type: ignore[no-untyped-call]
    background = Image.new("RGBA", foreground.size, "black")
    return Image.alpha_composite(background, foreground).convert("RGB")
