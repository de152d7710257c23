"""The boxes of text that a lesson puts between the outputs of its cells."""

from html import escape
from typing import Any

from IPython.display import display

COLOURS = {"info": "#0072b2", "good": "#1a7f37", "notice": "#e69f00"}


class Callout:
    """Lines of plain text beside a coloured bar. Text `between backticks` is rendered as code."""

    def __init__(self, level: str, *lines: str) -> None:
        self.level = level
        self.lines = [line for line in lines if line]

    def show(self) -> Any:
        """Display it, and return the handle through which it can be updated."""
        return display(self, display_id=True)

    def __repr__(self) -> str:
        return "\n".join(self.lines)

    def _repr_html_(self) -> str:
        colour = COLOURS[self.level]
        style = f"border-left: 4px solid {colour}; background: {colour}14; padding: 4px 10px"
        text = "<br>".join(map(_render_line, self.lines))
        return f'<div style="{style}">{text}</div>' if text else ""


def format_code_list(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _render_line(line: str) -> str:
    parts = enumerate(escape(line).split("`"))
    return "".join(f"<code>{part}</code>" if index % 2 else part for index, part in parts)
