"""Fetch the weights of DINOv2 from a copy, a course's mirror or the Hugging Face Hub."""

import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlsplit

lazy from huggingface_hub import hf_hub_download, hf_hub_url
lazy from huggingface_hub.errors import EntryNotFoundError
lazy from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write, get_data_directory, rename_path
from scenewords.vision.datasets.archives import read_members
from scenewords.vision.datasets.download import DIRECTORY_REMEDY, require_archives, try_sources
from scenewords.vision.datasets.http_client import HttpClient
from scenewords.vision.datasets.registry import DownloadSpec
from scenewords.vision.descriptors.dino import weights


def fetch_weights(
    archives: Sequence[Path] = (),
    log: Callable[[str], object] = print,
    mirrors: Mapping[str, str] = frozendict(),
) -> Path:
    """Store the verified weights, replacing a damaged file, and return their path.

    Each of `archives` is the file under any name, or a directory, zip or tar that may contain it.
    `mirrors` maps "dinov2" to the URL or path of a course's copy, which is tried before the Hub.
    """
    log(f"{weights.NAME}: {weights.DESCRIPTION}.")
    log(f"Credit: {weights.CREDIT}")
    log(f"Terms: {weights.TERMS}")
    log(f"SHA-256: {weights.SHA256}")
    require_archives(archives)
    path = weights.get_weights_path()
    if not weights.has_valid_weights():
        if weights.has_weights():
            log(f"{path} is damaged, and will be replaced.")
        download = DownloadSpec(weights.NAME, _copy_weights, [[_get_hub_url()]])
        download_directory = get_data_directory() / f".download-{weights.NAME}"
        mirror = mirrors.get(weights.NAME)
        try:
            with atomic_write(path, DIRECTORY_REMEDY) as output_path:
                try_sources(
                    download, archives, mirror, download_directory, output_path, log, _HubClient
                )
        except ScenewordsError:
            with suppress(OSError):
                path.parent.rmdir()  # Only if it is empty.
            if not weights.has_valid_weights():  # Else a concurrent fetch finished.
                raise
        shutil.rmtree(download_directory, ignore_errors=True)
    log(f"{weights.NAME} is in {path.parent}")
    return path


class _HubClient(HttpClient):
    """Downloads the Hub's URL with huggingface_hub, so that its environment variables apply."""

    def download_file(self, url: str, path: Path, show_progress: bool) -> None:
        if url != _get_hub_url():
            super().download_file(url, path, show_progress)
            return
        with atomic_write(path) as temporary_path:
            try:
                hub_path = hf_hub_download(
                    weights.REPOSITORY,
                    weights.FILE_NAME,
                    revision=weights.REVISION,
                    local_dir=temporary_path.parent / "hub",
                    token=False,
                )
            except (EntryNotFoundError, httpx.HTTPError) as error:
                cause = str(error.__cause__ or error).splitlines()[0]
                # Not a DownloadError, which would promise that the download resumes.
                raise ScenewordsError(f"{urlsplit(url).hostname} failed: {cause}") from None
            rename_path(Path(hub_path), temporary_path)


def _get_hub_url() -> str:
    return hf_hub_url(weights.REPOSITORY, weights.FILE_NAME, revision=weights.REVISION)


def _copy_weights(archives: Sequence[Path], output_path: Path) -> None:
    """Write the first file in `archives` that has the expected hash to `output_path`."""
    for archive in archives:
        for contents in _read_candidates(archive):
            if sha256(contents).hexdigest() == weights.SHA256:
                output_path.write_bytes(contents)
                return
    raise ScenewordsError(
        f"no file there has the SHA-256 of {weights.FILE_NAME} from {weights.REPOSITORY} "
        f"({weights.SIZE_BYTES:,} bytes)"
    )


def _read_candidates(archive: Path) -> Iterator[bytes]:
    """Yield the contents of files of the expected size, or of members with a plausible name."""
    try:
        for path in archive.rglob("*") if archive.is_dir() else [archive]:
            if path.is_file() and path.stat().st_size == weights.SIZE_BYTES:
                yield path.read_bytes()
        if archive.is_file() and (tarfile.is_tarfile(archive) or zipfile.is_zipfile(archive)):
            yield from (contents for _, contents in read_members([archive], _is_weights_name))
    except OSError as error:  # The caller would report it as a write error.
        raise ScenewordsError(f"{archive.name} cannot be read ({error.strerror})") from None


def _is_weights_name(name: str) -> bool:
    """The Hub's cache and Git LFS name a file after its hash."""
    return ".safetensors" in name or name.endswith(weights.SHA256)
