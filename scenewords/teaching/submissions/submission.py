"""A submission, and what the site that received it says about its authors and its time."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from scenewords.teaching.submissions.files import File

type Site = Literal["", "blackboard", "canvas", "gradescope", "moodle"]


class Student(NamedTuple):
    label: str
    name: str = ""
    id: str = ""  # Canvas's user id, or Moodle's participant number.
    logins: tuple[str, ...] = ()  # Student numbers, user names and e-mail addresses.


@dataclass
class Submission:
    name: str
    id: str = ""  # In Canvas or Moodle.
    is_late: bool = False
    files: list[File] = field(default_factory=list)
    section: str = ""  # As `get_section_key` returns it.
    site: Site = ""
    download_names: list[str] = field(default_factory=list)  # Of its top-level entries.
    members: list[Student] = field(default_factory=list)  # In Gradescope or Blackboard.
    submitted_at: str = ""  # ISO 8601. Without an offset, it is in the course's time zone.
    notes: list[str] = field(default_factory=list)


def format_group_label(members: list[Student]) -> str:
    return " + ".join(sorted(member.label for member in members))
