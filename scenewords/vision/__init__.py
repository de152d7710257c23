"""The bag-of-visual-words toolkit. It knows nothing of lessons or grading."""
