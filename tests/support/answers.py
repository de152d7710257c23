"""Read the right, wrong and slow answers in tests/grading/answers."""

import ast
from functools import cache
from typing import NamedTuple

from tests.support.paths import ROOT

ANSWER_PREFIXES = ("right_", "wrong_", "slow_")


class Answer(NamedTuple):
    source: str  # The imports and helpers above it, then the function under the exercise's name.
    feedback_pattern: str | None  # Its docstring: a regular expression.


@cache
def read_answers(exercise_name):
    """Return an exercise's answers, by the name of their function."""
    path = ROOT / "tests/grading/answers" / f"{exercise_name}.py"
    shared_statements = []
    answers = {}
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith(ANSWER_PREFIXES):
            answer_name = node.name
            node.name = exercise_name
            source = "\n".join([*shared_statements, ast.unparse(node)])
            answers[answer_name] = Answer(source, ast.get_docstring(node))
        else:
            shared_statements.append(ast.unparse(node))
    return answers
