"""Synthetic night drives that imitate a thermal camera: warm objects are bright.

The frames of a drive share its roadside objects, its weather and its camera settings, so they are
correlated as the frames of a real drive are.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from PIL import Image, ImageFilter

from scenewords.vision.datasets.synthetic import objects
from scenewords.vision.datasets.synthetic.canvas import (
    SIDE,
    Canvas,
    Point,
    convert_to_image,
    get_region_below,
)

CLASSES = ("city", "rural")
FRAME_SIZE = (324, 256)

# All lengths are in metres.
MIN_DEPTH = 5
MAX_DEPTH = 70
LABEL_DEPTH = 32  # A frame has the class of the road at this distance from the camera.
CAMERA_HEIGHT = 1.6
LOT_LENGTH = 9  # Each lot beside the road has at most one building or tree.
SECTION_LENGTH = 60  # Each section of the road has one class.

type Projection = Callable[[float, float], Point]  # From (lateral offset, depth) to the canvas.


class Drive:
    """A road, where `section_classes` has the class of each section."""

    def __init__(self, seed: int, section_classes: Sequence[str]) -> None:
        self.seed = seed
        self.section_classes = section_classes
        rng = np.random.default_rng([seed, 0])
        self.building_probabilities = {
            "city": rng.uniform(0.5, 0.95),
            "rural": rng.uniform(0, 0.08),
        }
        self.tree_probability = rng.uniform(0.5, 1)
        self.horizon_y = rng.uniform(0.56, 0.64)
        self.sky_tone = rng.uniform(0.03, 0.3)
        self.ground_tone = rng.uniform(0.25, 0.5)
        self.roadside_offset = rng.uniform(4.5, 7)
        self.blur_sigma = rng.uniform(0.5, 1.3)
        self.noise_sigma = rng.uniform(1, 3)
        self.gain = rng.uniform(0.6, 1.2)

    def plan_frames(self, spacing: float) -> Iterator[tuple[str, Callable[[], Image.Image]]]:
        """Yield the class and the renderer of a frame every `spacing` metres."""
        road_length = SECTION_LENGTH * len(self.section_classes)
        for position in np.arange(0, road_length, spacing).tolist():
            yield self._get_class(position + LABEL_DEPTH), partial(self._render_frame, position)

    def _get_class(self, position: float) -> str:
        index = min(int(position // SECTION_LENGTH), len(self.section_classes) - 1)
        return self.section_classes[index]

    def _render_frame(self, position: float) -> Image.Image:
        frame_rng = np.random.default_rng([self.seed, 1, round(10 * position)])
        canvas = Canvas(frame_rng)
        vanishing_x = 0.5 + 0.06 * np.sin(position / 40 + self.seed)

        def project_point(offset: float, depth: float) -> Point:
            depth = max(depth, MIN_DEPTH / 2)
            return vanishing_x + offset / depth, self.horizon_y + CAMERA_HEIGHT / depth

        canvas.draw_texture(get_region_below(0), self.sky_tone, 0.02, (9, 12))
        canvas.draw_texture(get_region_below(self.horizon_y), self.ground_tone, 0.04, (60, 90))
        road = [project_point(0, 1000), project_point(4, 0), project_point(-4, 0)]
        canvas.draw_texture(road, self.ground_tone + 0.15, 0.015, (30, 60))

        furthest_lot = int(position + MAX_DEPTH) // LOT_LENGTH
        nearest_lot = int(position + MIN_DEPTH) // LOT_LENGTH
        for lot in range(furthest_lot, nearest_lot, -1):
            lot_position = lot * LOT_LENGTH
            class_name = self._get_class(lot_position)
            for side in (-1, 1):
                # Seeded by the lot, so that it has the same objects in every frame.
                canvas.rng = np.random.default_rng([self.seed, 2, lot, side + 1])
                self._draw_lot(canvas, project_point, side, lot_position - position, class_name)

        canvas.rng = frame_rng
        if canvas.sample_bernoulli(0.2):  # A lorry or a car, which may occlude much of the scene.
            depth = canvas.sample_uniform(4, 16)
            x, y = project_point(canvas.sample_uniform(-3.5, 0.5), depth)
            objects.draw_car(canvas, x, y, canvas.sample_uniform(2, 4) / depth)
        return self._simulate_camera(canvas)

    def _draw_lot(
        self, canvas: Canvas, project_point: Projection, side: int, depth: float, class_name: str
    ) -> None:
        """Draw the objects on the left (`side` = -1) or the right (1) of the road."""
        offset = side * (self.roadside_offset + canvas.sample_uniform(0, 3))
        base = project_point(offset, depth)
        if canvas.sample_bernoulli(self.building_probabilities[class_name]):
            height = canvas.sample_uniform(5, 15)
            window_grid = canvas.sample_integer(2, 4), canvas.sample_integer(2, 5)
            near_height = height / depth
            far_height = height / (depth + LOT_LENGTH)
            far_base = project_point(offset, depth + LOT_LENGTH)
            outer_base = project_point(offset + side * 9, depth)
            objects.draw_facade(canvas, base, far_base, (near_height, far_height), window_grid)
            objects.draw_facade(canvas, base, outer_base, (near_height, near_height), window_grid)
        elif canvas.sample_bernoulli(self.tree_probability):
            _draw_warm_tree(canvas, base, canvas.sample_uniform(4, 10) / depth, self.ground_tone)

        lamp_probability = 0.35 if class_name == "city" else 0.1
        if canvas.sample_bernoulli(lamp_probability):
            x, y = project_point(side * 4.5, depth)
            top = y - 7 / depth
            canvas.draw_line([(x, y), (x, top), (x - side / depth, top)], 0.7, 0.15 / depth)

    def _simulate_camera(self, canvas: Canvas) -> Image.Image:
        crop_box = (0, 0.08 * SIDE, SIDE, 0.87 * SIDE)
        cropped = canvas.image.resize(FRAME_SIZE, Image.Resampling.BILINEAR, crop_box)
        blurred = cropped.filter(ImageFilter.GaussianBlur(self.blur_sigma))
        grey = self.gain * np.asarray(blurred, np.float32)
        grey += 15 + self.noise_sigma * canvas.rng.standard_normal(grey.shape, np.float32)
        return convert_to_image(grey)


def _draw_warm_tree(canvas: Canvas, base: Point, height: float, tone: float) -> None:
    x, y = base
    canvas.draw_line([(x, y), (x, y - 0.7 * height)], tone + 0.25, height / 22)
    for dx, dy, tone_offset in canvas.rng.normal(0, 1, (70, 3)).clip(-1.8, 1.8).tolist():
        leaf_x = x + 0.16 * height * dx
        leaf_y = y - height * (0.66 + 0.15 * dy)
        canvas.draw_disc(leaf_x, leaf_y, height / 20, tone + 0.06 * tone_offset)
