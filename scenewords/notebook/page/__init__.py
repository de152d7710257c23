"""The page of `scenewords explore`: the lessons' explorers, without their code."""
