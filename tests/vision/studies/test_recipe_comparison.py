import numpy as np
from PIL import Image

from scenewords import load_dataset
from scenewords.vision.studies import recipe_comparison


def test_predictor_matches_evaluation_on_enlarged_test_images(split_directory, monkeypatch):
    recipes = {"classic": ("classic", {"words": 12})}
    monkeypatch.setattr(recipe_comparison, "COMPARED_RECIPES", recipes)
    paths = sorted(split_directory.glob("test/*/*"))
    for path in paths:
        Image.open(path).resize((480, 480), Image.LANCZOS).save(path)

    comparison = recipe_comparison.RecipeComparison.from_dataset(
        load_dataset(split_directory), None
    )
    result = comparison.rungs["classic"]
    is_correct = [result.recognise(path) == path.parent.name for path in paths]
    np.testing.assert_array_equal(is_correct, result.is_right)
