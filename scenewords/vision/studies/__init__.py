"""Reproductions of the papers' tables: many runs of the pipeline on the same folds."""
