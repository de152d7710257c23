"""Resolve `solutions`, `starter`, a path or None to a directory of exercise modules."""

from collections.abc import Collection, Sequence
from os import PathLike
from pathlib import Path

from scenewords.utils.errors import ScenewordsError

PACKAGE_DIRECTORY = Path(__file__).parents[1]
IMPLEMENTATION_NAMES = ("solutions", "starter")
WORKSPACE_MARKERS = ("notebooks/00_start.ipynb", "starter/vocabulary.py", "course/release.json")
# The modules that the vision pipeline may call. A directory is recognised by these names, since
# any directory of Python files would let an unrelated ./solutions shadow the real one.
BUILTIN_MODULES = (
    "baselines",
    "classifiers",
    "evaluation",
    "histograms",
    "kernels",
    "layout",
    "local_clustering",
    "low_level",
    "normalising",
    "patches",
    "residuals",
    "retrieval",
    "roc",
    "scaling",
    "scene_models",
    "selection",
    "soft_assignment",
    "temporal",
    "vocabulary",
)


def find_implementation_directory(
    choice: str | PathLike[str] | None,
    start: Path | None = None,
    module_names: Collection[str] = BUILTIN_MODULES,
) -> Path:
    """Return the directory of an implementation. The default is `solutions`, else `starter`.

    A name is looked up from `start`, or the current directory, up to the root of its workspace.
    "solutions" and None then fall back on the installation. "starter" never does, since the
    installation's stubs are not the user's code. `module_names` adds to the built-in names.
    """
    module_names = {*BUILTIN_MODULES, *module_names}
    if choice is not None and choice not in IMPLEMENTATION_NAMES:
        directory = Path(choice).expanduser()
        if not list_modules(directory, module_names):
            raise ScenewordsError(
                f"Found no directory '{choice}' with the course's modules, such as vocabulary.py."
            )
        return directory.resolve()

    start = start or Path.cwd()
    names = IMPLEMENTATION_NAMES if choice is None else [str(choice)]
    result = _search_upwards(names, start, module_names)
    if result is None and choice != "starter":
        result = find_installed_solutions()
        result = result or _search_upwards(names, PACKAGE_DIRECTORY.parent, module_names)
    if result is not None:
        return result
    if root := find_workspace_root(start):
        raise ScenewordsError(
            f"Found no directory '{names[-1]}' with the course's modules in the workspace {root}."
        )
    raise ScenewordsError(
        f"Found no directory '{names[-1]}', as {start} is not inside a workspace and no path of "
        f"your code was given. {format_workspace_remedy()}"
    )


def format_workspace_remedy() -> str:
    """Return the advice for a user outside a workspace. A student's toolkit has no `init`."""
    if find_installed_solutions() is None:
        return "Change to the directory that you unzipped the assignment into."
    return "Change to your workspace, or create one with: scenewords init my-course"


def get_installed_root() -> Path:
    """Return the directory of the course that came with this toolkit: a wheel's, or a clone."""
    bundled_root = PACKAGE_DIRECTORY / "_course"
    return bundled_root if bundled_root.is_dir() else PACKAGE_DIRECTORY.parent


def find_installed_solutions() -> Path | None:
    """Return the solutions that came with this toolkit. A student's copy has none."""
    directory = get_installed_root() / "solutions"
    return directory if contains_solutions(directory) else None


def find_workspace_root(start: Path) -> Path | None:
    """Return the nearest of `start` and its parents that has the course's lessons or stubs."""
    return next(filter(_is_workspace, [start, *start.parents]), None)


def list_modules(directory: Path, module_names: Collection[str] = BUILTIN_MODULES) -> set[str]:
    """Return those of `module_names` that exist in `directory`."""
    return {name for name in module_names if (directory / f"{name}.py").is_file()}


def contains_solutions(directory: Path) -> bool:
    """Require most of the modules, as an unrelated directory may well have an evaluation.py."""
    root = directory.parent
    starter_modules = list_modules(root / "starter") if _is_workspace(root) else set()
    expected = starter_modules or set(BUILTIN_MODULES)
    return len(list_modules(directory, expected)) > len(expected) / 2


def _search_upwards(
    names: Sequence[str], start: Path, module_names: Collection[str]
) -> Path | None:
    for parent in [start, *start.parents]:
        if "solutions" in names and contains_solutions(parent / "solutions"):
            return parent / "solutions"
        if _is_workspace(parent):
            has_starter = "starter" in names and list_modules(parent / "starter", module_names)
            return parent / "starter" if has_starter else None
    return None


def _is_workspace(directory: Path) -> bool:
    return any((directory / marker).is_file() for marker in WORKSPACE_MARKERS)
