"""The command line. Its imports are lazy, so that --help is fast.

It is built on argparse because importing Typer takes longer than checking an exercise.
"""

import gc
import signal
import sys
from argparse import ArgumentParser
lazy from importlib.metadata import version

from scenewords.cli import course, explore, marking, teaching, vision
from scenewords.cli.console import log_message
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.imports import skip_iri_grammar


def main(arguments: list[str] | None = None) -> None:
    """Run a command, and report invalid input in one line."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Clean up as after Ctrl-C.
    gc.set_threshold(100_000)  # Imports make many objects and little garbage.
    skip_iri_grammar()
    parser = ArgumentParser("scenewords", description="Scene recognition with visual words.")
    parser.add_argument(
        "--version",
        dest="command",
        action="store_const",
        const=print_version,
        help="show the installed version and exit",
    )
    parser.set_defaults(command=parser.print_help)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    explore.add_commands(commands)
    course.add_commands(commands)
    vision.add_commands(commands)
    if teaching.is_available():
        teaching.add_commands(commands)
        marking.add_commands(commands)
    namespace, unknown_options = parser.parse_known_args(arguments)
    options = vars(namespace)
    if "unknown_options" in options:
        options["unknown_options"] = unknown_options
    elif unknown_options:
        parser.error(f"unrecognized arguments: {' '.join(unknown_options)}")
    try:
        sys.exit(options.pop("command")(**options) or 0)
    except (ScenewordsError, OSError, MemoryError) as error:
        log_message(f"Error: {str(error) or 'Out of memory.'}", is_error=True)
        sys.exit(1)
    except KeyboardInterrupt:
        log_message("Stopped.", is_error=True)
        sys.exit(130)
    finally:
        gc.freeze()  # Else Python spends a fifth of a second collecting Numba's objects at exit.


def print_version() -> None:
    print(f"scenewords {version('scenewords')}")
