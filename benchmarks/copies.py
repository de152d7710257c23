"""Measure near-duplicate detection: `python benchmarks/copies.py [DIRECTORY]...`.

Prints its recall for each augmentation on the test images of scenes15, which were not used to
choose its thresholds, and the groups that it finds in each unaltered set.
"""

import sys
from io import BytesIO
from time import process_time

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter, ImageOps
from scipy.ndimage import affine_transform

from scenewords import load_dataset, run
from scenewords.vision.datasets.copies.detection import find_copies
from scenewords.vision.images.source import to_image_sources

BILINEAR = Image.Resampling.BILINEAR
RNG = np.random.default_rng(0)


def crop_randomly(image, low, high):
    size = np.array(image.size)
    cropped_size = size * RNG.uniform(low, high, 2)
    corner = RNG.uniform(0, size - cropped_size)
    return image.resize(image.size, BILINEAR, (*corner, *(corner + cropped_size)))


def add_noise(image, sigma):
    pixels = np.asarray(image) + RNG.normal(0, sigma, image.size[::-1])
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def augment_as_keras(image):
    angle = np.radians(RNG.uniform(-20, 20))
    centre = np.array(image.size[::-1]) / 2
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    matrix = rotation * RNG.uniform(0.8, 1.2, 2)
    offset = centre - matrix @ centre + RNG.uniform(-0.4, 0.4, 2) * centre
    pixels = affine_transform(np.asarray(image), matrix, offset, order=1, mode="nearest")
    return Image.fromarray(pixels[:, :: RNG.choice([1, -1])])


def augment_as_roboflow(image):
    image = ImageOps.mirror(crop_randomly(image, 0.8, 1)).rotate(RNG.uniform(-15, 15), BILINEAR)
    image = ImageEnhance.Brightness(image).enhance(RNG.uniform(0.75, 1.25))
    return add_noise(image.filter(ImageFilter.GaussianBlur(RNG.uniform(0, 1.5))), 5)


AUGMENTATIONS = {
    "resized": lambda image: image.resize(RNG.integers(100, 400, 2).tolist()),
    "mirrored or right angle": lambda image: image.transpose(int(RNG.integers(7))),
    "rotated": lambda image: image.rotate(RNG.uniform(-20, 20), BILINEAR),
    "rotated, expanded": lambda image: image.rotate(RNG.uniform(-20, 20), BILINEAR, expand=True),
    "cropped to 70-95%": lambda image: crop_randomly(image, 0.7, 0.95),
    "cropped to 50-70%": lambda image: crop_randomly(image, 0.5, 0.7),
    "shifted": lambda image: image.rotate(0, translate=RNG.uniform(-50, 50, 2).tolist()),
    "padded": lambda image: ImageOps.expand(image, tuple(RNG.integers(0, 50, 2).tolist()), 114),
    "brightness": lambda image: ImageEnhance.Brightness(image).enhance(RNG.uniform(0.5, 1.6)),
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(RNG.uniform(1, 3))),
    "noisy": lambda image: add_noise(image, 20),
    "Keras": augment_as_keras,
    "Roboflow": augment_as_roboflow,
}


def recompress_jpeg(image):
    file = BytesIO()
    image.save(file, "JPEG", quality=60)
    return np.asarray(Image.open(file))


def print_recall():
    scenes = load_dataset("scenes15")
    rows = np.flatnonzero(scenes.is_test)
    originals = scenes.get_image_sources(rows)
    names = np.resize(list(AUGMENTATIONS), len(rows))
    copies = [
        recompress_jpeg(AUGMENTATIONS[name](Image.open(original.source)))
        for original, name in zip(originals, names, strict=True)
    ]
    labels = np.tile(scenes.labels[rows], 2)
    ids = find_copies(to_image_sources(originals + copies), labels, cache=False)
    original_ids, copy_ids = np.split(ids, 2)
    is_found = original_ids == copy_ids
    for name in AUGMENTATIONS:
        print(f"{name}: {is_found[names == name].mean():.1%} of {np.sum(names == name)}")


def print_groups(name):
    dataset = load_dataset(name)
    ids = find_copies(dataset.image_sources, dataset.labels, cache=True)
    sizes = np.bincount(ids)
    mixed_count = sum(np.ptp(dataset.labels[ids == group]) > 0 for group in range(len(sizes)))
    print(
        f"{dataset.name}: {len(ids)} images, {sizes @ (sizes - 1) // 2} pairs, "
        f"largest group {sizes.max()}, {mixed_count} groups across classes"
    )


def print_cost():
    scenes = load_dataset("scenes15")
    start = process_time()
    find_copies(scenes.image_sources, scenes.labels, cache=False)
    search_end = process_time()
    run("classic", scenes, cache=False)
    run_seconds = process_time() - search_end
    print(f"CPU seconds: search {search_end - start:.1f}, rest of a run {run_seconds:.1f}")


if __name__ == "__main__":
    print_cost()
    print_recall()
    for name in ["scenes15", "poznan", "thermal", "sample", *sys.argv[1:]]:
        print_groups(name)
