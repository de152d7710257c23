"""Small student.zip files, for the tests of `update`."""

import json

from scenewords.course.questions import PROMPT

MODULE = '''"""Norms."""

import numpy as np


def l1(values):
    """Sum the values.

    Notes
    -----
    You may use NumPy.
    """
    raise NotImplementedError("The exercise l1 is still to do.")


def l2(values):
    """Return the length."""
    raise NotImplementedError("The exercise l2 is still to do.")
'''


def solve_exercise(source, name, body):
    stub = f'raise NotImplementedError("The exercise {name} is still to do.")'
    assert stub in source
    return source.replace(stub, body)


def build_cell(source, *tags, cell_type="markdown", **fields):
    cell = {"cell_type": cell_type, "metadata": {"tags": list(tags)}, "source": source}
    if cell_type == "code":
        cell |= {"outputs": [], "execution_count": None}
    return cell | fields


def build_question(number, text):
    return [
        build_cell(f"**Question {number}.** {text}", "question", f"q{number}"),
        build_cell(PROMPT, "answer", f"q{number}"),
    ]


def build_lesson_cells():
    return [
        build_cell("# Norms\n\nA norm is a lenght."),
        build_cell("size = 3\nprint(size)\n\nplot(size)", cell_type="code"),
        *build_question("0.1", "Why is the sum not a norm?"),
        *build_question("0.2", "Which of them suits histograms?"),
        build_cell("That is all.", "onward"),
    ]


def number_cells(cells):
    """Give `cells` ids by position, as the lessons have."""
    return [cell | {"id": f"00-{index:02}"} for index, cell in enumerate(cells)]


def encode_notebook(cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}).encode()
