"""Collect the workspace's files that the lessons link to."""

import posixpath
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup
from mistune import create_markdown

from scenewords.course.notebook_format import open_notebook
from scenewords.teaching.assignment import SEED_FILE, Assignment
from scenewords.teaching.release.notebooks import create_student_notebook
from scenewords.utils.errors import ScenewordsError

PRIVATE_DIRECTORIES = {"authoring", "course", "scenewords", "solutions", "starter", "tests"}
PRIVATE_FILES = {SEED_FILE, "gradescope.zip", "model-answers.md", "submission.zip", "uv.lock"}
URL_ATTRIBUTES = ("href", "src", "poster", "data")

_render_markdown = create_markdown(escape=False, plugins=["math", "table"])


def collect_linked_files(files: Mapping[str, bytes], assignment: Assignment) -> dict[str, bytes]:
    """Return the files that the notebooks in `files` link to, directly or not, and it lacks."""
    linked: dict[str, bytes] = {}
    pending = {name: contents for name, contents in files.items() if name.endswith(".ipynb")}
    while pending:
        source, contents = pending.popitem()
        for link in _list_local_links(source, contents):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(source), link))
            if any(PurePosixPath(known).is_relative_to(name) for known in [*files, *linked]):
                continue
            try:
                linked[name] = _read_linked_file(name, assignment)
            except ScenewordsError as error:
                raise ScenewordsError(
                    f"Nothing was written, as {source} links to {link}, which {error}."
                ) from None
            pending[name] = linked[name]
    return linked


def _list_local_links(name: str, contents: bytes) -> Iterator[str]:
    """Yield the path of each URL that refers to a file on this computer."""
    for page in _render_pages(name, contents):
        for url in _list_urls(page):
            parts = urlsplit(url.strip())
            if parts.scheme == "file" or len(parts.scheme) == 1:  # One letter is a Windows drive.
                yield "/" + unquote(url.removeprefix("file:")).lstrip("/")
            elif parts.path and not parts.scheme and not parts.netloc:
                yield unquote(parts.path).replace("\\", "/")


def _render_pages(name: str, contents: bytes) -> list[str]:
    """Return a document as HTML, with a page for each Markdown cell of a notebook."""
    match PurePosixPath(name).suffix.lower():
        case ".ipynb":
            with open_notebook(contents) as notebook:
                texts = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
            return [str(_render_markdown(text)) for text in texts]
        case ".md":
            return [str(_render_markdown(contents.decode(errors="replace")))]
        case ".html" | ".htm":
            return [contents.decode(errors="replace")]
    return []


def _list_urls(page: str) -> Iterator[str]:
    for element in BeautifulSoup(page, "html.parser").find_all():
        yield from (str(element[name]) for name in URL_ATTRIBUTES if element.has_attr(name))


def _read_linked_file(name: str, assignment: Assignment) -> bytes:
    """Read the file at `name` in the workspace. An error's message completes "which ..."."""
    root = assignment.notebooks.parent.resolve()
    path = (root / name).resolve()
    if name.startswith(("/", "../")) or not path.is_relative_to(root):
        raise ScenewordsError(f"is outside the workspace {root}")
    if not path.is_file():
        raise ScenewordsError("is a directory" if path.is_dir() else "does not exist")
    if _is_private(path, root) or _is_private(root / name, root):
        raise ScenewordsError("is not for students")
    if path.suffix.lower() != ".ipynb":
        return path.read_bytes()
    if path.stem in assignment.course.lessons:
        raise ScenewordsError("is a lesson outside this assignment")
    try:
        return create_student_notebook(path, assignment)
    except ScenewordsError:
        raise ScenewordsError("is not a valid notebook") from None


def _is_private(path: Path, root: Path) -> bool:
    """Match solutions, secrets, hidden files, and anything in an output directory of `grade`."""
    relative_path = path.relative_to(root)
    parts = [part.lower() for part in relative_path.parts]
    return (
        parts[0] in PRIVATE_DIRECTORIES
        or parts[-1] in PRIVATE_FILES
        or any(part.startswith(".") for part in parts)
        or any((root / parent / ".records").is_dir() for parent in relative_path.parents[:-1])
    )
