"""Classify the names of files and directories: of a student, an attempt or a section."""

import re
from collections.abc import Collection, Iterable

from scenewords.teaching.submissions.files import File
from scenewords.utils.text import casefold_name

MOODLE_NAME = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<rest>.*)")
CANVAS_NAME = re.compile(
    r"(?:(?P<name>.*?)_)??(?P<late>LATE_|late_)?(?P<id>\d+|anon_[A-Za-z0-9]+)"
    r"_(?P<rest>\d+_.+|text\.html|link\.html)"
)
BLACKBOARD_NAME = re.compile(
    r"(?P<prefix>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<rest>.+))"
)
GRADESCOPE_METADATA_FILE = "submission_metadata.yml"
SECTION_NAME = re.compile(
    r"(?<![a-z])(?:(?:section|sec|group|lab|tutorial|class|cohort)[ _-]?(?:\d+[a-z]?|[a-z])"
    r"|(?:mon|tues|wednes|thurs|fri)day|morning|afternoon|evening)(?![a-z])"
)
# Words that describe an attempt or its contents, and so do not identify its author.
ATTEMPT_WORD = re.compile(
    r"attempt|try|v|version|old(er)?|new(er)?|final|draft|backup|copy|of|fixed|updated|latest|late"
    r"|first|second|third|original|(re)?submission|upload|archive|starter|solutions?|authoring"
    r"|plans|tests|scenewords|main|master|code|src|my|mine|work(space)?|hw|homework|assignment"
    r"|project|week|part|report|data|images|photos|figures|results|notebooks"
)
COPY_SUFFIX_OR_DATE = re.compile(r"-\d$|\(\d+\)|20\d\d[-_.]?[01]\d[-_.]?[0-3]\d[\d\W_t]*|^\d$")


def match_lms_name(name: str) -> re.Match[str] | None:
    """Match a name that a learning management system (Moodle or Canvas) generated."""
    return MOODLE_NAME.fullmatch(name) or CANVAS_NAME.fullmatch(name)


def is_site_export(names: Collection[str]) -> bool:
    """Tell whether top-level `names` are those of a Gradescope export or a Blackboard download."""
    matches = filter(None, map(BLACKBOARD_NAME.fullmatch, names))
    has_attempts = any(not match["rest"] or "_attempt_" in match[0] for match in matches)
    return has_attempts or GRADESCOPE_METADATA_FILE in names


def get_top_level_stem(file: File) -> str:
    """Return the top-level name of `file`, without its extension unless it is a directory."""
    is_file = len(file.parts) == 1 and file.open is not None
    return re.sub(r"(\.tar)?\.\w+$", "", file.parts[0]) if is_file else file.parts[0]


def get_section_key(name: str) -> str:
    """Return the part of `name` that identifies a section of a class, or "".

    >>> get_section_key("Section 2 (late)"), get_section_key("downloads")
    ('section2', '')
    """
    match = SECTION_NAME.search(casefold_name(name))
    return re.sub(r"[ _-]", "", match[0]) if match else ""


def find_authors(names: Iterable[str], student: str = "") -> set[str]:
    """Return a key for each person other than `student` that sibling `names` appear to identify.

    >>> sorted(find_authors(["ada_hw2.zip", "ada (1).zip", "0042", "attempt2", "bob_v2"], "bob"))
    ['0042', 'ada']
    """
    student_words = _split_words(student)
    authors = set()
    for name in names:
        if match := match_lms_name(name):
            authors.add(match["id"])
            continue
        stem = casefold_name(name).removesuffix(".zip")
        words = _split_words(COPY_SUFFIX_OR_DATE.sub(" ", stem))
        if any(ATTEMPT_WORD.fullmatch(word) for word in words):  # Drop the 2 of "attempt2".
            words = [word for word in words if not re.fullmatch(r"\d\d?", word)]
        words = [word for word in words if not ATTEMPT_WORD.fullmatch(word)]
        authors.add(" ".join(word for word in words if word not in student_words))
    return authors - {""}


def _split_words(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", casefold_name(name))
