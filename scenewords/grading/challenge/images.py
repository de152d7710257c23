"""The images of a run: altered, shuffled and relabelled, so that no stored table matches them."""

from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scenewords.utils.arrays import Array, Indices
from scenewords.utils.parallel import map_in_threads

CROP_FRACTIONS = (0.75, 0.9)  # Of each side.
GAMMAS = (0.8, 1.25)
MIN_GAIN = 0.4
GAIN_GRID_SHAPE = (4, 4)
JPEG_QUALITY = 90


@dataclass(frozen=True, eq=False)
class ChallengeImages:
    """Each file is the bytes of a grey JPEG image, as a uint8 array."""

    train_files: list[Array]
    train_labels: Indices
    test_files: list[Array]
    test_labels: Indices
    is_public: NDArray[np.bool]  # For each test image.

    @classmethod
    def from_rows(
        cls,
        read_image: Callable[[int], Array],
        labels: Indices,
        train_rows: Indices,
        public_rows: Indices,
        private_rows: Indices,
        rng: np.random.Generator,
    ) -> ChallengeImages:
        """Alter and shuffle the images at the given rows, and permute the class numbers."""
        permuted_labels = rng.permutation(labels.max() + 1)[labels]
        train_rows = rng.permutation(train_rows)
        order = rng.permutation(len(public_rows) + len(private_rows))
        test_rows = np.concatenate([public_rows, private_rows])[order]
        rows = [*train_rows, *test_rows]
        files = map_in_threads(
            lambda task: _encode_image(alter_image(read_image(task[0]), task[1])),
            list(zip(rows, rng.spawn(len(rows)), strict=True)),
            "altering images",
        )
        return cls(
            train_files=files[: len(train_rows)],
            train_labels=permuted_labels[train_rows],
            test_files=files[len(train_rows) :],
            test_labels=permuted_labels[test_rows],
            is_public=order < len(public_rows),
        )

    @classmethod
    def from_file(cls, path: Path) -> ChallengeImages:
        with np.load(path) as arrays:
            files = np.split(arrays["contents"], arrays["offsets"])
            train_count = len(arrays["train_labels"])
            return cls(
                files[:train_count],
                arrays["train_labels"],
                files[train_count:],
                arrays["test_labels"],
                arrays["is_public"],
            )

    def to_bytes(self) -> bytes:
        """Return the contents of a file that `from_file` reads."""
        files = [*self.train_files, *self.test_files]
        buffer = BytesIO()
        np.savez(
            buffer,
            contents=np.concatenate(files),
            offsets=np.cumsum([len(file) for file in files[:-1]]),
            train_labels=self.train_labels,
            test_labels=self.test_labels,
            is_public=self.is_public,
        )
        return buffer.getvalue()


def alter_image(image: Array, rng: np.random.Generator) -> Array:
    """Return a random crop of a grey `image` as uint8: perhaps mirrored, and unevenly lit.

    Local descriptors barely change. A hash or a thumbnail of the image does.
    """
    height, width = np.ceil(rng.uniform(*CROP_FRACTIONS, 2) * image.shape).astype(int)
    top = rng.integers(image.shape[0] - height + 1)
    left = rng.integers(image.shape[1] - width + 1)
    crop = image[top : top + height, left : left + width]
    if rng.random() < 0.5:
        crop = crop[:, ::-1]
    gain_grid = Image.fromarray(rng.uniform(MIN_GAIN, 1, GAIN_GRID_SHAPE).astype(np.float32))
    gains = np.asarray(gain_grid.resize((width, height), Image.Resampling.BICUBIC))
    levels = (crop.astype(np.float32) / 255) ** rng.uniform(*GAMMAS)
    return (255 * gains * levels).round().clip(0, 255).astype(np.uint8)


def _encode_image(image: Array) -> Array:
    buffer = BytesIO()
    Image.fromarray(image).save(buffer, "JPEG", quality=JPEG_QUALITY)
    return np.frombuffer(buffer.getvalue(), np.uint8)
