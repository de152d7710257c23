"""The identity of the DINOv2-small weights, and their file."""

from hashlib import file_digest
from pathlib import Path

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import get_data_directory

NAME = "dinov2"
REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
IDENTIFIER = f"{REPOSITORY}@{REVISION[:7]}"
FILE_NAME = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
SIZE_BYTES = 88_249_960
DESCRIPTION = "the weights of the network DINOv2-small (88 MB), for descriptor=dino"
CREDIT = "DINOv2, by Oquab et al. at Meta AI, 2023."
TERMS = "The Apache License 2.0: https://www.apache.org/licenses/LICENSE-2.0"
FETCH_COMMAND = f"scenewords data fetch {NAME}"


def get_weights_path() -> Path:
    return get_data_directory() / NAME / FILE_NAME


def has_weights() -> bool:
    return get_weights_path().is_file()


def has_valid_weights() -> bool:
    """Return whether the file exists and has the expected hash, which takes reading all of it."""
    return has_weights() and has_expected_hash(get_weights_path())


def require_weights() -> Path:
    """Return the path of the weights, or raise an error that says how to get them."""
    if not has_weights():
        raise ScenewordsError(
            f"The weights of DINOv2 are not in {get_data_directory()}. "
            f"Get them (88 MB) with: {FETCH_COMMAND}"
        )
    return get_weights_path()


def has_expected_hash(path: Path) -> bool:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest() == SHA256
