"""What a submission can access through the C library, which the worker's audit hooks miss."""

import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import psutil
import pytest

from scenewords.grading.grader import Grader
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.forked_sandbox import prepare_forked_launch
from scenewords.teaching.sandbox import BubblewrapProcess
from tests.support.cohort import ROOT, build_sources_with_body
from tests.support.course import COURSE, EXERCISES

pytestmark = pytest.mark.bubblewrap

IMPORTS = "import ctypes, os, socket, time; libc = ctypes.CDLL(None)"


@pytest.fixture(params=["executed", pytest.param("forked", marks=pytest.mark.slow)])
def launch(request):
    return BubblewrapProcess if request.param == "executed" else prepare_forked_launch(COURSE)


def is_true_in_submission(expression, process_class):
    """Tell whether an expression is true inside a submission."""
    files = build_sources_with_body(
        "word_histogram", f"{IMPORTS}; assert {expression}; return solved(*args)"
    )
    sources = {name: text.encode() for name, text in files.items()}
    with Grader(Path("starter"), COURSE, launch=process_class, sources=sources) as grader:
        return grader.grade_exercise(EXERCISES["word_histogram"]).status == "passed"


def test_sandbox_denies_access_that_succeeds_outside_it(launch, tmp_path, monkeypatch):
    (tmp_path / "grades.csv").touch()
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "secret")
    with socket.create_server(("127.0.0.1", 0), backlog=99) as server:
        expressions = [
            f"libc.open({bytes(ROOT / 'solutions/histograms.py')!r}, 0) > 0",
            f"libc.open({bytes(tmp_path / 'grades.csv')!r}, 0) > 0",
            f"libc.creat({bytes(tmp_path / 'planted')!r}, 0o600) > 0",
            "os.access(os.path.dirname(np.__file__), os.W_OK)",
            "'INSTRUCTORS_TOKEN' in os.environ",
            f"libc.kill({psutil.Process().pid}, 0) == 0",
            f"socket.socket().connect_ex({server.getsockname()!r}) == 0",
        ]
        for expression in expressions:
            assert is_true_in_submission(expression, WorkerProcess), expression
            assert is_true_in_submission(f"not ({expression})", launch), expression


def test_sandbox_allows_temporary_files_and_discards_them(launch):
    save_and_load = "np.save('vocabulary', [1]) is None and np.load('vocabulary.npy')"
    assert is_true_in_submission(
        f"{save_and_load} and __import__('PIL.Image') and __import__('cv2')", launch
    )
    assert is_true_in_submission("not os.path.exists('vocabulary.npy')", launch)


def test_sandbox_supports_python_symlinked_from_another_directory(tmp_path):
    python = tmp_path / "python"
    python.symlink_to(Path(sys.executable).resolve())
    subprocess.run([python, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    code = (
        "from tests.teaching.test_sandbox import *\n"
        "assert is_true_in_submission('True', BubblewrapProcess)"
    )
    subprocess.run([tmp_path / "venv/bin/python", "-c", code], cwd=ROOT, check=True)


def test_sandbox_terminates_orphaned_processes(launch):
    name = f"orphan{psutil.Process().pid}"
    # A child for each call could exceed the memory limit, and so end before the check below.
    statements = [
        IMPORTS,
        "if not hasattr(solved, 'has_forked'):",
        "    solved.has_forked = True",
        f"    libc.prctl(15, b'{name}')  # PR_SET_NAME. The child inherits the name.",
        "    libc.fork() or (libc.setsid(), time.sleep(120), os._exit(0))",
        "    libc.prctl(15, b'worker')",
        "return solved(*args)",
    ]
    files = build_sources_with_body("word_histogram", "\n    ".join(statements))
    sources = {name: text.encode() for name, text in files.items()}
    with Grader(Path("starter"), COURSE, launch=launch, sources=sources) as grader:
        grader.grade_exercise(EXERCISES["word_histogram"])
        orphans = [
            process for process in psutil.process_iter(["name"]) if process.info["name"] == name
        ]
    assert orphans
    assert not psutil.wait_procs(orphans, timeout=5)[1]
