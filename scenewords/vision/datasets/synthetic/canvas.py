"""A greyscale drawing surface, with x and y from 0 to 1 and tones from 0 (black) to 1 (white)."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from scenewords.utils.arrays import Floats

SIDE = 320
PHOTOGRAPH_SIDE = 192

type Point = tuple[float, float]
type RenderTask = tuple[Path, Callable[[], Image.Image]]  # An output path, and its renderer.


class Canvas:
    """An image, and the random generator that is used to draw on it."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.image = Image.new("L", (SIDE, SIDE))
        self._drawing = ImageDraw.Draw(self.image)

    def sample_uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def sample_bernoulli(self, probability: float) -> bool:
        return self.rng.random() < probability

    def sample_integer(self, low: int, high: int) -> int:
        """Return an integer from `low` to `high`, inclusive."""
        return int(self.rng.integers(low, high + 1))

    def sample_ridge(self, y: float, amplitude: float, smoothness: float = 1.5) -> list[Point]:
        """Return the polygon below a sum of sine waves about `y`. It ends in the bottom corners."""
        xs = np.linspace(0, 1, 65)
        frequencies = np.arange(1, 25)
        phases = self.rng.uniform(0, 2 * np.pi, len(frequencies))
        waves = np.sin(np.outer(xs, 4 * frequencies) + phases)
        ys = y + amplitude * waves @ frequencies**-smoothness
        ridge = list(zip(xs.tolist(), ys.tolist(), strict=True))
        return [*ridge, (1, 1), (0, 1)]

    def draw_line(self, points: Sequence[Point], tone: float, width: float = 0.005) -> None:
        self._drawing.line(_to_pixels(points), _to_grey_level(tone), max(1, round(width * SIDE)))

    def draw_polygon(self, points: Sequence[Point], tone: float) -> None:
        self._drawing.polygon(_to_pixels(points), _to_grey_level(tone))

    def draw_rectangle(self, x: float, y: float, width: float, height: float, tone: float) -> None:
        self.draw_polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], tone)

    def draw_disc(self, x: float, y: float, radius: float, tone: float) -> None:
        self._drawing.circle((x * SIDE, y * SIDE), radius * SIDE, _to_grey_level(tone))

    def draw_texture(
        self, points: Sequence[Point], tone: float, contrast: float, resolution: tuple[int, int]
    ) -> None:
        """Fill a polygon with two octaves of noise, whose `resolution` is (columns, rows)."""
        column_count, row_count = resolution
        coarse = self.rng.standard_normal((row_count // 3, column_count // 3), np.float32)
        noise = np.asarray(Image.fromarray(coarse).resize(resolution, Image.Resampling.BICUBIC))
        noise = noise + 0.6 * self.rng.standard_normal(noise.shape, np.float32)
        texture = convert_to_image(255 * (tone + contrast * noise))
        mask = Image.new("1", self.image.size)
        ImageDraw.Draw(mask).polygon(_to_pixels(points), 1)
        self.image.paste(texture.resize(self.image.size, Image.Resampling.BILINEAR), mask=mask)

    def simulate_camera(self) -> Image.Image:
        """Return the image with a random rotation, crop, blur, exposure and noise."""
        half_side = SIDE * self.sample_uniform(0.34, 0.46)
        angle = self.rng.normal(0, 0.025)
        dx = half_side * np.cos(angle)
        dy = half_side * np.sin(angle)
        x, y = SIDE / 2 + self.rng.uniform(-1, 1, 2) * (SIDE / 2 - dx - abs(dy))
        corners = [x - dx + dy, y - dy - dx, x - dx - dy, y - dy + dx]
        corners += [x + dx - dy, y + dy + dx, x + dx + dy, y + dy - dx]
        blurred = self.image.filter(ImageFilter.BoxBlur(self.sample_uniform(0.2, 1.0)))
        size = (PHOTOGRAPH_SIDE, PHOTOGRAPH_SIDE)
        cropped = blurred.transform(size, Image.Transform.QUAD, corners, Image.Resampling.BILINEAR)
        gain = self.sample_uniform(0.75, 1.1)
        offset = self.sample_uniform(-10, 20)
        grey = np.asarray(cropped, np.float32) * gain + offset
        grey += self.sample_uniform(0.3, 2.5) * self.rng.standard_normal(size, np.float32)
        return convert_to_image(grey)


def get_region_below(y: float) -> list[Point]:
    """Return the polygon that covers the canvas from `y` to its bottom edge."""
    return [(0, y), (1, y), (1, 1), (0, 1)]


def convert_to_image(grey: Floats) -> Image.Image:
    """Clip grey levels to 0..255, and return them as an 8-bit image."""
    return Image.fromarray(grey.clip(0, 255).astype(np.uint8))


def _to_pixels(points: Sequence[Point]) -> list[Point]:
    return [(x * SIDE, y * SIDE) for x, y in points]


def _to_grey_level(tone: float) -> int:
    return min(255, max(0, int(255 * tone)))
