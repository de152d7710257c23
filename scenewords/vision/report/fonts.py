"""Draw text of any script with Matplotlib, in the system's fonts or else as ASCII escapes."""

import logging
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.font_manager import (
    FontEntry,
    FontPath,
    FontProperties,
    findSystemFonts,
    fontManager,
    get_font,
)

BUNDLED_FAMILY = "DejaVu Sans"
REGULAR_WEIGHTS = (400, 500)
# Last Resort has one placeholder for a whole script, and Agg draws a colour font's glyphs blank.
UNUSABLE_FAMILIES = ("lastresort", "coloremoji")

# A fallback font often has one weight only, which Matplotlib would report in the cell's output.
logging.getLogger("matplotlib.font_manager").addFilter(
    lambda record: "Failed to find font weight" not in str(record.msg)
)


class FallbackRenderer(RendererAgg):
    """Adds the fonts that each text needs, and escapes the characters that no font has."""

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: FontProperties, *args: Any, **kwargs: Any
    ) -> None:
        text, font = _apply_fallbacks(s, prop)
        super().draw_text(gc, x, y, text, font, *args, **kwargs)  # type: ignore[no-untyped-call]

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        text, font = _apply_fallbacks(s, prop)
        return super().get_text_width_height_descent(text, font, ismath)  # type: ignore[no-untyped-call]


class FallbackCanvas(FigureCanvasAgg):
    """Draws its figure with a `FallbackRenderer`."""

    renderer_class = FallbackRenderer

    def get_renderer(self) -> RendererAgg:
        size = (*self.get_width_height(physical=True), self.figure.dpi)
        renderer = getattr(self, "renderer", None)
        if renderer is None or (renderer.width, renderer.height, renderer.dpi) != size:
            self.renderer = self.renderer_class(*size)  # type: ignore[no-untyped-call]
        return self.renderer


def escape_missing_glyphs(text: str) -> str:
    """Replace each character that no font has: an emoji by its name, another by its code point."""
    return "".join(
        character if character.isascii() or find_family(character) else _escape_character(character)
        for character in text
    )


@cache
def find_family(character: str) -> str | None:
    """Return the preferred font family that has a glyph for `character`, if there is one."""
    return _search_fonts(character) or (_search_fonts(character) if _add_new_fonts() else None)


def _apply_fallbacks(text: str, font: FontProperties) -> tuple[str, FontProperties]:
    if text.isascii():
        return text, font
    families = [find_family(character) for character in text if not character.isascii()]
    font = font.copy()
    font.set_family(list(dict.fromkeys([*font.get_family(), *filter(None, families)])))
    return escape_missing_glyphs(text), font


def _escape_character(character: str) -> str:
    is_symbol = unicodedata.category(character) in ("So", "Sk")
    name = unicodedata.name(character, "").lower() if is_symbol else ""
    return f"[{name or f'{ord(character):04X}'}]"


def _search_fonts(character: str) -> str | None:
    entries = sorted(
        filter(_is_regular_font, fontManager.ttflist),
        key=lambda entry: (entry.name != BUNDLED_FAMILY, "Sans" not in entry.name, entry.name),
    )
    for entry in entries:
        is_readable = Path(entry.fname).is_file()  # Matplotlib's cached list may be stale.
        if is_readable and get_font(FontPath(entry.fname, entry.index)).get_char_index(
            ord(character)
        ):
            return entry.name
    return None


def _is_regular_font(entry: FontEntry) -> bool:
    name = entry.name.lower().replace(" ", "")
    is_regular = (entry.style, entry.stretch) == ("normal", "normal")
    is_usable = not any(family in name for family in UNUSABLE_FAMILIES)
    return is_regular and is_usable and entry.weight in REGULAR_WEIGHTS


@cache
def _add_new_fonts() -> bool:
    """Register the fonts installed since Matplotlib cached its list. Return whether any were."""
    known_paths = {entry.fname for entry in fontManager.ttflist}
    new_paths = set(findSystemFonts()) - known_paths
    for path in new_paths:
        with suppress(OSError, RuntimeError, ValueError):  # A bitmap font, or a damaged file.
            fontManager.addfont(path)
    return bool(new_paths)
