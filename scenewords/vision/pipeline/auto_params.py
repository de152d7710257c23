"""Adapt a recipe to a data set with few images. A setting that the user chose is never changed."""

from collections.abc import Container
from math import ceil

from scenewords.vision.pipeline.params import MAX_PER_IMAGE
from scenewords.vision.pipeline.pipeline import Pipeline
from scenewords.vision.stages.vocabulary.base import TooFewDescriptorsError

TARGET_DESCRIPTORS_PER_WORD = 10
MIN_DESCRIPTORS_PER_WORD = 4


def increase_sample_count(
    pipeline: Pipeline, n_images: int, user_settings: Container[str]
) -> dict[str, int]:
    """Return the change to `per_image`, if any, that samples enough descriptors for each word."""
    if pipeline.vocabulary is None or "per_image" in user_settings:
        return {}
    required_count = ceil(TARGET_DESCRIPTORS_PER_WORD * pipeline.params.words / n_images)
    if pipeline.params.per_image >= required_count:
        return {}
    return {"per_image": min(required_count, MAX_PER_IMAGE)}


def reduce_vocabulary_size(
    error: TooFewDescriptorsError, user_settings: Container[str]
) -> dict[str, int]:
    """Return the change that fits the vocabulary to the available descriptors, or raise `error`."""
    word_count = error.n_points // MIN_DESCRIPTORS_PER_WORD
    if word_count < 2 or error.setting in user_settings or "per_image" in user_settings:
        raise error
    return {error.setting: word_count}
