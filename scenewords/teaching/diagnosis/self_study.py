"""Write the committed self-study pool: python -m scenewords.teaching.diagnosis.self_study"""

from pathlib import Path

from scenewords.course.diagnosis.pool import ANSWER_KEY_FILE, POOL_FILE, serialize_answer_key
from scenewords.runtime.discovery import get_installed_root
from scenewords.teaching.diagnosis.answer_key import create_answer_key
from scenewords.teaching.diagnosis.generator import build_pool_file
from scenewords.utils.storage import atomic_write

SEED = 2  # Its pool has every kind of fault at least twice.
POOL_SIZE = 39


def write_self_study_pool(root: Path) -> None:
    files = {
        POOL_FILE: build_pool_file(SEED, POOL_SIZE, root / "solutions"),
        ANSWER_KEY_FILE: serialize_answer_key(create_answer_key(SEED, POOL_SIZE)),
    }
    for name, contents in files.items():
        with atomic_write(root / name) as temporary_path:
            temporary_path.write_bytes(contents)


if __name__ == "__main__":
    write_self_study_pool(get_installed_root())
