"""Operate every explorer in JupyterLab. If SCREENSHOTS names a directory, save screenshots."""

import re
from pathlib import Path

import nbformat
import pytest
lazy from playwright.sync_api import expect

from scenewords.vision.datasets.synthetic import render_scene
from tests.support.browser import (
    REDRAW_TIMEOUT_MS,
    change_control,
    choose_file,
    click_figure,
    close_notebook,
    drop_file,
    expect_redraw,
    open_notebook,
    open_page,
    run_all_cells,
    save_screenshot,
    serve_lab,
    write_large_image,
)

pytestmark = [pytest.mark.slow, pytest.mark.browser]

EXPLORERS = {
    "01_vocabulary": ["descriptor", "kmeans"],
    "02_histograms": ["word"],
    "03_one_vs_all": ["margin"],
    "04_confusion": ["confusion", "decision"],
    "05_visualise_and_tune": ["playground"],
    "06_grey_patches": ["patch"],
    "07_floating_search": ["search", "clip", "tradeoff"],
    "08_soft_assignment": ["weights"],
    "09_gaussian_scenes": ["kept", "threshold"],
    "10_beyond_histograms": ["spoilt"],
    "11_your_own_scenes": ["why"],
    "13_diagnosis": ["case_confusion", "case_words", "case_rows", "case_weights"],
}
DINO_EXPLORERS = {"12_learned_descriptors": ["word_maps", "similar_patches", "learning_curves"]}
DEFAULT_PER_CLASS = 10
PER_CLASS = {
    "05_visualise_and_tune": 30,  # The playground's `per_class` slider needs several values.
    "10_beyond_histograms": 2,
    "11_your_own_scenes": None,
    "12_learned_descriptors": 2,
    "13_diagnosis": None,
}
# A point of each selectable figure, in its own pixels, that has a target to its left.
CLICK_POSITIONS = {
    "descriptor": (250, 100),
    "word": (600, 400),
    "confusion": (380, 80),
    "decision": (280, 100),
    "patch": (180, 80),
    "search": (500, 60),
    "clip": (700, 80),
    "weights": (230, 100),
    "threshold": (850, 50),
    "word_maps": (500, 100),
    "similar_patches": (190, 100),
    "case_confusion": (500, 100),
    "case_words": (600, 150),
    "case_rows": (600, 250),
    "case_weights": (500, 150),
}
# One explorer that shows which cell of a grid is selected, and one that trains until it is stopped.
WIDGET_CELLS = [
    """
import time
import numpy as np
from scenewords.notebook.display.progress import ProgressBar
from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.notebook.draw.targets import Targets, create_cell_points
from scenewords.notebook.explore.controls import Explorer, create_dropdown

drawn_cells = []

def draw_grid(cell=0):
    drawn_cells.append(cell)
    time.sleep(0.3)
    figure = CaptionedFigure(1, f"Redraw {len(drawn_cells)}", f"Cell {cell}")
    axes = figure.add_image((0, 0, 9, 0.9), 255 * np.eye(200)[cell].reshape(2, 100), aspect="auto")
    figure.targets.append(Targets(axes, create_cell_points(2, 100), cell, lambda i: {"cell": i}))
    return figure

Explorer("grid", draw_grid, {})
""",
    """
def train_model(step_count):
    with ProgressBar(step_count, "fitting") as bar:
        for _ in range(step_count):
            time.sleep(0.1)
            bar.update()
    return CaptionedFigure(1, "", f"{step_count} steps")

Explorer("train", train_model, {"step_count": create_dropdown("steps", [0, 25, 1000])}, "Train")
""",
]


def is_cell_required(cell):
    """Return whether `cell` binds a name, or shows an explorer or a report."""
    pattern = r"^\s*(def |from |import |[\w, ()]+ = )|explore\.|report"
    return cell.cell_type == "code" and bool(re.search(pattern, cell.source, re.MULTILINE))


def reduce_notebook(lesson, last_explorer):
    """Rewrite a notebook with only the cells that its explorers need, on a subset of the data."""
    path = Path("notebooks", f"{lesson}.ipynb")
    notebook = nbformat.read(path, as_version=4)
    last_index = next(
        index
        for index, cell in enumerate(notebook.cells)
        if f"explore.{last_explorer}(" in cell.source
    )
    notebook.cells = [cell for cell in notebook.cells[: last_index + 1] if is_cell_required(cell)]
    constructor = f'Lesson("{lesson}"'
    per_class = PER_CLASS.get(lesson, DEFAULT_PER_CLASS)
    for cell in notebook.cells:
        cell.source = cell.source.replace(constructor, f"{constructor}, per_class={per_class}")
        # Lesson 11's slowest recipe exercises no more of its explorer than a fast one.
        cell.source = cell.source.replace('"fisher"', '"classic"')
    nbformat.write(notebook, path)
    return path.as_posix()


@pytest.fixture
def page(install_solutions, tmp_path):
    """A browser page at the URL that `scenewords lab` serves."""
    install_solutions()
    with serve_lab(tmp_path) as url, open_page() as page:
        page.goto(url)
        heading = page.get_by_role("heading", name=re.compile("^0. Start"))
        expect(heading).to_be_visible(timeout=90_000)
        yield page


def assert_each_control_redraws(page, explorer, name):
    image = explorer.locator("img")
    train_button = explorer.get_by_role("button", name="Train")
    controls = explorer.locator("select, .noUi-target").all()
    assert len(controls) + (name in CLICK_POSITIONS) >= 2
    for control in controls:
        if control.get_attribute("disabled") is not None:  # The cell's images fit on one page.
            assert name == "confusion"
            continue
        previous_screenshot = image.screenshot()
        with expect_redraw(explorer):
            change_control(page, control)
            if train_button.count():
                train_button.click()
        assert image.screenshot() != previous_screenshot, name


def assert_click_and_key_select(page, explorer, name):
    image = explorer.locator("img")
    alt_texts = [image.get_attribute("alt")]
    with expect_redraw(explorer):
        click_figure(explorer, *CLICK_POSITIONS[name])
    alt_texts.append(image.get_attribute("alt"))
    with expect_redraw(explorer):
        page.keyboard.press("ArrowLeft")
    expect(explorer.get_by_role("application")).to_be_focused()
    assert alt_texts[0] != alt_texts[1] != image.get_attribute("alt"), name


def assert_arrow_key_redraws(explorer):
    with expect_redraw(explorer):
        explorer.get_by_role("slider").first.press("ArrowRight")


def assert_uploads_redraw_or_explain(explorer):
    selected_option = explorer.locator("option:checked")
    write_large_image("large.png", render_scene("street", 99))
    assert Path("large.png").stat().st_size > 12 * 10**6
    with expect_redraw(explorer):
        choose_file(explorer, "large.png")
    expect(selected_option).to_have_text("large.png")

    Path("damaged.png").write_bytes(Path("large.png").read_bytes()[:1000])
    with Path("huge.png").open("wb") as file:
        file.truncate(201 * 10**6)
    for name, cause in [("damaged.png", "damaged"), ("huge.png", "limit of 200 MB")]:
        choose_file(explorer, name)
        expect(explorer).to_contain_text(re.compile(f"Cannot read {name}: .*{cause}"))
        expect(explorer.locator("img")).to_be_hidden()
    save_screenshot(explorer, "why-error")

    render_scene("coast", 99).save("dropped.png")
    with expect_redraw(explorer):
        drop_file(explorer, "dropped.png")
    expect(selected_option).to_have_text("dropped.png")
    expect(explorer).not_to_contain_text("Cannot read")


def assert_playback_redraws(explorer):
    play_button = explorer.locator(".widget-play button").first
    with expect_redraw(explorer):
        play_button.click()
    play_button.click()  # Pauses.


def assert_report_link_scrolls(page):
    page.get_by_title("Report", exact=True).scroll_into_view_if_needed()
    report = page.frame_locator("iframe[title=Report]")
    report.get_by_role("link", name="Words").click()
    expect(report.locator("#words")).to_be_in_viewport()


def assert_no_tracebacks(page):
    assert not page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()


def operate_explorers(page, explorers):
    for lesson, names in explorers.items():
        run_all_cells(page, reduce_notebook(lesson, names[-1]))
        for name in names:
            explorer = page.locator(f".explorer-{name}")
            explorer.scroll_into_view_if_needed()
            expect(explorer.locator("img")).to_be_visible(timeout=REDRAW_TIMEOUT_MS)
            if name in CLICK_POSITIONS:
                assert_click_and_key_select(page, explorer, name)
            else:
                expect(explorer.get_by_role("application")).to_have_count(0)
            assert_each_control_redraws(page, explorer, name)
            if name == "kmeans":  # Its lesson tells the reader to use the arrow keys.
                assert_arrow_key_redraws(explorer)
            elif name == "why":
                assert_uploads_redraw_or_explain(explorer)
            elif name == "clip":
                assert_playback_redraws(explorer)
            save_screenshot(explorer, name)
        assert_no_tracebacks(page)
        if "playground" in names:
            assert_report_link_scrolls(page)
        close_notebook(page)


def test_every_explorer_responds_to_its_controls(page):
    operate_explorers(page, EXPLORERS)


@pytest.mark.real_data("dinov2")
def test_dino_explorers_respond_to_their_controls(page):
    operate_explorers(page, DINO_EXPLORERS)


def assert_events_are_mapped_and_coalesced(page, explorer):
    image = explorer.locator("img")
    page.set_viewport_size({"width": 800, "height": 1000})
    page.wait_for_function("image => image.width < 600", arg=image.element_handle())
    click_figure(explorer, 9 * 30.5, 20)
    expect(image).to_have_attribute("alt", "Cell 30. Redraw 2")
    expect(explorer.get_by_role("application")).to_have_css("outline-style", "solid")
    page.set_viewport_size({"width": 1400, "height": 1000})

    # All of these occur before the browser can handle the kernel's reply to the first.
    image.evaluate(
        """image => {
            for (let count = 0; count < 40; count++) {
                const options = {key: "ArrowRight", bubbles: true};
                image.dispatchEvent(new KeyboardEvent("keydown", options));
            }
        }"""
    )
    expect(image).to_have_attribute("alt", "Cell 70. Redraw 4")
    page.keyboard.press("ArrowDown")
    expect(image).to_have_attribute("alt", "Cell 170. Redraw 5")
    page.keyboard.press("Shift+ArrowLeft")
    expect(image).to_have_attribute("alt", "Cell 165. Redraw 6")


def assert_training_shows_progress_and_stops(page, explorer):
    button = explorer.get_by_role("button", name="Train")
    explorer.locator("select").select_option("1000")
    button.click()
    expect(explorer).to_contain_text(re.compile(r"fitting: .* [3-9]\d of 1,000"), timeout=20_000)
    expect(explorer).not_to_contain_text("per_class")
    page.evaluate("jupyterapp.commands.execute('notebook:interrupt-kernel')")
    expect(explorer).to_contain_text("Stopped.")
    expect(explorer).not_to_contain_text(re.compile("Training|fitting"))

    explorer.locator("select").select_option("25")
    with expect_redraw(explorer):
        button.click()
    expect(explorer).not_to_contain_text(re.compile("Training|fitting|Stopped"))
    assert_no_tracebacks(page)


def test_explorer_coalesces_events_stops_and_outlives_its_kernel(page):
    path = "notebooks/widgets.ipynb"
    notebook = nbformat.read("notebooks/01_vocabulary.ipynb", as_version=4)
    notebook.cells = [nbformat.v4.new_code_cell(source.strip()) for source in WIDGET_CELLS]
    nbformat.write(notebook, path)
    page.evaluate(
        "jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})"
    )
    run_all_cells(page, path)
    assert_events_are_mapped_and_coalesced(page, page.locator(".explorer-grid"))
    assert_training_shows_progress_and_stops(page, page.locator(".explorer-train"))
    snapshot = page.locator(".explorer-snapshot img").first
    expect(snapshot).to_be_hidden()
    expect(page.locator(".explorer-snapshot img").last).to_have_attribute("alt", "25 steps. ")
    save_screenshot(page, "live")

    close_notebook(page)
    assert "widgets" not in nbformat.read(path, as_version=4).metadata
    open_notebook(page, path)
    expect(snapshot).to_be_visible()
    expect(snapshot).to_have_attribute("alt", "Cell 165. Redraw 6")
    error = page.get_by_text("model not found").first
    error.wait_for(state="attached")
    expect(error).to_be_hidden()
    save_screenshot(page, "reopened")

    # A notebook from another computer is untrusted, because its signature is unknown.
    notebook = nbformat.read(path, as_version=4)
    notebook.cells[0].source += "\n"
    close_notebook(page)
    nbformat.write(notebook, path)
    open_notebook(page, path)
    expect(snapshot).to_be_visible()
    assert snapshot.evaluate("image => image.naturalWidth") == 900
    save_screenshot(page, "untrusted")
