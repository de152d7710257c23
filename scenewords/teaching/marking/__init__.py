"""`scenewords mark`: a local page on which several markers score the written answers."""
