"""Students keep edited copies of the released notebooks, so their code cells must keep working."""

import ast
import json
from inspect import signature
from pathlib import Path

import pytest
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from scenewords.grading.cases import read_pack
from scenewords.notebook.dispatch.submission_state import SubmissionState
from tests.support.course import COURSE

CELLS = json.loads((Path(__file__).parent / "stored/code-cells-4b9b3f6.json").read_bytes())
PER_CLASS = {"02": 5, "03": 5, "04": 5, "05": 5, "10": 5}  # The others: 10.


def import_toolkit_names(tree):
    """Execute the imports from scenewords, and return the names that they bind."""
    namespace = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("scenewords"):
            exec(ast.unparse(node), {}, namespace)
    return namespace


def resolve_name(node, namespace):
    """Return the value of a dotted name that starts in `namespace`, else None."""
    if isinstance(node, ast.Name):
        return namespace.get(node.id)
    if isinstance(node, ast.Attribute):
        owner = resolve_name(node.value, namespace)
        return None if owner is None else getattr(owner, node.attr)
    return None


def bind_arguments(call, function):
    """Raise TypeError if `function` does not accept the arguments of `call`."""
    positional = [node for node in call.args if not isinstance(node, ast.Starred)]
    keywords = {keyword.arg: None for keyword in call.keywords if keyword.arg}
    has_unpacking = len(positional) + len(keywords) < len(call.args) + len(call.keywords)
    bind = signature(function).bind_partial if has_unpacking else signature(function).bind
    bind(*positional, **keywords)


@pytest.mark.parametrize("name", CELLS)
def test_released_names_resolve(name, workspace, monkeypatch):
    tree = ast.parse("\n".join(map(TransformerManager().transform_cell, CELLS[name])))
    namespace = import_toolkit_names(tree)
    [lesson_class] = [value for key, value in namespace.items() if key.endswith("Lesson")]
    monkeypatch.setattr(SubmissionState, "refresh_results", lambda *_: None)  # For speed.
    monkeypatch.setattr(SubmissionState, "select_failing", lambda *_: [])
    lesson = lesson_class(name, per_class=10)
    namespace |= {"lesson": lesson, "my": lesson.code}
    call_count = 0
    for node in ast.walk(tree):
        resolve_name(node, namespace)
        if isinstance(node, ast.Call) and (function := resolve_name(node.func, namespace)):
            bind_arguments(node, function)
            call_count += 1
            if ast.unparse(node.func).startswith("my."):  # Its signature is (*args, **options).
                keywords = {keyword.arg for keyword in node.keywords}
                assert keywords <= read_pack(COURSE, node.func.attr)[0].args.keys()
    assert call_count > 10


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *CELLS,
        *(
            pytest.param(name, marks=pytest.mark.real_data("thermal-drives"), id=f"{name}-real")
            for name in ("06_grey_patches", "07_floating_search")
        ),
    ],
)
def test_released_cells_run(name, workspace, install_solutions):
    install_solutions()
    constructor = f'Lesson("{name}"'
    subset = f"{constructor}, per_class={PER_CLASS.get(name[:2], 10)}"
    cells = [new_code_cell(source.replace(constructor, subset)) for source in CELLS[name]]
    resources = {"metadata": {"path": workspace / "notebooks"}}
    NotebookClient(new_notebook(cells=cells), resources=resources).execute()
    assert any("image/png" in output.get("data", {}) for cell in cells for output in cell.outputs)
