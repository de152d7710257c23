"""Explorers: interactive widgets that show the figures of `draw`."""

from scenewords.notebook.explore.advanced import spoilt, why
from scenewords.notebook.explore.classic import (
    confusion,
    decision,
    descriptor,
    kmeans,
    margin,
    playground,
    word,
)
from scenewords.notebook.explore.controls import Explorer
from scenewords.notebook.explore.diagnosis import (
    case_confusion,
    case_rows,
    case_weights,
    case_words,
)
from scenewords.notebook.explore.dino import learning_curves, similar_patches, word_maps
from scenewords.notebook.explore.infrared import clip, patch, search, tradeoff
from scenewords.notebook.explore.landmarks import kept, threshold, weights
from scenewords.notebook.explore.photograph_input import PhotographInput

__all__ = [
    "Explorer",
    "PhotographInput",
    "case_confusion",
    "case_rows",
    "case_weights",
    "case_words",
    "clip",
    "confusion",
    "decision",
    "descriptor",
    "kept",
    "kmeans",
    "learning_curves",
    "margin",
    "patch",
    "playground",
    "search",
    "similar_patches",
    "spoilt",
    "threshold",
    "tradeoff",
    "weights",
    "why",
    "word",
    "word_maps",
]
