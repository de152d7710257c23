"""Upload a file to a `PhotographInput` as its JavaScript does, without a browser."""

from unittest.mock import patch


def upload_file(photograph_input, name, contents, size=None):
    """Serve the chunks that the widget requests, and return their sizes.

    `size` is the declared size in bytes, if that is not the length of `contents`.
    """
    header = {"id": 1, "name": name, "size": len(contents) if size is None else size}
    requests = []
    chunk_sizes = []
    with patch.object(photograph_input, "send", requests.append):
        photograph_input._handle_custom_msg(header | {"type": "start", "file_count": 1}, [])
        while requests:
            request = requests.pop()
            chunk = contents[request["start"] : request["end"]]
            chunk_sizes.append(len(chunk))
            photograph_input._handle_custom_msg(header | {"type": "chunk"}, [memoryview(chunk)])
    return chunk_sizes
