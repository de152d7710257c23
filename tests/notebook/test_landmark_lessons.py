"""What lessons 08 and 09 rely on, without a kernel."""

import numpy as np
import pytest

from scenewords.notebook import LandmarkLesson, draw, explore


@pytest.mark.slow
def test_explorers_update_on_every_control_and_name_their_dataset(
    install_solutions, assert_explorer_updates
):
    install_solutions()
    lesson = LandmarkLesson("09_gaussian_scenes", per_class=8)
    my = lesson.code
    labels = lesson.images.labels
    fold = lesson.folds()[0]
    features = fold.histograms()
    image = lesson.images[fold.test[0]]
    assert features.shape == (40, lesson.sizes[0])
    model = my.fit_scene_models(features[fold.train], labels[fold.train], 5, 1)
    scores = my.scene_scores(features, *model, np.ones(model[0].shape, bool))
    for explorer, figure in [
        (explore.weights(lesson, image, fold.words), draw.weights(lesson, image, fold.words)),
        (explore.kept(lesson, fold, *model), draw.kept(lesson, fold, *model, "bank")),
        (explore.threshold(lesson, labels, scores), draw.threshold(lesson, labels, scores, "bank")),
    ]:
        assert_explorer_updates(explorer, figure)
        assert "landmark-sample (synthetic)" in figure.caption
