"""One piece of evidence about the cause of a failure."""

from typing import NamedTuple


class Finding(NamedTuple):
    mistake: str  # The same text for every student who makes it.
    detail: str = ""  # What was measured on this submission, and only on visible cases.

    def __str__(self) -> str:
        return f"{self.mistake} {self.detail}".strip()
