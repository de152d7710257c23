"""An occlusion map, which explains a prediction of any recipe."""

import numpy as np

from scenewords.notebook.draw.charts import plot_dots
from scenewords.notebook.draw.figure import GREY, CaptionedFigure, lighten_image
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.vision.images.source import ImageLike, ImageSource
from scenewords.vision.pipeline.model import Predictor
from scenewords.vision.pipeline.occlusion import compute_occlusion_map
from scenewords.vision.report.text_layout import fit_labels

MAX_CLASS_COUNT = 8


def why(
    lesson: BaseLesson, recogniser: Predictor, picture: ImageLike, cells: int = 6
) -> CaptionedFigure:
    """Show the decision scores of `picture`, and what each region adds to the score margin.

    The regions form a `cells` x `cells` grid. The image is resampled as for a prediction.
    """
    source = ImageSource.from_image(picture)
    image, displayed = recogniser.pipeline.descriptor.read_image_for_display(source)
    scores, contributions = compute_occlusion_map(recogniser, image, cells)
    top_labels = np.argsort(-scores, kind="stable")[:MAX_CLASS_COUNT]
    classes = recogniser.model.classes
    names = np.take(fit_labels(classes, 9, max_width=78, max_line_count=2), top_labels).tolist()
    predicted_class, runner_up_class = np.take(fit_labels(classes, 10, 140), top_labels[:2])

    figure = CaptionedFigure(
        3.4, lesson.format_caption(), f"Why this image is predicted as {predicted_class}"
    )
    figure.add_image((0.1, 0.35, 2.9, 2.7), displayed, f"Predicted: {predicted_class}")
    axes = figure.add_image(
        (3.1, 0.35, 2.9, 2.7), lighten_image(image), f"Against {runner_up_class}"
    )
    height, width = image.shape[:2]
    limit = float(abs(contributions).max()) + 1e-12
    axes.imshow(
        contributions,
        cmap="RdBu",
        vmin=-limit,
        vmax=limit,
        alpha=0.75 * abs(contributions) / limit,
        extent=(-0.5, width - 0.5, height - 0.5, -0.5),
        interpolation="nearest",
    )
    legend = f"Blue regions favour {predicted_class}, and red ones {runner_up_class}."
    figure.add_text(0.1, 3.28, legend, color=GREY)

    title = f"Top {len(names)} of {len(classes)} scores" if len(names) < len(classes) else ""
    axes = figure.add_panel((7.35, 0.35, 1.5, 0.33 * len(names)), title or "Decision scores")
    plot_dots(axes, names, scores[top_labels])
    axes.locator_params("x", nbins=3)
    return figure
