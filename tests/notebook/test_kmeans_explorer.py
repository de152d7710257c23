"""The k-means explorer reaches convergence, and states the error there."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from scenewords.notebook import Lesson, draw, explore
from solutions.vocabulary import kmeans

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("workspace")]


def test_last_turn_shows_the_converged_error_for_each_seed():
    lesson = Lesson("01_vocabulary", per_class=1)
    points = np.random.default_rng(0).normal(size=(600, 2))
    explorer = explore.kmeans(lesson, points)
    turn_slider = explorer.controls["turn"]
    turn_slider.value = turn_slider.max
    last_turns = set()
    for seed in range(3):
        explorer.controls["seed"].value = seed
        centres = kmeans(points, 4, np.random.default_rng(seed), 1000)
        expected_error = cdist(points, centres, "sqeuclidean").min(axis=1).mean()
        figure = draw.kmeans(lesson, points, turn_slider.value, seed=seed)
        assert explorer.image.value == figure.to_png()
        labels = [text.get_text() for text in figure.texts]
        assert "Nothing moves: it has converged" in labels
        assert f"Error: {expected_error:.3f}" in labels
        last_turns.add(turn_slider.max)
    assert len(last_turns) > 1
    assert max(last_turns) > 24
