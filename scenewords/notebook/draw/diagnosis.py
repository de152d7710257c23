"""Four views of a stored run: its predictions, its rows, its words and its weights."""

import numpy as np

from scenewords.course.diagnosis.pool import RecogniserCase
from scenewords.notebook.draw.confusions import create_matrix_targets, outline_cell
from scenewords.notebook.draw.figure import BLUE, GREY, ORANGE, RED, CaptionedFigure, format_percent
from scenewords.notebook.draw.targets import Targets, create_cell_points
from scenewords.notebook.lessons.diagnosis import DiagnosisLesson
from scenewords.notebook.lessons.image_set import get_class_label
from scenewords.utils.arrays import Array, Floats, Indices
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.vision.report.montage import create_montage

SPLITS = ("test", "training")
ROWS_PER_PAGE = 10
THUMBNAIL_COLUMN_COUNT = 6


def case_confusion(
    lesson: DiagnosisLesson,
    case: RecogniserCase,
    split: str = "test",
    truth: str | None = None,
    called: str | None = None,
) -> CaptionedFigure:
    """Plot the counts of the stored test predictions, or of the SVMs' on the training rows.

    Beside them are the images with the label `truth` and the prediction `called`. Each of those
    defaults to the first class.
    """
    images, features, labels = _get_split(case, split)
    predictions = case.predictions
    if split == "training":
        predictions = lesson.code.predict_classes(features, case.weights, case.biases)
    counts = lesson.code.confusion_matrix(labels, predictions, len(case.classes))

    true_label = get_class_label(truth or case.classes[0], case.classes)
    predicted_label = get_class_label(called or case.classes[0], case.classes)
    cell_images = images[(labels == true_label) & (predictions == predicted_label)]
    cell_title = (
        f"Label {case.classes[true_label]}, predicted {case.classes[predicted_label]}: "
        f"{len(cell_images)}"
    )

    alt = f"The {split} confusion matrix of case {case.name}, and one cell's images. {cell_title}"
    figure = CaptionedFigure(4.6, lesson.format_caption(), alt)
    title = f"Case {case.name}, {split} images: {np.mean(predictions == labels):.0%} correct"
    axes = figure.add_panel((1.5, 0.35, 3.9, 3.3), title)
    max_count = len(labels) / len(case.classes)
    axes.imshow(counts, cmap="Blues", vmin=0, vmax=max_count, aspect="auto")
    for row, column in np.argwhere(counts):
        colour = "white" if counts[row, column] > max_count / 2 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", size=9, color=colour)
    ticks = range(len(case.classes))
    axes.set_xticks(ticks, case.classes, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(ticks, case.classes)
    axes.set(xlabel="Predicted", ylabel="Label")
    outline_cell(axes, true_label, predicted_label, ORANGE)
    figure.targets.append(create_matrix_targets(axes, case.classes, true_label, predicted_label))

    figure.add_text(7.25, 0.27, cell_title, ha="center", va="bottom")
    if len(cell_images):
        montage = create_montage(cell_images, THUMBNAIL_COLUMN_COUNT, gap=2)
        figure.add_image((5.6, 0.35, 3.3, 4.15), montage)
    return figure


def case_rows(
    lesson: DiagnosisLesson, case: RecogniserCase, split: str = "training", first_row: int = 0
) -> CaptionedFigure:
    """Show ten images from `first_row` on, with their labels, above all the split's features."""
    images, features, labels = _get_split(case, split)
    if not 0 <= first_row < len(labels):
        raise ScenewordsError(f"The {split} rows are 0 to {len(labels) - 1}, not {first_row}.")
    rows = range(first_row, min(first_row + ROWS_PER_PAGE, len(labels)))

    caption = lesson.format_caption(uses_code=False)
    figure = CaptionedFigure(
        4.4, caption, f"The {split} rows of case {case.name}, from {first_row}"
    )
    gap = images.shape[-1] // 16
    montage = create_montage(images[rows.start : rows.stop], ROWS_PER_PAGE, gap)
    figure.add_image((0.08, 0.45, 8.85, 0.9), montage)
    for column, row in enumerate(rows):
        title = f"{row}\n{case.classes[labels[row]]}"
        figure.add_text(0.5 + 0.89 * column, 0.37, title, ha="center", va="bottom")
    title = f"Case {case.name}: each column is the histogram of one {split} row; darker is more"
    axes = figure.add_panel((0.65, 1.7, 8.25, 2.2), title)
    # The square root makes small fractions visible. The scale is the same for every case.
    axes.imshow(np.sqrt(features.T), cmap="Blues", vmin=0, vmax=0.6, aspect="auto")
    axes.axvspan(rows[0] - 0.5, rows[-1] + 0.5, fill=False, color=RED, lw=1.5)
    axes.set(xlabel="Row", ylabel="Word")
    first_rows = create_cell_points(1, max(1, len(labels) - ROWS_PER_PAGE + 1))
    centres = first_rows + np.array([(ROWS_PER_PAGE - 1) / 2, 0])
    selected_index = min(first_row, len(centres) - 1)
    figure.targets.append(Targets(axes, centres, selected_index, lambda row: {"first_row": row}))
    return figure


def case_words(
    lesson: DiagnosisLesson, case: RecogniserCase, class_name: str = "all", word: int = 0
) -> CaptionedFigure:
    """Plot the mean training and test histograms, of all rows or of those with one label.

    The legend gives the frequencies of `word`.
    """
    caption = lesson.format_caption(uses_code=False)
    figure = CaptionedFigure(
        3.3, caption, f"The mean histograms of case {case.name}, with word {word} marked"
    )
    axes = figure.add_panel((0.85, 0.35, 8.05, 2.45), f"Case {case.name}, {class_name} images")
    for split, offset, colour in [("training", -0.2, BLUE), ("test", 0.2, ORANGE)]:
        _, features, labels = _get_split(case, split)
        if class_name != "all":
            features = features[labels == get_class_label(class_name, case.classes)]
        words = np.arange(features.shape[1])
        frequencies = features.mean(axis=0)
        label = f"{split}: {frequencies[word]:.1%} for word {word}"
        axes.vlines(words + offset, 0, frequencies, colour, linewidth=4, label=label)
    axes.axvspan(word - 0.5, word + 0.5, color=GREY, alpha=0.2, lw=0, zorder=0)
    points = create_cell_points(1, len(words))
    figure.targets.append(Targets(axes, points, word, lambda index: {"word": index}))
    axes.set(xlabel="Word", ylabel="Mean frequency", xlim=(-1, len(words)), xticks=words[::5])
    axes.set_ylim(0, 1.15 * axes.get_ylim()[1])
    axes.yaxis.set_major_formatter(format_percent)
    axes.legend(loc="upper right", ncols=2, frameon=False, fontsize=9)
    return figure


def case_weights(
    lesson: DiagnosisLesson, case: RecogniserCase, label: int = 0, word: int = 0
) -> CaptionedFigure:
    """Plot each SVM's weights, beside their Euclidean length and its bias.

    The weight of `word` for the class at index `label` is printed.
    """
    caption = lesson.format_caption(uses_code=False)
    summary = (
        f"Word {word} has the weight {case.weights[label, word]:.2f} for {case.classes[label]}"
    )
    figure = CaptionedFigure(3.6, caption, f"The weights of case {case.name}. {summary}")
    figure.add_text(4.2, 3.52, f"{summary}.", ha="center")
    title = f"Case {case.name}: blue words count for a class, and red ones against it"
    axes = figure.add_panel((0.95, 0.35, 6.5, 2.55), title)
    limit = float(abs(case.weights).max())
    axes.imshow(case.weights, cmap="RdBu", vmin=-limit, vmax=limit, aspect="auto")
    axes.set_yticks(range(len(case.classes)), case.classes)
    axes.set_xlabel("Word")
    outline_cell(axes, label, word, ORANGE)
    word_count = case.weights.shape[1]
    figure.targets.append(
        Targets(
            axes,
            create_cell_points(*case.weights.shape),
            label * word_count + word,
            lambda index: {"label": index // word_count, "word": index % word_count},
        )
    )
    columns = {"Length": np.linalg.norm(case.weights, axis=1), "Bias": case.biases}
    for right, (heading, values) in zip((8.1, 8.8), columns.items(), strict=True):
        figure.add_text(right, 0.27, heading, ha="right", va="bottom", color=GREY)
        for row, value in enumerate(values):
            top = 0.35 + 2.55 * (row + 0.5) / len(values)
            figure.add_text(right, top, f"{value:.2f}", ha="right", va="center", size=9)
    return figure


def _get_split(case: RecogniserCase, split: str) -> tuple[Array, Floats, Indices]:
    """Return the images, features and labels of `split`."""
    if split not in SPLITS:
        raise create_unknown_name_error("split", split, SPLITS)
    if split == "test":
        return case.test_images, case.test_features, case.test_labels
    return case.train_images, case.train_features, case.train_labels
