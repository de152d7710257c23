"""Format a command for the user to paste into cmd, PowerShell or a POSIX shell."""

import os
import re
import shlex
import sys
from collections.abc import Sequence


def format_command(*arguments: object) -> str:
    """Return "Run: COMMAND", and a second form if the shell may be PowerShell and needs one.

    A process cannot tell which shell its user types into. PowerShell sets PSModulePath, and on
    Windows so does the system.
    """
    words = [str(argument) for argument in arguments]
    text = f"Run: {' '.join(map(_quote_for_system_shell, words))}"
    if os.getenv("PSModulePath") and _needs_powershell_form(words):  # noqa: SIM112
        text += f"\nOr, in PowerShell: & {' '.join(map(_quote_for_powershell, words))}"
    return text


def _needs_powershell_form(words: Sequence[str]) -> bool:
    """PowerShell reads a quoted first word as a string, and has special characters of its own."""
    return _needs_quotes(words[0]) or any(re.search("[$`'\u2018-\u201e]", word) for word in words)


def _needs_quotes(word: str) -> bool:
    return not re.fullmatch(r"[\w.:/-]+", word.replace(os.sep, "/"))


def _quote_for_system_shell(word: str) -> str:
    if not _needs_quotes(word):
        return word
    return f'"{word}"' if sys.platform == "win32" else shlex.quote(word)


def _quote_for_powershell(word: str) -> str:
    if not _needs_quotes(word):
        return word
    escaped = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word)  # Curly quotes count as quotes.
    return f"'{escaped}'"
