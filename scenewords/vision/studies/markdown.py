"""Format a study's results as lines of Markdown, for both a terminal and a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterator


class MarkdownReport(ABC):
    @abstractmethod
    def format_lines(self) -> Iterator[str]:
        """Yield the lines of the tables and of their notes."""

    def _repr_markdown_(self) -> str:
        return "\n".join(self.format_lines())


def format_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def format_header(*titles: str) -> list[str]:
    """Return a table's title row and its delimiter row."""
    return [format_row(*titles), "|---" * len(titles) + "|"]
