"""`scenewords lab`."""

import os

from scenewords.cli.console import log_message
from scenewords.utils.errors import ScenewordsError
lazy from scenewords.cli.lab_server import launch_server
lazy from scenewords.course.loading import load_course
lazy from scenewords.course.workspace import find_workspace


def open_lab(unknown_options: list[str]) -> None:
    """Open JupyterLab at the first lesson. Other options, such as --port, go to JupyterLab."""
    root = find_workspace()
    notebook_path = root / "notebooks" / f"{min(load_course(root).lessons)}.ipynb"
    if not notebook_path.is_file():
        raise ScenewordsError(f"{notebook_path} is missing. Run: scenewords doctor")
    if os.getenv("JUPYTERHUB_SERVICE_PREFIX"):
        raise ScenewordsError(
            f"JupyterHub already runs your JupyterLab. In its file browser, open {notebook_path}"
        )
    log_message("Starting JupyterLab. Leave this terminal open, and stop it with Ctrl-C.")
    launch_server(root, notebook_path, unknown_options)
