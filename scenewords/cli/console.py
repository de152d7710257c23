"""What all commands share."""

import sys
from collections.abc import Callable
from typing import Any

from scenewords.utils.text import escape_control_characters

SCHEDULER_OPTION = {"metavar": "ADDRESS", "help": "send the work to this Dask scheduler"}


def add_command(
    commands: Any, name: str, function: Callable[..., int | None], **defaults: Any
) -> Callable[..., Any]:
    """Add a command that `function` runs and describes. Return its `add_argument` method."""
    parser = commands.add_parser(name, help=function.__doc__, description=function.__doc__)
    parser.set_defaults(command=function, **defaults)
    return parser.add_argument


def log_message(line: str, is_error: bool = False) -> None:
    stream = sys.stderr if is_error else sys.stdout
    print(escape_control_characters(line), file=stream, flush=True)
