"""Assign files to students, by the names that a site or an instructor gave them."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from contextlib import ExitStack
from datetime import datetime
from itertools import chain
from pathlib import Path

from scenewords.teaching.submissions.blackboard_download import split_blackboard_download
from scenewords.teaching.submissions.files import (
    MAX_SUBMISSION_BYTES,
    File,
    expand_zips,
    list_directory_files,
    list_zip_files,
    stat_file,
)
from scenewords.teaching.submissions.gradescope_export import split_gradescope_export
from scenewords.teaching.submissions.layout import (
    group_by_top_level,
    is_single_submission,
    may_contain_modules,
    split_sections,
    strip_top_level,
    unwrap_download,
)
from scenewords.teaching.submissions.names import (
    CANVAS_NAME,
    MOODLE_NAME,
    find_authors,
    get_section_key,
    get_top_level_stem,
    is_site_export,
)
from scenewords.teaching.submissions.submission import Student, Submission, format_group_label
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import casefold_name, format_truncated_list, normalize_name


def read_submissions(
    source: Path,
    stack: ExitStack,
    excluded_directory: Path | None = None,
    known_sections: Mapping[str, str] = frozendict(),
    known_members: Mapping[str, list[Student]] = frozendict(),
) -> dict[str, Submission]:
    """Return each student's submission in the directory or zip `source`, by unique label.

    `known_sections` maps the labels of earlier runs to their sections, and `known_members` to
    their members.
    """
    files = _list_download(source, stack, excluded_directory)
    source_name = normalize_name(source.resolve().stem)
    if is_single_submission(files):
        return {source_name: Submission(source_name, files=files)}

    sections = split_sections(files, stack)
    exported: list[Submission] = []
    for name, section_files in sections.items():
        if is_site_export({file.parts[0] for file in section_files}):
            gradescope_submissions, other_files = split_gradescope_export(section_files)
            blackboard_submissions, sections[name] = split_blackboard_download(other_files)
            exported += gradescope_submissions + blackboard_submissions
    patterns = [MOODLE_NAME]
    if _may_be_canvas(list(chain.from_iterable(sections.values())), known_sections):
        patterns.append(CANVAS_NAME)
    by_section = {name: _group_by_student(files, patterns) for name, files in sections.items()}
    label_counts = Counter(chain.from_iterable(by_section.values()))
    submissions: dict[str, Submission] = {}
    for section_name, section_submissions in by_section.items():
        for label, submission in section_submissions.items():
            parent_name = section_name or source_name
            submission.section = get_section_key(parent_name)
            qualified_label = f"{parent_name}/{label}"
            is_ambiguous = (
                (section_name and label_counts[label] > 1)
                or qualified_label in known_sections
                or _may_be_other_student(label, submission.section, known_sections)
            )
            if is_ambiguous and not submission.id:
                submissions[qualified_label] = submission
            elif label in submissions:  # The same name and id, in two sections.
                submissions[label].files += submission.files
                submissions[label].is_late |= submission.is_late
            else:
                submissions[label] = submission
    for label, submission in _label_by_members(exported, known_sections, known_members).items():
        if label in submissions:
            raise ScenewordsError(
                f"{source} has two submissions of {label}. Grade them in separate runs."
            )
        submissions[label] = submission
    return {label: submissions[label] for label in sorted(submissions, key=casefold_name)}


def _label_by_members(
    submissions: list[Submission],
    known_labels: Container[str],
    known_members: Mapping[str, list[Student]],
) -> dict[str, Submission]:
    """Label the latest submission of each set of members. A stored record keeps its label."""
    latest = {
        frozenset(member.label for member in submission.members): submission
        for submission in sorted(submissions, key=_get_timestamp)
    }
    stored_labels = {
        frozenset(member.label for member in members): label
        for label, members in known_members.items()
        if members
    }
    unclaimed = {
        members: label for members, label in stored_labels.items() if members not in latest
    }
    labelled = {}
    for members, submission in latest.items():
        # A record of format 1 or 2 is labelled by its directory or zip.
        stems = [name.removesuffix(".zip") for name in submission.download_names]
        path_labels = [stem for stem in stems if stem in known_labels]
        earlier_members = [earlier for earlier in unclaimed if earlier < members]
        if members in stored_labels:
            label = stored_labels[members]
        elif earlier_members:  # A partner has been added.
            label = unclaimed.pop(earlier_members[0])
        else:
            label = path_labels[0] if path_labels else format_group_label(submission.members)
        if label in stems:
            submission.name = label  # It is part of the stored `Record.hash_version`.
        labelled[label] = submission
    if len(labelled) < len(latest):
        raise ScenewordsError(
            "Two of these submissions match one stored record, since a group has changed. Grade "
            "them into a new --out."
        )
    return labelled


def _get_timestamp(submission: Submission) -> float:
    text = submission.submitted_at
    return datetime.fromisoformat(text).timestamp() if text else 0


def _list_download(source: Path, stack: ExitStack, excluded_directory: Path | None) -> list[File]:
    if source.is_dir():
        files = list_directory_files(source, excluded_directory)
    elif source.is_file():
        files = strip_top_level(list_zip_files(stat_file(source, (source.name,)), stack))
    else:
        raise ScenewordsError(f"There is no directory or zip {source}.")
    files = unwrap_download(files, stack)
    if not files:
        raise ScenewordsError(f"{source} is empty.")
    return files


def _may_be_other_student(label: str, section: str, known_sections: Mapping[str, str]) -> bool:
    """Tell whether an earlier run's `label` may denote someone else than it does in `section`."""
    known_section = known_sections.get(label)
    if not known_section:
        return False
    if section:
        return section != known_section
    return any(known_label.endswith(f"/{label}") for known_label in known_sections)


def _group_by_student(files: list[File], patterns: list[re.Pattern[str]]) -> dict[str, Submission]:
    """Return the submissions by label, with the student's name removed from the files' paths."""
    name_counts = Counter(file.name for file in files if len(file.parts) == 1)
    if duplicates := [name for name, count in name_counts.items() if count > 1]:
        raise ScenewordsError(
            "Two submissions have the same name after Unicode normalisation: "
            f"{format_truncated_list(duplicates)}. Rename one of them."
        )
    submissions: dict[str, Submission] = {}
    separate_names = _find_separate_archives(files)
    for file in files:
        entry_name = file.parts[0]
        matches = (pattern.fullmatch(entry_name) for pattern in patterns)
        if match := next(filter(None, matches), None):
            name = match["name"] or ""
            label = f"{name}_{match['id']}".lstrip("_")
            submission = submissions.setdefault(label, Submission(name, match["id"]))
            submission.is_late |= bool(match.groupdict().get("late"))
            submission.site = "canvas" if match.re is CANVAS_NAME else "moodle"
            uploaded_name = match["rest"]
            upload_match = re.match(r"(\d+)_(.+)", uploaded_name)
            if match.re is CANVAS_NAME and upload_match:
                file = file._replace(upload_id=int(upload_match[1]))
                uploaded_name = upload_match[2]
                submission.download_names.append(entry_name)
        else:
            name = get_top_level_stem(file)
            label = entry_name if entry_name in separate_names else name
            submission = submissions.setdefault(label, Submission(name))
            uploaded_name = "" if name == entry_name else entry_name
        parts = (uploaded_name, *file.parts[1:]) if uploaded_name else file.parts[1:]
        if parts:
            submission.files.append(file._replace(parts=parts))
    return submissions


def _find_separate_archives(files: list[File]) -> set[str]:
    """Return the entries that share a label, as ada.zip and ada/ do, but differ in contents."""
    by_label: dict[str, dict[str, list[File]]] = defaultdict(dict)
    for name, entry in group_by_top_level(files).items():
        if may_contain_modules(entry):
            by_label[get_top_level_stem(entry[0])][name] = entry
    names: set[str] = set()
    for entries in by_label.values():
        if len(entries) > 1:
            hashes = {_hash_entry(entry) for entry in entries.values()} - {None}
            if len(hashes) > 1:
                names.update(entries)
    return names


def _hash_entry(entry: list[File]) -> int | None:
    """Hash the code and notebooks of `entry`. Return None if it has no readable code."""
    try:
        with ExitStack() as stack:
            files = expand_zips(entry, stack, [])
            hashes = frozenset(
                hash(file.read_bytes(MAX_SUBMISSION_BYTES))
                for file in files
                if file.name.endswith((".py", ".ipynb"))
            )
    except ScenewordsError:
        return None
    return hash(hashes) if may_contain_modules(files) else None


def _may_be_canvas(files: list[File], known_labels: Container[str]) -> bool:
    """Tell whether Canvas's pattern applies. On hw2_1_40117_ada.zip it would merge students."""
    archive_labels = {
        file.parts[0]: get_top_level_stem(file)
        for file in files
        if file.is_zip or file.open is None
    }
    uploaded_names: dict[tuple[str, str], list[str]] = defaultdict(list)  # By name and user id.
    for entry_name, label in archive_labels.items():
        match = CANVAS_NAME.fullmatch(entry_name)
        if match and match["id"].isdigit():
            if label in known_labels:  # An earlier run read this name literally.
                return False
            uploaded_names[match["name"], match["id"]].append(match["rest"].partition("_")[2])

    matches = map(CANVAS_NAME.fullmatch, {file.parts[0] for file in files})
    name_count = len({match["name"] for match in matches if match})
    id_count = len({user_id for _, user_id in uploaded_names})
    upload_count = sum(map(len, uploaded_names.values()))
    # Many uploads under one id or one name suggest a common prefix, rather than a student.
    if upload_count >= 3 and (id_count == 1 or (name_count == 1 and id_count < upload_count)):
        return False
    if name_count == 1:
        return len(find_authors(chain.from_iterable(uploaded_names.values()))) <= 1
    merged_upload_count = sum(
        len(names) for names in uploaded_names.values() if len(find_authors(names)) > 1
    )
    return merged_upload_count <= upload_count / 2
