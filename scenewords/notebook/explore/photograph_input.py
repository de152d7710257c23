"""The control through which a user chooses or drops a photograph."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import traitlets
from anywidget import AnyWidget

from scenewords.notebook.explore.messages import describe_error
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.images.listing import IMAGE_SUFFIXES
from scenewords.vision.images.source import ImageSource

DIRECTORY = Path(__file__).parent
MAX_UPLOAD_BYTES = 200 * 10**6
CHUNK_BYTES = 10**6  # Tornado closes a WebSocket that receives a message of over 10 MiB.


class PhotographInput(AnyWidget):
    """A button and a drop zone for one image file of up to 200 MB.

    Put it among the children of any box. The kernel requests the file in chunks, so no server
    needs a setting, and a new upload cancels an unfinished one.

    Parameters
    ----------
    on_image : callable
        Receives the file as an `ImageSource`, with its name. It is known to decode.
    on_error : callable, optional
        Receives the message for a file that is too large, damaged or not an image, and for an
        exception in `on_image`. It must show the message, and should remove the previous image's
        results, as `Explorer.show_error` does. By default, this control shows the message.

    Notes
    -----
    Tests upload with `tests.support.uploads.upload_file`, or `tests.support.browser`.
    """

    _esm = (DIRECTORY / "photograph_input.js").read_text(encoding="utf-8")
    _css = (DIRECTORY / "widgets.css").read_text(encoding="utf-8")

    accept = traitlets.Unicode(",".join(["image/*", *sorted(IMAGE_SUFFIXES)])).tag(sync=True)
    max_bytes = traitlets.Int(MAX_UPLOAD_BYTES).tag(sync=True)
    status = traitlets.Unicode().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)

    def __init__(
        self,
        on_image: Callable[[ImageSource], None],
        on_error: Callable[[str], None] | None = None,
    ) -> None:
        super().__init__()
        self._on_image = on_image
        self._on_error = on_error
        self._upload_id = None
        self._contents = bytearray()
        self.on_msg(self._on_message)

    def _on_message(
        self, _widget: object, message: Mapping[str, Any], buffers: Sequence[bytes]
    ) -> None:
        """Handle a `message` of type "start", "chunk" or "error", with the file's name and size."""
        try:
            if message["type"] == "start":
                self._start_upload(message)
            if message["id"] != self._upload_id:
                return
            if message["type"] == "error":
                raise ScenewordsError(f"Cannot read {message['name']}: {message['cause']}.")
            self._contents += b"".join(buffers)
            if len(self._contents) < message["size"]:
                self._request_chunk(message["name"], message["size"])
            else:
                self._finish_upload(message["name"])
        except (Exception, KeyboardInterrupt) as error:
            self._reset_upload()
            if self._on_error:
                self._on_error(describe_error(error))
            else:
                self.error = describe_error(error)

    def _start_upload(self, message: Mapping[str, Any]) -> None:
        self._reset_upload()
        self._upload_id = message["id"]
        if message["file_count"] != 1:
            raise ScenewordsError(f"Drop one image file at a time, not {message['file_count']}.")
        if message["size"] > self.max_bytes:
            raise ScenewordsError(
                f"Cannot read {message['name']}: its {message['size'] / 10**6:,.1f} MB exceed the "
                f"limit of {self.max_bytes / 10**6:g} MB. Save a smaller copy."
            )

    def _request_chunk(self, name: str, size: int) -> None:
        start = len(self._contents)
        self.status = f"Reading {name}: {start / size:.0%}"
        self.send({"id": self._upload_id, "start": start, "end": start + CHUNK_BYTES})

    def _finish_upload(self, name: str) -> None:
        self.status = f"Processing {name}..."
        source = ImageSource(name, bytes(self._contents))
        source.read()  # Raises if the file does not decode.
        self._on_image(source)
        self._reset_upload()

    def _reset_upload(self) -> None:
        self._upload_id = None
        self._contents = bytearray()
        self.status = ""
        self.error = ""
