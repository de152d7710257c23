"""The fraction of an exercise's points that its cases earn."""

from scenewords.grading.case_runner import CaseResults
from scenewords.grading.cases import CATEGORY_WEIGHTS


def compute_score_fraction(case_results: CaseResults) -> float:
    """Return the weight of each category that passed, plus that of the others' correct parts."""
    if case_results.is_hard_coded:
        return 0
    score_fraction = 0.0
    for category, weight in CATEGORY_WEIGHTS.items():
        if category in case_results.passed_categories:
            score_fraction += weight
        else:
            score_fraction += weight * sum(find_correct_parts(case_results, category).values())
    return score_fraction


def find_correct_parts(case_results: CaseResults, category: str) -> dict[str, float]:
    """Return the weights of the parts that are correct in every case of a `category` that failed.

    A category that was not run has none.
    """
    failures = [result for result in case_results.failures if result.case.category == category]
    part_weights = failures[0].case.part_weights if failures else {}
    for result in failures:
        assert result.validation_failure
        correct_parts = result.validation_failure.correct_parts
        part_weights = {name: part_weights[name] for name in part_weights if name in correct_parts}
    return part_weights
