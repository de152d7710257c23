"""Feature vectors -> scaled feature vectors of the same length."""

from dataclasses import dataclass

import numpy as np

from scenewords.utils.arrays import Arrays, Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.stages.base import Shapes, Stage, split_into_blocks
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix
from scenewords.vision.stages.normalisation import POWER_NORMALISE, apply_power_normalisation

SCALING_VECTOR = "scaling.scaling_vector"


@dataclass(frozen=True)
class Scaling(Stage):
    """The identity, and the base class of scalings.

    To add a scaling, override `apply`, and register the class in `SCALINGS` below. If it learns
    from the training features, override `fit` and `get_array_shapes` too. `Stage` explains
    settings and `calls`.
    """

    def fit(self, features: LazyFeatureMatrix) -> Arrays:
        """Return the arrays that a model stores and `apply` receives."""
        return {}

    def apply(self, arrays: Arrays, features: Floats) -> Floats:
        """Return the (n_samples, n_features) `features`, scaled."""
        return features

    def get_array_shapes(self, n_features: int) -> Shapes:
        """Return the shapes of the arrays that `fit` returns."""
        return {}


@dataclass(frozen=True)
class MinMaxScaling(Scaling):
    """Maps each feature's range on the training images to [0, 1]."""

    calls = (SCALING_VECTOR,)

    def fit(self, features: LazyFeatureMatrix) -> Arrays:
        shape = (features.width,)
        return self.impl.call_for_pair(
            SCALING_VECTOR, features.to_array(), offsets=shape, scales=shape
        )

    def apply(self, arrays: Arrays, features: Floats) -> Floats:
        return ((features - arrays["offsets"]) * arrays["scales"]).astype(np.float32)

    def get_array_shapes(self, n_features: int) -> Shapes:
        return {"offsets": (n_features,), "scales": (n_features,)}


@dataclass(frozen=True)
class SquareRoot(Scaling):
    """Takes the square root of each bin, so that frequent words do not dominate a histogram."""

    def apply(self, arrays: Arrays, features: Floats) -> Floats:
        if (features < 0).any():
            raise ScenewordsError(
                "scaling=sqrt needs features that are not negative, such as histograms. "
                "Use scaling=power."
            )
        return np.sqrt(features)


@dataclass(frozen=True)
class PowerNormalisation(Scaling):
    """Takes signed square roots, then scales each feature vector to unit L2 norm."""

    calls = (POWER_NORMALISE,)

    def apply(self, arrays: Arrays, features: Floats) -> Floats:
        blocks = split_into_blocks(features, features.shape[1])
        normalised = [apply_power_normalisation(self.impl, block) for block in blocks]
        return np.vstack(normalised, dtype=np.float32)


# By the value of the setting `scaling`.
SCALINGS: dict[str, type[Scaling]] = {
    "none": Scaling,
    "range": MinMaxScaling,
    "sqrt": SquareRoot,
    "power": PowerNormalisation,
}
