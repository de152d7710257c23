"""The explorers' faster rendering gives the pixels of Matplotlib's own."""

import numpy as np
from matplotlib.axes import Axes

from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.vision.report.fonts import FallbackCanvas


def render_pixels(is_cached):
    figure = CaptionedFigure(2, "A caption, with descenders: gjpqy", "")
    if not is_cached:
        FallbackCanvas(figure)
    axes = figure.add_image((0.1, 0.4, 2, 1.5), 4 * np.arange(64).reshape(8, 8), "Title ✓ Éj")
    axes.text(1, 2, "translucent", color="red", alpha=0.5, weight="bold")
    axes.text(5, 5, "clipped at the edge", color="blue", clip_on=True)
    figure.add_panel((3, 0.4, 3, 1.2), "σ²").set(xlabel="$x^2$", ylabel="rotated")
    figure.add_text(6.333, 1.007, "jf italic f", style="italic", size=24)
    figure.canvas.draw()
    return np.array(figure.canvas.buffer_rgba(), int)


def test_cached_text_and_tickless_axes_match_matplotlib(monkeypatch):
    first = render_pixels(is_cached=True)
    np.testing.assert_array_equal(render_pixels(is_cached=True), first)
    monkeypatch.setattr("scenewords.notebook.draw.figure.TicklessAxes", Axes)
    # A glyph's position can be rounded to an adjacent 64th of a pixel.
    np.testing.assert_allclose(first, render_pixels(is_cached=False), atol=12)
