"""Serve the page of `scenewords explore` with Voilà: one kernel for each visit.

Voilà's own handler runs a notebook before it sends any script. Here the widget's id is known in
advance, so the browser loads its scripts while the kernel builds the widget.
"""

import asyncio
import logging
import os
import pickle
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from socket import socket
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_server import DEFAULT_STATIC_FILES_PATH
from jupyter_server.base.handlers import JupyterHandler
from tornado.httpserver import HTTPServer
from tornado.template import Loader
from tornado.web import Application, RequestHandler, authenticated
from traitlets.config import Config
from voila.app import Voila
from voila.configuration import VoilaConfiguration
from voila.utils import get_page_config

from scenewords.course.registry import Course
from scenewords.runtime.discovery import PACKAGE_DIRECTORY, find_installed_solutions
lazy from scenewords.cli.explore_lessons import render_lesson
lazy from scenewords.vision.datasets.dataset import Dataset

STATIC_DIRECTORY = PACKAGE_DIRECTORY / "notebook" / "page" / "static"
MODEL_ID = "scenewords-page"
KERNEL_CODE = """
import gc, pathlib, pickle, sys
gc.set_threshold(100_000)
sys.path[:] = {import_path!r}
from scenewords.notebook.page.layout import create_page
page = create_page(pickle.loads(pathlib.Path({dataset_path!r}).read_bytes()), {model_id!r})
"""
EXTENSIONS = [
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
    "anywidget",
]
# Of Voilà's routes, those that its scripts need. The others serve the user's files.
ROUTE_PREFIXES = ("/api/kernels/", "/voila/static/", "/voila/labextensions/", "/voila/api/")
# The browser then loads nothing from another host. anywidget imports its modules as blobs.
PAGE_POLICY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'none'"
LESSON_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


class KernelLauncher:
    """Starts kernels that build the page. The first starts before the browser requests it."""

    def __init__(self, manager: Any, dataset: Dataset | str | None, directory: Path) -> None:
        dataset_path = directory / "dataset.pickle"
        dataset_path.write_bytes(pickle.dumps(dataset))
        code = KERNEL_CODE.format(
            import_path=sys.path, dataset_path=str(dataset_path), model_id=MODEL_ID
        )
        self._manager = manager
        self._arguments = [
            f"--IPKernelApp.code_to_run={code}",
            "--HistoryManager.enabled=False",
            "--IPKernelApp.log_level=ERROR",
        ]
        self._environment = os.environ | {"IPYTHONDIR": str(directory)}  # Not the user's profile.
        self._unused_ids: list[str] = []

    async def prestart_kernel(self) -> None:
        kernel_id = await self._manager.start_kernel(
            extra_arguments=self._arguments, env=self._environment
        )
        self._unused_ids.append(kernel_id)

    async def acquire_kernel(self) -> str:
        """Return the id of a kernel that no other visit has used."""
        if not self._unused_ids:
            await self.prestart_kernel()
        return self._unused_ids.pop()


class _LoginHandler(RequestHandler):
    """Receives the redirect of each request that has no valid token."""

    def get(self) -> None:
        self.set_status(403)
        self.finish("Open the address that scenewords explore printed, with its token.")


class _TemplateHandler(JupyterHandler):
    def send_template(self, name: str, policy: str, /, **values: object) -> None:
        self.set_header("Content-Security-Policy", policy)
        self.set_header("Cache-Control", "no-store")
        self.finish(Loader(str(STATIC_DIRECTORY)).load(name).generate(**values))


class _PageHandler(_TemplateHandler):
    @authenticated
    async def get(self) -> None:
        config = get_page_config("/", self.settings, self.log, self.settings["voila_configuration"])
        config["kernelId"] = await self.settings["kernel_launcher"].acquire_kernel()
        _ = self.xsrf_token  # Sets the cookie with which a closing page stops its kernel.
        self.send_template("page.html", PAGE_POLICY, config=config, model_id=MODEL_ID)


class _LessonHandler(_TemplateHandler):
    @authenticated
    def get(self, name: str) -> None:
        html = render_lesson(self.settings["course"], name)
        can_init = find_installed_solutions() is not None
        self.send_template("lesson.html", LESSON_POLICY, name=name, html=html, can_init=can_init)


def serve_page(
    course: Course,
    dataset: Dataset | str | None,
    listener: socket,
    on_start: Callable[[str], object],
) -> None:
    """Call `on_start` with the page's URL, and serve on `listener` until interrupted."""

    async def run_server(directory: Path) -> None:
        token = secrets.token_hex(24)
        voila = _create_voila(token, directory)
        settings = voila.init_settings()
        launcher = KernelLauncher(voila.kernel_manager, dataset, directory)
        routes = [route for route in voila.init_handlers() if route[0].startswith(ROUTE_PREFIXES)]
        routes += [
            ("/", _PageHandler),
            ("/login", _LoginHandler),
            (r"/lessons/(\w+)\.ipynb", _LessonHandler),
        ]
        settings |= {
            "allow_remote_access": False,
            "static_path": DEFAULT_STATIC_FILES_PATH,  # For its error pages.
            "ws_ping_interval": 0,  # Loopback has no proxy that would close an idle connection.
            "log_function": lambda handler: None,
            "voila_configuration": voila.voila_configuration,
            "kernel_launcher": launcher,
            "course": course,
        }
        try:
            await launcher.prestart_kernel()
            listener.setblocking(False)
            HTTPServer(Application(routes, **settings)).add_socket(listener)
            address, port = listener.getsockname()
            on_start(f"http://{address}:{port}/?token={token}")
            await asyncio.Event().wait()
        finally:
            await voila.kernel_manager.shutdown_all(now=True)

    logging.getLogger("tornado").setLevel(logging.ERROR)  # A refused request is only a warning.
    with TemporaryDirectory(prefix="scenewords-") as directory:
        # On Windows, ZeroMQ and Tornado need this loop, which is not the default there.
        asyncio.run(run_server(Path(directory)), loop_factory=asyncio.SelectorEventLoop)


def _create_voila(token: str, directory: Path) -> Voila:
    """Configure Voilà without the user's config files, and with this interpreter as the kernel."""
    config = Config()
    config[KernelSpecManager.__name__].kernel_dirs = []
    config.VoilaConfiguration.extension_allowlist = EXTENSIONS
    voila = Voila(config=config, token=token, log_level="ERROR")
    voila.connection_dir = str(directory)
    voila.voila_configuration = VoilaConfiguration(parent=voila)
    voila.setup_template_dirs()
    return voila
