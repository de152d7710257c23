"""Step 3: train one linear SVM per class, and predict the class with the highest decision score."""

import numpy as np

from .arrays import Floats, Indices


def train_one_vs_all(
    features: Floats, labels: Indices, n_classes: int, C: float
) -> tuple[Floats, Floats]:
    """Train, for each class, a linear SVM that separates it from all other classes.

    Each SVM minimises the objective function ``|w|^2 / 2 + C * sum(loss)``. The sum is over the
    images, the loss is the hinge ``max(0, 1 - y * (w.x + b))`` or its square, and y is +1 for the
    class and -1 for the rest.

    Parameters
    ----------
    features : (n, d) float array
    labels : (n,) int array
        From 0 to ``n_classes - 1``, in any order. Every class occurs.
    n_classes : int
        2 or more.
    C : float
        Regularisation parameter: the weight of the loss relative to ``|w|^2 / 2``.

    Returns
    -------
    weights : (n_classes, d) float array
    biases : (n_classes,) float array
        The decision score ``weights[c] @ x + biases[c]`` is positive on the side of class c.

    Notes
    -----
    You may write a solver, or use ``LinearSVC``, ``SVC`` or ``SGDClassifier`` from scikit-learn on
    two classes at a time; not on all classes at once, and not ``OneVsRestClassifier``. The
    objective value must be at most 1.3 times its minimum, which ``SGDClassifier`` reaches only with
    ``tol=None``. Leave the arguments unchanged.

    References
    ----------
    .. [1] McGill, M. "Scene recognition with bag of words", step 3.

    Examples
    --------
    >>> features = np.array([[0.0], [1.0], [3.0], [4.0]])
    >>> weights, biases = train_one_vs_all(features, np.array([0, 0, 1, 1]), 2, C=100)
    >>> np.sign(features @ weights.T + biases)
    array([[ 1., -1.],
           [ 1., -1.],
           [-1.,  1.],
           [-1.,  1.]])
    """
    raise NotImplementedError("The exercise train_one_vs_all is still to do.")


def predict_classes(features: Floats, weights: Floats, biases: Floats) -> Indices:
    """Return the class with the highest decision score ``w.x + b`` for each row of `features`.

    Parameters
    ----------
    features : (n, d) float array
    weights : (n_classes, d) float array
    biases : (n_classes,) float array

    Returns
    -------
    (n,) int array
        One class for each row, even if every score is negative. Where classes tie, any of them.

    Notes
    -----
    You may use NumPy. Leave the arguments unchanged.

    Examples
    --------
    >>> weights, biases = np.array([[1.0], [-1.0]]), np.array([-3.0, 0.0])
    >>> predict_classes(np.array([[1.0], [2.0]]), weights, biases)
    array([1, 0])
    """
    raise NotImplementedError("The exercise predict_classes is still to do.")
