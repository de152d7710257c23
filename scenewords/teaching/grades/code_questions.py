"""Find lines of a student's code to ask about, by their syntax. The code is never run."""

import ast
import warnings
from collections.abc import Collection, Iterator
from typing import NamedTuple

from scenewords.utils.text import decode_source

MAX_SOURCE_BYTES = 10**5  # A larger module is data, and slow to parse.
MAX_LINE_LENGTH = 120
CONTEXT_LINE_COUNT = 3  # On each side of the line.

# A question, and what a good answer covers. `{}` stands for the name that the code uses.
type Prompt = tuple[str, str]

EXTREMUM_PROMPT = (
    "What would this function return if `{}` looked for the other extreme?",
    "What the compared values mean, why this extreme is the right one, and that the result is an "
    "index and not a value.",
)
BOUND_PROMPT = (
    "For which input does `{}` change anything here, and what would happen without it?",
    "A concrete input that reaches the bound, and the wrong value or error that would follow.",
)
CALL_PROMPTS: dict[str, Prompt] = {
    "argmin": EXTREMUM_PROMPT,
    "argmax": EXTREMUM_PROMPT,
    "maximum": BOUND_PROMPT,
    "minimum": BOUND_PROMPT,
    "clip": BOUND_PROMPT,
    "argsort": (
        "What does `{}` return here, and what would go wrong with `sort` instead?",
        "It returns indices in order of value. The indices say which items they are, and sorted "
        "values do not.",
    ),
    "bincount": (
        "What do the index and the value of one entry of `{}`'s result mean here?",
        "The index is the item that is counted, and the value is its count or summed weight. The "
        "length depends on the largest item, unless `minlength` is given.",
    ),
    "sqrt": (
        "What would change in the results if `{}` were removed?",
        "The square root keeps the order of values and compresses the large ones. Whether the "
        "code that follows uses only the order, or the sizes too.",
    ),
    "fit": (
        "What does `{}` learn here, and from which data?",
        "What the rows and any targets are, what is stored afterwards, and why no test image may "
        "be among them.",
    ),
}
KEYWORD_PROMPTS: dict[str | None, Prompt] = {
    "axis": (
        "What does `{}` run over here? What would the result be along another axis?",
        "What each axis of that array stands for, and the shape of the result in both cases.",
    ),
    "replace": (
        "What would happen with the opposite of `{}`?",
        "Whether an item can be drawn twice, and what duplicates do to the later steps.",
    ),
    "C": (
        "What would happen if the value in `{}` were 1,000 times smaller?",
        "Stronger regularisation: smaller weights, a wider margin and more training errors. C is "
        "chosen on validation images.",
    ),
}
DIVISION_PROMPT = (
    "What would change if the division by `{}` were removed? Can that divisor be 0?",
    "What the divisor measures, which inputs would then get values on another scale, and what the "
    "code does if it is 0.",
)
PRODUCT_PROMPT = (
    "What are the shapes in `{}`, and what does one entry of the result mean?",
    "Both shapes, the axis that is summed over, and that an entry is a dot product.",
)
CONDITION_PROMPT = (
    "Give an input for which `{}` is true. What would happen to it without this test?",
    "A concrete input, and the wrong value, error or wasted work that would follow.",
)
LOOP_PROMPT = (
    "What does one iteration of this loop do? What if the loop stopped after the first?",
    "What the loop runs over, which variables it updates, and what would be missing or unfinished.",
)
STATEMENT_PROMPT = (
    "What does this line compute? Give the type and shape of the value, for a small input.",
    "The meaning of each name in the line, and a shape that agrees with the function's docstring.",
)


class CodeQuestion(NamedTuple):
    function: str
    line_number: int
    text: str
    expected_answer: str
    excerpt: dict[int, str]  # By line number.
    is_specific: bool  # It is about one operation, and not a loop or a whole statement.


def list_code_questions(
    source: bytes, function_names: Collection[str] | None
) -> list[CodeQuestion]:
    """Return the questions on the top-level `function_names` of a module, or on all for None."""
    if len(source) > MAX_SOURCE_BYTES:
        return []
    lines = decode_source(source).split("\n")
    try:
        with warnings.catch_warnings(action="ignore"):  # Such as an invalid escape sequence.
            statements = ast.parse("\n".join(lines)).body
        # Of two definitions of one name, only the last is used.
        functions = {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}
        return [
            question
            for name, function in functions.items()
            if function_names is None or name in function_names
            for question in _list_function_questions(function, lines)
        ]
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return []


def _list_function_questions(function: ast.FunctionDef, lines: list[str]) -> Iterator[CodeQuestion]:
    body = function.body[1:] if ast.get_docstring(function) is not None else function.body
    for statement in body:
        for node in ast.walk(statement):
            if not isinstance(node, ast.stmt | ast.expr | ast.keyword):
                continue
            prompt, subject = _select_prompt(node)
            if prompt is None:
                continue
            line_number = node.lineno
            if isinstance(node, ast.Call):  # In a chain of calls, the name may be on a later line.
                line_number = node.func.end_lineno or line_number
            first = max(body[0].lineno, line_number - CONTEXT_LINE_COUNT)
            last = min(function.end_lineno or 0, line_number + CONTEXT_LINE_COUNT)
            yield CodeQuestion(
                function=function.name,
                line_number=line_number,
                text=prompt[0].format(subject[:MAX_LINE_LENGTH]),
                expected_answer=prompt[1],
                excerpt={
                    number: lines[number - 1][:MAX_LINE_LENGTH] for number in range(first, last + 1)
                },
                is_specific=prompt not in (LOOP_PROMPT, STATEMENT_PROMPT),
            )


def _select_prompt(node: ast.AST) -> tuple[Prompt | None, str]:
    """Return the prompt that suits `node`, if any, and the code that it names."""
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
            return CALL_PROMPTS.get(name), name
        case ast.keyword(arg=name) if name in KEYWORD_PROMPTS:
            return KEYWORD_PROMPTS[name], ast.unparse(node)
        case ast.BinOp(left=ast.Constant()) | ast.BinOp(right=ast.Constant()):
            return None, ""
        case ast.BinOp(op=ast.Div(), right=divisor) | ast.AugAssign(op=ast.Div(), value=divisor):
            return DIVISION_PROMPT, ast.unparse(divisor)
        case ast.BinOp(op=ast.MatMult()):
            return PRODUCT_PROMPT, ast.unparse(node)
        case ast.If(test=condition):
            return CONDITION_PROMPT, ast.unparse(condition)
        case ast.For() | ast.While():
            return LOOP_PROMPT, ""
        case ast.Assign() | ast.Return(value=ast.expr()):
            return STATEMENT_PROMPT, ""
    return None, ""
