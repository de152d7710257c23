"""The pipeline's feature extraction, as a scikit-learn transformer."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from scenewords.runtime import ImplementationLike
from scenewords.utils.arrays import Array, Floats
from scenewords.vision.images.source import ImageLike, ImageSource, to_image_sources
from scenewords.vision.pipeline.colour_tuning import fit_colour_weight
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix


class BagOfWords(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turn a list of images or paths into features, by the code that `scenewords run` uses.

    Parameters
    ----------
    recipe : str
        The preset that the other parameters override.
    words, per_image, size, step : int, optional
        The most often tuned settings. None keeps the recipe's value.
    settings : dict, optional
        Any other settings, as for ``--set``.
    seed : int
    impl : str or path, optional
        "solutions", "starter" or a directory of their modules.
    cache : bool
        Keep vocabularies and features on disk, so that a grid search does not recompute them.

    Attributes
    ----------
    vocabulary_ : dict of arrays
        ``vocabulary_["words"]`` has a row for each word.
    params_ : Params
        All settings, with the fitted `image_size` and `colour_weight`.

    Examples
    --------
    >>> images = np.random.default_rng(0).integers(0, 256, (6, 40, 40), dtype=np.uint8)
    >>> BagOfWords(words=5).fit_transform(images).shape
    (6, 5)
    """

    def __init__(
        self,
        recipe: str = "classic",
        *,
        words: int | None = None,
        per_image: int | None = None,
        size: int | None = None,
        step: int | None = None,
        settings: Mapping[str, object] | None = None,
        seed: int = 0,
        impl: ImplementationLike = None,
        cache: bool = False,
    ) -> None:
        self.recipe = recipe
        self.words = words
        self.per_image = per_image
        self.size = size
        self.step = step
        self.settings = settings
        self.seed = seed
        self.impl = impl
        self.cache = cache

    def fit(self, X: Iterable[ImageLike], y: ArrayLike | None = None) -> Self:
        """Learn from the images `X`. Only floating search and colour tuning read the labels `y`."""
        sources = to_image_sources(X)
        pipeline = self._fit_vocabulary(sources, y)
        if pipeline.params.scaling != "none":
            [features] = pipeline.create_feature_matrices([self.vocabulary_], sources)
            self.scaling_ = pipeline.scaling.fit(features)
        return self

    def transform(self, X: Iterable[ImageLike]) -> Floats:
        """Return a float32 row of features for each image of `X`."""
        check_is_fitted(self)
        pipeline = Pipeline(self.params_, self.impl_, self.cache)
        features = pipeline.encode(self.vocabulary_, to_image_sources(X))
        return pipeline.scaling.apply(self.scaling_, features)

    def fit_transform(
        self, X: Iterable[ImageLike], y: ArrayLike | None = None, **_: object
    ) -> Floats:
        """Learn from the images `X`, and return their features."""
        sources = to_image_sources(X)
        pipeline = self._fit_vocabulary(sources, y)
        features = pipeline.encode(self.vocabulary_, sources)
        self.scaling_ = pipeline.scaling.fit(LazyFeatureMatrix.from_array(features))
        return pipeline.scaling.apply(self.scaling_, features)

    def get_feature_names_out(self, input_features: object = None) -> Array:
        check_is_fitted(self)
        return np.array([f"bagofwords{index}" for index in range(self.n_features_)], object)

    def _fit_vocabulary(self, sources: list[ImageSource], y: ArrayLike | None) -> Pipeline:
        changes = {"seed": self.seed, **(self.settings or {})}
        for name in ("words", "per_image", "size", "step"):
            if getattr(self, name) is not None:
                changes[name] = getattr(self, name)
        pipeline = Pipeline.from_recipe(self.recipe, changes, self.impl, self.cache)
        pipeline = pipeline.fit_image_size(sources)
        labels = None if y is None else np.unique(np.ravel(y), return_inverse=True)[1]
        pipeline = fit_colour_weight(pipeline, sources, labels)
        self.vocabulary_ = pipeline.fit_vocabulary(sources, labels)
        self.scaling_ = {}
        self.params_ = pipeline.params
        self.impl_ = pipeline.impl
        self.n_features_ = pipeline.get_feature_count(self.vocabulary_)
        return pipeline

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        tags.input_tags.string = True
        return tags
