"""Select the one directory of modules that is graded, among the files of a submission.

The notes are part of `Record.hash_version`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from scenewords.course.registry import Exercise, group_by_module
from scenewords.teaching.submissions.files import File, PathParts, check_size
from scenewords.utils.text import format_truncated_list

MAX_SOURCE_BYTES = 2 * 10**6
BOM_CHARACTERS = "\xef\xbb\xbf\xfe\xff"  # Of UTF-8 and UTF-16, decoded as Latin-1.
NO_MODULES_NOTE = "Found none of the course's modules"
# A stem, and the suffixes that browsers, Canvas, Finder, Explorer and Jupyter add to a copy.
MODULE_NAME = re.compile(r"(?i)(.+?)((?:-\d+| ?\(\d+\)| \d+| - copy| copy|-copy\d+)*)\.py")
IMPORTABLE_PATH = re.compile(r"(\w{1,60}/)?\w{1,60}")
REFERENCE_DIRECTORIES = ("solutions", "plans")  # In a copy of the whole course.
# The functions that a student writes for a task. An exercise has one, with the exercise's name.
TASK_FUNCTIONS = {"challenge": ("train_model", "predict_labels"), "diagnoses": ()}
STUDENT_ID = re.compile(r"""(?m)^STUDENT_ID\b[^=\n]{0,40}= *(?P<empty>(?:""|''|None)(?!["']))?""")

type CopiesByStem = dict[str, list[File]]
type ExercisesByModule = Mapping[str, list[str]]


@dataclass
class SelectedSources:
    directory: PathParts = ()
    sources: dict[str, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    candidate_directories: list[PathParts] = field(default_factory=list)  # Includes `directory`.


def select_sources(files: list[File], exercises: Mapping[str, Exercise]) -> SelectedSources:
    """Read the modules of the highest-ranked directory, and note the alternatives to them."""
    modules = group_by_module(exercises)
    directories = _group_modules(files, modules)
    candidates = _rank_directories(directories, modules)
    if not candidates:
        paths = [file.path for file in files]
        contents = f"only {format_truncated_list(paths)}" if paths else "nor any other file"
        return SelectedSources(notes=[f"{NO_MODULES_NOTE}, {contents}."])

    selected_directory = candidates[0]
    selected_files = {}
    for directory, copies_by_stem in directories.items():
        # As in `check`, helper modules may be in a direct subdirectory.
        if selected_directory not in (directory, directory[:-1]):
            continue
        subdirectory = directory[len(selected_directory) :]
        for stem, copies in copies_by_stem.items():
            path = "/".join([*subdirectory, stem])
            if IMPORTABLE_PATH.fullmatch(path):
                selected_files[f"{path}.py"] = _select_copy(copies, modules.get(stem, []))
    check_size(sum(file.size for file in selected_files.values()), MAX_SOURCE_BYTES, "The code")
    sources = {
        path: selected_files[path].read_bytes(MAX_SOURCE_BYTES) for path in sorted(selected_files)
    }
    notes = list(_describe_selection(candidates, directories[selected_directory], modules))
    return SelectedSources(selected_directory, sources, notes, candidates)


def find_exercises(source: bytes, names: Iterable[str]) -> dict[str, bool]:
    """Map each of `names` that `source` defines to whether it is more than a stub."""
    text = source.replace(b"\0", b"").decode("latin-1")  # This covers UTF-16 too.
    is_written = {}
    for name in names:
        if functions := list_functions(name):
            if any(re.search(rf"\bdef +{item}\b|\b{item} *=", text) for item in functions):
                messages = [f"The exercise {item} is still to do." for item in functions]
                is_written[name] = not all(message in text for message in messages)
        elif matches := list(STUDENT_ID.finditer(text.lstrip(BOM_CHARACTERS))):
            is_written[name] = not matches[-1]["empty"]  # A task of literals starts with an id.
    return is_written


def list_functions(name: str) -> tuple[str, ...]:
    """Return the functions that a student writes for the exercise or task `name`."""
    return TASK_FUNCTIONS.get(name, (name,))


def parse_module_name(file: File) -> tuple[str, str]:
    """Return the stem and copy suffix of a Python file, or two empty strings for another file.

    >>> parse_module_name(File(("histograms (2).py",)))
    ('histograms', ' (2)')
    """
    match = MODULE_NAME.fullmatch(file.name[-200:])  # The length bounds the backtracking.
    return (match[1], match[2]) if match else ("", "")


def _group_modules(files: list[File], modules: ExercisesByModule) -> dict[PathParts, CopiesByStem]:
    directories: dict[PathParts, CopiesByStem] = {}
    for file in files:
        stem, _ = parse_module_name(file)
        if stem.lower() in modules:
            stem = stem.lower()
        if stem:
            directories.setdefault(file.parts[:-1], {}).setdefault(stem, []).append(file)
    return directories


def _rank_directories(
    directories: Mapping[PathParts, CopiesByStem], modules: ExercisesByModule
) -> list[PathParts]:
    """Return the directories that define an exercise, the preferred one first."""
    sort_keys = {}
    for directory, copies_by_stem in directories.items():
        files = []
        is_written = []
        for module, exercise_names in modules.items():
            if module in copies_by_stem:
                files.append(_select_copy(copies_by_stem[module], exercise_names))
                is_written += _list_written_flags(files[-1], exercise_names)
        if not is_written:
            continue
        name = directory[-1].lower() if directory else ""
        natural_order = [part.zfill(20) for part in re.split(r"(\d+)", "/".join(directory))]
        sort_keys[directory] = (
            name not in REFERENCE_DIRECTORIES,
            any(is_written),
            len(files) == len(modules),
            max(file.upload_id for file in files),
            name == "starter",
            max(file.modified_time for file in files),
            natural_order,
        )
    return sorted(sort_keys, key=lambda directory: sort_keys[directory], reverse=True)


def _select_copy(copies: list[File], exercise_names: list[str]) -> File:
    """Return the copy of a module with most exercises written, and of those the latest."""

    def get_sort_key(file: File) -> tuple[object, ...]:
        _, suffix = parse_module_name(file)
        written_count = sum(_list_written_flags(file, exercise_names))
        is_used_by_check = file.parts[-2:-1] == ("starter",) and not suffix
        copy_numbers = [int(number) for number in re.findall(r"\d{1,9}", suffix)]
        return written_count, file.upload_id, is_used_by_check, copy_numbers, not suffix

    return max(copies, key=get_sort_key) if len(copies) > 1 else copies[0]


def _list_written_flags(file: File, exercise_names: list[str]) -> list[bool]:
    """Tell, for each of the exercises that `file` defines, whether it is more than a stub."""
    return list(find_exercises(file.read_bytes(MAX_SOURCE_BYTES), exercise_names).values())


def _describe_selection(
    candidates: list[PathParts], copies_by_stem: CopiesByStem, modules: ExercisesByModule
) -> Iterator[str]:
    """Yield a note on each directory or file that has exercises and is not graded."""
    paths = ["/".join(directory) or "the loose files" for directory in candidates]
    if len(paths) > 1:
        yield f"Graded {paths[0]}, and not {format_truncated_list(paths[1:])}."
    all_exercise_names = [name for names in modules.values() for name in names]
    for stem, copies in copies_by_stem.items():
        selected = _select_copy(copies, modules.get(stem, []))
        if ignored_names := [file.name for file in copies if file is not selected]:
            yield f"Graded {selected.name}, and not {format_truncated_list(ignored_names)}."
        elif stem not in modules and any(_list_written_flags(selected, all_exercise_names)):
            yield f"{selected.name} has exercises too, but is not one of the course's modules."
