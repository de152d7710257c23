"""Feature vectors -> class labels. `base.Classifier` says how to add a classifier."""

from scenewords.vision.stages.classifier import gaussian, kernel, knn, linear, nu_svm
from scenewords.vision.stages.classifier.base import Classifier

__all__ = ["CLASSIFIERS", "Classifier"]

# By the value of the setting `classifier`.
CLASSIFIERS: dict[str, type[Classifier]] = {
    "svm": linear.LinearSvm,
    "intersection-svm": kernel.IntersectionSvm,
    "chi2-svm": kernel.Chi2Svm,
    "radial-svm": kernel.RbfSvm,
    "nu-svm": nu_svm.NuSvm,
    "knn": knn.NearestNeighbours,
    "gaussian": gaussian.GaussianSceneModel,
    "tf-idf": knn.TfIdfRetrieval,
}
