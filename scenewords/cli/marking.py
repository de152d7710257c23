"""`scenewords mark`. A student's toolkit does not have it."""

from pathlib import Path
from threading import Thread
from typing import Any
lazy import webbrowser

from scenewords.cli.console import add_command, log_message
from scenewords.utils.errors import ScenewordsError
lazy from scenewords.teaching.marking.server import serve_page
lazy from scenewords.teaching.marking.session import MarkingSession

MAX_PORT = 65535


def add_commands(commands: Any) -> None:
    add_argument = add_command(commands, "mark", mark_answers)
    add_argument(
        "output_directory", type=Path, metavar="GRADES", help="the --out of `grade`, or a copy"
    )
    add_argument("--marker", required=True, metavar="NAME", help="your name, which names your file")
    add_argument(
        "--questions",
        dest="numbers",
        nargs="+",
        default=[],
        metavar="NUMBER",
        help="show only these, such as 2.1 2.2",
    )
    add_argument("--port", type=int, default=0, help="default: any free port")
    add_argument(
        "--no-browser", dest="opens_browser", action="store_false", help="only print the address"
    )


def mark_answers(
    output_directory: Path, marker: str, numbers: list[str], port: int, opens_browser: bool
) -> None:
    """Mark the written answers of a graded class, on a local page."""
    if not 0 <= port <= MAX_PORT:
        raise ScenewordsError(f"--port must be from 0 to {MAX_PORT}, not {port}.")
    session = MarkingSession(output_directory.expanduser().resolve(), marker, numbers)
    for line in session.log.list_warnings():
        log_message(line)

    def announce_url(url: str) -> None:
        log_message(f"Each mark is saved at once in {session.log.get_marker_path(session.marker)}")
        log_message("Stop with Ctrl-C. Then run `scenewords grade` again to update the totals.")
        log_message(f"Marking page: {url}")
        if opens_browser:  # The call blocks until a text-mode browser exits.
            Thread(target=webbrowser.open, args=[url], daemon=True).start()

    serve_page(session, port, announce_url)
