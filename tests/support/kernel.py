"""A real Jupyter kernel, with its standard input and its debugger protocol."""

import re
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

from jupyter_client.manager import start_new_kernel

TIMEOUT_SECONDS = 60
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


class Kernel:
    def __init__(self, client):
        self.client = client
        self._sequence_numbers = count(1)

    def run_cell(self, code, *commands):
        """Run `code`, and answer its prompts with `commands`. Return its output, uncoloured."""
        remaining_commands = iter(commands)
        texts = []
        images = []

        def record_output(message):
            content = message["content"]
            data = content.get("data", {})
            texts.extend([content.get("text", ""), data.get("text/plain", "")])
            texts.extend(f"{entry}\n" for entry in content.get("traceback", []))
            if "image/png" in data:
                images.append(data["image/png"])

        reply = self.client.execute_interactive(
            code,
            allow_stdin=True,
            stop_on_error=False,
            timeout=TIMEOUT_SECONDS,
            output_hook=record_output,
            stdin_hook=lambda message: self.client.input(next(remaining_commands)),
        )["content"]
        assert not list(remaining_commands), "".join(texts)
        texts.extend(page["data"]["text/plain"] for page in reply.get("payload", []))
        text = COLOUR_CODE.sub("", "".join(texts))
        return SimpleNamespace(text=text, images=images, status=reply["status"])

    def send_debug_request(self, command, **arguments):
        """Send a request of the Debug Adapter Protocol, as JupyterLab does. Return its body."""
        request = {
            "type": "request",
            "seq": next(self._sequence_numbers),
            "command": command,
            "arguments": arguments,
        }
        self.client.control_channel.send(self.client.session.msg("debug_request", request))
        reply = self.client.get_control_msg(timeout=TIMEOUT_SECONDS)["content"]
        assert reply["success"], reply
        return reply.get("body")

    def wait_for_debug_event(self, name):
        while True:
            content = self.client.get_iopub_msg(timeout=TIMEOUT_SECONDS)["content"]
            if content.get("event") == name:
                return content["body"]


@contextmanager
def start_kernel(directory):
    manager, client = start_new_kernel(cwd=str(directory))
    try:
        yield Kernel(client)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
