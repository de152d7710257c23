"""An explicit feature map for a kernel, so that a linear SVM solver can train a kernel SVM."""

from collections.abc import Callable

import numpy as np
lazy from scipy.linalg import LinAlgError, cholesky, solve_triangular

from scenewords.utils.arrays import Floats
from scenewords.utils.errors import ScenewordsError
from scenewords.vision.stages.feature_matrix import LazyFeatureMatrix

MAX_SUPPORT_VECTORS = 5000


def select_support_vectors(features: LazyFeatureMatrix) -> Floats:
    """Return all rows, or a random one from each of MAX_SUPPORT_VECTORS equal intervals."""
    count = min(len(features), MAX_SUPPORT_VECTORS)
    bounds = np.arange(count + 1) * len(features) // count
    # A fixed stride could skip a class entirely if the classes are interleaved.
    indices = np.random.default_rng(0).integers(bounds[:-1], bounds[1:])
    return features.take(indices).to_array()


def compute_kernel_features(
    features: LazyFeatureMatrix,
    support_vectors: Floats,
    kernel: Callable[[Floats], Floats],
    exercise_name: str | None = None,
) -> tuple[Floats, Callable[[Floats], Floats]]:
    """Compute an explicit feature map whose inner products approximate `kernel`.

    If `support_vectors` is a proper subset of `features`, this is the Nyström approximation: each
    sample is projected onto the span of the support vectors, in the kernel's feature space.

    Parameters
    ----------
    kernel : callable
        Maps (n, n_features) rows to their (n, n_support) kernel values.
    exercise_name : str, optional
        The exercise that computes `kernel`, for the error message.

    Returns
    -------
    mapped : (n_samples, n_support) float32 array
    to_dual_coefficients : callable
        Converts linear weights of shape (n_classes, n_support) to dual coefficients.
    """
    n_support = len(support_vectors)
    gram = kernel(support_vectors).astype(float)
    # Without this jitter, duplicate images would make the matrix singular.
    gram[np.diag_indices(n_support)] += 1e-3 * gram.diagonal().mean() + 1e-12
    try:
        factor = cholesky(gram, lower=True, overwrite_a=True).astype(np.float32)
    except LinAlgError:
        message = f"The {n_support} x {n_support} kernel matrix is not positive definite."
        if exercise_name:
            message += f" Run `scenewords check {exercise_name}`."
        raise ScenewordsError(message) from None

    def map_batch(batch: Floats) -> Floats:
        return solve_triangular(factor, kernel(batch).T, lower=True).T.astype(np.float32)

    def to_dual_coefficients(weights: Floats) -> Floats:
        return solve_triangular(factor.T, weights.T).T.astype(np.float32)

    if n_support == len(features):
        return factor, to_dual_coefficients
    mapped = np.vstack([map_batch(batch) for batch in features.iterate_batches()])
    return mapped, to_dual_coefficients
