"""Time `scenewords explore` in Chromium: the first picture, and the answer to a click.

Usage: python benchmarks/explore_page.py [OPTIONS of the command]. Needs Playwright and chromium.
The first run fills the cache, and is not counted. The browser is already running, with no cache.
"""

import subprocess
import sys
from contextlib import contextmanager
from shutil import which
from statistics import median
from time import time

import psutil
from playwright.sync_api import sync_playwright

START_COUNT = 5
CLICK_COUNT = 15
CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# By section: an explorer, and the left, top, right and bottom of the clicks in its figure.
CLICKED_EXPLORERS = {
    "Words": {"descriptor": (50, 60, 290, 210), "vocabulary": (30, 50, 580, 310)},
    "Histogram": {"histogram": (50, 60, 290, 210)},
    "Confusion": {"confusion": (150, 60, 400, 320)},
    "Look": {"decision": (80, 60, 310, 210)},
    "Infrared": {"patch": (30, 50, 210, 160)},
}
# Resolves, with the time since the epoch in seconds, in the frame that paints a new image.
WAIT_FOR_IMAGE = """selector => new Promise(resolve => {
    const previousUrl = document.querySelector(selector)?.src;
    function poll() {
        const image = document.querySelector(selector);
        if (image?.naturalWidth && image.complete && image.src != previousUrl) {
            resolve((performance.timeOrigin + performance.now()) / 1000);
        } else {
            requestAnimationFrame(poll);
        }
    }
    poll();
})"""
START_CLICK_TIMER = f"""selector => {{
    let clickTime;
    const record = event => clickTime = (performance.timeOrigin + event.timeStamp) / 1000;
    addEventListener("click", record, {{capture: true, once: true}});
    window.latency = ({WAIT_FOR_IMAGE})(selector).then(time => time - clickTime);
}}"""


@contextmanager
def launch_browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=which("chromium"), args=CHROMIUM_ARGUMENTS)


@contextmanager
def run_command(options, **process_options):
    """Run `scenewords explore`, and yield its URL."""
    command = [sys.executable, "-m", "scenewords", "explore", "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **process_options) as server:
        try:
            yield next(line for line in server.stdout if "http://" in line).split()[-1]
        finally:
            server.terminate()


def open_section(page, name):
    page.locator(".tabs").get_by_role("button", name=name).click()
    page.wait_for_timeout(1000)
    page.locator(".busy:visible").first.wait_for(state="hidden", timeout=600_000)
    page.wait_for_timeout(500)


def time_start(browser, options):
    page = browser.new_page()
    start_time = time()
    with run_command(options) as url:
        page.goto(url, wait_until="commit")
        seconds = page.evaluate(WAIT_FOR_IMAGE, ".explorer img") - start_time
        page.close()
    return seconds


def time_click(page, explorer_name, locator, **click_options):
    """Return the seconds from a click on `locator` to the explorer's next image."""
    page.evaluate(START_CLICK_TIMER, f".explorer-{explorer_name} img")
    locator.click(**click_options)
    seconds = page.evaluate("window.latency")
    page.wait_for_timeout(300)
    return seconds


def time_clicks(browser, options):
    page = browser.new_page(viewport={"width": 1100, "height": 1000})
    with run_command(options) as url:
        page.goto(url)
        for section, explorers in CLICKED_EXPLORERS.items():
            open_section(page, section)
            for name, (left, top, right, bottom) in explorers.items():
                image = page.locator(f".explorer-{name} img")
                times = []
                for index in range(1, CLICK_COUNT + 1):  # Successive points are far apart.
                    x = left + (right - left) * (0.618 * index % 1)
                    y = top + (bottom - top) * (0.414 * index % 1)
                    times.append(time_click(page, name, image, position={"x": x, "y": y}))
                print_times(f"click in {name}", times)
        open_section(page, "Classifiers")
        thumbnails = page.locator(".thumbnails button").all()[1:]
        print_times("click a thumbnail", [time_click(page, "scores", item) for item in thumbnails])


def print_times(label, times):
    print(f"{label:24} median {1000 * median(times):5.0f} ms, max {1000 * max(times):5.0f} ms")


def main(options):
    print(f"Load average: {psutil.getloadavg()[0]:.1f}, on {psutil.cpu_count()} cores")
    with launch_browser() as browser:
        times = [time_start(browser, options) for _ in range(START_COUNT + 1)]
        print_times("first picture", times[1:])
        time_clicks(browser, options)


if __name__ == "__main__":
    main(sys.argv[1:])
