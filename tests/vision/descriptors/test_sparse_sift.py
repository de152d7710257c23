import cv2
import numpy as np
import pytest
from PIL import Image

from scenewords import ScenewordsError, sparse_sift
from scenewords.vision.descriptors.sparse_sift import KeypointCache, clear_keypoint_cache


def create_texture():
    noise = np.random.default_rng(0).integers(256, size=(12, 12), dtype=np.uint8)
    return np.asarray(Image.fromarray(noise).resize((96, 96)))


def test_sparse_sift_accepts_any_pixel_scale():
    image = create_texture()
    _, expected = sparse_sift(image)
    assert len(expected) > 10
    for pixels in (image / 255, image.astype(np.uint16) * 257):
        np.testing.assert_array_equal(sparse_sift(pixels)[1], expected)


def test_constant_image_has_no_keypoints():
    frames, descriptors = sparse_sift(np.zeros((40, 40)))
    assert frames.shape == (0, 3)
    assert descriptors.shape == (0, 128)


def test_keypoints_are_cached_until_the_cache_is_cleared(monkeypatch):
    frames, _ = sparse_sift(create_texture())
    expected = frames.copy()
    frames[:] = 0  # A caller's changes must not reach the cache.
    monkeypatch.delattr(cv2, "SIFT")
    np.testing.assert_array_equal(sparse_sift(create_texture())[0], expected)
    clear_keypoint_cache()
    with pytest.raises(AttributeError, match="SIFT"):
        sparse_sift(create_texture())


def test_keypoint_cache_evicts_its_oldest_entries():
    keypoints = np.zeros((1000, 3), np.float32), np.zeros((1000, 128), np.uint8)  # 140 kB.
    cache = KeypointCache(max_bytes=300_000)
    for key in (b"a", b"b", b"b", b"c"):
        cache.add_keypoints(key, keypoints)
    assert cache.get_keypoints(b"a") is None
    assert cache.get_keypoints(b"b") is keypoints
    assert cache.get_keypoints(b"c") is keypoints


def test_sparse_sift_rejects_a_path():
    with pytest.raises(ScenewordsError, match=r"shape \(\)"):
        sparse_sift("photo.png")
