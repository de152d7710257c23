"""An entry's name on the leaderboard."""

import ast
import hmac
import warnings
from collections.abc import Sequence
from contextlib import suppress

MAX_NICKNAME_LENGTH = 30
BIRDS = ("Crane", "Finch", "Heron", "Ibis", "Kite", "Lark", "Owl", "Robin", "Swift", "Wren")


def read_nickname(source: bytes) -> str:
    """Return the string that `source` assigns to NICKNAME, or "".

    It is parsed, not executed, since a computed nickname could contain a hidden image.

    >>> read_nickname(b"NICKNAME: str = ' Bag  lady '"), read_nickname(b"NICKNAME = str(1)")
    ('Bag lady', '')
    """
    nickname = ""
    errors = (SyntaxError, ValueError, RecursionError, MemoryError)
    with suppress(*errors), warnings.catch_warnings(action="ignore"):
        for node in ast.parse(source).body:
            match node:
                case ast.Assign([ast.Name("NICKNAME")], ast.Constant(str(text))) | ast.AnnAssign(
                    ast.Name("NICKNAME"), _, ast.Constant(str(text))
                ):
                    nickname = text
    printable = "".join(filter(str.isprintable, " ".join(nickname.split())))
    return printable[:MAX_NICKNAME_LENGTH].strip()


def generate_nickname(student_ids: Sequence[str], key: str) -> str:
    """Return a neutral name. Without the secret `key`, it cannot be traced to `student_ids`."""
    digest = hmac.digest(key.encode(), repr(sorted(student_ids)).encode(), "sha256")
    number, index = divmod(int.from_bytes(digest), len(BIRDS))
    return f"{BIRDS[index]} {number % 100_000:05}"
