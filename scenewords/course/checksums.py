"""Checksums of generated files, which tell whether a file was edited since it was written."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from scenewords.utils.storage import require_replaceable, write_text

FILE_NAME = ".generated.json"


def read_checksums(directory: Path) -> dict[str, str]:
    """Return the SHA-256 of each generated file in `directory`, by name."""
    path = directory / FILE_NAME
    require_replaceable(path, _is_checksum_file, "a checksum file of scenewords")
    return json.loads(path.read_bytes() or "{}") if path.exists() else {}


def write_checksums(directory: Path, checksums: Mapping[str, str]) -> None:
    write_text(directory / FILE_NAME, json.dumps(checksums, indent=1, sort_keys=True) + "\n")


def _is_checksum_file(path: Path) -> bool:
    checksums = json.loads(path.read_bytes())
    return all(re.fullmatch(r"[0-9a-f]{64}", checksum) for checksum in checksums.values())
