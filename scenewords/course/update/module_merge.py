"""Merge a module of starter/, one top-level definition at a time. No definition is removed."""

import ast
import re
from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

from scenewords.course.syntax import get_line_range
from scenewords.course.update.text_merge import Conflict, MergeResult, merge_text
from scenewords.utils.errors import ScenewordsError

MODULE_DOCSTRING = "the module's docstring"
STUB_BODY = re.compile(r'\s*raise NotImplementedError\("The exercise \w+ is still to do\."\)\s*')


class _Span(NamedTuple):
    """The lines ``[start:stop]`` of a module, and their text or its replacement."""

    start: int
    stop: int
    text: str


class _Definition(NamedTuple):
    node: ast.stmt
    span: _Span
    parts: dict[str, _Span]  # The signature, docstring and body of a function.


class _Module:
    def __init__(self, source: bytes) -> None:
        text = re.sub(r"\r\n?", "\n", source.decode("utf-8-sig"))
        self.lines = text.split("\n")
        self.nodes = ast.parse(text).body
        self.imports = [
            node for node in self.nodes if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        self.definitions = {
            name: self._create_definition(node)
            for node in self.nodes
            if (name := self._get_name(node))
        }

    def find_import_index(self) -> int:
        """Return the index of the line after the docstring and the leading imports."""
        index = 0
        for node in self.nodes:
            if node not in self.imports and self._get_name(node) != MODULE_DOCSTRING:
                break
            index = get_line_range(node).stop
        return index

    def _get_name(self, node: ast.stmt) -> str:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                return name
            case ast.Assign(targets=[target]) | ast.AnnAssign(target) | ast.TypeAlias(target):
                return ast.unparse(target)
            case ast.Expr(ast.Constant(str())) if node is self.nodes[0]:
                return MODULE_DOCSTRING
        return ""

    def _create_definition(self, node: ast.stmt) -> _Definition:
        span = self._get_span(get_line_range(node).start, get_line_range(node).stop)
        if not isinstance(node, ast.FunctionDef):
            return _Definition(node, span, {})
        first = node.body[0]
        start = get_line_range(first).start
        stop = start if ast.get_docstring(node) is None else get_line_range(first).stop
        if self.lines[first.lineno - 1][: first.col_offset].strip():  # It is on the `def` line.
            return _Definition(node, span, {})
        parts = {
            "signature": self._get_span(span.start, start),
            "docstring": self._get_span(start, stop),
            "body": self._get_span(stop, span.stop),
        }
        return _Definition(node, span, parts)

    def _get_span(self, start: int, stop: int) -> _Span:
        return _Span(start, stop, "\n".join(self.lines[start:stop]))


def merge_module(base: bytes | None, local: bytes, released: bytes) -> MergeResult:
    """Return `local` with the release's corrections, new definitions and new imports."""
    try:
        module = _Module(local)
    except SyntaxError as error:
        raise ScenewordsError(f"line {error.lineno} has a syntax error") from None
    except ValueError:
        raise ScenewordsError("it is not saved as UTF-8") from None
    released_module = _Module(released)
    base_definitions = _Module(base or b"").definitions
    import_index = module.find_import_index()
    edits = [
        _Span(import_index, import_index, line)
        for line in _list_missing_imports(module, released_module)
    ]
    conflicts: list[Conflict] = []
    for name, definition in released_module.definitions.items():
        if name in module.definitions:
            versions = (base_definitions.get(name), module.definitions[name], definition)
            edits += _merge_definition(name, *versions, conflicts, is_base_known=base is not None)
        elif name not in base_definitions and name != MODULE_DOCSTRING:
            edits.append(_create_insertion(definition, module))
    if not edits:
        return MergeResult(local, conflicts)

    lines = list(module.lines)
    edits.sort(key=lambda edit: (edit.start, edit.stop))
    for edit in reversed(edits):
        lines[edit.start : edit.stop] = edit.text.split("\n")
    contents = ("\r\n" if b"\r\n" in local else "\n").join(lines).encode()
    try:
        ast.parse(contents)
    except SyntaxError:
        raise ScenewordsError("its indentation differs from the release's") from None
    return MergeResult(contents, conflicts)


def _merge_definition(
    name: str,
    base: _Definition | None,
    local: _Definition,
    released: _Definition,
    conflicts: list[Conflict],
    is_base_known: bool,
) -> Iterator[_Span]:
    """Yield the edits to `local`, and append to `conflicts` what they omit."""
    if released.span.text in (local.span.text, base and base.span.text):
        return
    if base and base.span.text == local.span.text:
        yield local.span._replace(text=released.span.text)
        return
    if not (local.parts and released.parts) or (is_base_known and not (base and base.parts)):
        conflicts.append(Conflict(f"kept your version of {name}", released.span.text))
        return

    has_same_parameters = _list_parameters(local.node) == _list_parameters(released.node)
    is_stub = bool(STUB_BODY.fullmatch(local.parts["body"].text))
    for part, span in local.parts.items():
        released_text = released.parts[part].text
        base_text = base.parts[part].text if base else None
        if part == "body" and not is_stub and STUB_BODY.fullmatch(released_text):
            continue
        if base is None and (part == "docstring" or (part == "body" and is_stub)):
            base_text = span.text
        elif base_text is not None and base_text.split() == span.text.split():  # Reformatted.
            base_text = released_text if base_text == released_text else span.text
        text = merge_text(base_text, span.text, released_text)
        if text == span.text:
            continue
        # The student's body uses the old parameter names.
        if text is None or (part == "signature" and not has_same_parameters and not is_stub):
            conflicts.append(Conflict(f"kept your {part} of {name}", released_text))
            continue
        if part == "docstring":
            text = _get_indentation(span.text or text) + text.lstrip()
            if base is None and text != span.text:
                conflicts.append(Conflict(f"replaced the docstring of {name}; yours is backed up"))
        yield span._replace(text=text)


def _create_insertion(definition: _Definition, module: _Module) -> _Span:
    """Append a function, and put a constant above the functions, whose defaults may use it."""
    if isinstance(definition.node, ast.FunctionDef | ast.ClassDef):
        index = len(module.lines) - (module.lines[-1] == "")
        return _Span(index, index, f"\n\n{definition.span.text}")
    starts = [
        get_line_range(node).start for node in module.nodes if isinstance(node, ast.FunctionDef)
    ]
    index = min(starts, default=len(module.lines))
    while index > 0 and module.lines[index - 1].strip()[:1] in ("", "#"):
        index -= 1
    return _Span(index, index, definition.span.text)


def _list_missing_imports(module: _Module, released: _Module) -> Iterator[str]:
    """Yield a statement for the names that `released` imports and `module` does not define."""
    names = {alias.asname or alias.name for node in module.imports for alias in node.names}
    names |= module.definitions.keys()
    for node in map(copy, released.imports):
        node.names = [alias for alias in node.names if (alias.asname or alias.name) not in names]
        if node.names:
            yield ast.unparse(node)


def _list_parameters(function: ast.stmt) -> list[str]:
    assert isinstance(function, ast.FunctionDef)
    return [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]


def _get_indentation(text: str) -> str:
    return text.removesuffix(text.lstrip())
