"""A lesson keeps each distinct run, once."""

import pytest

from scenewords import Model, run
from scenewords.notebook import ProjectLesson
from scenewords.notebook.display.report_frame import save_lesson_run
from scenewords.vision.datasets.synthetic import render_scene


def create_photos(directory, seed):
    for name in ("coast", "forest"):
        (directory / name).mkdir(parents=True)
        for index in range(8):
            render_scene(name, index, seed).resize((64, 64)).save(directory / name / f"{index}.png")
    return directory


@pytest.mark.slow
def test_directories_with_the_same_name_keep_separate_models(
    workspace, install_solutions, tmp_path
):
    install_solutions()
    first, second = (create_photos(tmp_path / str(seed) / "photos", seed) for seed in (1, 2))
    paths = []
    for directory in (first, second, first):
        lesson = ProjectLesson("11_your_own_scenes", directory)
        result = lesson.train(lesson.survey(), "classic", words=10)
        lesson.report(result)
        paths.append(lesson.save_model(result))
    assert paths[0] == paths[2] != paths[1]
    assert set(workspace.glob("runs/*/model.npz")) == set(paths)
    assert Model.load(paths[1]).classes == ("coast", "forest")


def test_run_directory_depends_on_images_and_settings(tmp_path, monkeypatch):
    monkeypatch.setattr("scenewords.vision.report.outputs.write_text", lambda *_: None)
    monkeypatch.setattr("scenewords.vision.report.outputs.render_page", lambda *_: "")  # For speed.
    first, second = (create_photos(tmp_path / str(seed) / "photos", seed) for seed in (1, 2))
    paths = [
        save_lesson_run(run("tiny", data, settings={"k": k}), tmp_path / "starter", "11")
        for data, k in [(first, 1), (second, 1), (first, 3), (first, 1)]
    ]
    assert len(set(paths)) == 3
    assert paths[0] == paths[3]
