"""Read and write notebooks with nbformat, which is imported on first use."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

lazy from nbformat import NotebookNode, v4

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.imports import skip_iri_grammar


@contextmanager
def open_notebook(contents: bytes) -> Iterator[NotebookNode]:
    """Yield a notebook, and report an error in its structure as a damaged notebook.

    It is not validated against the schema: that is slow, and students' editors write notebooks
    that are invalid but readable.
    """
    skip_iri_grammar()
    try:
        document = json.loads(contents)
        for node in [document, *document["cells"]]:
            node.setdefault("metadata", {})
        yield v4.to_notebook(document)  # type: ignore[no-untyped-call]
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ScenewordsError("it is damaged, or is not a notebook") from error


def serialize_notebook(notebook: NotebookNode) -> bytes:
    text = v4.writes(notebook)  # type: ignore[no-untyped-call]
    return f"{text}\n".encode()


def get_tags(cell: dict[str, Any]) -> list[str]:
    return cell.get("metadata", {}).get("tags", [])
