"""`scenewords explore`."""

import os
from threading import Thread
from typing import Any
lazy import socket
lazy import webbrowser

from scenewords.cli.console import add_command, log_message
from scenewords.utils.errors import ScenewordsError
lazy from scenewords.cli.explore_data import select_dataset
lazy from scenewords.cli.explore_server import serve_page
lazy from scenewords.course.loading import find_course

ADDRESS = "127.0.0.1"


def add_commands(commands: Any) -> None:
    add_argument = add_command(commands, "explore", open_page)
    add_argument(
        "--data", metavar="NAME|FOLDER", help="default: scenes15 if it is fetched, else sample"
    )
    add_argument("--port", type=int, default=0, help="default: any free port")
    add_argument(
        "--no-browser", dest="opens_browser", action="store_false", help="only print the address"
    )


def open_page(data: str | None, port: int, opens_browser: bool) -> None:
    """Follow an image through every step of the method, on a local page with no code."""
    if os.getenv("JUPYTERHUB_SERVICE_PREFIX"):
        raise ScenewordsError(
            "Under JupyterHub, your browser cannot reach this page. Use the lessons' explorers."
        )
    course = find_course()
    try:
        listener = socket.create_server((ADDRESS, port))
    except (OSError, OverflowError) as error:
        raise ScenewordsError(f"Cannot listen on port {port}: {error}") from None

    def announce_url(url: str) -> None:
        log_message(f"Explorer page: {url}")
        log_message("Stop with Ctrl-C.")
        if opens_browser:  # The call blocks until a text-mode browser exits.
            Thread(target=webbrowser.open, args=[url], daemon=True).start()

    with listener:
        dataset = None if data is None else select_dataset(data)
        serve_page(course, dataset, listener, announce_url)
