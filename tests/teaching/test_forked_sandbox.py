"""A forked worker must be confined and graded exactly as one that bubblewrap executes."""

import os
import pickle
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from scenewords.grading.grader import Grader
from scenewords.teaching import forked_sandbox
from scenewords.teaching.forked_sandbox import prepare_forked_launch
from scenewords.teaching.sandbox import BubblewrapProcess
from tests.support.cohort import build_sources_with_answers, build_sources_with_body
from tests.support.course import COURSE, EXERCISES

pytestmark = [pytest.mark.bubblewrap, pytest.mark.slow]

PRIVILEGE_FIELDS = ("Cap", "NoNewPrivs", "Seccomp", "Uid", "Gid", "Groups")


@pytest.fixture
def launch():
    return pickle.loads(pickle.dumps(prepare_forked_launch(COURSE)))


def grade_exercise(name, files, launch, course=COURSE):
    sources = {path: text.encode() for path, text in files.items()}
    with Grader(Path("starter"), course, launch, sources) as grader:
        return grader.grade_exercise(EXERCISES[name])


def read_confinement(process):
    directory = Path(f"/proc/{process.pid}")
    status_lines = (directory / "status").read_text().splitlines()
    return {
        "privileges": [line for line in status_lines if line.startswith(PRIVILEGE_FIELDS)],
        "namespaces": {path.name: path.readlink() for path in (directory / "ns").iterdir()},
        "mounts": (directory / "mountinfo").read_text(),
        "directories": [(directory / name).stat()[1:3] for name in ("root", "cwd")],
    }


def test_forked_worker_is_confined_as_the_process_that_bubblewrap_executed(launch):
    with closing(launch()) as process:
        descendants = psutil.Process(process.popen.pid).children(recursive=True)
        [worker] = [item for item in descendants if "fork_server" in " ".join(item.cmdline())]
        [executed] = [item for item in descendants if item.name() in ("sh", "sleep")]
        assert read_confinement(worker) == read_confinement(executed)
        assert os.getsid(worker.pid) == worker.pid
        directory = Path(f"/proc/{worker.pid}")
        assert os.statvfs(directory / "exe").f_flag & os.ST_RDONLY
        assert " rw-s " not in (directory / "maps").read_text()
        worker.suspend()  # It opens /dev/null as it starts.
        targets = {str(path.readlink()) for path in (directory / "fd").iterdir()}
        assert {target.partition(":")[0] for target in targets} == {"pipe", "/dev/null"}
    assert not psutil.wait_procs(descendants, timeout=5)[1]


def test_forked_worker_inherits_no_state_from_an_earlier_one(launch):
    body = (
        "import sklearn.svm as svm; assert not hasattr(svm, 'marker'); svm.marker = 1; "
        "globals()['word_histogram'] = solved; raise KeyError"
    )
    files = build_sources_with_body("word_histogram", body)
    for _ in range(2):
        first_call = grade_exercise("word_histogram", files, launch).visible_failure.call_result
        assert first_call.error.type_name == "KeyError"


@pytest.mark.parametrize(
    ("body", "expected_message"),
    [
        ("any(iter(int, 1))", "stopped after 0.2 seconds"),
        ("np.ones(10**7).sum()", "limit of 40 MB"),
        ("import os; os._exit(0)", "crashed"),
    ],
)
def test_forked_worker_has_the_limits_of_its_course(launch, body, expected_message):
    seconds = 0.2 if "seconds" in expected_message else 10
    course = replace(COURSE, limits={"seconds": seconds, "megabytes": 40})
    files = build_sources_with_body("word_histogram", body)
    assert expected_message in grade_exercise("word_histogram", files, launch, course).message


def test_forked_worker_detects_a_forbidden_call_of_a_preloaded_library(launch):
    files = build_sources_with_answers(kmeans="wrong_library")
    assert "which is the whole exercise" in grade_exercise("kmeans", files, launch).mistake


def test_worker_is_executed_if_the_fork_server_has_exited(monkeypatch):
    monkeypatch.setattr(forked_sandbox, "BOOTSTRAP_CODE", "pass")
    exercises = {"word_histogram": EXERCISES["word_histogram"]._replace(shortcuts=("a:b",))}
    launch = prepare_forked_launch(replace(COURSE, exercises=exercises))  # Another server.
    with closing(launch()) as process, closing(BubblewrapProcess()) as expected:
        assert process.popen.args == expected.popen.args
