"""The `Lesson` classes, and the image sets that they give to cells."""
