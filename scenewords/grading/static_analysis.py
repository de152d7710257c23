"""Search a submission's source for evidence that its output does not give."""

import ast
import re
from collections.abc import Collection, Iterator

import numpy as np

NEW_AXIS_PATTERN = r"(\[|, )None[],]|newaxis|expand_dims"
THIRD_AXIS_PATTERN = r"axis=(2|-1)\b|sum\((2|-1)\)|\[:, (None|\w+\.newaxis), :\]|einsum\('\w{3}"
UNINITIALIZED_OUTPUT_MESSAGE = (
    "You give np.{} a `where=` but no `out=`, so the elements that it skips are uninitialised: "
    "they hold whatever was in memory. Give it an array of zeros as `out`."
)


def find_uninitialized_output(source: bytes, function_name: str) -> str:
    """Describe a ufunc call with `where` but no `out`, in a function or its helpers; else ''.

    >>> source = b"def f(x): return g(x)\\ndef g(x): return np.log(x, where=x > 0)"
    >>> find_uninitialized_output(source, "f")[:15]
    'You give np.log'
    >>> source = b"def f(x): return np.log(x, out=0 * x, where=x > 0).sum(where=x > 1)"
    >>> find_uninitialized_output(source, "f")
    ''
    """
    if b"where" not in source:
        return ""
    for node in _walk_reachable_nodes(source, function_name):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            callee = vars(np).get(node.func.attr)
            if not isinstance(callee, np.ufunc):
                continue
            keywords = {keyword.arg for keyword in node.keywords}
            has_out = "out" in keywords or len(node.args) > callee.nin
            if "where" in keywords and not has_out:
                return UNINITIALIZED_OUTPUT_MESSAGE.format(node.func.attr)
    return ""


def count_nested_loops(source: bytes, function_name: str) -> int:
    """Return the greatest depth of loops in a function, counting those of the helpers it calls.

    >>> count_nested_loops(b"def f(a): return [g(x) for x in a]\\ndef g(x):\\n while x: pass", "f")
    2
    """
    functions = _parse_definitions(source)

    def measure_depth(node: ast.AST, callers: frozenset[str]) -> int:
        if isinstance(node, ast.Name) and node.id in functions.keys() - callers:
            return measure_depth(functions[node.id], callers | {node.id})
        depths = [measure_depth(child, callers) for child in ast.iter_child_nodes(node)]
        loop_count = len(getattr(node, "generators", [])) + isinstance(node, ast.For | ast.While)
        return loop_count + max(depths, default=0)

    try:
        return measure_depth(ast.Name(function_name), frozenset())
    except RecursionError:
        return 0


def broadcasts_three_axes(source: bytes, function_name: str) -> bool:
    """Return whether a function, or a helper, inserts an axis and also refers to a third axis.

    >>> broadcasts_three_axes(b"def f(a, b): return abs(a[:, None] - b).sum(axis=2)", "f")
    True
    >>> broadcasts_three_axes(b"def f(a, b): return a.sum(axis=1)[:, None] - a @ b.T", "f")
    False
    """
    code = "\n".join(
        ast.unparse(node)
        for node in _walk_reachable_nodes(source, function_name)
        if isinstance(node, ast.Call | ast.Subscript)
    )
    return bool(re.search(NEW_AXIS_PATTERN, code) and re.search(THIRD_AXIS_PATTERN, code))


def list_integer_literals(source: bytes, function_name: str) -> set[int]:
    """Return the integers in a function, its helpers, and the constants that they refer to."""
    return {
        node.value
        for node in _walk_reachable_nodes(source, function_name)
        if isinstance(node, ast.Constant) and type(node.value) is int
    }


def list_reachable_definitions(
    source: bytes, function_name: str, excluded: Collection[str] = ()
) -> list[ast.stmt]:
    """Return a function and, transitively, the functions and constants that it refers to."""
    unvisited = _parse_definitions(source)
    definitions = []
    pending_names = [function_name]
    while pending_names:
        name = pending_names.pop()
        if name in unvisited and name not in excluded:
            definitions.append(unvisited.pop(name))
            nodes = ast.walk(definitions[-1])
            pending_names += [node.id for node in nodes if isinstance(node, ast.Name)]
    return definitions


def _parse_definitions(source: bytes) -> dict[str, ast.stmt]:
    """Return a module's functions and constants by name; none if it does not parse."""
    try:
        module = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return {}
    definitions: dict[str, ast.stmt] = {}
    for node in module.body:
        if isinstance(node, ast.FunctionDef):
            definitions[node.name] = node
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            definitions[node.targets[0].id] = node
    return definitions


def _walk_reachable_nodes(source: bytes, function_name: str) -> Iterator[ast.AST]:
    for definition in list_reachable_definitions(source, function_name):
        yield from ast.walk(definition)
