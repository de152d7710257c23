"""The `why` explorer must explain the same pixels that the predictor classifies."""

from pathlib import Path

import pytest

from scenewords.notebook import ProjectLesson, draw, explore
from scenewords.vision.datasets.synthetic import render_scene
from scenewords.vision.images.reading import MAX_SIDE
from tests.support.uploads import upload_file


@pytest.mark.slow
def test_why_explorer_reads_images_at_predictor_resolution(install_solutions):
    install_solutions()
    width = MAX_SIDE + 200
    for class_name in ("coast", "street"):
        Path("photos", class_name).mkdir(parents=True)
        for index in range(4):
            image = render_scene(class_name, index).resize((width, 200))
            image.save(Path("photos", class_name, f"{index}.png"))
    lesson = ProjectLesson("11_your_own_scenes", "photos")
    result = lesson.train(lesson.survey(), "classic", words=8, step=16, max_side=width)
    predictor, images = lesson.first_fold(result)

    explorer = explore.why(lesson, predictor, images)
    path = Path("photos", images.dataset.get_relative_path(images.rows[0]))
    assert explorer.image.value == draw.why(lesson, predictor, path).to_png()

    path = Path("upload.png")
    render_scene("street", 99).resize((width, 200)).save(path)
    upload_file(explorer.control_row.children[-1], path.name, path.read_bytes())
    assert explorer.image.value == draw.why(lesson, predictor, path).to_png()
