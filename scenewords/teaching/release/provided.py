"""Unmark the solutions of provided exercises, and the helpers and imports that they need."""

import ast
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from scenewords.course.stubs import BLOCK_MARKER, parse_markers, read_lines
from scenewords.course.syntax import get_line_range, list_bound_names

LINE_MARKER_COMMENT = re.compile(r"\s*# SOLUTION ONLY\s*$")


class _Solution:
    def __init__(self, path: Path) -> None:
        self.lines = read_lines(path)
        self.blocks = parse_markers(self.lines, path)
        self.statements = ast.parse("\n".join(self.lines), path).body

    def is_marked(self, statement: ast.stmt) -> bool:
        """Tell whether the stub lacks `statement` altogether."""
        return any(block.start < statement.lineno <= block.stop for block in self.blocks)

    def find_statements(self, names: Iterable[str]) -> list[ast.stmt]:
        """Return the statements that bind `names`, or a name that a marked one of those uses."""
        names = set(names)
        statements = [node for node in self.statements if names & list_bound_names(node)]
        used_names = _list_used_names(filter(self.is_marked, statements))
        return statements if used_names <= names else self.find_statements(names | used_names)

    def get_text(self, statement: ast.stmt) -> str:
        lines = [self.lines[index] for index in get_line_range(statement)]
        return "\n".join(LINE_MARKER_COMMENT.sub("", line) for line in lines)


def unmark_provided(path: Path, provided: Collection[str]) -> list[str]:
    """Return the lines of the solution at `path`, with markers only around what stays secret."""
    solution = _Solution(path)
    functions = [
        node
        for node in solution.statements
        if isinstance(node, ast.FunctionDef) and node.name in provided
    ]
    lines = dict(enumerate(solution.lines))
    for function in functions:
        stop = get_line_range(function).stop
        marker_stop = max(block.stop for block in solution.blocks if block.start < stop)
        for index in range(function.lineno - 1, max(stop, marker_stop)):
            lines[index] = LINE_MARKER_COMMENT.sub("", lines[index])
            if BLOCK_MARKER.fullmatch(lines[index]):
                del lines[index]

    copied_definitions = []
    dependencies = solution.find_statements(_list_used_names(functions))
    for statement in filter(solution.is_marked, dependencies):
        texts = [solution.get_text(statement)]
        if isinstance(statement, ast.ImportFrom) and statement.level and statement.module:
            texts, definitions = _inline_import(statement, path, solution)
            copied_definitions += definitions
        block = next(block for block in solution.blocks if statement.lineno <= block.stop)
        separator = "\n\n\n" if block.marker == "HELPERS" else "\n"
        lines[block.stop - 1] += "".join(separator + text for text in texts)
    text = "\n".join(lines.values()).rstrip("\n")
    return ("\n\n\n".join([text, *copied_definitions]) + "\n").split("\n")


def _inline_import(
    statement: ast.ImportFrom, path: Path, solution: _Solution
) -> tuple[list[str], list[str]]:
    """Return the imports and definitions that replace the import of a sibling module's helpers.

    The student may replace that sibling with their own from an earlier assignment.
    """
    sibling = _Solution(path.with_name(f"{statement.module}.py"))
    unmarked = [node for node in solution.statements if not solution.is_marked(node)]
    bound_names = {name for node in unmarked for name in list_bound_names(node)}
    imports = []
    definitions = []
    for node in sibling.find_statements(alias.name for alias in statement.names):
        names = list_bound_names(node) - bound_names
        if not names:
            continue
        if isinstance(node, ast.Import | ast.ImportFrom):
            imports.append(sibling.get_text(node))
        elif sibling.is_marked(node):
            definitions.append(sibling.get_text(node))
        else:
            imports.append(f"from .{statement.module} import {', '.join(sorted(names))}")
    definitions += [f"{alias.asname} = {alias.name}" for alias in statement.names if alias.asname]
    return imports, definitions


def _list_used_names(statements: Iterable[ast.stmt]) -> set[str]:
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {node.id for node in nodes if isinstance(node, ast.Name)}
