"""A row of buttons, for the page's tabs and its thumbnails."""

from pathlib import Path

import traitlets
from anywidget import AnyWidget


class Selector(AnyWidget):
    """Selects one of `options`, and sends a custom message when the browser has rendered it.

    An option has a "label", and may have an "image" URL or a URL "fragment".
    """

    _esm = (Path(__file__).parent / "static" / "selector.js").read_text(encoding="utf-8")

    options = traitlets.List[dict[str, str]]().tag(sync=True)
    index = traitlets.Int().tag(sync=True)
