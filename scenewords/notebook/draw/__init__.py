"""The lessons' figures.

Each function takes the lesson first, which provides the exercises' implementation and the caption.
Each explorer in `explore` has a function of the same name here, which draws its figure.
"""

from scenewords.notebook.draw.charts import bars, curves, dots, playground
from scenewords.notebook.draw.clips import clip
from scenewords.notebook.draw.clusters import kmeans
from scenewords.notebook.draw.confusions import confusion, confusion_matrix
from scenewords.notebook.draw.decisions import decision
from scenewords.notebook.draw.descriptor_comparison import (
    learning_curves,
    similar_patches,
    word_maps,
)
from scenewords.notebook.draw.diagnosis import case_confusion, case_rows, case_weights, case_words
from scenewords.notebook.draw.galleries import gallery, histograms
from scenewords.notebook.draw.keypoints import directions, kept, keypoints, weights
from scenewords.notebook.draw.margins import margin
from scenewords.notebook.draw.methods import table, tradeoff
from scenewords.notebook.draw.occlusion import why
from scenewords.notebook.draw.patches import patch, patch_words
from scenewords.notebook.draw.recipe_comparison import ladder, spoilt
from scenewords.notebook.draw.roc import roc, threshold
from scenewords.notebook.draw.searches import search
from scenewords.notebook.draw.sift import beside_vlfeat, descriptor
from scenewords.notebook.draw.transformer import attention_maps, token_grids
from scenewords.notebook.draw.vlad import residuals
from scenewords.notebook.draw.words import vocabulary, word

__all__ = [
    "attention_maps",
    "bars",
    "beside_vlfeat",
    "case_confusion",
    "case_rows",
    "case_weights",
    "case_words",
    "clip",
    "confusion",
    "confusion_matrix",
    "curves",
    "decision",
    "descriptor",
    "directions",
    "dots",
    "gallery",
    "histograms",
    "kept",
    "keypoints",
    "kmeans",
    "ladder",
    "learning_curves",
    "margin",
    "patch",
    "patch_words",
    "playground",
    "residuals",
    "roc",
    "search",
    "similar_patches",
    "spoilt",
    "table",
    "threshold",
    "token_grids",
    "tradeoff",
    "vocabulary",
    "weights",
    "why",
    "word",
    "word_maps",
]
