"""Scan the students' files for what the allow-list should have excluded."""

import re
import zlib
from collections.abc import Iterator, Mapping
from io import BytesIO
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, is_zipfile

from scenewords.course.notebook_format import open_notebook
from scenewords.course.questions import extract_answers
from scenewords.grading.cases import deserialize_pack
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.release.notebooks import read_model_answers
from scenewords.teaching.release.stubs import create_assignment_stubs
from scenewords.utils.errors import ScenewordsError

TOOLKIT_SUFFIXES = {"", ".py", ".npz", ".csv", ".jinja", ".css", ".html", ".js"}
UNSCANNABLE_SUFFIXES = {".7z", ".bz2", ".gz", ".pyc", ".rar", ".tar", ".tgz", ".xz", ".zst"}
FORBIDDEN_DIRECTORIES = {"solutions", "authoring", "teaching", "answers", "__pycache__"}
FORBIDDEN_TEXT = re.compile(
    r"(BEGIN|END) (SOLUTION|HELPERS)|SOLUTION ONLY|def (right|wrong|slow)_|authoring\.plans"
)
MIN_SOLUTION_LINE_LENGTH = 40  # A shorter line may well occur by chance.
MIN_MODEL_ANSWER_LENGTH = 20  # So may a shorter answer, such as "No".
MODEL_ANSWER_PREFIX_LENGTH = 80


def find_leaks(files: Mapping[str, bytes], assignment: Assignment) -> Iterator[str]:
    """Yield a short description of each leak in `files`."""
    secrets = dict.fromkeys(_list_solution_lines(assignment), "a line of a solution")
    for answer in read_model_answers(assignment).values():
        prefix = _remove_whitespace(answer)[:MODEL_ANSWER_PREFIX_LENGTH]
        if len(prefix) >= MIN_MODEL_ANSWER_LENGTH:
            secrets[prefix] = "a model answer"
    secrets[str(assignment.read_or_create_seed())] = "the secret seed"
    for name, contents in _expand_archives(files):
        path = PurePosixPath(name)
        is_toolkit = path.parts[0] == "scenewords"  # A file that a lesson links to has any suffix.
        has_forbidden_suffix = is_toolkit and path.suffix not in TOOLKIT_SUFFIXES
        if has_forbidden_suffix or FORBIDDEN_DIRECTORIES.intersection(path.parts):
            yield f"the file {name}"
        elif path.suffix.lower() in UNSCANNABLE_SUFFIXES:
            yield f"the file {name}, which cannot be scanned for solutions"
        elif path.suffix == ".pack":
            if any(case.is_hidden for case in deserialize_pack(contents)):
                yield f"hidden cases in {name}"
        elif path.suffix == ".ipynb":
            yield from _scan_notebook(name, contents, secrets)
        elif path.suffix != ".npz":
            text = contents.replace(b"\0", b"").decode(errors="replace")  # UTF-16 too.
            yield from _scan_text(name, text, secrets)


def _scan_notebook(name: str, contents: bytes, secrets: Mapping[str, str]) -> Iterator[str]:
    with open_notebook(contents) as notebook:
        text = "\n".join(cell["source"] for cell in notebook.cells)
        has_outputs = any(cell.get("outputs") for cell in notebook.cells)
    if has_outputs:
        yield f"outputs in {name}"
    for number, answer in extract_answers(contents).items():
        if answer.text:
            yield (
                f"an answer in {name} (the cells below question {number[1:]}; if they belong to "
                "the lesson, tag the first one `onward`)"
            )
    yield from _scan_text(name, text, secrets)


def _scan_text(name: str, text: str, secrets: Mapping[str, str]) -> Iterator[str]:
    if FORBIDDEN_TEXT.search(text):
        yield f"solutions or answers in {name}"
    compact_text = _remove_whitespace(text)
    descriptions = {secrets[secret] for secret in secrets if secret in compact_text}
    for description in sorted(descriptions):
        yield f"{description} in {name}"


def _expand_archives(files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Yield each file's name and contents; for a zip under any suffix, those of its members."""
    for name, contents in files.items():
        if name.endswith(".npz") or not is_zipfile(BytesIO(contents)):
            yield name, contents
            continue
        try:
            with ZipFile(BytesIO(contents)) as archive:
                members = {f"{name}/{path}": archive.read(path) for path in archive.namelist()}
        except BadZipFile, RuntimeError, zlib.error:  # RuntimeError: it is encrypted.
            raise ScenewordsError(f"Cannot open {name} to scan it for solutions.") from None
        yield from _expand_archives(members)


def _list_solution_lines(assignment: Assignment) -> set[str]:
    """Return the lines of code that the stubs lack, without whitespace."""
    stub_text = _remove_whitespace("".join(create_assignment_stubs(assignment).values()))
    lines = {
        _remove_whitespace(line.partition("#")[0])
        for path in assignment.solutions.glob("[!.]*.py")
        for line in path.read_text(encoding="utf-8-sig").splitlines()
    }
    return {
        line for line in lines if len(line) >= MIN_SOLUTION_LINE_LENGTH and line not in stub_text
    }


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
