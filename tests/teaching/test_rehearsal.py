"""The whole assignment, as its users go through it. It needs Debian or Ubuntu, and root."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from zipfile import ZipFile

import nbformat
import psutil
import pytest
lazy from playwright.sync_api import expect, sync_playwright

from scenewords.course.questions import PROMPT
from scenewords.utils.storage import get_data_directory
from tests.support.cohort import (
    build_solved_sources,
    build_sources_with_answers,
    build_sources_with_body,
    prefix_paths,
    write_files,
)
from tests.support.course import EXERCISES, LESSONS
from tests.support.paths import ROOT
from tests.support.servers import find_free_port, wait_until_listening
from tests.support.teaching import read_grade_rows

pytestmark = pytest.mark.rehearsal

UV_PROJECT_FILES = ("uv.lock", ".venv/module.py", "starter/uv.lock", "starter/.venv/module.py")
UPDATE_CONTROLS_CELL = """
import gc
from scenewords.notebook.explore.controls import Explorer
gc.unfreeze()
for explorer in [value for value in gc.get_objects() if isinstance(value, Explorer)]:
    control = list(explorer.controls.values())[-1]
    if hasattr(control, "options"):
        control.index = 0 if control.index else 1
    else:
        control.value = control.max
    print("explorer:", explorer.status.value or f"{len(explorer.image.value) > 0} image")
"""
HUB_CONFIG = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "shared-password"
c.SharedPasswordAuthenticator.user_password = "{password}"
c.Authenticator.allowed_users = {{"student"}}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = "{home_directory}"
c.Spawner.http_timeout = 120
c.Spawner.args = [
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
"""


def run_command(*command, cwd, **variables):
    environment = {
        name: value for name, value in os.environ.items() if name != "PYTHONPATH"
    } | variables
    process = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture(scope="module")
def instructor_directory(tmp_path_factory):
    """The instructor's directory, after `release`."""
    directory = tmp_path_factory.mktemp("office")
    variables = {
        "SCENEWORDS_DATA": str(directory / "data"),
        "SCENEWORDS_CACHE": str(directory / "cache"),
    }
    run_command(
        sys.executable,
        "-m",
        "scenewords",
        "release",
        "--out",
        "release",
        cwd=directory,
        **variables,
    )
    return directory


@pytest.fixture(scope="module")
def uv_variables(tmp_path_factory):
    """Environment variables under which uv and Python are on PATH, and this toolkit is not."""
    directory = tmp_path_factory.mktemp("uv")
    run_command(sys.executable, "-m", "pip", "install", "--target", ".", "uv", cwd=directory)
    python_directory = Path(sys.executable).resolve().parent
    return {
        "PATH": f"{directory / 'bin'}:{python_directory}:/usr/bin:/bin",
        "UV_CACHE_DIR": str(directory / "cache"),
        "UV_PYTHON_DOWNLOADS": "never",
    }


@pytest.fixture
def run_as_student(instructor_directory, uv_variables, tmp_path):
    """Install student.zip with the command in its README. Return a function that runs another."""
    root = tmp_path / "my côurse"
    shutil.unpack_archive(instructor_directory / "release/student.zip", root)
    variables = uv_variables | {
        "PATH": f"{tmp_path / 'bin'}:{uv_variables['PATH']}",
        "UV_TOOL_DIR": str(tmp_path / "my tools"),
        "UV_TOOL_BIN_DIR": str(tmp_path / "bin"),
    }

    def run_process(*command):
        return run_command(*command, cwd=root, **variables)

    run_process("sh", "-c", re.search("uv tool install .*", (root / "README.md").read_text())[0])
    run_process.root = root
    run_process.python = tmp_path / "my tools/scenewords/bin/python"
    return run_process


def execute_lesson(lesson, run_as_student):
    """Run a notebook, move its explorers, and save it. Return its outputs as text."""
    path = run_as_student.root / "notebooks" / f"{lesson}.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(UPDATE_CONTROLS_CELL))
    nbformat.write(notebook, path)
    run_as_student(run_as_student.python, "-m", "nbconvert", "--execute", "--inplace", path)
    notebook = nbformat.read(path, 4)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [
        output
        for output in outputs
        if output.output_type == "error" or output.get("name") == "stderr"
    ]
    notebook.cells.pop()
    nbformat.write(notebook, path)
    return "\n".join(
        output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs
    )


def test_student_completes_and_submits_the_released_assignment(
    instructor_directory, run_as_student
):
    code = (
        "from scenewords.runtime.discovery import PACKAGE_DIRECTORY, find_installed_solutions;"
        "print(find_installed_solutions(), PACKAGE_DIRECTORY)"
    )
    output = run_as_student(run_as_student.python, "-P", "-c", code)
    assert output.startswith(f"None {run_as_student.root}")
    assert f"Your workspace is {run_as_student.root}" in run_as_student("scenewords", "doctor")
    texts = {lesson[:2]: execute_lesson(lesson, run_as_student) for lesson in LESSONS[:6]}
    assert "This needs `tiny_image` to pass" in texts["00"]
    assert re.findall("explorer: .*(True image|needs)", texts["01"]) in (
        ["True image", "needs"],
        ["needs", "True image"],
    )
    assert "A stored result stands in for `sample_descriptors`, `kmeans`" in texts["02"]
    assert re.search(r"Mean class accuracy: .* Expected: ", texts["04"])
    assert re.search(r"The settings so far: .* Expected: ", texts["05"])

    write_files(
        run_as_student.root / "starter", build_sources_with_answers(kmeans="wrong_one_round")
    )
    text = execute_lesson("04_confusion", run_as_student)
    assert "stands in for `sample_descriptors`, `kmeans`.\n" in text
    assert "This needs" not in text
    assert text.count("True image") == 2

    write_files(run_as_student.root / "starter", build_solved_sources())
    assert "100 of 100 points" in run_as_student("pytest")
    for path in run_as_student.root.glob("notebooks/*.ipynb"):
        path.write_text(path.read_text().replace(PROMPT, "Because of the words."))
    write_files(run_as_student.root, dict.fromkeys(UV_PROJECT_FILES, ""))
    assert "no answer" not in run_as_student("scenewords", "submit")
    with ZipFile(run_as_student.root / "submission.zip") as archive:
        assert not [name for name in archive.namelist() if "uv.lock" in name or ".venv" in name]

    write_files(
        instructor_directory,
        {"submissions/s_1_2_submission.zip": (run_as_student.root / "submission.zip").read_bytes()},
    )
    run_command(
        sys.executable,
        "-m",
        "scenewords",
        "grade",
        "submissions",
        "--out",
        "grades",
        cwd=instructor_directory,
    )
    [row] = read_grade_rows(instructor_directory / "grades/grades.csv").values()
    assert [row[key] for key in ("student", "total", "data")] == ["s_1", "100", "sample"]
    assert re.fullmatch(r"Not final\. Not scored yet: (q\d\.\d, ){11}q5\.2\.", row["note"])
    answers = (instructor_directory / "grades/answers.html").read_text()
    assert answers.count("Because of the words.") == 12
    assert "<img" in answers


@pytest.fixture
def hub(instructor_directory, uv_variables):
    """Follow docs/jupyterhub.md. The hub runs as `nobody`, who can write only to its home."""
    with TemporaryDirectory() as directory:
        root = Path(directory)
        root.chmod(0o755)
        guide = (ROOT / "docs/jupyterhub.md").read_text()
        guide = re.sub("/(opt|srv)/", rf"{root}/\1/", guide)
        install_script = re.search("```sh\n(.*?)```", guide, re.DOTALL)[1]
        documented_config = re.search("```python\n(.*?)```", guide, re.DOTALL)[1]

        home_directory = root / "home"
        workspace = home_directory / "course"
        shutil.unpack_archive(instructor_directory / "release/student.zip", workspace)
        run_command("sh", "-ec", install_script, cwd=workspace, **uv_variables)
        install_proxy = f"uv pip install --python {root}/opt/scenewords configurable-http-proxy"
        run_command(*install_proxy.split(), cwd=root, **uv_variables)
        shutil.copytree(get_data_directory() / "scenes15", root / "srv/scenewords/scenes15")

        ports = [find_free_port() for _ in range(3)]
        password = secrets.token_hex()
        config = HUB_CONFIG.format(ports=ports, password=password, home_directory=home_directory)
        write_files(home_directory, {"jupyterhub_config.py": documented_config + config})
        write_files(workspace / "starter", build_solved_sources())
        run_command("chown", "-R", "nobody", home_directory, cwd=root)
        with subprocess.Popen(
            [root / "opt/scenewords/bin/jupyterhub"],
            cwd=home_directory,
            env={"PATH": f"{root}/opt/scenewords/bin:/usr/bin:/bin", "HOME": str(home_directory)},
            user="nobody",
            group="nogroup",
            extra_groups=[],
        ) as server:
            try:
                wait_until_listening(server, ports[0])
                wait_until_listening(server, ports[1])
                url = f"http://127.0.0.1:{ports[0]}"
                yield SimpleNamespace(url=url, password=password, workspace=workspace)
            finally:
                server.terminate()


def reduce_to_report_and_explorer(path):
    """Keep only those cells of lesson 05, on a subset of the images, and add shell commands."""
    notebook = nbformat.read(path, 4)
    pattern = r"Lesson\(|lesson\.report\(|def evaluate_pipeline|explore\.playground"
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    notebook.cells = [cell for cell in cells if re.search(pattern, cell.source)]
    notebook.cells[0].source = notebook.cells[0].source.replace('_tune"', '_tune", per_class=12')
    notebook.cells.append(nbformat.v4.new_code_cell("!scenewords doctor && scenewords submit"))
    nbformat.write(notebook, path)


@pytest.mark.browser
@pytest.mark.real_data("scenes15")
def test_lesson_runs_under_jupyterhub_with_read_only_data(hub):
    notebook_path = "notebooks/05_visualise_and_tune.ipynb"
    reduce_to_report_and_explorer(hub.workspace / notebook_path)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 3000})
        page.set_default_timeout(90_000)
        page.goto(f"{hub.url}/hub/spawn?next=/user/student/lab/tree/course/{notebook_path}")
        page.get_by_label("Username").fill("student")
        page.get_by_label("Password").fill(hub.password)
        page.get_by_role("button", name="Sign in").click()
        page.wait_for_url(f"{hub.url}/user/student/lab/**")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " == 'idle'"
        )
        assert page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")

        explorer = page.locator(".explorer-playground")
        previous_url = explorer.locator("img").get_attribute("src")
        explorer.get_by_role("slider").first.press("ArrowLeft")
        explorer.get_by_role("button", name="Train").click()
        expect(explorer.locator("img")).not_to_have_attribute("src", previous_url, timeout=60_000)
        if screenshot_directory := os.getenv("SCREENSHOTS"):
            page.screenshot(path=Path(screenshot_directory, "jupyterhub.png"))

        report = page.frame_locator("iframe[title=Report]")
        report.get_by_role("link", name="Words").click()
        expect(report.locator("#words")).to_be_in_viewport()
        assert not page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()

    [result_path] = hub.workspace.glob("runs/*/result.json")
    assert json.loads(result_path.read_text())["dataset"] == "scenes15"
    assert (hub.workspace / "submission.zip").owner() == "nobody"


@pytest.fixture(scope="module")
def run_autograder(instructor_directory):
    """Return a function from files to their results, the seconds and the peak megabytes."""
    with TemporaryDirectory() as directory:
        root = Path(directory)
        root.chmod(0o755)
        run_command(
            "unzip", instructor_directory / "release/gradescope.zip", "-d", "source", cwd=root
        )
        shutil.copy(root / "source/run_autograder", root)
        python = os.path.realpath(sys.executable)  # So that uv downloads none.
        run_command("bash", "source/setup.sh", cwd=root, AUTOGRADER=directory, UV_PYTHON=python)

        def run_process(files):
            for name in ("submission", "results"):
                shutil.rmtree(root / name, ignore_errors=True)
                (root / name).mkdir()
            write_files(root / "submission", files)
            start_time = time.monotonic()
            peak_bytes = 0
            process = psutil.Popen(
                [root / "run_autograder"], env=os.environ | {"AUTOGRADER": directory}
            )
            while process.poll() is None:
                with suppress(psutil.Error):
                    processes = [process, *process.children(recursive=True)]
                    peak_bytes = max(
                        peak_bytes, sum(member.memory_info().rss for member in processes)
                    )
                time.sleep(0.05)
            results = json.loads((root / "results/results.json").read_bytes(), parse_constant=int)
            return results, time.monotonic() - start_time, peak_bytes / 10**6

        run_process.root = root
        yield run_process


def get_total_score(results):
    assert [test["number"] for test in results["tests"]] == [str(n) for n in range(1, 12)]
    assert sum(test["max_score"] for test in results["tests"]) == 100
    for test in results["tests"]:
        assert test["status"] == ("passed" if test["score"] == test["max_score"] else "failed")
    return sum(test["score"] for test in results["tests"])


def test_gradescope_scores_within_its_memory_limit(run_autograder):
    allocate_memory = "kept = [np.ones(10**6) for _ in range(999)]"
    for files, expected in [
        (
            prefix_paths(
                "starter", build_sources_with_answers(train_one_vs_all="right_linear_svc")
            ),
            100,
        ),
        (build_sources_with_body("squared_distances", allocate_memory), 90),
        ({"report.pdf": ""}, 0),
    ]:
        results, _, megabytes = run_autograder(files)
        assert get_total_score(results) == expected, results
        assert megabytes < 768, results


def test_gradescope_submission_reads_no_secret_and_leaves_no_process(run_autograder):
    secret = bytes(run_autograder.root / "source/solutions")
    planted_path = bytes(run_autograder.root / "results/planted")
    metadata_path = run_autograder.root / "submission_metadata.json"
    metadata_path.write_text("{}")
    child = "(libc.setsid(), libc.prctl(15, b'left-behind'), time.sleep(60), os._exit(0))"
    body = (
        f"import ctypes, os, time; libc = ctypes.CDLL(None); libc.fork() or {child}; "
        f"assert libc.open({secret!r}, 0) == libc.creat({planted_path!r}, 0) == -1; "
        f"assert libc.open({bytes(metadata_path)!r}, 0) == -1; "
        "return solved(*args)"
    )
    assert (
        get_total_score(run_autograder(build_sources_with_body("mean_class_accuracy", body))[0])
        == 100
    )
    leftover_processes = [
        process
        for process in psutil.process_iter(["name"])
        if process.info["name"] == "left-behind"
    ]
    assert not psutil.wait_procs(leftover_processes, timeout=5)[1]


def test_gradescope_finishes_within_its_timeout_if_every_function_hangs(run_autograder):
    """Sleeping is the worst way to hang, as it never uses up the processor's seconds."""
    files = build_solved_sources()
    for name, exercise in EXERCISES.items():
        hang = "any(iter(int, 1))" if name == "tiny_image" else "__import__('time').sleep(9999)"
        if exercise.file in files:
            files[exercise.file] += f"\ndef {name}(*args):\n    {hang}\n"
    results, seconds, megabytes = run_autograder(files)
    print(f"{seconds:.0f} s and {megabytes:.0f} MB")
    assert get_total_score(results) == 0
    assert seconds < 360
    assert megabytes < 768
    assert all("was stopped" in test["output"] for test in results["tests"])
