"""Render untrusted Markdown and LaTeX as HTML and MathML that can run and load nothing."""

from contextlib import suppress
from html import escape

from math_core import LatexError, LatexToMathML
from mistune import HTMLRenderer, create_markdown
from mistune.plugins.math import INLINE_MATH_PATTERN

MAX_FORMULA_LENGTH = 1000  # It bounds the converter's recursion depth.

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True, id_prefix="formula-")


class _InertRenderer(HTMLRenderer):
    """Shows HTML, links and images as text."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return f"{text} <code>{escape(url)}</code>"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"<em>[image: {text}]</em>"

    def inline_math(self, text: str) -> str:
        return _render_formula(text, is_block=False)

    def block_math(self, text: str) -> str:
        return _render_formula(text, is_block=True)


_MARKDOWN = create_markdown(
    renderer=_InertRenderer(escape=True), plugins=["math", "strikethrough", "table"]
)
# Jupyter, in which the answers were written, accepts a space after the opening dollar sign.
_MARKDOWN.inline.specification["inline_math"] = INLINE_MATH_PATTERN.replace(r"(?!\s)", "")


def render_markdown(text: str) -> str:
    text = text.encode(errors="replace").decode()  # JSON may contain unpaired surrogates.
    try:
        return str(_MARKDOWN(text))
    except RecursionError:
        return f"<pre>{escape(text)}</pre>"


def _render_formula(latex: str, is_block: bool) -> str:
    """Return MathML, or the source if it cannot be converted."""
    if len(latex) <= MAX_FORMULA_LENGTH:
        with suppress(LatexError):
            return _CONVERTER.convert_with_local_state(latex, displaystyle=is_block)
    return f"<code>{escape(latex)}</code>"
