"""Measure, wrap and abbreviate text for Matplotlib. All sizes are in points."""

from collections.abc import Sequence
from functools import lru_cache
from unicodedata import iter_graphemes

from matplotlib.font_manager import FontProperties

from scenewords.utils.text import escape_control_characters, normalize_name
from scenewords.vision.report.fonts import FallbackRenderer, escape_missing_glyphs
from scenewords.vision.report.names import abbreviate_names

POINTS_PER_INCH = 72


def fit_labels(
    labels: Sequence[str], font_size: float, max_width: float, max_line_count: int = 1
) -> list[str]:
    """Wrap each of `labels`, and abbreviate one that needs more than `max_line_count` lines.

    Different labels stay different. Each newline of a label is kept, and allows one more line.
    """

    def is_short_enough(label: str) -> bool:
        return len(wrap_text(label, font_size, max_width)) <= max_line_count + label.count("\n")

    printable_labels = list(map(to_printable_text, labels))
    abbreviations = abbreviate_names(printable_labels, is_short_enough)
    return ["\n".join(wrap_text(label, font_size, max_width)) for label in abbreviations]


def to_printable_text(text: str) -> str:
    """Return `text` as it will be drawn, so that a long escape can be wrapped too."""
    lines = map(escape_control_characters, normalize_name(text).split("\n"))
    return escape_missing_glyphs("\n".join(lines))


def wrap_text(text: str, font_size: float, max_width: float) -> list[str]:
    """Return lines of at most `max_width`, unless a single grapheme is wider."""
    lines = []
    for paragraph in text.split("\n"):
        if measure_width(paragraph, font_size) <= max_width:
            lines.append(paragraph)
            continue
        line = ""
        for grapheme in map(str, iter_graphemes(paragraph)):
            if line and measure_width((line + grapheme).rstrip(), font_size) > max_width:
                break_index = max(map(line.rfind, " _-]")) + 1 or len(line)
                lines.append(line[:break_index].rstrip())
                line = line[break_index:]
            line += grapheme
        lines.append(line)
    return lines


@lru_cache(4096)
def measure_width(text: str, font_size: float) -> float:
    """Return the width of the widest line of `text`."""
    dpi = 10 * POINTS_PER_INCH  # Hinting distorts smaller glyphs.
    renderer = FallbackRenderer(1, 1, dpi)  # type: ignore[no-untyped-call]
    font = FontProperties(size=font_size)
    sizes = [renderer.get_text_width_height_descent(line, font, False) for line in text.split("\n")]
    return max(width for width, _, _ in sizes) / 10
