import pytest

from scenewords import ScenewordsError
from scenewords.course.stubs import create_stub
from scenewords.course.update.module_merge import merge_module
from tests.support.paths import SOLUTIONS
from tests.support.releases import MODULE, solve_exercise

NEW_EXERCISE = '''

def l3(values):
    """Return the cube root."""
    raise NotImplementedError("The exercise l3 is still to do.")
'''


def add_work(source):
    source = solve_exercise(source, "l1", "# Mine.\n    return total(values)")
    source = solve_exercise(source, "l2", "return math.hypot(*values)")
    source = source.replace("import numpy", "import math\nimport numpy")
    return source.replace("def l1", "def total(values):\n    return sum(values)\n\n\ndef l1")


def add_corrections(source):
    source = source.replace("Sum the values", "Sum the absolute values")
    source = source.replace("the length", "the Euclidean length")
    return source.replace("as np\n", "as np\nfrom scipy import special\n") + NEW_EXERCISE


def merge_sources(local, released, base=MODULE):
    contents, conflicts = merge_module(base and base.encode(), local.encode(), released.encode())
    return contents.decode(), [conflict.description for conflict in conflicts]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_corrections_arrive_and_work_is_kept(newline):
    local = add_work(MODULE).replace("\n", newline)
    expected = add_work(add_corrections(MODULE)).replace("\n", newline)
    assert merge_sources(local, add_corrections(MODULE)) == (expected, [])
    assert merge_sources(expected, add_corrections(MODULE)) == (expected, [])


def test_without_a_base_replaced_docstrings_are_reported():
    merged, conflicts = merge_sources(add_work(MODULE), add_corrections(MODULE), base=None)
    assert merged == add_work(add_corrections(MODULE))
    assert ["l1" in conflicts[0], "l2" in conflicts[1]] == [True, True]


def test_note_in_a_docstring_is_merged_unless_its_line_is_corrected():
    local = MODULE.replace("use NumPy.", "use NumPy. I did.").replace("the length", "the size")
    merged, conflicts = merge_sources(local, add_corrections(MODULE))
    assert all(text in merged for text in ["I did.", "absolute values", "the size"])
    assert conflicts == ["kept your docstring of l2"]


def test_renamed_parameter_does_not_break_a_written_body():
    local = solve_exercise(MODULE, "l1", "return sum(values)")
    merged, conflicts = merge_sources(local, MODULE.replace("(values)", "(vector)"))
    assert merged == local.replace("l2(values)", "l2(vector)")
    assert conflicts == ["kept your signature of l1"]


def test_newly_provided_exercise_replaces_only_a_stub():
    local = solve_exercise(MODULE, "l1", "return 1")
    released = solve_exercise(solve_exercise(MODULE, "l1", "return 10"), "l2", "return 20")
    merged, conflicts = merge_sources(local, released)
    assert merged == solve_exercise(local, "l2", "return 20")
    assert conflicts == ["kept your body of l1"]


def test_helper_with_the_name_of_a_new_exercise_is_kept():
    local = MODULE + "\n\ndef l3(x):\n    return 3\n"
    assert merge_sources(local, MODULE + NEW_EXERCISE) == (local, ["kept your version of l3"])


def test_new_constant_precedes_the_function_that_uses_it():
    local = solve_exercise(MODULE, "l1", "return 1")
    released = MODULE.replace("as np\n", "as np\n\nP = 2\n").replace(
        "l2(values)", "l2(values, p=P)"
    )
    namespace = {}
    exec(merge_sources(local, released)[0], namespace)
    assert (namespace["l1"]([]), namespace["l2"].__defaults__) == (1, (2,))


@pytest.mark.parametrize("indentation", ["  ", "\t"])
def test_reindented_module_gets_corrected_docstrings(indentation):
    namespace = {}
    exec(
        merge_sources(add_work(MODULE).replace("    ", indentation), add_corrections(MODULE))[0],
        namespace,
    )
    assert namespace["l1"]([1, 2]) == 3
    assert "absolute" in namespace["l1"].__doc__


@pytest.mark.parametrize(("local", "cause"), [(b"\ndef l1(:", "line 2"), (b"# \xe9", "UTF-8")])
def test_unreadable_module_raises(local, cause):
    with pytest.raises(ScenewordsError, match=cause):
        merge_module(MODULE.encode(), local, MODULE.encode())


@pytest.mark.parametrize("name", ["vocabulary", "patches"])
def test_solved_module_gets_every_corrected_docstring(name):
    def apply_correction(source):
        return source.replace("    Returns\n", "    Returns (corrected)\n")

    path = SOLUTIONS / f"{name}.py"
    solution = path.read_text(encoding="utf-8")
    stub = create_stub(path)
    assert apply_correction(solution) != solution
    assert merge_sources(solution, apply_correction(stub), stub) == (apply_correction(solution), [])
