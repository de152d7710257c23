"""`scenewords lab` opens the first lesson, wherever Jupyter's `root_dir` is."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.servers import find_free_port, wait_until_listening


@contextmanager
def serve_lab(options, config, tmp_path, cwd):
    """Run `scenewords lab`. Yield a function from a URL path to the server's response."""
    port = find_free_port()
    environment = os.environ | {"JUPYTER_TOKEN": "secret"}
    for name in ("CONFIG", "DATA", "RUNTIME"):
        environment[f"JUPYTER_{name}_DIR"] = str(tmp_path / name)
    (tmp_path / "CONFIG").mkdir()
    (tmp_path / "CONFIG/jupyter_server_config.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "scenewords", "lab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", f"--port={port}", "--LabApp.extension_manager=readonly", *options]

    def request_path(path):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers={"Authorization": "token secret"})
        with connection.getresponse() as response:
            return response

    with subprocess.Popen(command, env=environment, cwd=cwd) as server:
        try:
            wait_until_listening(server, port)
            yield request_path
        finally:
            server.terminate()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "root_directory", "expected_prefix"),
    [
        ("default", "notebooks", ""),
        ("option", "..", "my côurse/"),
        ("option", "notebooks", ""),
        ("ServerApp", "../elsewhere", ""),
        ("FileContentsManager", "..", "my côurse/"),
        ("FileContentsManager", "../elsewhere", ""),
    ],
)
def test_lab_serves_the_lesson_and_the_stubs(
    workspace, tmp_path, source, root_directory, expected_prefix
):
    (tmp_path / "elsewhere/preferred").mkdir(parents=True)
    cwd = workspace / "notebooks"
    absolute_root = (workspace / root_directory).resolve()
    options = []
    config = {}
    if source == "option":
        options = [f"--notebook-dir={os.path.relpath(absolute_root, cwd)}"]
    elif source != "default":
        config = {source: {"root_dir": str(absolute_root)}}
        if absolute_root.name == "elsewhere":
            config[source]["preferred_dir"] = str(absolute_root / "preferred")

    with serve_lab(options, config, tmp_path, cwd) as request_path:
        url_path = urlsplit(request_path("/").getheader("Location")).path
        assert unquote(url_path) == f"/lab/tree/{expected_prefix}notebooks/00_start.ipynb"
        notebook_url = url_path.replace("/lab/tree/", "/api/contents/")
        stub_url = notebook_url.replace("notebooks/00_start.ipynb", "starter/baselines.py")
        assert request_path(notebook_url).status == 200
        assert request_path(stub_url).status == 200


def test_lab_under_jupyterhub_names_the_notebook_to_open(cli, workspace, monkeypatch):
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/student/")
    process = cli("lab")
    assert process.status == 1
    assert str(workspace / "notebooks/00_start.ipynb") in process.err
