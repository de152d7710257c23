"""Time clicks on the explorers in JupyterLab, from the click to the paint of the new image.

Usage: python -m benchmarks.clicks. Needs Playwright, chromium, the real data sets, the weights of
DINOv2, and Linux or macOS.
"""

import json
import os
from contextlib import chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
import numpy as np

from scenewords.course.workspace import initialize_workspace
from tests.support.browser import open_page, run_all_cells, save_screenshot, serve_lab

CLICK_COUNT = 20
PAUSE_MS = 150  # Between a redraw and the next click.
SETUP_TIMEOUT_MS = 900_000
NOTEBOOK_CELL = f"""
import json, pathlib, sys
sys.path.insert(0, {str(Path(__file__).resolve().parent)!r})
from IPython.display import clear_output
from lessons import create_clickable_explorers

explorers = create_clickable_explorers()
clear_output()  # JupyterLab shows only a cell's first 50 outputs.
bounds = {{}}
for name, explorer in explorers.items():
    if explorer.image.bounds:
        bounds[name] = explorer.image.bounds[0]
        display(explorer)
pathlib.Path("bounds.json").write_text(json.dumps(bounds));
"""
# Resolves to the milliseconds from the next click to the frame after the new image is decoded.
START_TIMER = """image => {
    image.latency = new Promise(resolve => {
        image.addEventListener("click", click => {
            image.onload = async () => {
                await image.decode();
                requestAnimationFrame(() => resolve(performance.now() - click.timeStamp));
            };
            setTimeout(() => resolve(null), 2000);
        }, {once: true});
    });
}"""


def time_clicks(page, image, bounds, rng):
    """Click random points within `bounds`, and return the milliseconds of each redraw."""
    image.scroll_into_view_if_needed()
    scale = image.evaluate("image => image.width / image.naturalWidth")
    times = []
    while len(times) < CLICK_COUNT:
        x, y = scale * rng.uniform(np.add(bounds[:2], 2), np.subtract(bounds[2:], 2))
        image.evaluate(START_TIMER)
        image.click(position={"x": x, "y": y})
        milliseconds = image.evaluate("image => image.latency")
        if milliseconds is not None:  # A click on the selected target changes nothing.
            times.append(milliseconds)
        page.wait_for_timeout(PAUSE_MS)
    return times


def time_explorers(workspace):
    initialize_workspace(workspace)
    notebook = nbformat.read("notebooks/01_vocabulary.ipynb", as_version=4)
    notebook.cells = [nbformat.v4.new_code_cell(NOTEBOOK_CELL)]
    nbformat.write(notebook, "notebooks/clicks.ipynb")
    rng = np.random.default_rng(0)
    with serve_lab(workspace) as url, open_page() as page:
        page.set_default_timeout(SETUP_TIMEOUT_MS)
        page.goto(url)
        page.locator(".jp-Notebook h1").wait_for()
        run_all_cells(page, "notebooks/clicks.ipynb")
        for name, bounds in json.loads(Path("notebooks/bounds.json").read_text()).items():
            explorer = page.locator(f".explorer-{name}")
            times = time_clicks(page, explorer.locator("img"), bounds, rng)
            save_screenshot(explorer, name)
            print(
                f"{name:16} median {median(times):4.0f} ms, slowest {max(times):4.0f} ms, "
                f"load average {os.getloadavg()[0]:.1f}"
            )


if __name__ == "__main__":
    os.environ["SCENEWORDS_WORK"] = "solutions"
    with TemporaryDirectory() as directory, chdir(directory):
        time_explorers(Path(directory))
