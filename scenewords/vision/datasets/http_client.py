"""Download files over HTTP, with retries and resumption."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from itertools import count
from math import ceil
from pathlib import Path
from time import sleep
from urllib.parse import urlsplit
from uuid import uuid4

import requests
from tqdm import tqdm

from scenewords.utils.errors import ScenewordsError
from scenewords.utils.storage import rename_path

TIMEOUT_SECONDS = 60
MAX_RETRIES = 6  # For each file.
MAX_DELAY_SECONDS = 600  # Before one retry.
MAX_TOTAL_DELAY_SECONDS = 1800  # Before all retries.
TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
CHUNK_BYTES = 2**16


class DownloadError(ScenewordsError):
    """A file could not be downloaded, which says nothing against those that were."""


class HttpClient:
    """Downloads files through `session`, which keeps one connection open to each host."""

    def __init__(self, session: requests.Session, log: Callable[[str], object]) -> None:
        self._session = session
        self._log = log
        self._total_delay_seconds = 0
        self._reachable_hosts: set[str | None] = set()
        self._rate_limit_errors: dict[str | None, DownloadError] = {}  # By host.

    def download_file(self, url: str, path: Path, show_progress: bool) -> None:
        """Download `url` unless `path` exists. Each `path` needs a directory of its own."""
        host = urlsplit(url).hostname
        for retry_count in count():
            if path.exists():
                return
            if host in self._rate_limit_errors:
                raise self._rate_limit_errors[host]
            try:
                self._request_file(url, path, show_progress)
            except requests.RequestException as error:
                self._wait_for_retry(host, error.response, retry_count)
            except FileNotFoundError:
                if retry_count >= MAX_RETRIES:  # A concurrent download may rename the partial file.
                    raise

    def _request_file(self, url: str, path: Path, show_progress: bool) -> None:
        partial_file = _PartialFile(path)
        headers = {"Accept-Encoding": "identity"} | partial_file.get_range_headers()
        with self._session.get(
            url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS
        ) as response:
            self._reachable_hosts.add(urlsplit(url).hostname)
            if response.status_code in (HTTPStatus.OK, HTTPStatus.PARTIAL_CONTENT):
                partial_file.write_response(response, show_progress)
                return
            _ = response.content  # A connection is reused only if the body has been read.
            if response.status_code == HTTPStatus.RANGE_NOT_SATISFIABLE and "Range" in headers:
                partial_file.discard_data()
                return
            raise requests.HTTPError(response=response)

    def _wait_for_retry(
        self, host: str | None, response: requests.Response | None, retry_count: int
    ) -> None:
        """Sleep for Retry-After or an exponential backoff, or raise if no retry should follow."""
        if response is None:
            cause = f"{host} is unreachable, or closed the connection"
            retry_after = None
            is_transient = host in self._reachable_hosts  # An offline user should not wait.
        else:
            cause = f"{host} returned HTTP {response.status_code}"
            retry_after = _parse_retry_after(response.headers)
            is_transient = response.status_code in TRANSIENT_STATUSES or retry_after is not None
        if not is_transient:
            raise DownloadError(cause)

        delay_seconds = retry_after or 2 ** (retry_count + 1)
        remaining_seconds = MAX_TOTAL_DELAY_SECONDS - self._total_delay_seconds
        if retry_count >= MAX_RETRIES or delay_seconds > min(MAX_DELAY_SECONDS, remaining_seconds):
            if retry_after is None:
                raise DownloadError(f"{cause} (attempts: {retry_count + 1})")
            error = DownloadError(f"{cause}, and allows a retry in {retry_after:,} s")
            self._rate_limit_errors[host] = error
            raise error
        with tqdm.external_write_mode():
            self._log(f"{cause}. Retry {retry_count + 1} of {MAX_RETRIES} in {delay_seconds} s.")
        self._total_delay_seconds += delay_seconds
        sleep(delay_seconds)


class _PartialFile:
    """The bytes received so far for `path`, and the ETag or date that identifies their version.

    Concurrent downloads need no lock: bytes are written at their offsets, and a file name is never
    reused, so a download renames only a file that it has completed.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data_path = next(path.parent.glob("*.partial"), None)
        self._offset = 0
        self._validator = ""
        if self._data_path:
            with suppress(FileNotFoundError):
                self._offset = self._data_path.stat().st_size
                self._validator = self._data_path.with_suffix(".validator").read_text("latin-1")

    def get_range_headers(self) -> dict[str, str]:
        """Return the headers that request the remaining bytes, or all if the file has changed."""
        if not (self._offset and self._validator):
            return {}
        return {"Range": f"bytes={self._offset}-", "If-Range": self._validator}

    def discard_data(self) -> None:
        if self._data_path:
            self._data_path.unlink(missing_ok=True)
            self._data_path = None

    def write_response(self, response: requests.Response, show_progress: bool) -> None:
        """Write the body of a 200 or 206 response, and then rename the file to `path`."""
        offset = self._offset if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        validator = _get_validator(response.headers)
        if offset == 0 and validator != self._validator:
            self.discard_data()
        if self._data_path is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._data_path = self._path.with_name(f"{uuid4().hex[:8]}.partial")
            self._data_path.with_suffix(".validator").write_text(validator, "latin-1")
            self._data_path.touch()
        length = response.headers.get("Content-Length", "")
        with (
            self._data_path.open("r+b") as file,
            tqdm(
                initial=offset,
                total=offset + int(length) if length.isdecimal() else None,
                unit="B",
                unit_scale=True,
                leave=False,
                disable=not show_progress,
            ) as progress_bar,
        ):
            file.seek(offset)
            for chunk in response.iter_content(CHUNK_BYTES):
                progress_bar.update(file.write(chunk))
            file.truncate()
        rename_path(self._data_path, self._path)


def _get_validator(headers: Mapping[str, str]) -> str:
    """Return the value for If-Range, or "" if the response cannot be resumed."""
    if "Content-Encoding" in headers:  # Offsets would refer to the encoded bytes.
        return ""
    etag = headers.get("ETag", "")
    return etag if etag.startswith('"') else headers.get("Last-Modified", "")  # Not a weak ETag.


def _parse_retry_after(headers: Mapping[str, str]) -> int | None:
    """Return Retry-After in seconds, at least 1, or None if it is absent or malformed."""
    value = headers.get("Retry-After", "")
    with suppress(ValueError):
        return max(1, int(value))
    if retry_time := _parse_http_date(value):
        # The server's clock is preferred, since the local one may be wrong.
        current_time = _parse_http_date(headers.get("Date", "")) or datetime.now(UTC)
        return max(1, ceil((retry_time - current_time).total_seconds()))
    return None


def _parse_http_date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except ValueError, OverflowError:
        return None
    return date.replace(tzinfo=date.tzinfo or UTC)
