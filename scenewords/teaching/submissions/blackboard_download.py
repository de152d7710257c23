"""Read a Blackboard download: ASSIGNMENT_USER_attempt_TIME_NAME, and a receipt for each attempt."""

import re
from collections import defaultdict
from datetime import datetime
from itertools import takewhile

from scenewords.teaching.submissions.files import MAX_SUBMISSION_BYTES, File
from scenewords.teaching.submissions.names import BLACKBOARD_NAME
from scenewords.teaching.submissions.submission import Student, Submission
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import normalize_name

RECEIPT_FIRST_LINE = re.compile(r"[^:\n]*: *(?P<name>.+?)(?: \((?P<user>[^()\n]+)\))?\s*$", re.M)


def split_blackboard_download(files: list[File]) -> tuple[list[Submission], list[File]]:
    """Return each user's last attempt, and the files that Blackboard did not name."""
    attempts: dict[str, dict[str, Submission]] = defaultdict(dict)  # By prefix and time.
    receipts: dict[str, File] = {}
    other_files = []
    for file in files:
        match = BLACKBOARD_NAME.fullmatch(file.parts[0])
        if not match:
            other_files.append(file)
            continue
        attempt = attempts[match["prefix"]].setdefault(match["time"], Submission(""))
        if match["rest"]:
            attempt.files.append(file._replace(parts=(match["rest"], *file.parts[1:])))
            attempt.download_names.append(file.parts[0])
        elif file.open:
            receipts[match["prefix"]] = file

    # Both ASSIGNMENT and USER may contain underscores.
    word_columns = zip(*(prefix.split("_")[:-1] for prefix in attempts), strict=False)
    common_columns = takewhile(lambda words: len(set(words)) == 1, word_columns)
    assignment_name = "_".join(words[0] for words in common_columns)
    submissions = []
    for prefix, attempts_by_time in attempts.items():
        default_user = prefix.removeprefix(f"{assignment_name}_")
        student = _identify_student(prefix, receipts.get(prefix), default_user)
        last_time = max(
            attempts_by_time, key=lambda time: (bool(attempts_by_time[time].files), time)
        )
        submission = attempts_by_time[last_time]
        submission.name = student.name
        submission.site = "blackboard"
        submission.members = [student]
        submission.submitted_at = _parse_timestamp(last_time, prefix)
        if len(attempts_by_time) > 1:
            submission.notes.append(f"Of several attempts, that of {last_time} is graded.")
        submissions.append(submission)
    return submissions, other_files


def _identify_student(prefix: str, receipt: File | None, default_user: str) -> Student:
    """Parse "Name: NAME (USER)", in any language. A group's receipt has no USER."""
    contents = receipt.read_bytes(MAX_SUBMISSION_BYTES) if receipt else b""
    match = RECEIPT_FIRST_LINE.match(normalize_name(contents.decode(errors="replace")))
    if match and prefix.endswith(f"_{(user := match['user'] or match['name'])}"):
        return Student(user, match["name"], logins=(user,))
    return Student(default_user, default_user, logins=(default_user,))


def _parse_timestamp(text: str, prefix: str) -> str:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S").isoformat()
    except ValueError:
        raise ScenewordsError(f"The attempt of {prefix} has an invalid time: {text}.") from None
