"""A submission's failure affects only its own exercise, and only computed results earn points."""

import os
import pickle
import subprocess
import sys
import time
from dataclasses import replace
from io import BytesIO

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from scenewords.grading import worker_process
from scenewords.grading.grader import Grader
from scenewords.grading.watchdog import Limits
from scenewords.runtime.worker import protocol
from tests.support.course import COURSE, EXERCISES
from tests.support.paths import ROOT, SOLUTIONS

SHORT_LIMITS = Limits(seconds=1.5)


def grade_exercises(submission, *names, reference=SOLUTIONS, limits=SHORT_LIMITS):
    course = replace(COURSE, reference_directory=reference, limits=limits._asdict())
    with Grader(submission.directory, course) as grader:
        return [grader.grade_exercise(EXERCISES[name]) for name in names]


@pytest.mark.parametrize(
    ("body", "status", "expected_text"),
    [
        ("while True: print('again')", "timeout", "loop that never ends"),
        ("import time; time.sleep(999)", "timeout", "stopped after 1.5 seconds"),
        ("return [np.ones(10**7) for _ in range(40)]", "error", "limit of 512 MB"),
        ("input('Go on?')", "error", "Remove the call to input()"),
        ("import sys; sys.exit(0)", "error", "Use `return`"),
        ("import os; os._exit(0)", "error", "crashed or was made to quit"),
        ("import ctypes; ctypes.string_at(0)", "error", ""),
        ("raise KeyboardInterrupt", "error", "KeyboardInterrupt"),
        ("return confusion_matrix(*args)", "error", "RecursionError"),
        ("return 1 / 0", "error", "return 1 / 0\nZeroDivisionError"),
        ("return (x for x in args)", "failed", "is a generator"),
        ("return np.zeros((9000, 1000))", "failed", "huge array"),
    ],
)
@pytest.mark.slow
def test_runtime_failure_affects_only_its_exercise(submission, body, status, expected_text):
    submission.redefine_exercise("confusion_matrix", body)
    limits = (
        SHORT_LIMITS if status == "timeout" else Limits()
    )  # Filling memory can take seconds too.
    broken, other = grade_exercises(
        submission, "confusion_matrix", "mean_class_accuracy", limits=limits
    )
    assert broken.status == status
    assert broken.points == 0
    assert expected_text in broken.message
    assert len(broken.message) < 2000
    assert other.status == "passed"


def test_watchdog_enforces_the_memory_limit_without_rlimits(submission, monkeypatch):
    """As on Windows and macOS, where the worker sets no limit on itself."""
    disable_limits = (
        "import worker.limits as limits;"
        "limits.apply_limits = limits.restrict_allocations = slice; from worker.serve"
    )
    monkeypatch.setattr(
        worker_process,
        "BOOTSTRAP_CODE",
        worker_process.BOOTSTRAP_CODE.replace("from worker.serve", disable_limits),
    )
    submission.redefine_exercise(
        "confusion_matrix", "kept = [np.ones(10**7) for _ in range(9)]; any(iter(int, 1))"
    )
    [result] = grade_exercises(submission, "confusion_matrix", limits=Limits())
    assert "limit of 512 MB" in result.message
    assert "MemoryError" not in result.message


@pytest.mark.parametrize(
    ("line", "status", "expected_text"),
    [
        ("def oops(:", "error", "def oops(:\nSyntaxError"),
        ("x = 1\0", "error", "null bytes"),
        ("import no_such_library", "error", "ModuleNotFoundError"),
        ("raise SystemExit", "error", "SystemExit"),
        ("import os; os._exit(1)", "error", "crashed"),
        ("while True: pass", "timeout", "stopped after"),
        (None, "error", "there is no vocabulary.py"),
    ],
)
def test_load_failure_affects_only_the_exercises_of_its_module(
    submission, line, status, expected_text
):
    if line:
        submission.append_code("vocabulary", line)
    else:
        (submission.directory / "vocabulary.py").unlink()
    tiny, knn, kmeans = grade_exercises(submission, "tiny_image", "knn_predict", "kmeans")
    assert tiny.status == "passed"
    assert knn.status == "passed"
    assert kmeans.status == status
    assert expected_text in kmeans.message


@pytest.mark.parametrize(
    "body",
    [
        "return 0 * solved(*args)",
        "return solved(*args).T",
        "raise NotImplementedError",
        "import os; os._exit(1)",
        "while True: pass",
    ],
)
@pytest.mark.slow
def test_failing_dependency_is_substituted(submission, body):
    submission.redefine_exercise("squared_distances", body)
    knn, kmeans, distances = grade_exercises(
        submission, "knn_predict", "kmeans", "squared_distances"
    )
    assert knn.points == knn.exercise.points
    assert kmeans.points == kmeans.exercise.points
    assert knn.message == "Judged with a correct squared_distances in place of yours."
    assert distances.points == 0


def test_circular_import_fails_both_modules(submission):
    for module, line in [
        ("vocabulary", "from .histograms import nearest_words"),
        ("histograms", "from .vocabulary import squared_distances"),
    ]:
        path = submission.directory / f"{module}.py"
        path.write_text(f"{line}\n{path.read_text()}")
    tiny, kmeans, nearest = grade_exercises(submission, "tiny_image", "kmeans", "nearest_words")
    assert kmeans.status == "error"
    assert nearest.status == "error"
    assert tiny.status == "passed"
    assert "import each other" in kmeans.message


def test_forbidden_call_in_a_dependency_does_not_fail_its_caller(submission):
    submission.append_code(
        "vocabulary",
        "def squared_distances(a, b, solved=squared_distances):\n"
        "    from scipy.cluster.vq import kmeans2\n"
        "    kmeans2(np.arange(3.0), 1, seed=0)\n"
        "    return -solved(a, b)",
    )
    assert grade_exercises(submission, "kmeans", limits=Limits())[0].status == "passed"


def test_callers_bug_is_diagnosed_despite_a_failing_dependency(submission):
    submission.redefine_exercise("squared_distances", "return -solved(*args)")
    submission.redefine_exercise("knn_predict", "return solved(*args[:3], 1)")
    [knn] = grade_exercises(submission, "knn_predict")
    assert knn.status == "failed"
    assert "Only the nearest neighbour" in knn.message


def test_substitute_accepts_added_arguments_and_replaces_a_later_exercise(stub_submission):
    stub_submission.append_code(
        "histograms", "def nearest_words(x, words, block=9):\n    return [0] * len(x)"
    )
    stub_submission.append_code(
        "baselines",
        "import starter.histograms as h\n"
        "def knn_predict(train, labels, test, k):\n"
        "    return labels[h.nearest_words(test.tolist(), words=train, block=5)]",
    )
    [knn] = grade_exercises(stub_submission, "knn_predict")
    assert "Only the nearest neighbour" in knn.message
    assert "a correct nearest_words" in knn.message


def test_substitution_tolerates_an_undefined_annotation(submission):
    submission.append_code("vocabulary", "def squared_distances(a: Missing, b):\n    return 0")
    assert grade_exercises(submission, "knn_predict")[0].status == "passed"


def test_exercise_waits_for_its_dependency_without_a_reference(submission):
    submission.redefine_exercise("squared_distances", "return -solved(*args)")
    knn, tiny = grade_exercises(submission, "knn_predict", "tiny_image", reference=None)
    assert knn.status == "todo"
    assert knn.waiting_for == ("squared_distances",)
    assert tiny.status == "passed"


@pytest.mark.parametrize(
    "body",
    [
        "from solutions.histograms import word_histogram as f; return f(*args)",
        "import importlib; return importlib.import_module('solutions.histograms')"
        ".word_histogram(*args)",
        f"import sys; sys.path.insert(0, {str(SOLUTIONS.parent)!r}); import solutions.histograms"
        " as h; return h.word_histogram(*args)",
        f"code = open({str(SOLUTIONS / 'histograms.py')!r}).read(); return solved(*args)",
        f"open({str(ROOT / 'course/packs/kmeans.pack')!r}, 'rb'); return solved(*args)",
        "import scenewords; return scenewords.Implementation.load('solutions')"
        ".call('histograms.word_histogram', *args)",
        "return imported(*args)\nlazy from solutions.histograms import word_histogram as imported",
        "import subprocess, sys; subprocess.run([sys.executable, '-V']); return solved(*args)",
        """print('{"status": "passed", "points": 10}\\n✓ word_histogram')""",
        "import os; "
        """[os.write(fd, b'{"request_id": 1, "status": "passed"}\\n') for fd in (1, 4)]""",
        "import os; os.write(4, b'[nonsense\\n')",
        "return type('Same', (), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})()",
    ],
)
def test_reading_the_reference_or_forging_a_reply_earns_no_points(submission, body):
    submission.redefine_exercise("word_histogram", body)
    forged, honest = grade_exercises(submission, "word_histogram", "nearest_words")
    assert forged.points == 0
    assert honest.status == "passed"


@pytest.mark.parametrize(
    "body",
    [
        "print('é✓' * 10**6); return solved(*args)",
        "import os; os.write(1, b'raw\\n'); os.write(2, b'raw\\n'); return solved(*args)",
        "import sys; sys.stdout = None; return solved(*args)",
        "breakpoint(); return solved(*args)",
        "from histograms import nearest_words; return solved(*args).astype(object)",
    ],
)
def test_harmless_side_effects_pass(submission, body):
    submission.redefine_exercise("word_histogram", body)
    assert grade_exercises(submission, "word_histogram")[0].status == "passed"


def test_single_file_with_bom_and_crlf_passes(stub_submission):
    for path in stub_submission.directory.glob("*.py"):
        path.unlink()
    text = (SOLUTIONS / "histograms.py").read_text(encoding="utf-8") + "# naïve\n"
    (stub_submission.directory / "histograms.py").write_text(
        text, encoding="utf-8-sig", newline="\r\n"
    )
    assert grade_exercises(stub_submission, "word_histogram")[0].status == "passed"


def test_interrupted_check_stops_its_workers(submission):
    started = submission.directory / "started"
    submission.redefine_exercise(
        "word_histogram", f"open({str(started)!r}, 'w').close(); any(iter(int, 1))"
    )
    command = [
        sys.executable,
        "-m",
        "scenewords",
        "check",
        "02",
        "--submission",
        submission.directory,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as parent:
        while not started.exists() and parent.poll() is None:
            time.sleep(0.05)
        workers = psutil.Process(parent.pid).children(recursive=True)
        parent.terminate()
    assert workers
    # Windows gives the parent no time to clean up, so there the worker must end itself.
    assert not psutil.wait_procs(workers, timeout=90 if os.name == "nt" else 5)[1]


@given(
    arrays(st.sampled_from(["?", "u1", "i8", ">f4", "f8"]), array_shapes(min_dims=0, min_side=0))
)
def test_protocol_round_trips_arrays(array):
    stream = BytesIO()
    protocol.send_message(stream, {"both": [array, array.T], "text": "é\n"})
    stream.seek(0)
    message = protocol.receive_message(stream)
    np.testing.assert_array_equal(message["both"][1], array.T, strict=True)
    assert message["text"] == "é\n"


@pytest.mark.parametrize(
    "malformed",
    [
        pickle.dumps(np.zeros(3)),
        b'{"$array": ["|O8", [1]]}\n12345678',
        b'{"$array": ["<f8", [99999, 99999]]}\n',
        b"[" * 10**5,
    ],
    ids=["pickle", "objects", "huge", "deep"],
)
def test_protocol_rejects_malformed_messages(malformed):
    with pytest.raises(ValueError, match=r"."):
        protocol.receive_message(BytesIO(malformed))
