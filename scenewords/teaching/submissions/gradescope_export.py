"""Read a Gradescope export, which names its students only in submission_metadata.yml."""

import re
from datetime import UTC, datetime
from typing import Any

lazy import yaml

from scenewords.teaching.submissions.files import MAX_SUBMISSION_BYTES, File
from scenewords.teaching.submissions.layout import group_by_top_level, strip_top_level
from scenewords.teaching.submissions.names import GRADESCOPE_METADATA_FILE
from scenewords.teaching.submissions.submission import Student, Submission, format_group_label
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import normalize_name

YAML_NULLS = ("", "~", "null")


def split_gradescope_export(files: list[File]) -> tuple[list[Submission], list[File]]:
    """Return the submissions that the metadata describes, and the remaining files."""
    entries = group_by_top_level(files)
    metadata_files = entries.pop(GRADESCOPE_METADATA_FILE, [])
    if not metadata_files:
        return [], files
    submissions = []
    for directory_name, metadata in _read_metadata(metadata_files[0]).items():
        try:
            members = [_parse_submitter(submitter) for submitter in metadata[":submitters"] or []]
            submitted_at = _parse_timestamp(metadata.get(":created_at", ""))
        except AttributeError, KeyError, TypeError, ValueError:
            raise ScenewordsError(
                f"In {GRADESCOPE_METADATA_FILE}, {directory_name} has no valid :submitters: or "
                ":created_at:. Export the submissions again."
            ) from None
        if members:
            submission = Submission(
                name=members[0].name if len(members) == 1 else format_group_label(members),
                files=strip_top_level(entries.pop(directory_name, [])),
                site="gradescope",
                download_names=[directory_name],
                members=members,
                submitted_at=submitted_at,
            )
            submissions.append(submission)
    return submissions, [file for entry in entries.values() for file in entry]


def _read_metadata(file: File) -> dict[str, Any]:
    """The base loader builds only strings, lists and dicts, so ids keep their leading zeros."""
    try:
        metadata = yaml.load(file.read_bytes(MAX_SUBMISSION_BYTES), yaml.CBaseLoader)
    except yaml.YAMLError as error:
        raise ScenewordsError(f"{file.name} is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(metadata, dict):
        raise ScenewordsError(f"{file.name} lists no submissions. Export them again.")
    return metadata


def _parse_submitter(submitter: dict[str, str]) -> Student:
    name = normalize_name(submitter.get(":name", "")).strip()
    values = [submitter.get(key, "").strip() for key in (":sid", ":email")]
    logins = tuple(value for value in values if value not in YAML_NULLS)
    if not name and not logins:
        raise ValueError("The submitter has no name, sid or email.")
    return Student("_".join(filter(None, [name, *logins[:1]])), name, logins=logins)


def _parse_timestamp(text: str) -> str:
    """Convert a YAML timestamp to ISO 8601. In YAML, one without an offset is UTC.

    >>> _parse_timestamp("2027-03-12 15:59:01.250000000 -08:00")
    '2027-03-12T15:59:01-08:00'
    """
    if text in YAML_NULLS:
        return ""
    timestamp = datetime.fromisoformat(re.sub(r" (?=Z|[+-])", "", text.replace("UTC", "Z")))
    return timestamp.replace(tzinfo=timestamp.tzinfo or UTC).isoformat(timespec="seconds")
