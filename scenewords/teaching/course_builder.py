"""`scenewords build`: generate a workspace's stubs and visible packs from its solutions."""

from collections.abc import Callable
from pathlib import Path

from scenewords.course.loading import PACKS_DIRECTORY, RELEASE_FILE, load_source_course
from scenewords.course.stubs import list_outdated_stubs, require_marked_solutions, write_stubs
from scenewords.teaching.pack_builder import PackBuilder, are_packs_equivalent
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write


def build_course(root: Path, log: Callable[[str], object] = print) -> None:
    """Write the stubs of the workspace `root`, and each pack that is missing or outdated."""
    packs = _build_outdated_packs(root)
    for path, pack in packs.items():
        with atomic_write(path) as temporary_path:
            temporary_path.write_bytes(pack)
        log(f"Wrote {path}")
    outdated_stubs = list_outdated_stubs(root / "solutions", root / "starter")
    skipped_stubs = write_stubs(root / "solutions", root / "starter")
    for path in outdated_stubs:
        if path in skipped_stubs:
            log(f"Kept {path}, which was edited. Delete it to get a fresh one.")
        elif (root / "solutions" / path.name).exists():
            log(f"Wrote {path}")


def list_outdated_files(root: Path) -> list[Path]:
    """Return the stubs and packs of the workspace `root` that differ from fresh ones."""
    packs = _build_outdated_packs(root)
    return [*list_outdated_stubs(root / "solutions", root / "starter"), *packs]


def _build_outdated_packs(root: Path) -> dict[Path, bytes]:
    if (root / RELEASE_FILE).exists():
        raise ScenewordsError(f"{root} is a released assignment. Build in your own workspace.")
    course = load_source_course(root)
    require_marked_solutions(root / "solutions", course.exercises.values())
    builder = PackBuilder.from_course(course, root / "solutions")
    packs = {}
    for name, exercise in course.exercises.items():
        pack = builder.build_visible_pack(exercise)
        if not _is_current(course.packs.get(name, b""), pack):
            packs[root / PACKS_DIRECTORY / f"{name}.pack"] = pack
    return packs


def _is_current(stored_pack: bytes, fresh_pack: bytes) -> bool:
    try:
        return are_packs_equivalent(stored_pack, fresh_pack)
    except ScenewordsError:  # It is missing or damaged, or its cases have other fields.
        return False
