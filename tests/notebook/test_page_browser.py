"""Operate the page of `scenewords explore`. If SCREENSHOTS names a directory, save screenshots."""

import re
import shutil
import signal
from urllib.parse import urljoin, urlsplit

import psutil
import pytest
import requests
lazy from playwright.sync_api import expect

from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.release.contents import build_visible_packs, collect_student_files
from scenewords.vision.datasets.synthetic import render_scene
from tests.support.browser import (
    change_control,
    choose_file,
    click_figure,
    drop_file,
    expect_redraw,
    open_page,
    save_screenshot,
    write_large_image,
)
from tests.support.cohort import write_files
from tests.support.page import serve_explorers, write_scenes
from tests.support.paths import SOLUTIONS

pytestmark = [pytest.mark.slow, pytest.mark.browser]

# By section: each explorer, and a point of its figure that selects something, if it has any.
EXPLORERS = {
    "Words": {"descriptor": (100, 100), "vocabulary": (40, 60), "kmeans": None},
    "Histogram": {"histogram": (100, 100), "word": (40, 380)},
    "Classifiers": {"scores": None, "margin": None},
    "Confusion": {"confusion": (160, 300)},
    "Look": {"decision": (100, 100), "playground": None},
    "Infrared": {"patch": (180, 60), "search": None},
    "Landmarks": {"weights": (60, 90), "kept": None},
}
LEARNED_EXPLORERS = {"word_maps": (60, 100), "similar_patches": (60, 100)}
# The first two need escaping in HTML and in Matplotlib.
SCENES_BY_CLASS = {"R&D $1 $2": "office", "łąka": "field", "woods": "forest"}
TIMEOUT_MS = 90_000


@pytest.fixture
def image_directory(tmp_path):
    return write_scenes(tmp_path / "my photos", SCENES_BY_CLASS, count=8)


def open_section(page, name):
    page.locator(".tabs").get_by_role("button", name=name).click()


def wait_for_explorer(page, name):
    explorer = page.locator(f".explorer-{name}")
    explorer.locator("img").wait_for(timeout=TIMEOUT_MS)
    return explorer


def expect_figure_text(page, name, text):
    image = page.locator(f".explorer-{name} img")
    expect(image).to_have_attribute("alt", re.compile(re.escape(text)), timeout=TIMEOUT_MS)


def operate_explorer(page, name, point):
    """Use the pointer, the keyboard and the first enabled control, where the explorer has them."""
    explorer = wait_for_explorer(page, name)
    if point:
        with expect_redraw(explorer):
            click_figure(explorer, *point)
        with expect_redraw(explorer):
            page.keyboard.press("ArrowRight")
    controls = explorer.locator("select:visible, .slider-container:visible")
    if name == "playground":
        with expect_redraw(explorer):
            change_control(page, controls.first)
            explorer.get_by_role("button", name="Train").click()
    elif name == "margin":  # Its first control could select the other class.
        with expect_redraw(explorer):
            change_control(page, controls.last)
    elif controls.count():
        with expect_redraw(explorer):
            change_control(page, controls.first)
    else:
        with expect_redraw(explorer):
            page.locator('.thumbnails [aria-pressed="false"]').last.click()


def list_files(directory):
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*")}


@pytest.mark.usefixtures("workspace")
def test_page_works_with_no_exercise_solved(image_directory, tmp_path):
    write_large_image(tmp_path / "large.png", render_scene("forest", 100))
    render_scene("field", 100).save(tmp_path / "field.png")
    (tmp_path / "damaged.jpg").write_bytes(b"not an image")
    initial_files = list_files(tmp_path)
    with serve_explorers("--data", image_directory) as server, open_page() as page:
        urls = []
        errors = []
        page.context.on("request", lambda request: urls.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.add_init_script("addEventListener('securitypolicyviolation', reportError)")
        page.goto(server.url)
        for section, explorers in EXPLORERS.items():
            open_section(page, section)
            for name, point in explorers.items():
                operate_explorer(page, name, point)
            save_screenshot(page.locator("main"), f"page-{section}")
        open_section(page, "Neural")
        page.get_by_text("scenewords data fetch dinov2").first.wait_for()

        open_section(page, "Classifiers")
        chooser = page.locator(".chooser")
        choose_file(chooser, tmp_path / "large.png")
        expect_figure_text(page, "scores", "True: unknown. Predicted: woods")
        drop_file(chooser, tmp_path / "damaged.jpg")
        expect(chooser.get_by_role("alert")).to_contain_text("damaged.jpg")
        drop_file(chooser, tmp_path / "field.png")
        expect_figure_text(page, "scores", "True: unknown. Predicted: łąka")
        open_section(page, "Confusion")
        expect_figure_text(page, "confusion", "łąka predicted as łąka")
        open_section(page, "Look")
        expect_figure_text(page, "decision", "favour łąka")

        with page.expect_popup() as popup:
            page.get_by_role("link", name="Read lesson 05").click()
        expect(popup.value.get_by_role("heading", level=1)).to_contain_text("5")
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        hosts = {urlsplit(url).netloc for url in urls if not url.startswith(("blob:", "data:"))}
        assert hosts == {urlsplit(server.url).netloc}
        assert not errors

        for path in ["/", "/?token=wrong", "/lessons/01_vocabulary.ipynb"]:
            assert requests.get(urljoin(server.url, path)).status_code == 403
        assert page.request.get(urljoin(server.url, "/lessons/absent.ipynb")).status == 404
        config = page.locator("#jupyter-config-data")
        kernel_id = config.evaluate("script => JSON.parse(script.text).kernelId")
        assert requests.get(urljoin(server.url, f"/api/kernels/{kernel_id}")).status_code == 403
        process = psutil.Process(server.process.pid)
        sockets = [entry for entry in process.net_connections() if entry.status == "LISTEN"]
        assert [entry.laddr.ip for entry in sockets] == ["127.0.0.1"]

        children = process.children(recursive=True)
        assert children
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait() == 130
        assert server.process.stderr.read() == "Stopped.\n"
        _, alive = psutil.wait_procs(children, timeout=10)  # The resource tracker exits last.
        assert not [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]
    assert list_files(tmp_path) == initial_files


def test_student_copy_waits_for_an_exercise_until_reload(image_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "assignment.toml").write_text("lessons = [1]")
    assignment = read_assignment()
    files = collect_student_files(assignment, build_visible_packs(assignment))
    root = write_files(tmp_path / "student", files)
    with serve_explorers("--data", image_directory, cwd=root) as server, open_page() as page:
        page.goto(server.url)
        wait_for_explorer(page, "descriptor")
        expect(page.locator(".tabs button")).to_have_text(["1 Words"])
        page.locator(".panel").nth(1).get_by_text("scenewords check squared_distances").wait_for()
        save_screenshot(page.locator("main"), "page-student")
        [first_kernel] = [
            child
            for child in psutil.Process(server.process.pid).children()
            if "ipykernel_launcher" in child.cmdline()
        ]

        for path in (root / "starter").glob("*.py"):
            shutil.copy(SOLUTIONS / path.name, path)
        page.reload()
        wait_for_explorer(page, "vocabulary")
        wait_for_explorer(page, "kmeans")
        first_kernel.wait(timeout=30)
        lesson_page = page.request.get(urljoin(server.url, "/lessons/01_vocabulary.ipynb")).text()
        assert "scenewords lab" in lesson_page
        assert "scenewords init" not in lesson_page


@pytest.mark.real_data("dinov2")
def test_learned_descriptors_work_outside_a_workspace(image_directory, tmp_path):
    with serve_explorers("--data", image_directory, cwd=tmp_path) as server, open_page() as page:
        page.goto(f"{server.url}#learned")
        for name, point in LEARNED_EXPLORERS.items():
            operate_explorer(page, name, point)
        save_screenshot(page.locator("main"), "page-learned")
