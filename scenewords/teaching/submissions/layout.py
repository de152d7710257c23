"""Find the level of a download at which each entry is one student's."""

import re
from collections import defaultdict
from contextlib import ExitStack, suppress

from scenewords.runtime.discovery import BUILTIN_MODULES
from scenewords.teaching.submissions.files import File, list_zip_files
from scenewords.teaching.submissions.names import (
    find_authors,
    get_section_key,
    get_top_level_stem,
    is_site_export,
    match_lms_name,
)
from scenewords.utils.errors import ScenewordsError

MODULE_FILES = {f"{module}.py" for module in BUILTIN_MODULES}
SUBMISSION_ENTRY_NAMES = {"notebooks", "submission.json", *MODULE_FILES}
WORKSPACE_ENTRY_NAMES = {"starter", "submission.zip", "scenewords", "tests"}
DOWNLOAD_NAME = re.compile(r"(?i)submissions|\blate\b|^assignment_\d+_export|^gradebook_")


def unwrap_download(files: list[File], stack: ExitStack) -> list[File]:
    """Strip a single top-level directory or zip, if it contains the submissions of a class."""
    names = _get_top_level_names(files)
    if len(names) != 1 or match_lms_name(files[0].parts[0]):
        return files
    if _is_zip_entry(files):
        children = _list_children(files, stack)
        if is_site_export(_get_top_level_names(strip_top_level(children))):
            children = unwrap_download(children, stack)
    else:
        children = unwrap_download(strip_top_level(files), stack)
    if is_site_export(_get_top_level_names(children)):
        return children
    has_lms_names = any(map(match_lms_name, _get_top_level_names(children)))
    is_class = has_lms_names or len(_find_entries_with_code(children)) > 1
    return children if is_class and not is_single_submission(children) else files


def split_sections(files: list[File], stack: ExitStack) -> dict[str, list[File]]:
    """Return the contents of each directory or zip of several students, and the rest under ""."""
    entries = group_by_top_level(files)
    if is_site_export(entries):
        return {"": files}
    authors = {name: _find_section_authors(name, entry) for name, entry in entries.items()}
    author_sets = [frozenset(authors[name]) for name in _find_entries_with_code(files)]
    # Students may all use the same two subdirectories, but sections have different students.
    are_all_sections = len(set(author_sets)) > 1 and min(map(len, author_sets)) > 1
    has_sections = any(len(keys) > 1 and get_section_key(name) for name, keys in authors.items())

    sections: dict[str, list[File]] = defaultdict(list)
    for name, entry in entries.items():
        if _is_section_name(name) and (export_files := _list_site_export(entry, stack)):
            sections[get_top_level_stem(entry[0])] += export_files
            continue
        if len(authors[name]) > 1:
            child_names = _get_top_level_names(strip_top_level(entry))
            is_lms_download = all(map(match_lms_name, child_names))
            is_section = are_all_sections or is_lms_download or _is_section_name(name)
        else:
            is_section = has_sections and bool(authors[name]) and _is_section_name(name)
        if is_section:
            sections[get_top_level_stem(entry[0])] += _list_children(entry, stack)
        else:
            sections[""] += entry
    return sections


def is_single_submission(files: list[File]) -> bool:
    """Tell whether `files` are one student's.

    A class may have a student labelled "starter", but then other entries contain code too.
    """
    names = _get_top_level_names(files)
    other_entry_count = len(_find_entries_with_code(files) - WORKSPACE_ENTRY_NAMES)
    if names & SUBMISSION_ENTRY_NAMES:
        return other_entry_count <= 1
    return bool(names & WORKSPACE_ENTRY_NAMES) and other_entry_count == 0


def may_contain_modules(files: list[File]) -> bool:
    return any(file.is_zip or file.name.lower() in MODULE_FILES for file in files)


def group_by_top_level(files: list[File]) -> dict[str, list[File]]:
    entries = defaultdict(list)
    for file in files:
        entries[file.parts[0]].append(file)
    return entries


def strip_top_level(files: list[File]) -> list[File]:
    return [file._replace(parts=file.parts[1:]) for file in files if file.parts[1:]]


def _find_section_authors(name: str, entry: list[File]) -> set[str]:
    """Return the authors of a top-level entry's children. Only a section's zip is opened."""
    if match_lms_name(name):
        return set()
    with ExitStack() as stack:
        is_section_name = _is_section_name(name)
        children = _list_children(entry, stack) if is_section_name else strip_top_level(entry)
    if is_single_submission(children):
        return set()
    return find_authors(
        child_name
        for child_name, files in group_by_top_level(children).items()
        if match_lms_name(child_name) or may_contain_modules(files)
    )


def _list_site_export(entry: list[File], stack: ExitStack) -> list[File]:
    """Return the contents of a top-level `entry` if it is a site's export, or else nothing."""
    with ExitStack() as probe_stack:
        is_export = is_site_export(_get_top_level_names(unwrap_download(entry, probe_stack)))
    return unwrap_download(entry, stack) if is_export else []


def _is_section_name(name: str) -> bool:
    return bool(get_section_key(name) or DOWNLOAD_NAME.search(name))


def _is_zip_entry(entry: list[File]) -> bool:
    return entry[0].is_zip and len(entry[0].parts) == 1


def _list_children(entry: list[File], stack: ExitStack) -> list[File]:
    """Return the contents of a top-level directory or zip."""
    if _is_zip_entry(entry):
        with suppress(ScenewordsError):  # The submission's record reports the error.
            entry = list_zip_files(entry[0], stack)
    return strip_top_level(entry)


def _get_top_level_names(files: list[File]) -> set[str]:
    return {file.parts[0] for file in files}


def _find_entries_with_code(files: list[File]) -> set[str]:
    """Return the top-level names of the zips, and of directories with a zip or a Python file."""
    return {
        file.parts[0]
        for file in files
        if file.is_zip or (len(file.parts) > 1 and file.name.endswith(".py"))
    }
