"""Cases for floating_search."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from authoring.plans import (
    HUGE,
    OFFSET_DESCRIPTION,
    TINY,
    TINY_DESCRIPTION,
    Plan,
    Solver,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case
from scenewords.grading.validators.paths import (
    ADDITIONS,
    FINAL_REMOVAL,
    FIRST_REMOVALS,
    REPEATED_REMOVALS,
)
from scenewords.runtime.worker.arguments import create_score_function
from scenewords.utils.arrays import Array

SearchPath = list[list[int]]

MAX_PATH_LENGTH = 60  # Ends a search that cycles.
DIAGNOSIS_BY_BUG = {
    "never_removes": (
        "You never remove. That is greedy forward selection, which misses the best subsets."
    ),
    "keeps_start": "Members of `start` may be removed too.",
    "keeps_newest": "The member that came last may be removed too, after another removal.",
    "removes_once": "After a removal, look for another before you add.",
    "removes_twice": "There is no limit to the removals in a row.",
    "stops_early": "Step 2 follows the last addition too.",
    "min_size_too_large": "The subset may shrink until it is as small as `start`.",
    "compares_with_current": (
        "Compare with the record of the smaller size, not with the current subset."
    ),
    "compares_with_latest": (
        "A record is the best score of its size so far, which need not be the latest."
    ),
    "first_improvement": (
        "You take the first removal that sets a record. Try them all, and take the best."
    ),
    "zero_initial_record": (
        "A record begins at 0 in your code, but scores may be negative. Use -inf."
    ),
    "compares_with_first": "A record must rise whenever a subset of its size scores higher.",
    "compares_with_overall": "Each size has a record of its own. You use one for all sizes.",
    "adds_by_own_score": "You score a candidate alone. Score the subset that it would make.",
    "stops_when_worse": "Add the best candidate even if the score falls.",
    "zero_initial_best": "Your best removal begins at 0, but scores may be negative. Use -inf.",
}


def floating_search(rng: np.random.Generator, solve: Solver) -> Plan:
    def make_case(
        category: str,
        pair_scores: Array,
        start: list[int],
        max_size: int,
        options: dict[str, Any] | None = None,
        **fields: Any,
    ) -> Case:
        args = {
            "score": {"pair_scores": pair_scores},
            "n_candidates": len(pair_scores),
            "start": start,
            "max_size": max_size,
        }
        # Not `build_case`, since `start` must remain a list.
        return Case(category, args, "path", validator_options=options or {}, **fields)

    def make_exposing_case(
        bug: str, category: str, n: int, n_start: int, size: int, shift: int = 0, **fields: Any
    ) -> Case:
        """Resample until a problem has no ties, and a search with `bug` takes a wrong path."""
        while True:
            pair_scores = np.triu(rng.integers(-9999, 9999, (n, n))) + shift * np.eye(n, dtype=int)
            score = create_score_function(pair_scores)
            start = rng.choice(n, n_start, replace=False).tolist()
            path = solve(score, n, start, size)
            is_exposed = _search_with_bug(bug, score, n, start, size) != path
            if is_exposed and not _has_ties(path, score, n):
                return make_case(category, pair_scores, start, size, **fields)

    # Forward selection from [0] keeps it, and reaches at best 9 + 3 + 2 + 8 = 22 with three
    # members. The only better subset of three is [1, 2, 3], with 3 + 2 + 1 + 3 * 8 = 30.
    trap_scores = np.array(
        [[9, 0, 0, 0, 0], [0, 3, 8, 8, 0], [0, 0, 2, 8, 0], [0, 0, 0, 1, 0], [0] * 5]
    )
    trap_description = (
        "Alone, the candidates are worth 9, 3, 2, 1 and 0. Any two of 1, 2 and 3 are worth 8 more "
        "together. Greedy forward selection gets 22 with three members; the best three get 30."
    )
    tie_description = "Every subset scores 0. An equal score is no record."
    cases = [
        make_case(
            ORDINARY,
            np.diag([8, 2, 7, 4]),
            [0],
            3,
            description="The candidates are worth 8, 2, 7, 4.",
        ),
        make_case(ORDINARY, trap_scores, [0], 4, description=trap_description),
        make_exposing_case("min_size_too_large", ORDINARY, 7, 2, 5),
        make_exposing_case("stops_early", ORDINARY, 7, 2, 5),
        make_exposing_case("removes_once", ORDINARY, 9, 1, 7),
        make_exposing_case("first_improvement", ORDINARY, 9, 3, 7),
        make_exposing_case("compares_with_latest", ORDINARY, 11, 2, 9),
        make_exposing_case("removes_twice", ORDINARY, 11, 3, 9),
        make_exposing_case("keeps_newest", ORDINARY, 11, 4, 9),
        make_case(
            EDGE, np.diag([1, 2, 3]), [2, 0], 2, description="`start` is already large enough."
        ),
        make_case(
            EDGE, np.diag([5, 2, 1]), [0], 3, description="Every candidate ends up in the subset."
        ),
        make_case(
            EDGE,
            np.zeros((5, 5), int),
            [3],
            4,
            options={"has_ties": True},
            description=tie_description,
        ),
        make_case(EDGE, trap_scores / 64, [0], 4, description="The scores are fractions."),
        make_exposing_case(
            "zero_initial_record",
            EDGE,
            7,
            2,
            5,
            -(10**5),
            description="Every addition lowers the score.",
        ),
        make_exposing_case(
            "compares_with_current",
            EDGE,
            7,
            3,
            4,
            10**5,
            description="Every removal lowers the score.",
        ),
        make_case(EDGE, trap_scores * TINY**2, [0], 4, description=TINY_DESCRIPTION),
        make_case(EDGE, trap_scores + 2**22 * np.eye(5), [0], 4, description=OFFSET_DESCRIPTION),
        make_case(
            EDGE,
            (trap_scores - 99 * np.eye(5)) * HUGE**2,
            [0],
            4,
            description="The scores are huge and negative.",
        ),
        make_exposing_case("never_removes", REALISTIC, 101, 2, 15),
    ]
    return Plan(
        cases,
        [
            (diagnosis, partial(_search_with_bug, bug))
            for bug, diagnosis in DIAGNOSIS_BY_BUG.items()
        ],
        part_weights={ADDITIONS: 4, FIRST_REMOVALS: 3, REPEATED_REMOVALS: 2, FINAL_REMOVAL: 1},
    )


def _search_with_bug(bug: str, score: Any, n: int, start: list[int], max_size: int) -> SearchPath:
    """Run a floating search that has `bug`, a key of `DIAGNOSIS_BY_BUG`."""
    path = [start]
    min_size = len(start) + 1 if bug == "min_size_too_large" else len(start)

    def get_threshold(size: int) -> float:
        """Return the score that a removal must exceed to reach `size`."""
        scores = [score(subset) for subset in path if len(subset) == size]
        if bug == "zero_initial_best" or (bug == "zero_initial_record" and size > len(start)):
            return max(0, *scores)
        if bug == "compares_with_current":
            return score(path[-1])
        if bug == "compares_with_latest":
            return scores[-1]
        if bug == "compares_with_first":  # Only removals update the record.
            removals = [new for old, new in pairwise(path) if len(old) > len(new) == size]
            return max([scores[0], *map(score, removals)])
        if bug == "compares_with_overall":
            return max(map(score, path))
        return max(scores)

    while len(path[-1]) < max_size and len(path) < MAX_PATH_LENGTH:
        additions = [[*path[-1], candidate] for candidate in range(n) if candidate not in path[-1]]
        if bug == "adds_by_own_score":
            additions = [max(additions, key=lambda subset: score(subset[-1:]))]
        if bug == "stops_when_worse" and max(map(score, additions)) <= score(path[-1]):
            break
        path.append(max(additions, key=score))
        if bug == "stops_early" and len(path[-1]) == max_size:
            break
        protected = {"keeps_start": start, "keeps_newest": path[-1][-1:]}.get(bug, [])
        max_removals = {"never_removes": 0, "removes_once": 1, "removes_twice": 2}.get(bug, n)
        for _ in range(max_removals):
            current = path[-1]
            if len(current) <= min_size:
                break
            threshold = get_threshold(len(current) - 1)
            removals = [
                [member for member in current if member != removed]
                for removed in current
                if removed not in protected
            ]
            improvements = [subset for subset in removals if score(subset) > threshold]
            if not improvements:
                break
            path.append(
                improvements[0] if bug == "first_improvement" else max(improvements, key=score)
            )
    return path


def _has_ties(path: SearchPath, score: Any, n: int) -> bool:
    for current, following in pairwise(map(set, path)):
        alternatives = [
            current ^ {candidate}
            for candidate in range(n)
            if (candidate in current) == (len(following) < len(current))
        ]
        if sum(score(alternative) == score(following) for alternative in alternatives) > 1:
            return True
    return False
