"""A result depends neither on the exercises that were checked before nor on the system's limits."""

from dataclasses import replace

import pytest

from scenewords.grading import worker_process
from scenewords.grading.grader import Grader
from tests.support.course import COURSE, EXERCISES

pytestmark = pytest.mark.slow

FIRST = "confusion_matrix"
SECOND = "mean_class_accuracy"  # In the same module.


def grade_exercises(submission, *names, **limits):
    with Grader(submission.directory, replace(COURSE, limits=limits)) as grader:
        return [grader.grade_exercise(EXERCISES[name]) for name in names]


def assert_all_pass(results):
    assert [result.message for result in results if result.status != "passed"] == []


def import_library(tmp_path, source):
    """Write a module outside the submission, and return a line of code that imports it."""
    (tmp_path / "library.py").write_text(source)
    return f"import sys; sys.path.append({str(tmp_path)!r}); import library"


@pytest.fixture(params=["with rlimits", "without rlimits"])
def rlimit_mode(request, monkeypatch):
    """On Windows and macOS, the worker sets no limit on itself."""
    if request.param == "without rlimits":
        patch = "import worker.limits as limits; limits.apply_limits = slice; from worker.server"
        code = worker_process.BOOTSTRAP_CODE.replace("from worker.server", patch)
        monkeypatch.setattr(worker_process, "BOOTSTRAP_CODE", code)


@pytest.mark.usefixtures("rlimit_mode")
@pytest.mark.parametrize(("megabytes", "status"), [(50, "passed"), (70, "error")])
def test_memory_limit_excludes_libraries_and_catches_a_brief_peak(submission, megabytes, status):
    submission.redefine_exercise(FIRST, "import sklearn.svm; return solved(*args)")
    submission.redefine_exercise(
        SECOND, f"np.ones({megabytes}_000_000, 'u1'); return solved(*args)"
    )
    [alone] = grade_exercises(submission, SECOND, megabytes=60)
    first, second = grade_exercises(submission, FIRST, SECOND, megabytes=60)
    assert (first.status, alone.status, second.status) == ("passed", status, status)
    assert second.message == alone.message


@pytest.mark.usefixtures("rlimit_mode")
def test_untouched_pages_do_not_count(submission):
    submission.redefine_exercise(FIRST, "np.empty(600_000_000, 'u1'); return solved(*args)")
    assert_all_pass(grade_exercises(submission, FIRST))


def test_memory_retained_by_an_earlier_call_does_not_count(submission):
    allocation = "np.ones(40_000_000, 'u1')"
    retain_once = f"os.retained = getattr(os, 'retained', None) or [{allocation}]"
    submission.redefine_exercise(FIRST, f"import os; {retain_once}; return solved(*args)")
    submission.redefine_exercise(SECOND, f"{allocation}; return solved(*args)")
    assert_all_pass(grade_exercises(submission, FIRST, SECOND, megabytes=60))
    submission.redefine_exercise(SECOND, "CACHE.append(b'x' * 10**7); return solved(*args)")
    submission.append_code(EXERCISES[SECOND].module, "CACHE = []")
    assert_all_pass(grade_exercises(submission, SECOND, megabytes=60))


@pytest.mark.usefixtures("rlimit_mode")
def test_memory_allowance_for_imports_is_capped(submission, tmp_path):
    source = "blocks = [b'x' * 10**7 for _ in range(70)]"
    submission.redefine_exercise(FIRST, f"{import_library(tmp_path, source)}; return solved(*args)")
    [result] = grade_exercises(submission, FIRST, megabytes=60)
    assert "limit of 60 MB" in result.message


def test_time_limit_excludes_only_the_import(submission, tmp_path):
    source = "from time import process_time\nend = process_time() + 1.5\n"
    statement = import_library(tmp_path, f"{source}while process_time() < end: pass")
    submission.redefine_exercise(FIRST, f"{statement}; return solved(*args)")
    assert_all_pass(grade_exercises(submission, FIRST, seconds=1))
    submission.redefine_exercise(SECOND, f"{statement}; any(iter(int, 1))")
    assert grade_exercises(submission, SECOND, seconds=1)[0].status == "timeout"


@pytest.mark.parametrize(
    ("statement", "assertion"),
    [
        ("np.seterr(all='raise')", "np.isinf(np.float64(1) / 0)"),
        ("warnings.simplefilter('error')", "not warnings.warn('deprecated')"),
        ("np.set_printoptions(precision=1)", "str(np.array([0.125])) == '[0.125]'"),
        ("np.float = float", "not hasattr(np, 'float')"),
        ("np.cbrt = None", "np.cbrt(8) == 2"),
        ("CACHE['key'] = 1", "not CACHE"),
        ("os.chdir('..')", "os.path.basename(os.getcwd()).startswith('scenewords-')"),
        ("open('cache.npy', 'w').close()", "not os.listdir()"),
        ("os.environ['MODE'] = 'fast'", "'MODE' not in os.environ"),
        ("sys.path.append('extra')", "'extra' not in sys.path"),
        ("sys.setrecursionlimit(200)", "sys.getrecursionlimit() == 1000"),
        ("threading.Timer(999, print).start()", "threading.active_count() == 1"),
        (
            "import sklearn; sklearn.set_config(assume_finite=True)",
            "not __import__('sklearn').get_config()['assume_finite']",
        ),
    ],
)
def test_state_of_an_earlier_exercise_is_discarded(submission, statement, assertion):
    submission.append_code(
        EXERCISES[FIRST].module, "import os, sys, threading, warnings\nCACHE = {}"
    )
    submission.redefine_exercise(FIRST, f"{statement}; return solved(*args)")
    submission.redefine_exercise(SECOND, f"assert {assertion}; return solved(*args)")
    assert_all_pass(grade_exercises(submission, FIRST, SECOND))


def test_top_level_code_applies_only_to_exercises_that_import_it(submission):
    submission.append_code(EXERCISES[FIRST].module, "np.seterr(divide='raise')")
    for name in (SECOND, "word_histogram"):
        submission.redefine_exercise(name, "np.float64(1) / 0; return solved(*args)")
    results = grade_exercises(submission, FIRST, "word_histogram", SECOND)
    assert [result.status for result in results] == ["passed", "passed", "error"]


def test_global_generator_check_ignores_only_the_import(submission, tmp_path):
    statement = import_library(tmp_path, "import random; random.random()")
    submission.redefine_exercise("kmeans", f"{statement}; return solved(*args)")
    assert_all_pass(grade_exercises(submission, "kmeans"))
    draw_once = "import sys; 'library' in sys.modules or np.random.rand()"
    submission.redefine_exercise("kmeans", f"{draw_once}; return solved(*args)")
    assert "global generator" in grade_exercises(submission, "kmeans")[0].message


def test_worker_ignores_the_core_count_and_the_users_environment(submission, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    monkeypatch.setenv("PYTHONWARNINGS", "error")
    submission.redefine_exercise(
        FIRST,
        "import os, threadpoolctl, warnings; warnings.warn('deprecated');"
        "assert all(pool['num_threads'] == 1 for pool in threadpoolctl.threadpool_info());"
        "assert os.cpu_count() == 1; return solved(*args)",
    )
    assert_all_pass(grade_exercises(submission, FIRST))
