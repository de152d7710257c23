"""Render a lesson's notebook as HTML, to read without a workspace, a kernel or the network."""

from contextlib import suppress
from html import escape

import nbformat
from math_core import LatexError, LatexToMathML
from mistune import HTMLRenderer, create_markdown
from tornado.web import HTTPError

from scenewords.course.registry import Course

_CONVERTER = LatexToMathML(allow_unreliable_rendering=True)


class _LessonRenderer(HTMLRenderer):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        """Show a link to a file outside notebooks/ as text, since only lessons are served."""
        return text if url.startswith("../") else super().link(text, url, title)

    def inline_math(self, text: str) -> str:
        return _render_formula(text, is_block=False)

    def block_math(self, text: str) -> str:
        return _render_formula(text, is_block=True)


def render_lesson(course: Course, name: str) -> str:
    """Return the text and the code cells of the lesson `name`, preferring the workspace's copy."""
    paths = [root / "notebooks" / f"{name}.ipynb" for root in course.roots]
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        raise HTTPError(404)
    render_markdown = create_markdown(
        renderer=_LessonRenderer(escape=False), plugins=["math", "table"]
    )
    parts = []
    for cell in nbformat.read(path, as_version=4).cells:  # type: ignore[no-untyped-call]
        if cell.cell_type == "markdown":
            parts.append(str(render_markdown(cell.source)))
        else:
            parts.append(f"<pre><code>{escape(cell.source)}</code></pre>")
    return "\n".join(parts)


def _render_formula(latex: str, is_block: bool) -> str:
    with suppress(LatexError):
        return _CONVERTER.convert_with_local_state(latex, displaystyle=is_block)
    return f"<code>{escape(latex)}</code>"
