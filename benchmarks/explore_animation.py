"""Record docs/images/explore.webp: `scenewords explore` on synthetic images.

Usage: python benchmarks/explore_animation.py. Needs Playwright and chromium.
"""

from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from explore_page import launch_browser, open_section, run_command
from PIL import Image, ImageDraw

OUTPUT_PATH = Path(__file__).parents[1] / "docs/images/explore.webp"
VIEWPORT = {"width": 1000, "height": 865}
POINTER = np.array([(0, 0), (0, 25), (6, 20), (11, 30), (16, 28), (11, 18), (19, 18)])
MOVE_FRAME_COUNT = 8
MOVE_FRAME_MS = 50
# By section: its first explorer, and the points to click in that figure.
CLICKS = {
    "Words": ("descriptor", [(105, 130), (230, 170)]),
    "Histogram": ("histogram", [(105, 130), (230, 170)]),
    "Classifiers": ("scores", []),
    "Confusion": ("confusion", [(200, 85)]),
    "Look": ("decision", [(130, 130)]),
}


class Recorder:
    """Takes a screenshot after each click. A screenshot has no pointer, so one is drawn."""

    def __init__(self, page):
        self.page = page
        self.frames = []
        self.durations = []
        self.position = np.array([700.0, 300.0])
        self.capture_screen(700)

    def capture_screen(self, milliseconds):
        self.screen = Image.open(BytesIO(self.page.screenshot())).convert("RGB")
        self.add_frame(self.position, milliseconds)

    def add_frame(self, position, milliseconds, is_pressed=False):
        frame = self.screen.copy()
        canvas = ImageDraw.Draw(frame)
        if is_pressed:
            canvas.circle(tuple(position), 16, outline="#e69f00", width=4)
        canvas.polygon((POINTER + position).ravel().tolist(), "black", "white", width=2)
        self.frames.append(frame)
        self.durations.append(milliseconds)

    def record_click(self, locator, offset=None, milliseconds=1100):
        """Click at `offset` from the top left corner of `locator`, or else at its centre."""
        box = locator.bounding_box()
        target = np.add((box["x"], box["y"]), offset or (box["width"] / 2, box["height"] / 2))
        for position in np.linspace(self.position, target, MOVE_FRAME_COUNT):
            self.add_frame(position, MOVE_FRAME_MS)
        self.add_frame(target, 150, is_pressed=True)
        self.position = target
        self.page.mouse.click(*target)
        self.page.wait_for_timeout(1000)
        self.capture_screen(milliseconds)


def record_page(page):
    for section in [*CLICKS, "Words"]:  # Compute them first.
        open_section(page, section)
    recorder = Recorder(page)
    recorder.record_click(page.get_by_role("button", name="street"))
    for section, (explorer, points) in CLICKS.items():
        if section != "Words":
            tab = page.locator(".tabs").get_by_role("button", name=section)
            recorder.record_click(tab, milliseconds=900 if points else 1800)
        for point in points:
            recorder.record_click(page.locator(f".explorer-{explorer} img"), point)
    return recorder


def main():
    with (
        TemporaryDirectory() as directory,  # Outside a workspace, the solutions run.
        launch_browser() as browser,
        run_command(["--data", "sample"], cwd=directory) as url,
    ):
        page = browser.new_page(viewport=VIEWPORT)
        page.goto(url)
        recorder = record_page(page)
    first, *others = recorder.frames
    first.save(
        OUTPUT_PATH,
        save_all=True,
        append_images=others,
        duration=recorder.durations,
        quality=80,
        minimize_size=True,
    )
    print(f"{OUTPUT_PATH}: {OUTPUT_PATH.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
