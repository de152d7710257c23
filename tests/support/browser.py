"""Operate explorers in Chromium, under JupyterLab or any other server."""

import os
import secrets
import subprocess
import sys
from base64 import b64encode
from contextlib import contextmanager
from pathlib import Path
from shutil import which

import numpy as np
from PIL import Image
lazy from playwright.sync_api import expect, sync_playwright

from tests.support.servers import find_free_port, wait_until_listening

CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
JUPYTER_ARGUMENTS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--LabApp.expose_app_in_browser=True",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
REDRAW_TIMEOUT_MS = 45_000


@contextmanager
def open_page(**options):
    """Yield a page of a new headless Chromium. `options` are passed to `new_page`."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=which("chromium"), args=CHROMIUM_ARGUMENTS
        )
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 1000}} | options)
        page.set_default_timeout(180_000)
        yield page


@contextmanager
def serve_lab(state_directory):
    """Run `scenewords lab` in the current directory, and yield its URL with the token."""
    port = find_free_port()
    token = secrets.token_hex()
    environment = os.environ | {"JUPYTER_TOKEN": token}
    for name in ("CONFIG", "DATA", "RUNTIME"):
        environment[f"JUPYTER_{name}_DIR"] = str(state_directory / name)
    command = [sys.executable, "-m", "scenewords", "lab", *JUPYTER_ARGUMENTS, f"--port={port}"]
    with subprocess.Popen(command, env=environment) as server:
        try:
            wait_until_listening(server, port)
            yield f"http://127.0.0.1:{port}/?token={token}"
        finally:
            server.terminate()


def open_notebook(page, path):
    """Open the notebook at `path` in JupyterLab, and wait until its kernel is idle."""
    page.evaluate(
        """async path => {
            const panel = await jupyterapp.commands.execute("docmanager:open", {path});
            await panel.context.ready;
            await panel.sessionContext.ready;
            panel.content.notebookConfig = {...panel.content.notebookConfig, windowingMode: "none"};
            jupyterapp.shell.activateById(panel.id);
        }""",
        path,
    )
    page.wait_for_function(
        "path => jupyterapp.shell.currentWidget?.context?.path == path"
        " && jupyterapp.shell.currentWidget.sessionContext.session?.kernel?.status == 'idle'",
        arg=path,
    )


def run_all_cells(page, path):
    open_notebook(page, path)
    assert page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")


def close_notebook(page):
    """Save the current notebook, shut its kernel down, and close it."""
    page.evaluate(
        """async () => {
            const panel = jupyterapp.shell.currentWidget;
            await panel.context.save();
            await panel.sessionContext.shutdown();
            panel.dispose();
        }"""
    )


def change_control(page, control):
    """Advance a dropdown by seven options, or drag a slider by a quarter of its track."""
    if control.evaluate("element => element.tagName") == "SELECT":
        index = control.evaluate("select => (select.selectedIndex + 7) % select.length")
        control.select_option(index=index)
        return
    control.get_by_role("slider").hover()
    track = control.bounding_box()
    handle = control.get_by_role("slider").bounding_box()
    is_in_left_half = handle["x"] < track["x"] + track["width"] / 2
    offset = track["width"] / 4 if is_in_left_half else -track["width"] / 4
    page.mouse.down()
    page.mouse.move(handle["x"] + offset, handle["y"], steps=5)
    page.mouse.up()


@contextmanager
def expect_redraw(explorer):
    """Assert that the block replaces the image of `explorer` with another, and wait for it."""
    image = explorer.locator("img")
    previous_url = image.get_attribute("src")
    yield
    explorer.page.wait_for_function(
        "([image, url]) => image.src && image.src != url && image.complete",
        arg=[image.element_handle(), previous_url],
        timeout=REDRAW_TIMEOUT_MS,
    )
    expect(image).to_be_visible()


def click_figure(explorer, x, y):
    """Click the figure at (x, y), in its own pixels, whatever its displayed size."""
    image = explorer.locator("img")
    scale = image.evaluate("image => image.width / image.naturalWidth")
    image.click(position={"x": x * scale, "y": y * scale})


def choose_file(container, path):
    """Upload `path` through the file dialog of the `PhotographInput` in `container`."""
    with container.page.expect_file_chooser() as chooser:
        container.get_by_role("button", name="Choose a photograph").click()
    chooser.value.set_files(path)


def drop_file(container, path):
    """Drop `path` on the `PhotographInput` in `container`."""
    transfer = container.page.evaluate_handle(
        """([name, contents]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([Uint8Array.fromBase64(contents)], name));
            return transfer;
        }""",
        [Path(path).name, b64encode(Path(path).read_bytes()).decode()],
    )
    container.locator(".photograph-input").dispatch_event("drop", {"dataTransfer": transfer})


def write_large_image(path, image, megabytes=12):
    """Enlarge the Pillow `image`, and save it as an uncompressed PNG of at least `megabytes`."""
    side = int(np.ceil(np.sqrt(megabytes * 10**6 / 3)))
    enlarged = image.convert("RGB").resize((side, side), Image.Resampling.NEAREST)
    enlarged.save(path, "png", compress_level=0)


def save_screenshot(locator, name):
    """Save a screenshot of a page or an element, if SCREENSHOTS names a directory."""
    if directory := os.getenv("SCREENSHOTS"):
        locator.screenshot(path=Path(directory, f"{name}.png"))
