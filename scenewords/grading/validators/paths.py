"""Validate the path of a subset search, and explain its first wrong step."""

from collections.abc import Callable
from itertools import pairwise, zip_longest

import numpy as np

from scenewords.grading.call_result import Value
from scenewords.grading.cases import Case
from scenewords.grading.validators.base import ValidationFailure, require_float_array
from scenewords.runtime.worker.arguments import create_score_function

Subset = frozenset[int]

MAX_SHOWN_STEPS = 5
MAX_COMPARED_STEPS = 40
# The separable rules of the search.
ADDITIONS = "the additions"
FIRST_REMOVALS = "the first removal after an addition"
REPEATED_REMOVALS = "repeated removals"
FINAL_REMOVAL = "the removal after the last addition"


def validate_path(case: Case, value: Value) -> None:
    """Require the expected subsets, in order.

    Options
    -------
    has_ties : accept any addition that gives a subset of the expected size
    """
    actual_path = _parse_path(value)
    expected_path = _parse_path(case.expected)
    if len(actual_path) > 1 and len(set(actual_path)) == 1:
        raise ValidationFailure(
            "invalid_path",
            "Every entry of your path is the same subset. Each must be a separate list, which "
            "later steps do not change.",
        )
    if actual_path[:1] != expected_path[:1]:
        raise ValidationFailure("invalid_path", "The path must begin with `start`.")
    candidates = set(range(case.args["n_candidates"]))
    if not all(subset <= candidates for subset in actual_path):
        raise ValidationFailure(
            "invalid_path", f"Your path has a member outside 0 to {len(candidates) - 1}."
        )
    score = create_score_function(**case.args["score"])
    has_ties = case.validator_options.get("has_ties")
    for step, (expected, actual) in enumerate(zip_longest(expected_path, actual_path)):
        if actual == expected:
            continue
        prefix = actual_path[:step]
        is_addition = actual and actual > prefix[-1]
        if has_ties and is_addition and expected and len(actual) == len(expected):
            continue
        explanation = _explain_wrong_step(prefix, expected, actual, score)
        failure = ValidationFailure(
            "wrong_step", f"It is right as far as {_format_path(prefix)}. {explanation}"
        )
        failure.record_parts(_check_rules(case, actual_path))
        raise failure


def _check_rules(case: Case, path: list[Subset]) -> dict[str, bool]:
    """Return whether `path` follows each rule, judging every step by the steps before it.

    A search that never removes breaks no rule about later removals, so a rule counts as followed
    only if the rules that it builds on are.
    """
    rules = [ADDITIONS, FIRST_REMOVALS, REPEATED_REMOVALS, FINAL_REMOVAL]
    max_size = case.args["max_size"]
    has_single_steps = all(len(first ^ second) == 1 for first, second in pairwise(path))
    if not has_single_steps or len(path[-1]) != max_size or max(map(len, path)) > max_size:
        return dict.fromkeys(rules, False)

    is_followed = dict.fromkeys(rules, True)
    records: dict[int, float] = {}
    for step, (current, following) in enumerate(zip_longest(path, path[1:])):
        score = create_score_function(**case.args["score"])  # Each has a limit on its calls.
        size = len(current)
        records[size] = max(records.get(size, -np.inf), score(current))
        if following and following > current:
            others = set(range(case.args["n_candidates"])) - current
            if score(following) < max(score(current | {other}) for other in others):
                return dict.fromkeys(rules, False)

        best_score = max((score(current - {member}) for member in current), default=-np.inf)
        must_remove = size > len(path[0]) and best_score > records[size - 1]
        if following is not None and following < current:
            is_correct = must_remove and score(following) == best_score
        else:
            is_correct = not must_remove
        if step and current < path[step - 1]:
            is_followed[REPEATED_REMOVALS] &= is_correct
        else:
            is_followed[FINAL_REMOVAL if size == max_size else FIRST_REMOVALS] &= is_correct
    if not is_followed[FIRST_REMOVALS]:
        return {rule: rule == ADDITIONS for rule in rules}
    return is_followed


def _explain_wrong_step(
    prefix: list[Subset],
    expected: Subset | None,
    actual: Subset | None,
    score: Callable[[Subset], float],
) -> str:
    """Explain why `actual` cannot follow the correct steps `prefix`. None means the path's end."""
    current = prefix[-1]
    record = max(
        (score(subset) for subset in prefix if len(subset) == len(current) - 1), default=None
    )
    if actual is not None and len(actual ^ current) != 1:
        return f"Then comes {sorted(actual)}, but each entry must add or remove just one candidate."
    if actual is not None and actual < current and not (expected and expected < current):
        if record is None:
            return "Then you remove one, but the subset may not get smaller than `start`."
        return (
            f"Then you remove one, which leaves a score of {score(actual):g}. That is not "
            f"strictly above the record of that size, {record:g}."
        )
    if expected is None:
        return "It should end there, with max_size members and nothing to remove."
    if expected < current and not (actual and actual < current):
        return (
            f"Next should be {sorted(expected)}, whose score of {score(expected):g} beats the "
            f"record of that size, {record:g}."
        )
    if actual is None:
        return f"It ends there, but should go on to {sorted(expected)}."
    return (
        f"Then you go to {sorted(actual)}, which scores {score(actual):g}, but {sorted(expected)} "
        f"scores {score(expected):g}. The highest score wins, whatever its sign."
    )


def is_same_path(first: Value, second: Value) -> bool:
    """Compare the paths' prefixes, since a search that cycles may be truncated at any step."""
    return _parse_path(first)[:MAX_COMPARED_STEPS] == _parse_path(second)[:MAX_COMPARED_STEPS]


def _parse_path(value: Value) -> list[Subset]:
    if isinstance(value, str):
        require_float_array(value, ())  # Raises, and names the type.
    entries = list(value) if isinstance(value, list) or np.ndim(value) else [value]
    arrays = [entry for entry in entries if isinstance(entry, np.ndarray) and entry.ndim == 1]
    if len(arrays) < len(entries):
        raise ValidationFailure(
            "type", "Return the whole path: a list of subsets, each a list of candidates."
        )
    if any(len(set(array.tolist())) < len(array) for array in arrays):
        raise ValidationFailure("invalid_path", "A subset on your path holds a candidate twice.")
    if any(array.size and array.dtype.kind not in "iu" for array in arrays):
        raise ValidationFailure("type", "The members of a subset must be integers.")
    return [frozenset(array.tolist()) for array in arrays]


def _format_path(path: list[Subset]) -> str:
    text = " -> ".join(str(sorted(subset)) for subset in path[-MAX_SHOWN_STEPS:])
    return f"... {text}" if len(path) > MAX_SHOWN_STEPS else text
