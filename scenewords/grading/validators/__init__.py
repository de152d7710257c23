"""Validators, by the name that `Case.validator` holds.

A validator takes a case and the value that the function returned, and raises `ValidationFailure`
if that value is wrong. Its docstring lists the keys that it reads from `Case.validator_options`.
"""

from collections.abc import Callable

from scenewords.grading.call_result import Value
from scenewords.grading.cases import Case
from scenewords.grading.validators import clusters, paths, samples, svm, values

VALIDATORS: dict[str, Callable[[Case, Value], None]] = {
    "non_negative_close": values.validate_non_negative_close,
    "close": values.validate_close,
    "array_pair": values.validate_array_pair,
    "neighbours": values.validate_neighbours,
    "labels": values.validate_labels,
    "thumbnail": values.validate_thumbnail,
    "row_sample": samples.validate_row_sample,
    "cluster_centres": clusters.validate_cluster_centres,
    "linear_svm": svm.validate_linear_svm,
    "path": paths.validate_path,
}
