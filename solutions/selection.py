"""Feature selection by floating search, for a score that is defined only on whole subsets."""

from collections.abc import Callable


def floating_search(
    score: Callable[[list[int]], float], n_candidates: int, start: list[int], max_size: int
) -> list[list[int]]:
    """Grow a subset one candidate at a time, and remove one whenever that sets a record.

    The record of a size is the highest score of any subset of that size on the path so far.
    Begin with `start`. While the subset has fewer than `max_size` members, do both steps:

    1. Add the candidate that gives the highest score, even if the score falls.
    2. Find the member whose removal leaves the highest score. If that score is strictly above the
       record of the smaller size, remove it, and do this step again. Any member may go, those of
       `start` too, but the subset never gets smaller than `start` is.

    Parameters
    ----------
    score : function
        Takes a list of distinct candidates, in any order, and returns a number of either sign.
        Higher is better.
    n_candidates : int
        The candidates are 0 to ``n_candidates - 1``.
    start : list of int
        One or more distinct candidates.
    max_size : int
        From ``len(start)`` to `n_candidates`.

    Returns
    -------
    list of lists of int
        The path: `start`, then the subset after each addition and each removal. Its members may
        be in any order. Where candidates tie, take any of them.

    Notes
    -----
    You may use plain Python and NumPy. It must handle 100 candidates and 15 members, so it cannot
    try all subsets. Leave the arguments unchanged.

    References
    ----------
    .. [1] Forslund, D., Cronvall, P. and Roll, J. "Real-time road scene classification using
           infrared images". VISAPP 2010, section 3.1.2.

    Examples
    --------
    Candidate 0 is the best alone, but 1 and 2 together score 5 more.

    >>> def score(subset):
    ...     return sum([4, 3, 2][c] for c in subset) + 5 * (1 in subset and 2 in subset)
    >>> floating_search(score, 3, [0], 3)
    [[0], [0, 1], [0, 1, 2], [1, 2], [1, 2, 0]]
    """
    # BEGIN SOLUTION
    path = [list(start)]
    best_scores = {len(start): score(start)}  # The record of each subset size.

    def visit_subset(subset: list[int]) -> None:
        path.append(subset)
        previous_best = best_scores.get(len(subset), float("-inf"))
        best_scores[len(subset)] = max(score(subset), previous_best)

    while len(path[-1]) < max_size:
        # Step 1: add the best candidate.
        current = path[-1]
        additions = [[*current, added] for added in range(n_candidates) if added not in current]
        visit_subset(max(additions, key=score))

        # Step 2: remove members for as long as that sets a record.
        while len(path[-1]) > len(start):
            current = path[-1]
            removals = [[member for member in current if member != removed] for removed in current]
            best_removal = max(removals, key=score)
            if score(best_removal) <= best_scores[len(best_removal)]:
                break
            visit_subset(best_removal)
    return path
    # END SOLUTION
