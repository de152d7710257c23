"""Lesson 11 on a learner's own directory."""

import os
import subprocess

import pytest

from scenewords.notebook import ProjectLesson, draw

pytestmark = pytest.mark.slow

WRONG_TINY_IMAGE = "def tiny_image(*args, **kwargs):\n    return np.zeros(256)"


@pytest.mark.parametrize(
    ("appended_code", "expected_name"),
    [(None, "solutions"), ({}, "starter"), ({"baselines": WRONG_TINY_IMAGE}, "solutions")],
    ids=["no code", "correct code", "wrong code"],
)
def test_predict_command_runs_as_printed(
    install_solutions, dataset_directory, tmp_path, appended_code, expected_name
):
    if appended_code is not None:
        install_solutions(**appended_code)
    directory = dataset_directory.rename(tmp_path / "it's $HOME & more")
    lesson = ProjectLesson("11_your_own_scenes", directory)
    images = lesson.survey()
    result = lesson.train(images, "tiny", k=1)
    model_path = lesson.save_model(result)
    assert lesson.find_model_code(model_path).name == expected_name

    text = lesson.format_predict_command(model_path, images.dataset.paths[-1])
    command = text.splitlines()[0].removeprefix("Run: ")
    environment = os.environ | {"PATH": os.defpath}  # No virtual environment is activated.
    output = subprocess.check_output(command, shell=True, cwd=tmp_path, env=environment)
    assert output.split()[-1] == b"street"

    predictor, held_out_images = lesson.first_fold(result)
    assert draw.why(lesson, predictor, held_out_images[0]).to_png().startswith(b"\x89PNG")


@pytest.mark.usefixtures("workspace")
def test_gallery_titles_are_distinct_and_do_not_overlap(dataset_directory):
    lesson = ProjectLesson("11_your_own_scenes", dataset_directory)
    titles = [f"the {'very ' * 9}{side} wing of {'the long ' * 5}hall" for side in "ABCDEFGH"]
    figure = draw.gallery(lesson, lesson.survey()[:8], titles, columns=8)
    _, *texts = figure.texts
    boxes = [text.get_window_extent() for text in texts]
    assert len({text.get_text() for text in texts}) == 8
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)
    assert all(box.x0 >= 0 and box.y1 <= figure.bbox.y1 for box in boxes)
