"""Fetch a named data set from the first source that works, resuming an earlier attempt."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

import requests
from tqdm import tqdm

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import atomic_write
from scenewords.vision.datasets.http_client import DownloadError, HttpClient
from scenewords.vision.datasets.registry import DownloadSpec, UrlList, get_dataset_entry
from scenewords.vision.images.listing import IMAGE_SUFFIXES

DIRECTORY_REMEDY = "Set SCENEWORDS_DATA to another directory."


class _Source(NamedTuple):
    """URLs and local archives that together contain a complete data set."""

    urls: UrlList = ()
    archives: Sequence[Path] = ()

    @property
    def directory_name(self) -> str:
        """A hash of `urls`, so that a download never resumes from the files of other URLs."""
        return sha256("\n".join(self.urls).encode()).hexdigest()[:12]

    def __str__(self) -> str:
        if len(self.urls) > 2:
            return f"{len(self.urls)} files from {urlsplit(self.urls[0]).hostname}"
        names = [str(archive) for archive in self.archives] + list(self.urls)
        return " and ".join(names)


def fetch_dataset(
    name: str,
    archives: Sequence[Path] = (),
    log: Callable[[str], object] = print,
    mirrors: Mapping[str, str] = frozendict(),
) -> Path:
    """Store a data set on disk, from `archives` if any are given, and return its directory.

    `mirrors` maps a data set to the URL or path of a course's copy, which is tried first.
    """
    entry = get_dataset_entry(name)
    log(f"{name}: {entry.description}.")
    log(f"Credit: {entry.credit}")
    log(f"Terms: {entry.terms}")
    require_archives(archives)
    directory = entry.get_directory()
    if entry.download and not entry.is_ready():
        if directory.is_file() or any(directory.glob("*")):
            raise ScenewordsError(
                f"{directory} exists, and does not hold {name}. {DIRECTORY_REMEDY}"
            )
        mirror = mirrors.get(entry.download.directory_name)
        download_directory = directory.with_name(f".download-{directory.name}")
        try:
            with atomic_write(directory, DIRECTORY_REMEDY) as output_directory:
                try_sources(
                    entry.download, archives, mirror, download_directory, output_directory, log
                )
                if directory.exists() and not entry.is_ready():
                    directory.rmdir()  # Raises, and is reported, unless the directory is empty.
        except ScenewordsError:
            if not entry.is_ready():  # Else a concurrent fetch finished, and deleted the downloads.
                raise
        shutil.rmtree(download_directory, ignore_errors=True)
    log(f"{name} is in {directory}")
    return directory


def require_archives(archives: Sequence[Path]) -> None:
    for archive in archives:
        if not archive.exists():
            raise ScenewordsError(f"There is no file {archive}.")


def _list_sources(
    download: DownloadSpec, archives: Sequence[Path], mirror: str | None
) -> list[_Source]:
    """Return the sources in the order in which they are tried."""
    if archives:
        sources = [_Source(archives=archives)]
        if download.companion_url:
            sources.append(_Source([download.companion_url], archives))
        return sources
    sources = [_Source(urls) for urls in download.sources]
    if mirror and urlsplit(mirror).scheme in ("http", "https"):
        sources.insert(0, _Source([mirror]))
    elif mirror and Path(mirror).exists():
        sources.insert(0, _Source(archives=[Path(mirror)]))
    return sources


def try_sources(
    download: DownloadSpec,
    archives: Sequence[Path],
    mirror: str | None,
    download_directory: Path,
    output_path: Path,
    log: Callable[[str], object],
    client_class: type[HttpClient] = HttpClient,
) -> None:
    """Build the data set, or the weights, at `output_path` from the first valid source."""
    sources = _list_sources(download, archives, mirror)
    causes = []
    with requests.Session() as session:
        client = client_class(session, log)
        for source in sources:
            log(f"Trying {source}")
            source_directory = download_directory / source.directory_name
            try:
                downloaded_paths = _download_files(client, source.urls, source_directory, log)
                download.build(downloaded_paths + list(source.archives), output_path)
                return
            except ScenewordsError as error:
                causes.append(str(error).rstrip("."))
                if len(causes) < len(sources):
                    log(f"That failed: {causes[-1]}.")
                if not isinstance(error, DownloadError):  # The files failed verification.
                    shutil.rmtree(source_directory, ignore_errors=True)
                with suppress(FileNotFoundError):
                    shutil.rmtree(output_path)
    with suppress(OSError):
        download_directory.rmdir()  # Only if it is empty.
    if archives:
        raise ScenewordsError(f"Cannot use {sources[0]}: {causes[0]}.")
    message = f"No source of {download.directory_name} worked; from the last, {causes[-1]}. "
    if download_directory.exists():
        message += f"Run the command again to resume from the files in {download_directory}. "
    raise ScenewordsError(f"{message}If you have a copy, give it with --from.")


def _download_files(
    client: HttpClient, urls: UrlList, directory: Path, log: Callable[[str], object]
) -> list[Path]:
    """Return the paths of the downloaded archives, or `directory` if the files are images."""
    paths = [
        directory / str(index) / (PurePosixPath(urlsplit(url).path).name or "archive")
        for index, url in enumerate(urls)
    ]
    are_archives = not any(path.suffix.lower() in IMAGE_SUFFIXES for path in paths)
    missing_urls = {path: url for path, url in zip(paths, urls, strict=True) if not path.exists()}
    complete_count = len(paths) - len(missing_urls)
    if complete_count:
        log(f"Resuming: {complete_count:,} of {len(paths):,} files are already downloaded.")
    with tqdm(total=len(paths), initial=complete_count, unit="file", disable=are_archives) as bar:
        for path, url in missing_urls.items():
            client.download_file(url, path, show_progress=are_archives)
            bar.update()
    return paths if are_archives else [directory]
