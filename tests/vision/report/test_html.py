import base64
import re
import sys
from io import BytesIO

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image, ImageOps

from scenewords import dense_sift, run, save_run
from scenewords.vision.images.source import ImageSource
from scenewords.vision.pipeline.params import Params
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.pipeline.word_patches import find_word_patches
from scenewords.vision.report import html
from scenewords.vision.report.examples import rank_predictions
from scenewords.vision.report.outputs import summarize_result
from tests.support.reports import replace_predictions


def test_examples_are_ranked_by_confidence():
    y_true = np.array([0, 0, 0, 0, 1, 1, 1])
    margins = np.array([1.0, 3, -1, -2, 0.5, 2, -4])
    scores = np.column_stack([margins + 5, np.full(7, 5)])
    ranking = rank_predictions(0, y_true, scores.argmax(axis=1), scores)
    assert ranking.true_positives.tolist() == [1, 0]
    assert ranking.false_positives.tolist() == [5, 4]
    assert ranking.false_negatives.tolist() == [3, 2]


def test_word_patch_is_source_of_nearest_descriptor():
    image = np.random.default_rng(0).integers(0, 256, (60, 80), np.uint8)
    frames, descriptors = dense_sift(image)
    sources = [ImageSource.from_image(image[::-1]), ImageSource.from_image(image)]
    patches = find_word_patches(Pipeline(Params()), descriptors[[21]], sources, per_word=1)
    y, x = frames[21].astype(int)
    np.testing.assert_array_equal(patches[0, 0], image[y - 8 : y + 8, x - 8 : x + 8])


def test_report_is_self_contained_and_complete(split_directory, tmp_path):
    result = run(data=split_directory, settings={"words": 12})
    page = (save_run(result, tmp_path / "out") / "report.html").read_text(encoding="utf-8")
    assert f"<b>{result.accuracy:.1%}</b>" in page
    assert page.count("False positives") == 3
    assert page.count('alt="Word ') == 12
    assert all(f"<td>{stage}" in page for stage in ("descriptors", "vocabulary", "classifier"))
    assert set(re.findall(r'(?:src|href)="(data:|#|[^"]*)', page)) == {"data:", "#"}
    assert str(tmp_path) not in page


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids such names")
def test_class_and_file_names_are_escaped(dataset_directory, tmp_path):
    names = ["<script>alert(1)", r"$\bad{$ & {{7*7}}", "森林"]
    for directory, name in zip(sorted(dataset_directory.iterdir()), names, strict=True):
        for path in directory.iterdir():
            path.rename(path.with_stem(f'{path.stem}" onload="x'))
        directory.rename(dataset_directory / name)
    page = (save_run(run("tiny", dataset_directory), tmp_path / "out") / "report.html").read_text(
        "utf-8"
    )
    assert "<script" not in page
    assert '" onload' not in page
    headers = BeautifulSoup(page, "html.parser").select("th[scope]")
    assert [header.text for header in headers] == 2 * sorted(names)


CONFUSION = [[1, 9, 2], [0, 12, 0], [4, 1, 7]]


@pytest.fixture
def result(dataset_directory):
    return replace_predictions(run("tiny", dataset_directory, folds=2), CONFUSION)


def parse_report(result, directory):
    page = (save_run(result, directory) / "report.html").read_text("utf-8")
    # Unlike a browser, this parser needs the end tag of an empty cell.
    return BeautifulSoup(re.sub("<td>(?=</?t)", "<td></td>", page), "html.parser")


def read_cell(page, button):
    """Return the images that `button` shows, and the paths that it only names."""
    popover = page.find(id=button["popovertarget"])
    named_paths = []
    for paragraph in popover.select(".files"):
        names = paragraph.text.partition(": ")[2].split(", ")
        named_paths += [paragraph.bdi.text + name for name in names]
    return popover.select("img"), named_paths


def test_every_cell_leads_to_its_own_images(result, tmp_path):
    page = parse_report(result, tmp_path / "out")
    rows = page.select(".matrix tbody tr")
    for row, column in np.ndindex(3, 3):
        button = rows[row].select("td")[column].button
        is_in_cell = (result.truth == row) & (result.predicted == column)
        expected = [result.dataset.get_relative_path(i) for i in result.plan.test_rows[is_in_cell]]
        if not expected:
            assert button is None
            continue
        assert int(button.text) == round(100 * len(expected) / 12)
        images, named_paths = read_cell(page, button)
        assert images
        assert sorted([image["alt"] for image in images] + named_paths) == sorted(expected)
        summary = f"Showing {len(images)} of {len(expected)}"
        assert summary in page.find(id=button["popovertarget"]).text
        for image in images:
            actual = Image.open(BytesIO(base64.b64decode(image["src"].partition(",")[2])))
            original = Image.open(result.dataset.directory / image["alt"])
            assert abs(np.float32(actual.convert("L")) - original.convert("L")).mean() < 8


def test_most_frequent_error_gets_most_of_a_small_budget(result, tmp_path, monkeypatch):
    monkeypatch.setattr(html, "EXAMPLES_PER_GALLERY", 0)
    monkeypatch.setattr(html, "MAX_EXTRA_THUMBNAILS", 4)
    monkeypatch.setattr(html, "MAX_FILE_NAME_CHARACTERS", 3 * len("00.png, "))
    page = parse_report(result, tmp_path / "out")
    cells = [read_cell(page, button) for button in page.select("#errors button")]
    assert [len(images) for images, _ in cells] == [4, 2, 1, 1]  # Of 9, 4, 2 and 1.
    assert [len(named_paths) for _, named_paths in cells] == [2, 1, 0, 0]
    assert "3 more, not named" in page.find(id="cell-0-1").text


def test_large_files_get_no_extra_thumbnails(result, tmp_path, monkeypatch):
    monkeypatch.setattr(html, "EXAMPLES_PER_GALLERY", 0)
    monkeypatch.setattr(html, "MAX_EXTRA_FILE_BYTES", 100)
    page = parse_report(result, tmp_path / "out")
    assert len(page.select("[popover] img")) == np.count_nonzero(CONFUSION)


@pytest.mark.slow
def test_only_a_repeated_run_reports_cached_stages(split_directory):
    for path in split_directory.rglob("*.png"):
        ImageOps.colorize(Image.open(path).convert("L"), "navy", "yellow").save(path)
    settings = {"descriptor": "colour-sift", "words": 6}
    first, second = (run(data=split_directory, settings=settings) for _ in range(2))
    assert summarize_result(first)["cached"] == []
    assert "vocabulary" in summarize_result(second)["cached"]
