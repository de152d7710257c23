"""Generate mutants of a submitted function: copies with one edit that reverses a common slip."""

import ast
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

from scenewords.grading.static_analysis import list_reachable_definitions

MAX_MUTANT_COUNT = 500
MAX_SOURCE_BYTES = 20_000  # Of the mutated definitions. Each mutant holds a copy.
MAX_EPSILON = 0.01

# The kinds of edit, by what they show about the original. The most specific come first.
EPSILON = "A constant or a tolerance is too large for these values."
DTYPE = "A dtype is wrong, or has too little range or precision."
AXIS = "An operation runs along the wrong axis."
ARGUMENT = "A call has a wrong, missing or extra argument."
INITIAL_VALUE = "An initial value excludes some valid results."
ALIAS = "Assignment does not copy, so two names refer to one object."
ACCUMULATION = "Values are overwritten, where they must accumulate."
FUNCTION = "A function is the wrong one."
COMPARISON = "A comparison is wrong."
OFF_BY_ONE = "A number or a bound is off by one."
OPERATOR = "An operator, or the order of operations, is wrong."
EXTRA_STEP = "An operation does not belong there."
MISSING_STEP = "An operation is missing."
VARIABLE = "A variable is the wrong one."
MISTAKES = (
    *(EPSILON, DTYPE, AXIS, ARGUMENT, INITIAL_VALUE, ALIAS, ACCUMULATION, FUNCTION, COMPARISON),
    *(OFF_BY_ONE, OPERATOR, EXTRA_STEP, MISSING_STEP, VARIABLE),
)

OPERATOR_REPLACEMENTS: dict[type, str] = {
    ast.Add: "- *",
    ast.Sub: "+",
    ast.Mult: "/ + ** @",
    ast.Div: "* //",
    ast.FloorDiv: "/ %",
    ast.Mod: "//",
    ast.Pow: "*",
    ast.BitXor: "**",
    ast.BitAnd: "|",
    ast.BitOr: "&",
    ast.Lt: "<= >",
    ast.LtE: "< >=",
    ast.Gt: ">= < !=",
    ast.GtE: "> <=",
    ast.Eq: "!= <=",
    ast.NotEq: "== >",
}
CONFUSED_FUNCTIONS = [
    {"argmin", "argmax"},
    {"min", "max"},
    {"minimum", "maximum"},
    {"sum", "mean", "max"},
    {"mean", "median", "nanmean"},
    {"std", "var"},
    {"floor", "round", "ceil", "trunc"},
    {"floor", "rint"},
    {"log", "log2", "log10"},
    {"any", "all"},
    {"zeros", "ones", "empty"},
    {"zeros_like", "ones_like", "empty_like"},
    {"hstack", "vstack", "column_stack"},
    {"tile", "repeat"},
    {"sort", "argsort"},
]
NARROW_DTYPES = {"float16", "float32", "uint8", "int8", "uint16", "int16", "int32"}
REDUCTIONS = {"sum", "mean", "std", "var", "min", "max", "argmin", "argmax", "norm", "cumsum"}
REDUCTIONS |= {"softmax", "logsumexp", "count_nonzero", "unique", "ptp", "sort", "argsort"}
KEYWORD_ADDITIONS = {
    "argsort": [(ARGUMENT, "kind='stable'")],
    "choice": [(ARGUMENT, "replace=False")],
    "searchsorted": [(ARGUMENT, "side='right'")],
    "meshgrid": [(ARGUMENT, "indexing='ij'")],
    "isclose": [(EPSILON, "atol=0"), (EPSILON, "rtol=0, atol=0")],
    "allclose": [(EPSILON, "atol=0"), (EPSILON, "rtol=0, atol=0")],
    "zeros": [(DTYPE, "dtype=int")],
    "zeros_like": [(DTYPE, "dtype=float")],
    "empty_like": [(DTYPE, "dtype=float")],
}
VALUE_TEMPLATES = [
    (AXIS, "({}).T"),
    (AXIS, "({})[:, None]"),
    (MISSING_STEP, "({}).astype(int)"),
    (MISSING_STEP, "np.sqrt({})"),
    (MISSING_STEP, "({}) ** 2"),
    (MISSING_STEP, "np.maximum({}, 0)"),
    (MISSING_STEP, "abs({})"),
]

Edit = tuple[str, str]  # One of MISTAKES, and the text that replaces a node.


class Mutant(NamedTuple):
    mistake: str  # What is wrong with the original, if this mutant passes.
    line: int  # Of the edit, in the submitted file.
    source: bytes  # The function, and the helpers and constants that it refers to.
    original_source: bytes

    def format_changed_line(self) -> str:
        """Return the first line that differs from the original's, in normalised form."""
        old_lines, new_lines = (
            ast.unparse(ast.parse(source)).splitlines()
            for source in (self.original_source, self.source)
        )
        pairs = zip(old_lines, new_lines, strict=False)
        return next((new.strip() for old, new in pairs if old != new), "")


def list_mutants(source: bytes, function_name: str, excluded: Collection[str] = ()) -> list[Mutant]:
    """Return mutants of a function and of its helpers, except those named in `excluded`.

    >>> mutant = list_mutants(b"def f(x):\\n    return x / (x.sum() + 1e-6)", "f")[0]
    >>> mutant.line, mutant.format_changed_line()
    (2, 'return x / (x.sum() + 1e-30)')
    """
    definitions = list_reachable_definitions(source, function_name, excluded)
    lines = (source + b"\n").splitlines(keepends=True)
    # Other lines become blank, so that the nodes' positions remain valid.
    kept_lines = [b"\n"] * len(lines)
    for definition in definitions:
        rows = slice(definition.lineno - 1, definition.end_lineno)
        kept_lines[rows] = lines[rows]
    original = b"".join(kept_lines)
    if len(original) > MAX_SOURCE_BYTES:
        return []
    offsets = [0, 0, *accumulate(map(len, kept_lines))]  # By line number.

    def generate_mutants() -> Iterator[Mutant]:
        for definition in definitions:
            arguments = definition.args.args if isinstance(definition, ast.FunctionDef) else []
            parameters = [argument.arg for argument in arguments]
            for node in _walk_body(definition):
                start = offsets[node.lineno] + node.col_offset
                end = offsets[node.end_lineno or 0] + (node.end_col_offset or 0)
                for mistake, text in _list_edits(node, parameters):
                    if isinstance(definition, ast.Assign) and mistake != EPSILON:
                        continue  # The stub defines most constants, and they are right.
                    replacement = f"({text})" if isinstance(node, ast.expr) else text
                    mutated = original[:start] + replacement.encode() + original[end:]
                    yield Mutant(mistake, node.lineno, mutated, original)

    mutants = islice(generate_mutants(), MAX_MUTANT_COUNT)
    return sorted(mutants, key=lambda mutant: MISTAKES.index(mutant.mistake))


def _walk_body(definition: ast.stmt) -> Iterator[ast.expr | ast.stmt]:
    for statement in getattr(definition, "body", [definition]):
        yield from (node for node in ast.walk(statement) if isinstance(node, ast.expr | ast.stmt))


def _list_edits(node: ast.AST, parameters: Sequence[str]) -> Iterator[Edit]:
    match node:
        case ast.Constant(value=bool(value)):
            yield ARGUMENT, str(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from _list_number_edits(value)
        case ast.BinOp():
            yield from _list_operator_edits(node)
        case ast.Compare(left, [operator], [right]):
            for symbol in OPERATOR_REPLACEMENTS.get(type(operator), "").split():
                yield COMPARISON, f"{_format_operand(left)} {symbol} {_format_operand(right)}"
        case ast.UnaryOp(operand=operand):
            yield EXTRA_STEP, ast.unparse(operand)
        case ast.Call():
            yield from _list_call_edits(node, parameters)
        case ast.Attribute(value, "T"):
            yield AXIS, ast.unparse(value)
        case ast.Attribute(attr=name) if name in NARROW_DTYPES:
            yield DTYPE, "np.int64" if "int" in name else "np.float64"
        case ast.Subscript(value, ast.Slice(), ast.Load()):
            yield EXTRA_STEP, ast.unparse(value)
        case ast.Name("int", ast.Load()):
            yield DTYPE, "float"
        case ast.Name(name, ast.Load()) if name in parameters:
            yield from ((VARIABLE, other) for other in parameters if other != name)
            yield from ((OFF_BY_ONE, f"{name} {sign} 1") for sign in "+-")
        case ast.stmt():
            yield from _list_statement_edits(node)


def _list_number_edits(value: float) -> Iterator[Edit]:
    if 0 < value <= MAX_EPSILON:
        yield EPSILON, "1e-30"
    elif value >= 999:
        yield INITIAL_VALUE, "np.inf"
    elif value % 1 == 0:
        yield OFF_BY_ONE, str(value + 1)
        yield OFF_BY_ONE, str(value - 1)


def _list_operator_edits(node: ast.BinOp) -> Iterator[Edit]:
    left, right = _format_operand(node.left), _format_operand(node.right)
    for symbol in OPERATOR_REPLACEMENTS.get(type(node.op), "").split():
        yield OPERATOR, f"{left} {symbol} {right}"
    if isinstance(node.op, ast.Sub | ast.Div):
        yield OPERATOR, ast.unparse(ast.BinOp(node.right, node.op, node.left))
    if isinstance(inner := node.left, ast.BinOp):
        regrouped = ast.BinOp(inner.left, inner.op, ast.BinOp(inner.right, node.op, node.right))
        yield OPERATOR, ast.unparse(regrouped)
    if isinstance(inner := node.right, ast.BinOp):
        regrouped = ast.BinOp(ast.BinOp(node.left, node.op, inner.left), inner.op, inner.right)
        yield OPERATOR, ast.unparse(regrouped)
    yield EXTRA_STEP, left
    yield EXTRA_STEP, right
    if isinstance(node.op, ast.Div):
        yield MISSING_STEP, f"{left} / np.sqrt({right})"
        yield MISSING_STEP, f"{left} / {right} ** 2"
        yield MISSING_STEP, f"{left} / (2 * {right})"


def _list_call_edits(node: ast.Call, parameters: Sequence[str]) -> Iterator[Edit]:
    callee = ast.unparse(node.func)
    receiver, dot, name = callee.rpartition(".")
    args = list(map(ast.unparse, node.args))
    keywords = list(map(ast.unparse, node.keywords))

    def format_call(*arguments: str, function: str = callee) -> str:
        return f"{function}({', '.join(arguments)})"

    additions = list(KEYWORD_ADDITIONS.get(name, []))
    if name in REDUCTIONS:
        options = ["axis=0", "axis=1", "keepdims=True", "axis=1, keepdims=True"]
        additions += [(AXIS, option) for option in options]
    if name == "bincount":
        for size in parameters:
            sizes = [size, f"len({size})", f"{size} ** 2"]
            additions += [(ARGUMENT, f"minlength={length}") for length in sizes]
    for mistake, addition in additions:
        yield mistake, format_call(*args, *keywords, addition)
    for keyword in keywords:
        others = [other for other in keywords if other != keyword]
        yield AXIS if keyword.startswith("axis=") else ARGUMENT, format_call(*args, *others)
        if keyword in ("axis=0", "axis=1"):
            yield AXIS, format_call(*args, *others, f"axis={1 - int(keyword[-1])}")
    alternatives = {other for group in CONFUSED_FUNCTIONS if name in group for other in group}
    for other in sorted(alternatives - {name}):
        yield FUNCTION, format_call(*args, *keywords, function=f"{receiver}{dot}{other}")
    if len(args) > 1:
        yield ARGUMENT, format_call(args[1], args[0], *args[2:], *keywords)
    if name in ("range", "arange") and args:
        stop = min(len(args), 2) - 1
        for sign in "+-":
            yield OFF_BY_ONE, format_call(*args[:stop], f"{args[stop]} {sign} 1", *args[stop + 1 :])
    if name in ("max", "maximum", "clip") and {"1", "1.0"} & set(args):
        yield EPSILON, format_call(*("1e-30" if arg in ("1", "1.0") else arg for arg in args))
    if name == "any" and not args:  # As a test for an empty array.
        yield FUNCTION, f"{receiver}.size"
    if name in ("min", "max") and len(args) == 2:
        yield FUNCTION, format_call(*args, function=f"np.{name}imum")
    if name == "solve":
        yield FUNCTION, format_call(*args, function="np.linalg.lstsq") + "[0]"
    if name == "astype":
        for rounding in ("floor", "round"):
            yield MISSING_STEP, format_call(*args, function=f"np.{rounding}({receiver}).astype")
    if receiver and receiver.partition(".")[0] not in ("np", "math"):
        yield EXTRA_STEP, receiver
    elif args:
        yield EXTRA_STEP, args[0]


def _list_statement_edits(node: ast.stmt) -> Iterator[Edit]:
    match node:
        case ast.AugAssign(target, operator, value):
            left, right = ast.unparse(target), ast.unparse(value)
            if isinstance(target, ast.Subscript) and isinstance(operator, ast.Add):
                array, index = ast.unparse(target.value), ast.unparse(target.slice)
                yield ACCUMULATION, f"np.add.at({array}, ({index}), {right})"
            for symbol in [*OPERATOR_REPLACEMENTS.get(type(operator), "").split(), ""]:
                yield OPERATOR, f"{left} {symbol}= {right}"
            yield EXTRA_STEP, "pass"
        case ast.Assign([target], value):
            left, right = ast.unparse(target), ast.unparse(value)
            yield ACCUMULATION, f"{left} += {right}"
            if isinstance(value, ast.Name):
                yield ALIAS, f"{left} = {right}.copy()"
            elif right in ("0", "0.0", "-1"):
                yield INITIAL_VALUE, f"{left} = -np.inf"
                yield INITIAL_VALUE, f"{left} = np.inf"
            elif not isinstance(target, ast.Tuple):
                for mistake, template in VALUE_TEMPLATES:
                    yield mistake, f"{left} = {template.format(right)}"
            yield EXTRA_STEP, "pass"
        case ast.Return(value) if value:
            for mistake, template in VALUE_TEMPLATES:
                yield mistake, f"return {template.format(ast.unparse(value))}"
        case ast.Break() | ast.Continue():
            yield EXTRA_STEP, "pass"


def _format_operand(node: ast.expr) -> str:
    return f"({ast.unparse(node)})"
