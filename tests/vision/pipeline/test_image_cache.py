"""Decoded images that several pipelines share."""

import numpy as np
import pytest

from scenewords import ScenewordsError, load_dataset
from scenewords.vision.pipeline.image_cache import ImageCache
from tests.support.vision import create_pipeline


@pytest.mark.parametrize("settings", [{"max_side": 48}, {"image_size": 64}, {"shrink": 2}])
def test_shared_cache_reads_an_image_again_for_other_settings(dataset_directory, settings):
    source = load_dataset(dataset_directory).image_sources[0]
    cache = ImageCache(is_shared=True)
    original = cache.read_image(create_pipeline("classic").descriptor, source, retain=True)
    stage = create_pipeline("classic", **settings).descriptor
    actual = cache.read_image(stage, source, retain=True)
    assert actual.shape != original.shape
    np.testing.assert_array_equal(actual, stage.read_image(source))


def test_only_a_shared_cache_keeps_its_images_after_a_release(dataset_directory):
    source = load_dataset(dataset_directory).image_sources[0]
    stage = create_pipeline("classic").descriptor
    shared_cache = ImageCache(is_shared=True)
    private_cache = ImageCache()
    for cache in (shared_cache, private_cache):
        expected = cache.read_image(stage, source, retain=True)
        cache.release_images()
    source.source.unlink()
    np.testing.assert_array_equal(shared_cache.read_image(stage, source, retain=False), expected)
    with pytest.raises(ScenewordsError, match="Cannot read"):
        private_cache.read_image(stage, source, retain=False)
