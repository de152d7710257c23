import ast

import pytest

from scenewords import Implementation, ScenewordsError
from scenewords.course.stubs import list_outdated_stubs, write_stubs
from tests.support.course import EXERCISES, LESSONS
from tests.support.paths import SOLUTIONS


def parse_functions(path):
    tree = ast.parse(path.read_bytes())
    return {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=list(EXERCISES))
def test_stub_keeps_signature_and_docstring_and_raises(exercise, stub_submission):
    stub = parse_functions(stub_submission.directory / exercise.file)[exercise.name]
    solution = parse_functions(SOLUTIONS / exercise.file)[exercise.name]
    assert ast.compare(stub.args, solution.args)
    assert ast.compare(stub.returns, solution.returns)
    assert ast.compare(stub.body[0], solution.body[0])
    assert [type(statement) for statement in stub.body] == [ast.Expr, ast.Raise]
    with pytest.raises(ScenewordsError, match=f"finish {exercise.name} first"):
        Implementation.load(stub_submission.directory).call(
            f"{exercise.module}.{exercise.name}", *[None] * len(stub.args.args)
        )


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=list(EXERCISES))
def test_docstring_names_allowed_and_forbidden_calls(exercise):
    docstring = ast.get_docstring(parse_functions(SOLUTIONS / exercise.file)[exercise.name])
    assert "You may" in docstring
    assert exercise.lesson in LESSONS
    for target in [*exercise.shortcuts, *exercise.two_class_only]:
        assert "``" + target.partition(":")[2].partition(".")[0] in docstring


def test_stubs_contain_only_the_exercises(stub_submission):
    paths = list(stub_submission.directory.glob("*.py"))
    expected = {*EXERCISES, "train_model", "predict_labels"}
    assert {name for path in paths for name in parse_functions(path)} == expected
    for word in (b"SOLUTION", b"HELPERS", b"csr_array"):
        assert not any(word in path.read_bytes() for path in paths)


def test_regenerating_updates_fresh_stubs_and_keeps_edited_ones(submission, stub_submission):
    stub_submission.append_code("histograms", "# my work")
    edited = stub_submission.directory / "histograms.py"
    unedited = stub_submission.directory / "evaluation.py"
    unedited.write_bytes(unedited.read_bytes().replace(b"\n", b"\r\n"))  # As git may on Windows.
    for module in ("histograms", "evaluation"):
        submission.append_code(module, "# new")
    assert list_outdated_stubs(submission.directory, stub_submission.directory) == [
        unedited,
        edited,
    ]
    for _ in range(2):
        assert write_stubs(submission.directory, stub_submission.directory) == [edited]
    assert edited.read_text().endswith("# my work\n")
    assert list_outdated_stubs(submission.directory, stub_submission.directory) == [edited]
