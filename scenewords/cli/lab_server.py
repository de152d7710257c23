"""Start a JupyterLab whose root directory contains the workspace."""

from pathlib import Path
from urllib.parse import quote

from jupyter_server.serverapp import ServerApp
from jupyterlab.labapp import LabApp

from scenewords.cli.console import log_message

# Each of these can set `root_dir` and `preferred_dir`. A later one takes precedence.
CONFIG_SECTIONS = (
    "ServerApp",
    "ContentsManager",
    "FileContentsManager",
    "AsyncFileContentsManager",
    "LargeFileManager",
    "AsyncLargeFileManager",
)


def launch_server(workspace: Path, notebook_path: Path, options: list[str]) -> None:
    """Run JupyterLab with the command-line `options`, and open `notebook_path` in it."""

    class WorkspaceServerApp(ServerApp):
        def init_configurables(self) -> None:
            # Jupyter has read its options and config files, and has not used `root_dir` yet.
            root_directory = _select_root_directory(self, workspace)
            url_path = notebook_path.relative_to(root_directory).as_posix()
            self.default_url = f"/lab/tree/{quote(url_path)}"
            super().init_configurables()

    LabApp.serverapp_class = WorkspaceServerApp
    LabApp.launch_instance(options)  # type: ignore[no-untyped-call]


def _select_root_directory(server: ServerApp, workspace: Path) -> Path:
    """Keep a `root_dir` that contains `workspace`, and replace any other. Return it, resolved."""
    sections = [server.config[name] for name in CONFIG_SECTIONS]
    root_directory = Path(server.root_dir).resolve()
    for section in sections:
        root_directory = Path(section.get("root_dir", root_directory)).resolve()
    if workspace.is_relative_to(root_directory):
        return root_directory

    if root_directory != Path.cwd():
        log_message(
            f"Jupyter's root_dir, {root_directory}, does not contain the workspace. "
            f"Using {workspace} instead."
        )
    for section in sections:
        section.pop("root_dir", None)
        section.pop("preferred_dir", None)  # It must be inside the root directory.
    server.root_dir = server.preferred_dir = str(workspace)
    return workspace
