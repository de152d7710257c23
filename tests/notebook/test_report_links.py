"""The links of generated pages work from disk, in a lesson's frame and in JupyterLab's viewer."""

from pathlib import Path
from shutil import copytree

import pytest
lazy from playwright.sync_api import expect

from scenewords import run, save_run
from scenewords.notebook.display.report_frame import save_and_embed_report
from tests.support.browser import open_page, save_screenshot, serve_lab
from tests.support.reports import replace_predictions
from tests.support.teaching import build_answered_work, write_submissions

pytestmark = [pytest.mark.slow, pytest.mark.browser]

TIMEOUT_MS = 30_000


@pytest.fixture
def result(dataset_directory):
    confusion = [[1, 9, 2], [0, 12, 0], [4, 1, 7]]
    return replace_predictions(run("tiny", dataset_directory, folds=2), confusion)


def assert_report_is_navigable(report):
    cell = report.locator(":popover-open")
    error_button = report.get_by_role("button", name="coast → forest")
    error_button.click()
    expect(cell.get_by_role("heading")).to_have_text("coast → forest 9 of 12")
    expect(cell.get_by_role("img").first).to_be_in_viewport()
    cell.get_by_role("button", name="Back").click()
    expect(cell).to_have_count(0)
    expect(error_button).to_be_in_viewport()

    matrix_button = report.locator(".matrix").get_by_role("button", name="33")
    matrix_button.press("Enter")
    expect(cell.get_by_role("heading")).to_have_text("street → coast 4 of 12")
    matrix_button.press("Escape")
    expect(cell).to_have_count(0)
    expect(matrix_button).to_be_focused()

    assert_link_scrolls(report, "Time and settings", "#time")
    assert_link_scrolls(report, "street", "#class-2 h3")


def assert_link_scrolls(frame, name, selector):
    link = frame.get_by_role("link", name=name)
    link.scroll_into_view_if_needed()
    expect(frame.locator(selector)).not_to_be_in_viewport()
    link.click()
    expect(frame.locator(selector)).to_be_in_viewport()


def open_in_viewer(page, path, is_trusted):
    """Replace JupyterLab's open documents with the page at `path`, and return its frame."""
    page.evaluate(
        """async ([path, isTrusted]) => {
            await jupyterapp.restored;
            await jupyterapp.commands.execute("application:close-all");
            const viewer = await jupyterapp.commands.execute("docmanager:open", {path});
            viewer.trusted = isTrusted;
        }""",
        [path, is_trusted],
    )
    return page.frame_locator(".jp-HTMLViewer iframe")


def test_report_is_navigable_on_a_phone_and_in_a_frame(result, tmp_path):
    frame_path = tmp_path / "lesson.html"
    frame_path.write_text(save_and_embed_report(result, tmp_path / "starter", "11").data, "utf-8")
    [report_path] = tmp_path.glob("runs/*/report.html")
    with open_page(viewport={"width": 360, "height": 640}) as page:
        page.set_default_timeout(TIMEOUT_MS)
        page.goto(report_path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert_report_is_navigable(page)
        page.goto(frame_path.as_uri())
        assert_report_is_navigable(page.frame_locator("iframe"))


def test_links_work_in_jupyterlab(result, run_grade_mocked, request, tmp_path):
    write_submissions(ann=build_answered_work("An answer."))
    run_grade_mocked()
    grades_directory = Path("out").absolute()
    workspace = request.getfixturevalue("workspace")  # It changes the current directory.
    copytree(grades_directory, workspace / "grades")
    save_run(result, workspace / "run")

    viewport = {"width": 1000, "height": 500}
    with serve_lab(tmp_path) as url, open_page(viewport=viewport) as page:
        page.set_default_timeout(TIMEOUT_MS)
        page.goto(url.replace("/?", "/lab?"))  # Not the first lesson, which would start a kernel.
        page.wait_for_function("window.jupyterapp")
        for is_trusted in (False, True):
            assert_report_is_navigable(open_in_viewer(page, "run/report.html", is_trusted))
            save_screenshot(page, f"report-trusted-{is_trusted}")
            class_report = open_in_viewer(page, "grades/report.html", is_trusted)
            assert_link_scrolls(class_report, "Median", "#scores")
            if not is_trusted:
                expect(class_report.locator("noscript p")).to_be_visible()

        with page.expect_popup() as popup:
            class_report.get_by_role("link", name="ann", exact=True).first.click()
        expect(popup.value.get_by_role("heading", level=1)).to_have_text("ann")
