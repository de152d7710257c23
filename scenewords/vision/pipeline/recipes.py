"""Recipes: named presets of the pipeline's settings."""

from dataclasses import dataclass, replace

from scenewords.utils.errors import create_unknown_name_error
from scenewords.vision.pipeline.params import Params


@dataclass(frozen=True)
class Recipe:
    params: Params
    # A real data set, and the synthetic one that is used if the real one is not on disk.
    default_datasets: tuple[str, str] = ("scenes15", "sample")


# Forslund, Cronvall and Roll's system. Their frames are 324 pixels wide before they are halved.
REALTIME = Params(
    descriptor="gp-dc",
    max_side=324,
    shrink=2,
    patch=7,
    step=3,
    vocabulary="floating",
    words=16,
    per_image=30,
    scaling="range",
    classifier="nu-svm",
    nu=0.2,
    half_life=2,
)
# For real thermal frames. It was tuned within the training folds of thermal-drives.
INFRARED = Params(
    descriptor="gp-dc",
    max_side=324,
    patch=3,
    step=3,
    appended=0.0,
    words=128,
    per_image=30,
    bands=5,
    scaling="sqrt",
    half_life=2,
)
# Lin and Gao's system, with their best settings.
LANDMARKS = Params(
    descriptor="sparse-sift",
    vocabulary="kmedoids",
    words=20_000,
    per_image=100_000,
    probes=4,
    encoding="soft",
    classifier="gaussian",
)
# The settings below were tuned on the training images of scenes15 alone.
MULTISCALE = Params(
    descriptor="root-sift",
    max_side=400,
    step=7,
    zooms=6,
    mirror=True,
    vocabulary="projected",
    per_image=1000,
    max_iter=6,
)
PYRAMID = replace(
    MULTISCALE,
    dimensions=48,
    words=600,
    encoding="pyramid",
    scaling="power",
    classifier="radial-svm",
    gamma=0.25,
)
VLAD = replace(
    MULTISCALE, size=5, position=1.0, words=160, encoding="vlad", bands=3, intra=0.5, C=10.0
)
FISHER = replace(VLAD, vocabulary="mixture", encoding="fisher")
# A learned token is already distinctive, so two words are enough for VLAD.
DINO = Params(
    descriptor="dino",
    earlier_block=9,
    words=2,
    per_image=30,
    encoding="vlad",
    bands=3,
    classifier="radial-svm",
    gamma=0.5,
)


RECIPES = {
    "classic": Recipe(Params()),
    "tiny": Recipe(Params(descriptor="tiny", encoding="none", classifier="knn")),
    "realtime": Recipe(REALTIME, ("roads", "night-sample")),
    "infrared": Recipe(INFRARED, ("thermal-drives", "night-sample")),
    "landmarks": Recipe(LANDMARKS, ("poznan", "landmark-sample")),
    "pyramid": Recipe(PYRAMID),
    "vlad": Recipe(VLAD),
    "fisher": Recipe(FISHER),
    "dino": Recipe(DINO),
}


def get_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise create_unknown_name_error("recipe", name, RECIPES)
    return RECIPES[name]
