"""k-means on two-dimensional points, one assignment or update step at a time."""

import numpy as np
from matplotlib.axes import Axes

from scenewords.notebook.draw.figure import BLUE, GREY, ORANGE, PALETTE, CaptionedFigure
from scenewords.notebook.lessons.classic import Lesson
from scenewords.utils.arrays import Floats, Indices
from scenewords.utils.errors import ScenewordsError

MAX_ITERATION_COUNT = 100
CLUSTER_MARKERS = "os^vD<>"


def kmeans(
    lesson: Lesson, points: Floats, turn: int = 1, n_words: int = 4, seed: int = 0
) -> CaptionedFigure:
    """Show the student's k-means after `turn` steps, or at convergence if that comes first."""
    history = compute_centre_history(lesson, points, n_words, seed)
    return draw_step(lesson, points, history, min(turn, count_steps(history)))


def count_steps(history: Floats) -> int:
    return 2 * (len(history) - 1)


def draw_step(lesson: Lesson, points: Floats, history: Floats, turn: int) -> CaptionedFigure:
    """Show step `turn` of the centres' `history`: odd steps assign, and even steps update."""
    last_turn = count_steps(history)
    history = history[: turn // 2 + 1]
    distances = np.array([lesson.code.squared_distances(points, centres) for centres in history])
    assignments = distances.argmin(axis=2)
    # After a step, the centres are those of iteration step // 2, and the points are assigned to
    # those of iteration (step - 1) // 2.
    errors = [
        distances[step // 2, np.arange(len(points)), assignments[(step - 1) // 2]].mean()
        for step in range(1, turn + 1)
    ]

    title = _describe_step(turn, history, assignments)
    error_title = f"Error: {errors[-1]:.3f}" if errors else "Error"
    figure = CaptionedFigure(
        3.9, lesson.format_caption("synthetic points"), f"k-means. {title}. {error_title}"
    )
    axes = figure.add_panel((0.2, 0.35, 4.8, 3.45), title, show_axis=False)
    _plot_clusters(axes, points, history, assignments[(turn - 1) // 2] if turn > 0 else None)

    axes = figure.add_panel((5.85, 0.35, 3, 3), error_title)
    steps = np.arange(1, turn + 1)
    axes.plot(steps, errors, color=GREY, linewidth=1)
    axes.plot(steps[::2], errors[::2], "o", color=BLUE, ms=4, label="assignment step")
    axes.plot(steps[1::2], errors[1::2], "s", color=ORANGE, ms=4, label="update step")
    axes.set(xlabel="Turn", ylabel="Mean squared distance to own centre", xlim=(0, last_turn + 1))
    axes.locator_params("x", nbins=5, integer=True)
    axes.set_ylim(0, 1.3 * distances[0].min(axis=1).mean())
    axes.locator_params("y", nbins=3)
    axes.legend(frameon=False, fontsize=9, loc="upper right")
    return figure


def _describe_step(step: int, history: Floats, assignments: Indices) -> str:
    if step == 0:
        return "The centres start here"
    if step % 2 == 1:
        point_count = assignments.shape[1]
        change_count = point_count if step == 1 else np.sum(assignments[-1] != assignments[-2])
        return f"Points are assigned to their nearest centre: {change_count} change"
    if np.allclose(history[-1], history[-2]):
        return "Nothing moves: it has converged"
    return "Centres move to their points' mean"


def _plot_clusters(axes: Axes, points: Floats, history: Floats, labels: Indices | None) -> None:
    """Plot each cluster and its centre's trajectory. Without `labels`, all points are grey."""
    if labels is None:
        axes.plot(*points.T, "o", color=GREY, ms=3.5, mew=0)
    for cluster, trajectory in enumerate(history.swapaxes(0, 1)):
        colour = PALETTE[cluster % len(PALETTE)]
        if labels is not None:
            marker = CLUSTER_MARKERS[cluster % len(CLUSTER_MARKERS)]
            axes.plot(*points[labels == cluster].T, marker, color=colour, ms=3.5, mew=0)
        axes.plot(*trajectory.T, ".-", color="black", linewidth=1, ms=3, zorder=3)
        axes.plot(*trajectory[-1], "X", color=colour, markeredgecolor="black", ms=13, zorder=4)
    axes.set_aspect("equal")


def compute_centre_history(lesson: Lesson, points: Floats, n_words: int, seed: int) -> Floats:
    """Return the (n_words, 2) centres of each iteration, up to the first in which none moves.

    Rerunning with the same seed and an increasing `max_iter` works with any initialisation.
    """

    def run_kmeans(max_iter: int) -> Floats:
        return lesson.code.kmeans(points, n_words, np.random.default_rng(seed), max_iter)

    try:
        first_iteration = 1 if np.allclose(run_kmeans(0), run_kmeans(1)) else 0
    except ScenewordsError, TypeError, ValueError:  # No test case requires max_iter=0 to work.
        first_iteration = 1
    history = [run_kmeans(first_iteration)]
    for max_iter in range(first_iteration + 1, MAX_ITERATION_COUNT + 1):
        history.append(run_kmeans(max_iter))
        if np.allclose(history[-1], history[-2]):
            break
    return np.array(history)
