"""Read groups.csv, which lists correlated images that must be on one side of a split."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.spreadsheets import read_spreadsheet
from scenewords.utils.text import casefold_name, format_truncated_list

FILE_HEADINGS = {"file", "files", "filename", "file name", "file_name", "path", "image"}
GROUP_HEADINGS = {"group", "groups"}


def read_groups(table_path: Path, images: Sequence[Path]) -> tuple[list[str], list[str]]:
    """Return the group name of each image, and notes on rows that match no image."""
    keys = [_normalize_path(path.relative_to(table_path.parent).as_posix()) for path in images]
    indices_by_suffix: dict[str, list[int]] = {}  # A row may give any unique suffix of a path.
    for index, key in enumerate(keys):
        for suffix in _list_path_suffixes(key):
            indices_by_suffix.setdefault(suffix, []).append(index)

    groups: dict[int, str] = {}
    unmatched_files = []
    for line_number, file, group in _read_rows(table_path):
        key = _normalize_path(file)
        location = f"{table_path}, line {line_number}"
        suffix_matches = indices_by_suffix.get(key, [])
        exact_matches = [index for index in suffix_matches if keys[index] == key]
        matches = exact_matches or suffix_matches
        if len(matches) > 1:
            raise ScenewordsError(
                f"{location}: '{file}' matches several images. Include its directories."
            )
        if not matches:
            unmatched_files.append(file)
            continue
        if not group:
            raise ScenewordsError(f"{location}: '{file}' has no group.")
        first_group = groups.setdefault(matches[0], casefold_name(group))
        if first_group != casefold_name(group):
            raise ScenewordsError(f"{location}: '{file}' is already in another group.")

    if missing := [key for index, key in enumerate(keys) if index not in groups]:
        raise ScenewordsError(f"{table_path} gives no group for {format_truncated_list(missing)}.")
    notes = []
    if unmatched_files:
        names = format_truncated_list(unmatched_files)
        notes.append(f"{table_path.name} names files that are not in the data set: {names}.")
    return [groups[index] for index in range(len(images))], notes


def _read_rows(path: Path) -> Iterator[tuple[int, str, str]]:
    """Yield (line number, file, group) for each row that names a file."""
    table = read_spreadsheet(path, _is_header, "the columns 'file' and 'group'")
    file_column = _find_columns(table.header, FILE_HEADINGS)[0]
    group_column = _find_columns(table.header, GROUP_HEADINGS)[0]
    for line_number, row in table.rows.items():
        file = row[file_column].strip()
        if file and not _is_header(row):
            yield line_number, file, row[group_column].strip()


def _is_header(row: list[str]) -> bool:
    return bool(_find_columns(row, FILE_HEADINGS) and _find_columns(row, GROUP_HEADINGS))


def _find_columns(row: list[str], headings: set[str]) -> list[int]:
    return [index for index, cell in enumerate(row) if casefold_name(cell) in headings]


def _normalize_path(path: str) -> str:
    return casefold_name(path).replace("\\", "/").removeprefix("./")


def _list_path_suffixes(path: str) -> list[str]:
    """Return "a/b/c", "b/c" and "c" for "a/b/c"."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]
