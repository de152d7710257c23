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
    # BEGIN SOLUTION
    # The hints call LinearSVC once per class. This minimises the same objective function, with the
    # squared hinge loss, by gradient descent for all classes together, which is faster.
    n, d = features.shape
    dtype = np.result_type(features, np.float32)  # float32 products are twice as fast.
    y = np.where(labels == np.arange(n_classes)[:, None], 1, -1).astype(dtype)  # (n_classes, n)
    mean = features.mean(axis=0, dtype=float).astype(dtype)
    centred = features - mean  # Centred features converge faster.
    x = np.column_stack([centred, np.ones(n, dtype)])  # The last column of w is then the bias.
    is_weight = np.arange(d + 1) < d

    # A step size is safe if it is 1 / (an upper bound of the objective function's curvature).
    gram = centred.T @ centred if d < n else centred @ centred.T
    step_sizes = 1 / np.where(is_weight, 1 + 2 * C * np.linalg.norm(gram), 2 * C * n)
    rounding_errors = 2 * C * (10 * np.finfo(dtype).eps) * np.linalg.norm(x, axis=1)

    w = previous_w = np.zeros((n_classes, d + 1))
    for _ in range(20_000):
        hinge = np.maximum(0, 1 - y * (w.astype(dtype) @ x.T))
        penalty_gradient = np.where(is_weight, w, 0)  # Of |w|^2 / 2.
        gradient = penalty_gradient - 2 * C * ((y * hinge) @ x)
        # Stop when the two terms cancel to within 5%, or only rounding errors remain.
        tolerance = 0.05 * np.linalg.norm(penalty_gradient, axis=1) + hinge @ rounding_errors
        if (np.linalg.norm(gradient, axis=1) <= tolerance).all():
            break
        new_w = w - step_sizes * gradient
        # Momentum: repeat the latest change, except where it would increase the objective.
        velocity = new_w - previous_w
        velocity[np.vecdot(velocity, gradient) > 0] = 0
        previous_w = new_w
        w = new_w + velocity

    weights = w[:, :d]
    biases = w[:, d] - weights @ mean  # Undo the centring.
    return weights, biases
    # END SOLUTION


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
    # BEGIN SOLUTION
    decision_scores = features @ weights.T + biases
    return decision_scores.argmax(axis=1)
    # END SOLUTION
