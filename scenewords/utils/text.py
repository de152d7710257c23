"""Normalise file names, and format users' text for messages."""

import codecs
import re
import unicodedata
from collections.abc import Sequence

IGNORED_NAMES = {  # Files and directories that operating systems and tools create, in lower case.
    "$recycle.bin",
    "@eadir",
    "__macosx",
    "__pycache__",
    "desktop.ini",
    "ehthumbs.db",
    "icon\r",
    "lost+found",
    "system volume information",
    "thumbs.db",
}


def normalize_name(name: str) -> str:
    """Return a file name as valid Unicode in NFC form. macOS stores accents decomposed."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())


def casefold_name(name: str) -> str:
    """Return a key for comparing names regardless of case, whitespace and Unicode form."""
    return " ".join(normalize_name(name).casefold().split())


def escape_control_characters(text: str) -> str:
    """Escape control characters, so that `text` cannot forge a line or control a terminal."""
    return "".join(
        character if character.isprintable() or character > "\x9f" else repr(character)[1:-1]
        for character in text
    )


def format_truncated_list(items: Sequence[object], max_count: int = 3) -> str:
    """Join the first `max_count` items with commas, and append the number omitted.

    >>> format_truncated_list(["a", "b", "c", "d", "e"])
    'a, b, c and 2 more'
    """
    text = ", ".join(map(str, items[:max_count]))
    omitted_count = len(items) - max_count
    return f"{text} and {omitted_count} more" if omitted_count > 0 else text


def decode_source(source: bytes) -> str:
    """Decode a module as UTF-8 or, by its byte order mark, UTF-16. Lines end in a line feed."""
    is_utf16 = source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = source.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    return re.sub(r"\r\n?", "\n", text)
