"""Generate starter/ from solutions/, by removing what the markers enclose.

# BEGIN SOLUTION ... # END SOLUTION   in a function: replaced by `raise NotImplementedError`
# BEGIN HELPERS ... # END HELPERS     removed
# SOLUTION ONLY                       at the end of a line: the line is removed
"""

import ast
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from scenewords.course.checksums import read_checksums, write_checksums
from scenewords.course.registry import Exercise
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import write_text

TODO_MESSAGE = "The exercise {} is still to do."
BLOCK_MARKER = re.compile(r"\s*# (BEGIN|END) (SOLUTION|HELPERS)\s*")
LINE_MARKER = re.compile(r".*# SOLUTION ONLY\s*")
MALFORMED_MARKER = re.compile(
    r"#\s*(?i:(begin|end)[\s_-]*(solution|helper)|solution[\s_-]*only)|^\s*#\s*(BEGIN|END)\b"
)
FUNCTION_START = re.compile(r"def (\w+)")


class MarkedBlock(NamedTuple):
    """The lines ``[start:stop]`` of a module, markers included."""

    marker: str  # "SOLUTION", "HELPERS" or "SOLUTION ONLY".
    start: int
    stop: int
    function: str  # The last top-level function that starts before it.


def parse_markers(lines: list[str], path: Path) -> list[MarkedBlock]:
    """Return the blocks in `lines`. Raise on a malformed, nested or unbalanced marker."""

    def create_error(index: int, problem: str) -> ScenewordsError:
        return ScenewordsError(f"{path}:{index + 1}: `{lines[index].strip()}` {problem}.")

    blocks = []
    open_block = None
    function = ""
    for index, line in enumerate(lines):
        if match := BLOCK_MARKER.fullmatch(line):
            action, marker = match.groups()
            if open_block and (action, marker) == ("END", open_block.marker):
                blocks.append(open_block._replace(stop=index + 1))
                open_block = None
            elif open_block:
                raise create_error(index, f"is inside the block of line {open_block.start + 1}")
            elif action == "END":
                raise create_error(index, f"has no # BEGIN {marker}")
            elif marker == "SOLUTION" and not (function and line[0].isspace()):
                raise create_error(index, "must be indented, inside a top-level function")
            else:
                open_block = MarkedBlock(marker, index, index, function)
        elif LINE_MARKER.fullmatch(line):
            if not open_block:
                blocks.append(MarkedBlock("SOLUTION ONLY", index, index + 1, function))
        elif MALFORMED_MARKER.search(line):
            raise create_error(
                index,
                "is not a valid marker. Write # BEGIN or # END and SOLUTION or HELPERS on a line "
                "of their own, or # SOLUTION ONLY at the end of a line",
            )
        elif match := FUNCTION_START.match(line):
            if open_block and open_block.marker == "SOLUTION":
                raise create_error(open_block.start, f"has no # END SOLUTION in {function}")
            function = match[1]
    if open_block:
        raise create_error(open_block.start, f"has no # END {open_block.marker}")
    return blocks


def create_stub(path: Path) -> str:
    """Return the module at `path` with a `raise` in place of each exercise's body."""
    return remove_marked_blocks(read_lines(path), path)


def remove_marked_blocks(lines: list[str], path: Path) -> str:
    lines = list(lines)
    for block in reversed(parse_markers(lines, path)):
        start = block.start
        replacement = []
        if block.marker == "SOLUTION":
            indentation = lines[start].partition("#")[0]
            message = TODO_MESSAGE.format(block.function)
            replacement = [f'{indentation}raise NotImplementedError("{message}")']
        elif block.marker == "HELPERS":
            while start > 0 and not lines[start - 1].strip():
                start -= 1
        lines[start : block.stop] = replacement
    return "\n".join(lines)


def extract_solution(exercise: str, path: Path) -> str:
    """Return a function of the module at `path`, without its docstring and markers."""
    lines = read_lines(path)
    _require_marked_solution(exercise, lines, path)
    try:
        nodes = ast.parse("\n".join(lines)).body
    except SyntaxError as error:
        raise ScenewordsError(f"{path}:{error.lineno}: {error.msg}.") from None
    function = next(
        node for node in nodes if isinstance(node, ast.FunctionDef) and node.name == exercise
    )
    first_statement = function.body[0]
    signature = lines[function.lineno - 1 : first_statement.lineno - 1]
    has_docstring = ast.get_docstring(function) is not None
    body_start = first_statement.end_lineno if has_docstring else first_statement.lineno - 1
    solution = signature + lines[body_start : function.end_lineno]
    return "\n".join(line for line in solution if not BLOCK_MARKER.fullmatch(line))


def require_marked_solutions(solutions: Path, exercises: Iterable[Exercise]) -> None:
    """Raise unless each of `exercises` has solution markers, without which its stub is solved."""
    for exercise in exercises:
        path = solutions / exercise.file
        if not path.is_file():
            raise ScenewordsError(f"{path} is missing. It must define {exercise.name}.")
        _require_marked_solution(exercise.name, read_lines(path), path)


def create_stubs(solutions: Path) -> dict[str, str]:
    return {path.name: create_stub(path) for path in sorted(solutions.glob("[!.]*.py"))}


def list_edited_stubs(solutions: Path, starter: Path) -> list[Path]:
    """Return the files of `starter` that are neither as they were generated nor fresh stubs."""
    checksums = read_checksums(starter)
    return [
        starter / name
        for name, stub in create_stubs(solutions).items()
        if (starter / name).exists()
        and _hash_text(_read_text(starter / name)) not in (checksums.get(name), _hash_text(stub))
    ]


def write_stubs(solutions: Path, starter: Path) -> list[Path]:
    """Write the stubs, except over edited files and symbolic links. Return those paths."""
    checksums = read_checksums(starter)
    edited_paths = list_edited_stubs(solutions, starter)
    skipped_paths = []
    for name, stub in create_stubs(solutions).items():
        path = starter / name
        if path in edited_paths or path.is_symlink():
            skipped_paths.append(path)
        else:
            write_text(path, stub)
            checksums[name] = _hash_text(stub)
    write_checksums(starter, checksums)
    return skipped_paths


def list_outdated_stubs(solutions: Path, starter: Path) -> list[Path]:
    """Return the files of `starter` that are not the stubs of `solutions`, or are missing."""
    expected = create_stubs(solutions)
    actual = {path.name: _read_text(path) for path in starter.glob("[!.]*.py")}
    names = sorted(expected | actual)
    return [starter / name for name in names if expected.get(name) != actual.get(name)]


def _require_marked_solution(exercise: str, lines: list[str], path: Path) -> None:
    blocks = parse_markers(lines, path)
    if not any(block.marker == "SOLUTION" and block.function == exercise for block in blocks):
        raise ScenewordsError(
            f"{path} lacks a function {exercise} with the lines # BEGIN SOLUTION and "
            "# END SOLUTION around its body."
        )


def _read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def read_lines(path: Path) -> list[str]:
    return _read_text(path).split("\n")


def _hash_text(text: str) -> str:
    return sha256(text.encode()).hexdigest()
