"""The Sobel and Canny edge detectors."""

import numpy as np

from scenewords.vision.descriptors.edges import find_edges


def test_vertical_edge_has_a_horizontal_gradient_and_canny_thins_it():
    gradient_x, gradient_y, edge_masks = find_edges(np.kron([[0, 200]], np.ones((20, 10))))
    assert gradient_x[edge_masks["sobel"]].min() > 0
    assert abs(gradient_y).max() < 1e-3
    assert edge_masks["canny"].sum(axis=1).tolist() == [1] * 20
    assert edge_masks["sobel"].sum() >= 60
