"""Exclude the work that `submit` recorded as another assignment's.

The messages are notes of a record, and so are part of `Record.hash_version`.
"""

import json
from contextlib import suppress

from scenewords.course.identity import AssignmentIdentity
from scenewords.teaching.submissions.files import File, PathParts
from scenewords.utils.errors import ScenewordsError

MANIFEST_NAME = "submission.json"
MAX_MANIFEST_BYTES = 10**6
WORK_SUFFIXES = (".py", ".ipynb")


class OtherAssignmentError(ScenewordsError):
    """All the work in a submission is for another assignment."""


def exclude_other_assignments(
    files: list[File], expected: AssignmentIdentity, notes: list[str]
) -> list[File]:
    """Return `files` without those whose nearest manifest names another assignment.

    Raise if no work remains. Files without a manifest that names an assignment are kept.
    """
    identities = {
        file.parts[:-1]: _read_identity(file) for file in files if file.name == MANIFEST_NAME
    }
    others = {
        directory: identity
        for directory, identity in identities.items()
        if identity and not identity.is_same_assignment(expected)
    }
    if not others:
        return files

    def find_manifest_directory(file: File) -> PathParts | None:
        parents = (file.parts[:depth] for depth in reversed(range(len(file.parts))))
        return next((parent for parent in parents if parent in identities), None)

    retained = [file for file in files if find_manifest_directory(file) not in others]
    directory, identity = next(iter(others.items()))
    mismatch = f"for the assignment {identity.format_name()}, not {expected.format_name()}"
    if not any(file.name.lower().endswith(WORK_SUFFIXES) for file in retained):
        raise OtherAssignmentError(f"It is {mismatch}.")
    notes.append(f"Ignored {'/'.join(directory) or 'the loose files'}, which is {mismatch}.")
    return retained


def _read_identity(manifest: File) -> AssignmentIdentity | None:
    with suppress(ScenewordsError, ValueError, LookupError, TypeError, RecursionError):
        contents = json.loads(manifest.read_bytes(MAX_MANIFEST_BYTES))
        return AssignmentIdentity.from_json(contents["assignment"])
    return None
