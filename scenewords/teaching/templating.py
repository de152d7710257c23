"""Render the Jinja templates in templates/. In HTML, every value is escaped."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

_ENVIRONMENT = Environment(
    loader=PackageLoader("scenewords.teaching"),
    autoescape=select_autoescape(["html.jinja"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    finalize=lambda value: f"{value:g}" if isinstance(value, float) else value,
)


def render_template(template: str, **values: Any) -> bytes:
    return _ENVIRONMENT.get_template(f"{template}.jinja").render(values).encode()


def write_template(path: Path, template: str, **values: Any) -> None:
    """Stream the output to `path`, so that a page about a whole class is never in memory."""
    stream = _ENVIRONMENT.get_template(f"{template}.jinja").stream(values)
    stream.dump(str(path), "utf-8", "replace")
