"""VLAD and Fisher vectors: encodings of the residuals between descriptors and their words."""

import numpy as np
from scipy.sparse import csr_array  # SOLUTION ONLY

from .arrays import Floats
from .histograms import nearest_words


def vlad(descriptors: Floats, vocabulary: Floats) -> Floats:
    """Return, for each word, the sum of ``descriptor - word`` over the descriptors nearest to it.

    Parameters
    ----------
    descriptors : (n, d) float array
        n may be 0.
    vocabulary : (n_words, d) float array

    Returns
    -------
    (n_words, d) float array
        Sums, not means, and not normalised. A word without descriptors has a row of zeros.

    Notes
    -----
    You may use NumPy, SciPy and your `nearest_words`. It must handle 10,000 descriptors and 256
    words. Leave the arguments unchanged.

    References
    ----------
    .. [1] VLFeat documentation, "VLAD fundamentals".
           https://www.vlfeat.org/api/vlad-fundamentals.html

    Examples
    --------
    >>> vlad(np.array([[1.0, 0], [2, 1], [9, 8]]), np.array([[0.0, 0], [9, 9], [50, 50]]))
    array([[ 3.,  1.],
           [ 0., -1.],
           [ 0.,  0.]])
    """
    # BEGIN SOLUTION
    nearest = nearest_words(descriptors, vocabulary)
    residuals = descriptors - vocabulary[nearest]
    # Row i of this sparse matrix has a single 1, in column nearest[i]. So the product sums the
    # residuals by word, as `np.add.at(sums, nearest, residuals)` would, but much faster.
    n = len(descriptors)
    row_starts = np.arange(n + 1)
    one_hot = csr_array((np.ones(n, np.float32), nearest, row_starts), shape=(n, len(vocabulary)))
    return one_hot.T @ residuals
    # END SOLUTION


def posteriors(descriptors: Floats, priors: Floats, means: Floats, variances: Floats) -> Floats:
    """Return the posterior probability of each Gaussian of a mixture, for each descriptor.

    Gaussian k gives a descriptor x the score
    ``log(priors[k]) - sum(log(variances[k]) + (x - means[k])**2 / variances[k]) / 2``. Its
    posterior is ``exp(score)``, scaled so that the descriptor's posteriors sum to 1.

    Parameters
    ----------
    descriptors : (n, d) float array
        n may be 0. One may lie so far from all Gaussians that every ``exp(score)`` underflows to 0;
        the result must still be correct.
    priors : (K,) float array
        Above 0, and summing to 1.
    means, variances : (K, d) float array
        Variances are above 0, but may be as small as 1e-6, with means as large as 10. In float32,
        expanding ``(x - means[k])**2`` then loses the result, so keep float64 arguments in float64.

    Returns
    -------
    (n, K) float array

    Notes
    -----
    You may use NumPy and SciPy, but not scikit-learn's ``GaussianMixture``. It must handle 10,000
    descriptors of 64 values and 128 Gaussians, which is too much for an n x K x d array. Leave the
    arguments unchanged.

    Examples
    --------
    Midway between two Gaussians of equal variance, the posteriors equal the priors.

    >>> mixture = np.array([0.25, 0.75]), np.array([[0.0], [8]]), np.ones((2, 1))
    >>> posteriors(np.array([[4.0], [0]]), *mixture).round(3)
    array([[0.25, 0.75],
           [1.  , 0.  ]])
    """
    # BEGIN SOLUTION
    # Expanded, (x - mean)^2 / variance has a term in x^2, a term in x and a constant. So the
    # scores of all K Gaussians and n descriptors are two matrix products, of shape (K, n).
    x = descriptors.T
    constants = np.log(priors) - (np.log(variances) + means**2 / variances).sum(axis=1) / 2
    scores = (means / variances) @ x
    scores -= (0.5 / variances) @ x**2
    scores += constants[:, None]

    scores -= scores.max(axis=0)  # This leaves the posteriors unchanged, and avoids 0 / 0.
    scores.clip(-40, 0, out=scores)  # Smaller scores give subnormal floats, which are slow.
    q = np.exp(scores, out=scores)
    q /= q.sum(axis=0)
    return q.T
    # END SOLUTION


def fisher_vector(descriptors: Floats, priors: Floats, means: Floats, variances: Floats) -> Floats:
    """Return the Fisher vector: scaled gradients of the log-likelihood, for each Gaussian.

    `move` is the gradient for the mean, and `widen` that for the standard deviation. Let ``q`` be a
    descriptor's posterior for Gaussian k, from `posteriors`, and
    ``z = (x - means[k]) / sqrt(variances[k])``. Taking means over all n descriptors,

        move[k]  = mean(q * z) / sqrt(priors[k])
        widen[k] = mean(q * (z**2 - 1)) / sqrt(2 * priors[k])

    Parameters
    ----------
    descriptors : (n, d) float array
        n may be 0.
    priors : (K,) float array
    means, variances : (K, d) float array
        Variances may be as small as 1e-6, with means as large as 10. In float32, expanding ``z**2``
        then loses the result, so keep float64 arguments in float64.

    Returns
    -------
    (K, 2 * d) float array
        Row k is ``move[k]``, then ``widen[k]``. Not scaled to norm 1; zeros if there are no
        descriptors.

    Notes
    -----
    You may use NumPy, SciPy and your `posteriors`. It must handle 10,000 descriptors of 64 values
    and 128 Gaussians, which is too much for an n x K x d array. Leave the arguments unchanged.

    References
    ----------
    .. [1] VLFeat documentation, "Fisher Vector encoding (FV)".
           https://www.vlfeat.org/api/fisher.html

    Examples
    --------
    One Gaussian, at 0 with variance 4. Here z is 1 and 2.

    >>> fisher_vector(np.array([[2.0], [4]]), np.ones(1), np.zeros((1, 1)), np.full((1, 1), 4.0))
    array([[1.5       , 1.06066017]])
    """
    # BEGIN SOLUTION
    q = posteriors(descriptors, priors, means, variances)
    # With z = (x - mean) / sigma expanded, only three sums over the descriptors are needed.
    sum_q = q.sum(axis=0)[:, None]
    sum_qx = q.T @ descriptors
    sum_qx2 = q.T @ descriptors**2
    sum_qz = (sum_qx - means * sum_q) / np.sqrt(variances)
    sum_qz2 = (sum_qx2 - 2 * means * sum_qx + means**2 * sum_q) / variances

    n = max(len(descriptors), 1)
    move = sum_qz / (n * np.sqrt(priors[:, None]))
    widen = (sum_qz2 - sum_q) / (n * np.sqrt(2 * priors[:, None]))
    return np.hstack([move, widen])
    # END SOLUTION
