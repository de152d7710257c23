"""Occlusion sensitivity maps."""

import numpy as np

from scenewords import run
from scenewords.vision.datasets.synthetic import render_scene
from scenewords.vision.pipeline.occlusion import compute_occlusion_map


def test_occlusion_map_is_positive_on_the_half_that_shows_the_predicted_class(split_directory):
    model = run("fisher", split_directory, settings={"words": 8, "position": 0, "bands": 1}).model
    class_names = ["forest", "coast"]
    image = np.hstack([render_scene(name, 50).resize((96, 96)) for name in class_names])
    scores, margin_losses = compute_occlusion_map(model.recogniser(), image, 2)
    predicted_class = model.classes[scores.argmax()]
    expected = [name == predicted_class for name in class_names]
    assert list(margin_losses.sum(axis=0) > 0) == expected


def test_occlusion_map_of_a_global_descriptor_is_zero_where_the_image_is_its_mean(split_directory):
    predictor = run("tiny", split_directory, settings={"classifier": "svm"}).model.recogniser()
    image = np.full((96, 96), 100, np.uint8)
    image[:24, 48:] = 150
    image[24:48, 48:] = 50
    _, margin_losses = compute_occlusion_map(predictor, image, 2)
    assert (abs(margin_losses) > 1e-6).tolist() == [[False, True], [False, False]]
