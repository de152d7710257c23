"""The stubs that students get, which are generated from the assignment's solutions."""

import ast
from contextlib import suppress
from itertools import chain

from scenewords.course.registry import group_by_module
from scenewords.course.stubs import (
    create_stubs,
    list_edited_stubs,
    remove_marked_blocks,
    require_marked_solutions,
)
from scenewords.runtime.discovery import get_installed_root
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.release.provided import unmark_provided
from scenewords.teaching.submissions.source_selection import list_functions
from scenewords.utils.errors import ScenewordsError


def generate_stubs(assignment: Assignment) -> dict[str, bytes]:
    """Return the files of the students' starter/, by name."""
    modules = group_by_module(assignment.exercises)
    # A module may also have exercises of later lessons, whose solutions must be removed too.
    exercises = [
        entry._replace(name=function)
        for entry in assignment.course.exercises_and_tasks.values()
        if entry.module in modules
        for function in list_functions(entry.name)
    ]
    require_marked_solutions(assignment.solutions, exercises)
    names = {f"{module}.py" for module in ["__init__", "arrays", *modules]}
    stubs = create_assignment_stubs(assignment)
    return {name: stub.encode() for name, stub in stubs.items() if name in names}


def create_assignment_stubs(assignment: Assignment) -> dict[str, str]:
    """Return the stub of every solution, in which the provided exercises are solved."""
    stubs = create_stubs(assignment.solutions)
    for file in {assignment.exercises[name].file for name in assignment.provided}:
        path = assignment.solutions / file
        stubs[file] = remove_marked_blocks(unmark_provided(path, assignment.provided), path)
    return stubs


def reject_starter_docstring_edits(assignment: Assignment) -> None:
    """Raise if an exercise's docstring was edited in starter/, which a release does not read."""
    for path in list_edited_stubs(assignment.solutions, assignment.notebooks.with_name("starter")):
        docstrings = _parse_docstrings(path.read_bytes())
        originals = [
            _parse_docstrings((solutions / path.name).read_bytes())
            for solutions in (assignment.solutions, get_installed_root() / "solutions")
            if (solutions / path.name).is_file()
        ]
        exercise_names = group_by_module(assignment.exercises).get(path.stem, [])
        for name in chain.from_iterable(map(list_functions, exercise_names)):
            if name in docstrings and all(docstrings[name] != old.get(name) for old in originals):
                raise ScenewordsError(
                    f"The docstring of {name} in {path} differs from that in "
                    f"{assignment.solutions / path.name}, from which the stubs are generated. "
                    "Make the edit there, or revert it."
                )


def _parse_docstrings(source: bytes) -> dict[str, list[str]]:
    """Return the words of each function's docstring. A file that does not parse has none."""
    docstrings = {}
    with suppress(SyntaxError):
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef) and (docstring := ast.get_docstring(node)):
                docstrings[node.name] = docstring.split()
    return docstrings
