"""Which assignment a release or a submission belongs to."""

from typing import Any, NamedTuple

from scenewords.utils.text import escape_control_characters

MAX_DESCRIPTION_LENGTH = 200  # A submission's identity is the student's text.


class AssignmentIdentity(NamedTuple):
    title: str
    lessons: list[str]  # Those that are graded.
    id: str = ""  # From assignment.toml, where it is optional.

    @classmethod
    def from_json(cls, fields: Any) -> AssignmentIdentity:
        """Raise `LookupError` or `TypeError` unless `fields` is a result of `_asdict`."""
        identity = cls(fields["title"], fields["lessons"], fields["id"])
        texts = [identity.title, identity.id, *identity.lessons]
        if not isinstance(identity.lessons, list) or not all(type(text) is str for text in texts):
            raise TypeError("title and id must be strings, and lessons a list of strings")
        return identity

    def is_same_assignment(self, other: AssignmentIdentity) -> bool:
        """Compare the ids if either has one, and else the lessons. The title may be corrected."""
        if self.id or other.id:
            return self.id == other.id
        return self.lessons == other.lessons

    def format_name(self) -> str:
        """Return the title, with all that `is_same_assignment` compares.

        >>> AssignmentIdentity("Words", ["01_vocabulary", "02_histograms"], "resit").format_name()
        '"Words" (lessons 01, 02; id resit)'
        """
        details = f"lessons {', '.join(lesson[:2] for lesson in self.lessons)}"
        if self.id:
            details += f"; id {self.id}"
        name = f'"{self.title[:MAX_DESCRIPTION_LENGTH]}" ({details[:MAX_DESCRIPTION_LENGTH]})'
        return escape_control_characters(name)
