"""Clicks, keys, errors and uploads, on the kernel's side of an explorer."""

from io import BytesIO
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from scenewords.notebook import draw, explore
from scenewords.notebook.draw.figure import CaptionedFigure
from scenewords.notebook.draw.targets import Targets, create_cell_points
from scenewords.notebook.explore import Explorer, PhotographInput
from scenewords.notebook.explore.controls import create_int_slider
from scenewords.notebook.lessons.image_set import Images
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.images.source import ImageSource
from scenewords.vision.stages.vocabulary.base import TooFewDescriptorsError
from solutions.evaluation import confusion_matrix
from tests.support.uploads import upload_file

LEFT = {"dx": -1, "dy": 0}
RIGHT = {"dx": 1, "dy": 0}
DOWN = {"dx": 0, "dy": 1}
TORNADO_MAX_MESSAGE_BYTES = 10 * 2**20


@pytest.fixture
def lesson():
    """The parts of a lesson that the figures here read."""
    return SimpleNamespace(
        classes=("cat", "dog"),
        code=SimpleNamespace(confusion_matrix=confusion_matrix),
        train=SimpleNamespace(labels=np.repeat([0, 1], 10)),
        validation=range(10),
        format_caption=lambda *_, **__: "",
    )


def create_grid_explorer(drawn_cells):
    """Return an explorer of 3 x 4 cells of 50 pixels, with the top left corner at (100, 50)."""

    def draw_grid(row, column=0):
        drawn_cells.append((row, column))
        figure = CaptionedFigure(2, "", "", width=4)
        axes = figure.add_image((1, 0.5, 2, 1.5), np.zeros((3, 4)))
        points = create_cell_points(3, 4)
        figure.targets.append(
            Targets(axes, points, 4 * row + column, lambda i: {"row": i // 4, "column": i % 4})
        )
        return figure

    return Explorer("grid", draw_grid, {"row": create_int_slider("row", 0, 2, value=0)})


def encode_png(pixels):
    file = BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=0)
    return file.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("events", "expected_redraws"),
    [
        ([{"x": 249, "y": 101}], [(1, 2)]),
        ([{"x": 251, "y": 99}], [(0, 3)]),
        ([{"x": 99, "y": 101}], []),
        ([LEFT], []),
        ([RIGHT] * 9 + [DOWN], [(1, 3)]),
        ([RIGHT, {"x": 290, "y": 190}, LEFT], [(2, 2)]),
    ],
)
def test_batch_of_events_selects_a_cell_in_one_redraw(events, expected_redraws):
    drawn_cells = []
    explorer = create_grid_explorer(drawn_cells)
    explorer.image.apply_events(events)
    assert drawn_cells == [(0, 0), *expected_redraws]
    assert explorer.controls["row"].value == drawn_cells[-1][0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("error", "expected_message"),
    [
        (ScenewordsError("No <b>."), "No &lt;b&gt;."),
        (IndexError("row 9"), "Unexpected IndexError: row 9"),
        (KeyboardInterrupt(), "Stopped."),
    ],
)
def test_error_replaces_the_figure_until_the_next_success(error, expected_message):
    def draw_figure(index):
        if index == 1:
            raise error
        return CaptionedFigure(0.5, "", f"Figure {index}")

    slider = create_int_slider("index", 0, 2, value=0)
    explorer = Explorer("test", draw_figure, {"index": slider})
    slider.value = 1
    assert expected_message in explorer.status.value
    assert (explorer.image.value, explorer.image.alt_text) == (b"", "")
    slider.value = 2
    assert not explorer.status.value
    assert explorer.image.alt_text.startswith("Figure 2")


@pytest.mark.slow
def test_playground_error_names_its_controls_and_keeps_the_history(lesson):
    def validate_settings(words, **_):
        if words > 200:
            raise TooFewDescriptorsError("words", words, 300)
        return 0.5

    explorer = explore.playground(lesson, validate_settings)
    history_image = explorer.image.value
    explorer.controls["words"].value = 400
    explorer.button.click()
    assert "per_class" in explorer.status.value
    assert "per_image" not in explorer.status.value
    assert explorer.image.value == history_image != b""


@pytest.mark.slow
def test_confusion_pages_show_each_image_of_a_cell_once(lesson):
    sources = [ImageSource(str(level), np.full((8, 8), level, np.uint8)) for level in range(33)]
    dataset = SimpleNamespace(
        labels=np.zeros(33, int), get_image_sources=lambda rows: [sources[row] for row in rows]
    )
    images = Images(dataset, np.arange(33))
    explorer = explore.confusion(lesson, images, (np.arange(33) < 30).astype(int))
    page_slider = explorer.controls["page"]
    levels = []
    for page in range(1, page_slider.max + 1):
        page_slider.value = page
        montage = explorer.image.targets[0].axes.figure.axes[-1].images[0].get_array()
        levels += np.unique(montage[montage < 255]).tolist()
    assert levels == list(range(30))

    explorer.image.apply_events([LEFT])
    assert explorer.controls["called"].value == "cat"
    assert (page_slider.value, page_slider.max) == (1, 1)


@pytest.mark.slow
def test_click_on_a_bright_square_selects_its_patch(lesson):
    image = np.zeros((120, 200, 3), np.uint8)
    image[24:33, 152:161, 2] = 255  # Its centre is on the grid of patches.
    images = SimpleNamespace(labels=[0], read_colour=lambda _: image)
    explorer = explore.descriptor(lesson, images)
    pixels = np.asarray(Image.open(BytesIO(explorer.image.value)))
    y, x = np.argwhere((pixels == (0, 0, 255)).all(axis=2)).mean(axis=0)
    explorer.image.apply_events([{"x": x, "y": y}])
    assert "x = 156, y = 28" in explorer.image.alt_text
    explorer.image.apply_events([DOWN])
    assert "x = 156, y = 36" in explorer.image.alt_text


@pytest.mark.slow
@pytest.mark.parametrize("percentage", [0, 100])
def test_patch_at_the_border_of_a_black_image_is_black(lesson, percentage):
    figure = draw.descriptor(lesson, np.zeros((65, 65)), percentage, percentage)
    pixels = np.asarray(Image.open(BytesIO(figure.to_png())))
    blue = pixels[38:297, 348:607, 2]  # The panel of the patch. Its orange grid has no blue.
    assert blue.max() == 0


@pytest.mark.slow
def test_large_upload_arrives_whole_in_small_messages():
    pixels = np.random.default_rng(0).integers(256, size=(2000, 2000, 3), dtype=np.uint8)
    contents = encode_png(pixels)
    sources = []
    chunk_sizes = upload_file(PhotographInput(sources.append), "large.png", contents)
    assert max(chunk_sizes) < TORNADO_MAX_MESSAGE_BYTES < len(contents)
    assert [(source.name, source.source) for source in sources] == [("large.png", contents)]


@pytest.mark.parametrize(
    ("contents", "size", "expected_cause"),
    [(b"text", None, "Cannot read a.png"), (b"", None, "damaged"), (b"", 10**9, "limit of 200 MB")],
)
def test_rejected_upload_gives_its_cause_and_the_next_succeeds(contents, size, expected_cause):
    sources = []
    photograph_input = PhotographInput(sources.append)
    upload_file(photograph_input, "a.png", contents, size)
    assert expected_cause in photograph_input.error
    upload_file(photograph_input, "b.png", encode_png(np.zeros((8, 8), np.uint8)))
    assert [source.name for source in sources] == ["b.png"]
    assert not photograph_input.error
