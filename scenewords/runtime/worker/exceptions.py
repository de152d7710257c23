"""Describe an exception of the submission as plain data."""

import ast
import warnings
from contextlib import suppress
from types import TracebackType
from typing import Any

import numpy as np

from .routing import RoutedPackage

MAX_ERROR_LENGTH = 500
MAX_OPERAND_COUNT = 4
MAX_OPERAND_LENGTH = 50
MAX_EVALUATED_SIZE = 1000  # With a larger array, evaluating an operand again could take long.


def serialize_error(error: BaseException, package: RoutedPackage) -> dict[str, Any]:
    """Return the type and text of `error`, and its last line in the submission."""
    paths = {str(package.directory / path): path for path in package.sources}
    file = ""
    line = 0
    operands = ""
    entry = error.__traceback__
    last_entry = None
    while entry:
        if entry.tb_frame.f_code.co_filename in paths:
            last_entry = entry
        entry = entry.tb_next
    if last_entry:
        file = paths[last_entry.tb_frame.f_code.co_filename]
        line = last_entry.tb_lineno
        if isinstance(
            error, ValueError | TypeError | LookupError | ArithmeticError | AttributeError
        ):
            with suppress(Exception):  # The error itself must be reported in any case.
                operands = _describe_operands(package.sources[file], last_entry)
    text = str(error)
    if isinstance(error, SyntaxError):
        text = str(error.msg)
        if str(error.filename) in paths:
            file = paths[str(error.filename)]
            line = error.lineno or 1
            operands = ""
    return {
        "type_name": "MemoryError" if isinstance(error, MemoryError) else type(error).__name__,
        "message": text.replace(f"{package.name}.", "")[:MAX_ERROR_LENGTH],
        "file": file,
        "line": line,
        "operands": operands,
    }


def _describe_operands(source: bytes, entry: TracebackType) -> str:
    """Describe the operands of the operation that raised, or else the variables of its line."""
    frame = entry.tb_frame
    variables = frame.f_globals | dict(frame.f_locals)
    position = list(frame.f_code.co_positions())[entry.tb_lasti // 2]
    nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.expr | ast.stmt)]
    operations = [
        node
        for node in nodes
        if (node.lineno, node.end_lineno, node.col_offset, node.end_col_offset) == position
    ]
    operands = _list_operands(operations[-1]) if operations else []
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    operands += [node.value for node in assignments if node.targets[0] in operations]
    has_small_arrays = all(
        value.size <= MAX_EVALUATED_SIZE
        for value in frame.f_locals.values()
        if isinstance(value, np.ndarray)
    )
    descriptions = {}
    for operand in operands:
        if isinstance(operand, ast.Name) or (has_small_arrays and _can_reevaluate(operand)):
            text = ast.unparse(operand)
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                descriptions[text] = _describe_value(eval(text, variables))
    if sum(map(bool, descriptions.values())) < 2:
        for node in nodes:
            if isinstance(node, ast.Name) and node.lineno == entry.tb_lineno:
                descriptions.setdefault(node.id, _describe_value(frame.f_locals.get(node.id, ...)))
    parts = [f"`{text}` {description}" for text, description in descriptions.items() if description]
    return ", ".join(parts[:MAX_OPERAND_COUNT])


def _list_operands(node: ast.AST) -> list[ast.expr]:
    """Return the operands of `node`, with a tuple's or list's elements, and without literals."""
    operands = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Tuple | ast.List | ast.keyword):
            operands += _list_operands(child)
        elif isinstance(node, ast.Call) and child is node.func:
            operands += _list_operands(child)  # The object, if it is a method.
        elif isinstance(child, ast.expr) and not isinstance(child, ast.Constant | ast.UnaryOp):
            operands.append(child)
    return operands


def _can_reevaluate(operand: ast.expr) -> bool:
    """Return whether `operand` is short, and calls none of the submission's own functions."""
    calls = [node.func for node in ast.walk(operand) if isinstance(node, ast.Call)]
    has_only_library_calls = all(
        isinstance(function, ast.Attribute) or ast.unparse(function) in ("len", "abs", "int")
        for function in calls
    )
    return has_only_library_calls and len(ast.unparse(operand)) <= MAX_OPERAND_LENGTH


def _describe_value(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"is {value.dtype} of shape {value.shape}"
    if isinstance(value, list | tuple | set | dict):
        return f"is a {type(value).__name__} of length {len(value)}"
    if value is None or isinstance(value, int | float | np.number | np.bool_):
        return f"is {value}"
    return ""
