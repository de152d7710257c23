"""Explain a prediction by occlusion: omit the descriptors of one grid cell at a time."""

import numpy as np

from scenewords.utils.arrays import Array, Floats
from scenewords.vision.pipeline.model import Predictor
from scenewords.vision.stages.descriptor import ImageDescriptors


def compute_occlusion_map(predictor: Predictor, image: Array, cells: int) -> tuple[Floats, Floats]:
    """Measure how much each cell of a `cells` x `cells` grid contributes to the prediction.

    Descriptors are omitted rather than pixels masked, since a mask would add artificial edges.
    A global descriptor has no parts to omit, so its cell is filled with the image's mean.

    Returns
    -------
    decision_scores : (n_classes,) array
        The scores of the complete image.
    margin_losses : (cells, cells) array
        The decrease in the margin between the two best classes without each cell's descriptors.
    """
    model = predictor.model
    pipeline = predictor.pipeline
    encode = _encode_without_descriptors if pipeline.vocabulary else _encode_with_filled_cells
    features = encode(predictor, image, cells)
    scaled = pipeline.scaling.apply(model.scaling, np.array(features))
    scores = pipeline.classifier.decision_function(model.classifier, scaled)
    best, second_best = np.argsort(-scores[0], kind="stable")[:2]
    margins = scores[:, best] - scores[:, second_best]
    return scores[0], (margins[0] - margins[1:]).reshape(cells, cells)


def _encode_without_descriptors(predictor: Predictor, image: Array, cells: int) -> list[Floats]:
    """Return the features of `image`, and then those without each cell's descriptors."""
    pipeline = predictor.pipeline
    descriptors = ImageDescriptors(pipeline.descriptor, image)
    centres = pipeline.descriptor.compute_frames(image)[:, :2] / image.shape[:2]
    rows, columns = (centres * cells).astype(int).clip(0, cells - 1).T
    cell_indices = rows * cells + columns
    masks = [np.zeros(len(cell_indices), bool)]  # The first mask omits nothing.
    masks += [cell_indices == index for index in range(cells**2)]
    return pipeline.encoding.encode_without_each(predictor.model.vocabulary, descriptors, masks)


def _encode_with_filled_cells(predictor: Predictor, image: Array, cells: int) -> list[Floats]:
    """Return the features of `image`, and then those with each cell set to the image's mean."""
    height, width = image.shape[:2]
    rows = np.arange(height) * cells // height
    columns = np.arange(width) * cells // width
    mean = image.mean(axis=(0, 1))
    features = [predictor.encode_image(image)]
    for row, column in np.ndindex(cells, cells):
        filled = image.copy()
        filled[np.ix_(rows == row, columns == column)] = mean
        features.append(predictor.encode_image(filled))
    return features
