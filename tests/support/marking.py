"""Start `scenewords mark`, and operate its page in a browser as a marker does."""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from shutil import which
from types import SimpleNamespace

lazy from playwright.sync_api import expect, sync_playwright

from scenewords.teaching.grades.manual_scores import ManualScoreBook
from scenewords.teaching.grades.records import Record, RecordStore
from tests.support.paths import ROOT

CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAPTOP_VIEWPORT = {"width": 1366, "height": 768}
URL_PREFIX = "Marking page: "
TIMEOUT_MS = 30_000


def write_answer_records(output_directory, assignment, answers_by_student, figures=()):
    """Write what `mark` needs without grading code. Each student has a text by question number."""
    records = RecordStore(output_directory)
    for student, texts in answers_by_student.items():
        record = Record(student, stem=student)
        for number, text in texts.items():
            record.answers[number] = {"text": text, "data": "sample", "figures": list(figures)}
        record.scored_hashes = record.hash_scorable_work()
        records.save(record)
    ManualScoreBook(output_directory, assignment, list(answers_by_student)).expire_scores(records)


@contextmanager
def start_marking_server(output_directory, marker, *options):
    """Yield the `url` and `process` of a server that runs outside any workspace."""
    directory = Path(output_directory).resolve()
    command = [sys.executable, "-m", "scenewords", "mark", ".", "--marker", marker, "--no-browser"]
    with subprocess.Popen(
        [*command, *options],
        cwd=directory,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"},
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as process:
        try:
            line = next((line for line in process.stdout if line.startswith(URL_PREFIX)), None)
            assert line, f"`scenewords mark` exited with status {process.wait()}."
            yield SimpleNamespace(url=line.removeprefix(URL_PREFIX).strip(), process=process)
        finally:
            process.kill()


@contextmanager
def launch_browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=which("chromium"), args=CHROMIUM_ARGUMENTS
        )
        yield browser
        browser.close()


@contextmanager
def open_marking_page(browser, output_directory, marker, *options, color_scheme="light"):
    """Yield a `MarkingPage` with its own server. Fail if the page's script raises."""
    with (
        start_marking_server(output_directory, marker, *options) as server,
        browser.new_context(viewport=LAPTOP_VIEWPORT, color_scheme=color_scheme) as context,
    ):
        marking_page = MarkingPage(context.new_page(), server)
        yield marking_page
        assert not marking_page.script_errors


class MarkingPage:
    """Each method returns once the page has saved and shown its effect."""

    def __init__(self, page, server):
        self.page = page
        self.server = server
        self.script_errors = []
        self.requested_urls = []
        page.on("pageerror", lambda error: self.script_errors.append(error))
        page.on("request", lambda request: self.requested_urls.append(request.url))
        page.goto(server.url)
        self.wait_until_idle()

    def wait_until_idle(self):
        self.page.wait_for_selector("body[aria-busy=false]", timeout=TIMEOUT_MS)

    def wait_for_text(self, selector, text):
        expect(self.page.locator(selector)).to_contain_text(text, timeout=TIMEOUT_MS)

    def get_text(self, selector):
        return self.page.inner_text(selector).strip()

    def press_keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.wait_until_idle()

    def click_button(self, text):
        self.page.get_by_role("button", name=text).click()
        self.wait_until_idle()

    def open_question(self, number):
        self.page.click(f"nav button[name='{number}']")
        self.wait_until_idle()

    def find_answer(self, text):
        """Show the answer to the open question that contains `text`."""
        answer_count = int(self.get_text("nav [aria-current=true] span").split("/")[1])
        for _ in range(answer_count + 1):
            if self.page.is_visible("#answer") and text in self.get_text("#answer"):
                return
            self.press_keys("ArrowRight")
        raise AssertionError(f"No answer contains {text!r}.")

    def mark_remaining_answers(self, choose_key):
        """Press `choose_key(text)` on each unmarked answer to the open question."""
        while self.page.is_visible("#answer") and self.get_text("#answer-status") == "Unmarked":
            answer_id = self.page.get_attribute("#answer", "data-id")
            self.press_keys(choose_key(self.get_text("#answer")))
            assert self.page.get_attribute("#answer", "data-id") != answer_id

    def write_comment(self, text):
        self.page.keyboard.press("c")
        self.page.keyboard.insert_text(text)
        self.press_keys("Enter")

    def add_item(self, text, points):
        self.page.keyboard.press("a")
        self._fill_item(-1, text, points)

    def edit_item(self, index, text=None, points=None):
        """`index` is the item's position in the rubric, from 0."""
        self.page.keyboard.press("e")
        self._fill_item(index, text, points)

    def save_screenshot(self, name):
        """Save NAME.png if SCREENSHOTS names a directory."""
        if directory := os.getenv("SCREENSHOTS"):
            self.page.screenshot(path=Path(directory, f"{name}.png"))

    def _fill_item(self, index, text, points):
        if text is not None:
            self.page.locator("#rubric-rows input:not([type])").nth(index).fill(text)
        if points is not None:
            self.page.locator("#rubric-rows input[type=number]").nth(index).fill(str(points))
        self.press_keys("Enter")
