"""The failing case, and the debugger of the command line and of pytest."""

import inspect
import io
from dataclasses import replace

import numpy as np
import pytest

import scenewords
from scenewords import Implementation, ScenewordsError, get_failing_case
from scenewords.grading.cases import read_pack
from tests.support.commands import run_module
from tests.support.course import COURSE, EXERCISES
from tests.support.paths import SOLUTIONS

WRONG_HISTOGRAM = """
def word_histogram(items, size):
    counts = np.bincount(items, minlength=size)
    {}
    return counts
"""


def load_function(submission, name):
    module = Implementation.load(submission.directory).import_module(EXERCISES[name].module)
    return getattr(module, name)


@pytest.fixture
def type_commands(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join([*lines, ""])))


@pytest.mark.slow
def test_case_holds_arguments_and_both_results(submission):
    submission.append_code("histograms", WRONG_HISTOGRAM.format("items[:] = items"))
    case = get_failing_case("word_histogram", submission.directory)
    case.arguments["words"][:] = 0
    assert case.arguments["words"].tolist() == [3, 3, 4, 7]
    assert case.arguments["n_words"] == 10
    assert case.expected.tolist() == [0, 0, 0, 0.5, 0.25, 0, 0, 0.25, 0, 0]
    assert case.actual.tolist() == [0, 0, 0, 2, 1, 0, 0, 1, 0, 0]
    assert "differs in 3 of 10 elements" in repr(case)
    assert "[7]  expected 0.25, got 1" in repr(case)


def test_cases_name_the_parameters_of_the_solutions():
    solutions = Implementation.load(SOLUTIONS)
    for name, exercise in EXERCISES.items():
        signature = inspect.signature(getattr(solutions.import_module(exercise.module), name))
        for case in read_pack(COURSE, name):
            assert list(case.args) == list(signature.parameters)[: len(case.args)]


@pytest.mark.slow
def test_stub_gives_a_case_that_the_solution_accepts_by_keyword(stub_submission, submission):
    for name in ("sample_descriptors", "floating_search", "mean_class_accuracy", "vlad"):
        case = get_failing_case(name, stub_submission.directory)
        solution = load_function(submission, name)
        value = solution(**case.arguments)
        assert case.actual is None
        assert case.draw_figure() is None
        if name == "floating_search":
            assert list(map(sorted, value)) == case.expected
        elif isinstance(case.expected, np.ndarray):
            np.testing.assert_allclose(value, case.expected, rtol=1e-4, atol=1e-6, err_msg=name)


@pytest.mark.slow
def test_large_case_has_the_whole_input_and_names_its_rows(submission):
    submission.redefine_exercise(
        "squared_distances", "return solved(*args) * (1 + (len(args[0]) > 9999))"
    )
    case = get_failing_case("squared_distances", submission.directory)
    a, b = case.arguments.values()
    assert len(a) > 9999
    expected = ((a[case.rows, None].astype(float) - b) ** 2).sum(axis=2)
    np.testing.assert_allclose(case.expected, expected, rtol=1e-5)
    np.testing.assert_allclose(case.actual, 2 * expected, rtol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("seed_index", [0, 1, 2])
def test_rng_has_the_seed_that_fails(submission, seed_index):
    cases = read_pack(COURSE, "kmeans")
    seed = next(case.args["rng"] for case in cases if len(set(case.args["rng"])) > 2)[seed_index]
    is_seed = f"args[2].bit_generator.seed_seq.entropy == {seed}"
    submission.redefine_exercise("kmeans", f"return solved(*args) + 1e6 * ({is_seed})")
    case = get_failing_case("kmeans", submission.directory)
    for _ in range(2):
        value = load_function(submission, "kmeans")(*case.arguments.values())
        np.testing.assert_allclose(value, case.actual)
    assert case.actual.min() > 1e5
    np.testing.assert_allclose(
        case.draw_figure().axes[0].collections[-1].get_offsets()[:, 0], value[:, 0]
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "return None",
        "return 1.5",
        "return [[1], [2, 3], [4]]",
        "return (None, np.zeros(2))",
        "value = solved(*args); return [np.asarray(part) * np.nan for part in value]",
    ],
)
def test_case_displays_any_wrong_result(submission, body):
    names = ["tiny_image", "kmeans", "squared_distances", "local_kmeans", "floating_search"]
    for name in names:
        submission.redefine_exercise(name, body)
    for name in names:
        case = get_failing_case(name, submission.directory)
        assert name in repr(case)
        if figure := case.draw_figure():
            figure.savefig(io.BytesIO())


@pytest.mark.slow
def test_function_that_hangs_has_a_case_without_a_result(submission):
    submission.redefine_exercise("word_histogram", "while True: pass")
    course = replace(COURSE, limits={"seconds": 0.5})
    case = get_failing_case("word_histogram", submission.directory, course=course)
    assert case.arguments["n_words"] == 10
    assert case.actual is None


@pytest.mark.slow
def test_exercise_without_a_failing_case_raises_the_cause(submission):
    with pytest.raises(ScenewordsError, match="word_histogram passes"):
        get_failing_case("word_histogram", submission.directory)
    with pytest.raises(ScenewordsError, match="Did you mean 'kmeans'"):
        get_failing_case("k-means", submission.directory)
    submission.append_code("histograms", "def oops(:")
    with pytest.raises(ScenewordsError, match=r"(?s)histograms.py:\d+.*SyntaxError"):
        get_failing_case("word_histogram", submission.directory)
    submission.redefine_exercise("squared_distances", "raise NotImplementedError")
    student_course = replace(COURSE, reference_directory=None)
    with pytest.raises(ScenewordsError, match="Waiting for squared_distances"):
        get_failing_case("knn_predict", submission.directory, course=student_course)


@pytest.mark.slow
@pytest.mark.parametrize("dependency", ["def squared_distances(a, b): return 1 / 0", "def oops(:"])
def test_debugger_repeats_the_check_despite_a_failing_dependency(
    submission, dependency, type_commands, capsys
):
    submission.append_code("vocabulary", dependency)
    submission.redefine_exercise("knn_predict", "return solved(*args) + 7")
    case = get_failing_case("knn_predict", submission.directory)
    type_commands("c")
    case.debug()
    assert f"It returned {case.expected + 7!r}" in capsys.readouterr().out


@pytest.mark.slow
def test_check_debug_stops_at_entry_breakpoint_and_exception(submission, cli, type_commands):
    submission.append_code("histograms", WRONG_HISTOGRAM.format("breakpoint(); counts[size] = 1"))
    options = "--submission", submission.directory
    assert "scenewords check word_histogram --debug" in cli("check", "2", *options).out
    type_commands("p 'counts' in locals()", "c", "p counts.sum() * 11", "c", "p size * 111", "q")
    result = cli("check", "2", "--debug", *options)
    _, entry, _, at_breakpoint, error, post_mortem, _ = result.out.split("(Pdb) ")
    assert entry == "False\n"
    assert "44" in at_breakpoint
    assert "IndexError" in error
    assert post_mortem == "1110\n"
    assert result.status == 1
    assert cli("check", "nearest_words", "--debug", *options).status == 0
    assert "--watch" in cli("check", "--debug", "--watch", *options).err


@pytest.mark.slow
def test_pytest_pdb_stops_only_in_the_students_function(stub_submission):
    stub_submission.append_code("histograms", WRONG_HISTOGRAM.format("pass"))
    command = "pytest", "tests/autograder", "--submission", stub_submission.directory
    assert '--pdb -k "[word_histogram]"' in run_module(*command, "-k", "word_histogram").stdout
    options = "--pdb", "-k", "[word_histogram] or [kmeans]"
    output = run_module(*command, *options, input="p size * 111\nc\n").stdout
    assert "(Pdb) 1110" in output
    assert output.count("(Pdb)") == 2
    assert "2 failed" in output
    assert "Quitting debugger" in run_module(*command, *options, input="q\n").stdout


@pytest.mark.slow
def test_python_check_shows_a_call_that_debugs_the_same_directory(
    submission, type_commands, capsys
):
    directory = submission.directory.rename(submission.directory.with_name("{my} 'work'"))
    with (directory / "histograms.py").open("a") as file:
        file.write(WRONG_HISTOGRAM.format("pass"))
    report = repr(scenewords.check("word_histogram", directory))
    type_commands("p size * 111", "q")
    exec(report.partition("To debug it: ")[2].splitlines()[0])
    assert "(Pdb) 1110" in capsys.readouterr().out
