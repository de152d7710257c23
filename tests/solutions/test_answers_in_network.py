"""An answer that passes its check must also work in the pretrained network."""

import numpy as np
import pytest

from scenewords.runtime import Implementation
from scenewords.runtime.worker.loader import read_sources
from scenewords.vision.descriptors.dino.forward import run_network
from scenewords.vision.descriptors.dino.network import load_network, prepare_image
from tests.support.answers import read_answers
from tests.support.course import EXERCISES
from tests.support.paths import SOLUTIONS

RIGHT_ANSWERS = [
    (exercise.name, answer_name)
    for exercise in EXERCISES.values()
    if exercise.module == "vision_transformer"
    for answer_name in read_answers(exercise.name)
    if answer_name.startswith("right_")
]


@pytest.mark.slow
@pytest.mark.real_data("dinov2")
@pytest.mark.parametrize(("exercise_name", "answer_name"), RIGHT_ANSWERS)
def test_right_answer_gives_the_tokens_of_the_solution(exercise_name, answer_name):
    image = np.kron(np.random.default_rng(0).integers(0, 256, (3, 4, 3)), np.ones((40, 40, 1)))
    pixels = prepare_image(image, size=140)
    sources = read_sources(SOLUTIONS)
    answer = read_answers(exercise_name)[answer_name]
    module = sources["vision_transformer.py"] + f"\n{answer.source}\n".encode()
    impl = Implementation(SOLUTIONS, sources | {"vision_transformer.py": module})
    expected = run_network(Implementation(SOLUTIONS, sources), load_network(), pixels)
    np.testing.assert_allclose(run_network(impl, load_network(), pixels), expected, atol=2e-3)
