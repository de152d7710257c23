"""Code is reported for having the reference's comments, never for being correct."""

import ast
import re

import pytest

from scenewords.course.stubs import extract_solution
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.grades.reference_copies import ReferenceMatcher
from tests.support.course import EXERCISES
from tests.support.paths import ROOT


@pytest.fixture(scope="module")
def find_copies(tmp_path_factory):
    """Return the copies in a source text, with every exercise of the course worth points."""
    path = tmp_path_factory.mktemp("course") / "assignment.toml"
    path.write_text(f"lessons = {sorted({exercise.lesson for exercise in EXERCISES.values()})}")
    matcher = ReferenceMatcher(read_assignment(path), course_text="")
    return lambda name, source, encoding="utf-8": list(
        matcher.find_copies({EXERCISES[name].file: source.encode(encoding)})
    )


def read_solution(name):
    return extract_solution(name, ROOT / "solutions" / EXERCISES[name].file)


def test_independent_answers_are_not_reported(find_copies):
    for name in EXERCISES:
        answers = (ROOT / "tests/grading/answers" / f"{name}.py").read_text(encoding="utf-8")
        source, answer_count = re.subn(r"(?m)^def (right|wrong|slow)_\w+", f"def {name}", answers)
        assert answer_count
        assert find_copies(name, source) == []


def test_solutions_without_comments_are_not_reported(find_copies):
    for name in EXERCISES:
        assert find_copies(name, ast.unparse(ast.parse(read_solution(name)))) == []


def test_solutions_with_their_markers_are_reported(find_copies):
    for name, exercise in EXERCISES.items():
        source = (ROOT / "solutions" / exercise.file).read_text(encoding="utf-8")
        assert name in find_copies(name, source)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_renaming_and_rewrapping_do_not_hide_a_copy(find_copies, encoding):
    source = read_solution("kmeans").replace("centres", "means").replace(" would ", "\n#  would ")
    assert find_copies("kmeans", f"\n{source}\ndef oops(:", encoding) == ["kmeans"]


def test_short_comment_counts_only_with_the_same_code(find_copies):
    solution = read_solution("knn_predict")
    assert find_copies("knn_predict", solution) == ["knn_predict"]
    comment = re.search("#.*", solution)[0]
    assert find_copies("knn_predict", f"def knn_predict(a):\n    return a  {comment}") == []
