"""Class names stay distinguishable in figures, whatever their length and script."""

import warnings
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.font_manager import fontManager

from scenewords.notebook.draw import rendering
from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.vision.report import fonts
from scenewords.vision.report.captions import render_caption
from scenewords.vision.report.confusion import plot_confusion
from scenewords.vision.report.names import abbreviate_names
from scenewords.vision.report.text_layout import fit_labels, measure_width

NAMES = [
    "город",
    "огород",
    "مدينة",
    "ريف",
    "עיר",
    "城市",
    "乡村",
    "まち",
    "도시",
    "शहर",
    "เมือง",
    "🌲",
]


def clear_font_caches():
    text_caches = (measure_width, rendering._measure_text, rendering._rasterise_text)
    for function in (fonts.find_family, fonts._add_new_fonts, *text_caches):
        function.cache_clear()


@pytest.fixture
def system_font_paths(monkeypatch):
    """The system's font files, initially none. Matplotlib's list has only its bundled fonts."""
    paths = []
    bundled = [font for font in fontManager.ttflist if "mpl-data" in Path(font.fname).parts]
    monkeypatch.setattr(fontManager, "ttflist", bundled)
    monkeypatch.setattr(fonts, "findSystemFonts", lambda: paths)
    clear_font_caches()
    yield paths
    clear_font_caches()


def write_square_font(path, character):
    """Write a font of weight 500, whose glyph for `character` fills the em square."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for point in [(0, 1000), (1000, 1000), (1000, 0)]:
        pen.lineTo(point)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "square"])
    builder.setupCharacterMap({ord(character): "square"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "square": (1000, 0)})
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": "Square", "styleName": "Regular"})
    builder.setupOS2(usWeightClass=500)
    builder.setupPost()
    builder.save(path)


def render_text(text):
    figure = CaptionedFigure(1, "", "", width=2)
    figure.add_text(0.2, 0.8, text, size=36)
    figure.to_png()
    return np.asarray(figure.canvas.buffer_rgba())[..., 0]


def test_font_installed_after_matplotlib_is_used(system_font_paths, tmp_path, caplog):
    write_square_font(tmp_path / "square.ttf", "森")
    system_font_paths.append(str(tmp_path / "square.ttf"))
    assert (render_text("森") < 128).sum() == pytest.approx(50 * 50, rel=0.05)  # 36 pt at 100 dpi.
    assert not caplog.records


@pytest.mark.usefixtures("system_font_paths")
def test_character_without_a_font_is_drawn_as_its_escape():
    np.testing.assert_array_equal(render_text("森"), render_text("[68EE]"))
    assert fonts.escape_missing_glyphs("é 🌲") == "é [evergreen tree]"


@pytest.mark.usefixtures("system_font_paths")
def test_names_in_any_script_are_distinguishable_with_bundled_fonts():
    with warnings.catch_warnings(action="error"):
        captions = {render_caption("raw", name, 0, (324, 256)).tobytes() for name in NAMES}
    assert len(captions) == len(NAMES)


@pytest.mark.slow
@pytest.mark.usefixtures("system_font_paths")
def test_tick_labels_in_any_script_cause_no_warning():
    with warnings.catch_warnings(action="error"):
        plot_confusion(np.eye(len(NAMES), dtype=int), NAMES).savefig(BytesIO())


@given(st.lists(st.text("ab ", max_size=3), max_size=8), st.integers(0, 30), st.integers(0, 30))
def test_abbreviations_are_short_and_distinct(middles, prefix_length, suffix_length):
    names = ["a" * prefix_length + middle + "b" * suffix_length for middle in middles]
    abbreviations = abbreviate_names(names, lambda text: len(text) <= 12)
    assert len(set(abbreviations)) == len(set(names))
    for name, abbreviation in zip(names, abbreviations, strict=True):
        assert len(abbreviation) <= 12
        assert abbreviation == name or len(name) > 12


@pytest.mark.parametrize("template", ["{} of {x} {x}", "{x} {} {x}", "{x} {x} {}"])
def test_abbreviation_keeps_the_word_that_differs(template):
    words = ["north", "south"]
    names = [template.format(word, x="the engineering building") for word in words]
    for word, label in zip(words, fit_labels(names, 10, max_width=140), strict=True):
        assert word in label
        assert "\n" not in label


def test_abbreviation_keeps_combining_marks_with_their_letter():
    [abbreviation] = abbreviate_names(["กี่" * 30], lambda text: len(text) <= 20)
    assert abbreviation.replace("กี่", "") == "…"


@pytest.mark.usefixtures("system_font_paths")
def test_long_escapes_fit_their_label():
    for label in fit_labels(["🌲 👨\u200d👩\u200d👧", "ห้องครัวที่บ้าน"], 10, 77, max_line_count=2):
        assert label.count("\n") <= 1
        assert measure_width(label, 10) <= 77
