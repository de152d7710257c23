import numpy as np


def fit_each_class(features, labels, n_classes, make):
    fits = [make().fit(features, np.where(labels == c, 1, -1)) for c in range(n_classes)]
    return np.array([f.coef_[0] for f in fits]), np.array([f.intercept_[0] for f in fits])


def run_gradient_descent(features, labels, n_classes, C, bias=True):
    """Accelerated gradient descent on the squared hinge."""
    x = np.column_stack([features, np.full(len(features), bias)])
    y = 2.0 * (labels[:, None] == np.arange(n_classes)) - 1
    rate = 1 / (1 + 2 * C * np.linalg.norm(x, 2) ** 2)
    w = last = np.zeros((x.shape[1], n_classes))
    for step in range(400):
        ahead = w + step / (step + 3) * (w - last)
        gradient = ahead - 2 * C * x.T @ (y * np.maximum(0, 1 - y * (x @ ahead)))
        w, last = ahead - rate * gradient, w
    return w[:-1].T, w[-1]


def right_linear_svc(features, labels, n_classes, C):
    from sklearn.svm import LinearSVC

    fits = [LinearSVC(C=C).fit(features, (labels == c).astype(int)) for c in range(n_classes)]
    return [f.coef_.ravel().tolist() for f in fits], [f.intercept_ for f in fits]


def right_hinge(features, labels, n_classes, C):
    from sklearn.svm import LinearSVC

    return fit_each_class(features, labels, n_classes, lambda: LinearSVC(C=C, loss="hinge"))


def right_svc(features, labels, n_classes, C):
    from sklearn.svm import SVC

    return fit_each_class(features, labels, n_classes, lambda: SVC(C=C, kernel="linear"))


def right_sgd(features, labels, n_classes, C):
    from sklearn.linear_model import SGDClassifier

    options = {"alpha": 1 / (C * len(labels)), "tol": None, "max_iter": 2000, "random_state": 0}
    return fit_each_class(features, labels, n_classes, lambda: SGDClassifier(**options))


def right_gradient_descent(features, labels, n_classes, C):
    return run_gradient_descent(features, labels, n_classes, C)


def right_subgradients(features, labels, n_classes, C):
    x = np.column_stack([features, np.ones(len(features))])
    y = 2.0 * (labels[:, None] == np.arange(n_classes)) - 1
    w = np.zeros((x.shape[1], n_classes))
    for step in range(1, 3001):
        w -= (w - C * x.T @ (y * (y * (x @ w) < 1))) / step
    return w[:-1].T, w[-1]


def wrong_ignores_c(features, labels, n_classes, C):
    "ignore C"
    return run_gradient_descent(features, labels, n_classes, 1)


def wrong_mean_loss(features, labels, n_classes, C):
    "average the loss"
    return run_gradient_descent(features, labels, n_classes, C / len(labels))


def wrong_sides(features, labels, n_classes, C):
    "sides are swapped"
    weights, biases = run_gradient_descent(features, labels, n_classes, C)
    return -weights, -biases


def wrong_no_bias(features, labels, n_classes, C):
    "biases are all 0"
    return run_gradient_descent(features, labels, n_classes, C, bias=False)


def wrong_one_row_for_two(features, labels, n_classes, C):
    "Two classes need two SVMs"
    weights, biases = run_gradient_descent(features, labels, n_classes, C)
    return (weights[1:], biases[1:]) if n_classes == 2 else (weights, biases)


def wrong_hard_coded_size(features, labels, n_classes, C):
    "number 15 is hard-coded"
    return run_gradient_descent(features, labels, 15, C)


def wrong_kernel(features, labels, n_classes, C):
    "Only a linear SVM has weights"
    from sklearn.svm import SVC

    return fit_each_class(features, labels, n_classes, lambda: SVC(C=C))


def wrong_one_vs_one(features, labels, n_classes, C):
    "SVC on more than two classes"
    from sklearn.svm import SVC

    fit = SVC(C=C, kernel="linear").fit(features, labels)
    return fit.coef_, fit.intercept_


def wrong_library(features, labels, n_classes, C):
    "LinearSVC on more than two classes, which is the whole exercise"
    from sklearn.svm import LinearSVC

    fit = LinearSVC(C=C).fit(X=features, y=labels)
    return fit.coef_, fit.intercept_


def wrong_logistic(features, labels, n_classes, C):
    "logistic regression"
    from sklearn.linear_model import LogisticRegression

    return fit_each_class(features, labels, n_classes, lambda: LogisticRegression(C=C))


def wrong_balanced(features, labels, n_classes, C):
    "weight the classes"
    from sklearn.svm import LinearSVC

    return fit_each_class(
        features, labels, n_classes, lambda: LinearSVC(C=C, class_weight="balanced")
    )


def wrong_least_squares(features, labels, n_classes, C):
    "least squares"
    x = np.column_stack([features, np.ones(len(features))])
    w = np.linalg.lstsq(x, 2.0 * (labels[:, None] == np.arange(n_classes)) - 1)[0]
    return w[:-1].T, w[-1]


def wrong_ridge(features, labels, n_classes, C):
    "least squares"
    from sklearn.linear_model import RidgeClassifier

    fit = RidgeClassifier(0.5 / C).fit(features, np.eye(n_classes, dtype=int)[labels])
    return fit.coef_, fit.intercept_


def wrong_stops_early(features, labels, n_classes, C):
    "times the maximum that is accepted"
    from sklearn.linear_model import SGDClassifier

    options = {"alpha": 1 / (C * len(labels)), "max_iter": 1, "random_state": 0}
    return fit_each_class(features, labels, n_classes, lambda: SGDClassifier(**options))


def wrong_hard_coded_c(features, labels, n_classes, C):
    "^(?!.*solver).*with this C"
    from sklearn.svm import LinearSVC

    return fit_each_class(features, labels, n_classes, lambda: LinearSVC(C=5))
