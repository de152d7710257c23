"""Synthetic landmarks: each is one facade, rendered from random viewpoints.

All facades have the same storeys, in different orders, except for one unique storey each. As in
real photographs, the viewpoint, the lighting, the background and the occluders vary.
"""

from functools import cache

import numpy as np
from PIL import Image, ImageFilter

from scenewords.vision.datasets.synthetic import objects
from scenewords.vision.datasets.synthetic.canvas import SIDE, Canvas, convert_to_image

LANDMARKS = ("bank", "library", "museum", "station", "theatre")
OUTPUT_SIDE = 240
COLUMN_COUNT = 6
ROW_COUNT = 5
ARCHED_STYLE = 0
GABLED_STYLE = 1


def render_landmark(name: str, index: int) -> Image.Image:
    """Render view number `index` of the landmark `name`."""
    canvas = Canvas(np.random.default_rng([index, *name.encode()]))
    objects.draw_sky(canvas)
    objects.draw_towers(canvas, 0.85, canvas.sample_integer(1, 4), 0.55)
    objects.draw_grass(canvas, 0.84)
    _paste_in_perspective(canvas, _render_facade(name))
    objects.draw_trees(canvas, 0.97, 2, 0.5)
    for _ in range(canvas.sample_integer(0, 3)):
        x = canvas.sample_uniform(-0.1, 0.9)
        y = canvas.sample_uniform(0.93, 1)
        objects.draw_car(canvas, x, y, canvas.sample_uniform(0.12, 0.25))

    resized = canvas.image.resize((OUTPUT_SIDE, OUTPUT_SIDE), Image.Resampling.BICUBIC)
    blurred = resized.filter(ImageFilter.GaussianBlur(canvas.sample_uniform(0.2, 1)))
    grey = np.asarray(blurred, np.float32) / 255
    gamma = canvas.sample_uniform(0.7, 1.5)
    noise = 2 * canvas.rng.standard_normal(grey.shape, np.float32)
    return convert_to_image(255 * grey**gamma + noise)


@cache
def _render_facade(name: str) -> Image.Image:
    canvas = Canvas(np.random.default_rng(list(name.encode())))
    wall_tone = canvas.sample_uniform(0.5, 0.75)
    canvas.draw_rectangle(0, 0, 1, 1, wall_tone)
    unique_row = canvas.rng.integers(ROW_COUNT)
    row_seeds = canvas.rng.permutation(ROW_COUNT)
    for row in range(ROW_COUNT):
        canvas.draw_line([(0, row / ROW_COUNT), (1, row / ROW_COUNT)], wall_tone - 0.25, 0.012)
        rng = canvas.rng if row == unique_row else np.random.default_rng(row_seeds[row])
        style = int(rng.integers(3))
        width, height = rng.uniform(0.4, [0.7, 0.6]).tolist()
        ornaments = rng.uniform([0.05, 0.08, 0.008, 0], [0.95, 0.3, 0.02, 1], (3, 4)).tolist()
        for column in range(COLUMN_COUNT):
            x = (column + 0.5 - width / 2) / COLUMN_COUNT
            y = (row + 0.35) / ROW_COUNT
            _draw_window(canvas, style, x, y, width / COLUMN_COUNT, height / ROW_COUNT)
            for dx, dy, radius, tone in ornaments:
                canvas.draw_disc((column + dx) / COLUMN_COUNT, (row + dy) / ROW_COUNT, radius, tone)
    return canvas.image


def _draw_window(
    canvas: Canvas, style: int, x: float, y: float, width: float, height: float
) -> None:
    centre_x = x + width / 2
    canvas.draw_rectangle(x, y, width, height, 0.15)
    if style == ARCHED_STYLE:
        canvas.draw_disc(centre_x, y, width / 2, 0.15)
    if style == GABLED_STYLE:
        gable = [(x - 0.01, y), (x + width + 0.01, y), (centre_x, y - height / 3)]
        canvas.draw_polygon(gable, 0.95)
    bar_y = y + height / (2 + style)
    canvas.draw_line([(centre_x, y), (centre_x, y + height)], 0.8, 0.006)
    canvas.draw_line([(x, bar_y), (x + width, bar_y)], 0.8, 0.006)


def _paste_in_perspective(canvas: Canvas, facade: Image.Image) -> None:
    """Paste `facade` onto `canvas` through a random homography."""
    yaw = canvas.sample_uniform(-0.3, 0.3)
    height = canvas.sample_uniform(0.45, 0.95)
    half_width = height * (0.6 - 0.7 * abs(yaw))
    centre_x = canvas.sample_uniform(0.35, 0.65)
    taper = canvas.sample_uniform(0, 0.2)

    # Each corner gives two linear equations, which map (x, y) on the canvas to (u, v) on `facade`.
    equations = []
    for corner_x, corner_y in [(0, 0), (1, 0), (1, 1), (0, 1)]:
        sign = 2 * corner_x - 1
        x = SIDE * (centre_x + sign * half_width * (1 - taper * (1 - corner_y)))
        y = SIDE * (0.82 + (1 + sign * yaw) * height * (0.1 - (1 - corner_y)))
        u = SIDE * corner_x
        v = SIDE * corner_y
        equations.append([x, y, 1, 0, 0, 0, -u * x, -u * y, u])
        equations.append([0, 0, 0, x, y, 1, -v * x, -v * y, v])
    system = np.array(equations)
    homography = np.linalg.solve(system[:, :8], system[:, 8]).tolist()

    method = Image.Transform.PERSPECTIVE
    warped = facade.transform(facade.size, method, homography, Image.Resampling.BICUBIC)
    mask = Image.new("L", facade.size, 255).transform(facade.size, method, homography)
    canvas.image.paste(warped, mask=mask)
