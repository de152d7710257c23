"""What lessons 10 and 11 rely on, without a kernel."""

from io import BytesIO

import numpy as np
import pytest

from scenewords import ScenewordsError
from scenewords.notebook import LadderLesson, ProjectLesson, draw, explore
from scenewords.notebook.lessons.corruptions import CORRUPTIONS
from scenewords.vision.datasets.synthetic import render_scene
from tests.support.uploads import upload_file


@pytest.mark.slow
def test_recipe_comparison_and_corruption_explorer(install_solutions, assert_explorer_updates):
    install_solutions()
    lesson = LadderLesson("10_beyond_histograms", per_class=2)
    test = lesson.test.first(1)
    comparison = lesson.ladder(lesson.train, test)
    assert list(comparison.p_values) == list(comparison.rungs)[1:]
    assert "sample (synthetic)" in draw.ladder(lesson, comparison).caption
    assert_explorer_updates(
        explore.spoilt(lesson, comparison, test), draw.spoilt(lesson, comparison, test)
    )
    for change in CORRUPTIONS:
        unchanged, changed = (lesson.spoil(test[0], change, amount) for amount in (0, 0.5))
        assert np.array_equal(unchanged, test[0])
        assert changed.shape == unchanged.shape
        assert not np.array_equal(changed, unchanged)


@pytest.mark.slow
def test_uploaded_image_is_explained_or_rejected(install_solutions, assert_explorer_updates):
    install_solutions()
    with pytest.raises(ScenewordsError, match="no directory"):
        ProjectLesson("11_your_own_scenes", "nowhere")
    lesson = ProjectLesson("11_your_own_scenes", per_class=10)
    images = lesson.survey()
    assert max(np.bincount(images.labels)) == 10
    result = lesson.train(images, "classic", words=30)
    predictor, images = lesson.first_fold(result)
    groups = result.dataset.groups
    assert not set(groups[images.rows]) & set(groups[result.plan.splits[0][0]])
    explorer = explore.why(lesson, predictor, images)
    assert_explorer_updates(explorer, draw.why(lesson, predictor, images.image_sources[0]))

    upload = explorer.children[0].children[-1]
    file = BytesIO()
    render_scene("street", 77).save(file, "png")
    upload_file(upload, "new.png", file.getvalue())
    assert (
        explorer.image.value == draw.why(lesson, predictor, render_scene("street", 77), 10).to_png()
    )
    upload_file(upload, "<b>.jpg", b"text")
    assert "Cannot read &lt;b&gt;.jpg" in explorer.status.value
