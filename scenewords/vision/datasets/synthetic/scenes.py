"""The classes of `sample`. As in real scenes, each sometimes has objects of a similar class."""

from collections.abc import Callable

import numpy as np
from PIL import Image

from scenewords.vision.datasets.synthetic import objects
from scenewords.vision.datasets.synthetic.canvas import Canvas


def render_scene(name: str, number: int, seed: int = 0) -> Image.Image:
    """Return a greyscale image of a class in `SCENES`. It depends only on the arguments."""
    canvas = Canvas(np.random.default_rng([seed, number, *name.encode()]))
    SCENES[name](canvas)
    return canvas.simulate_camera()


def _draw_background(canvas: Canvas, hill_probability: float) -> float:
    """Draw the sky, and hills with `hill_probability`; return the y of the horizon."""
    horizon = canvas.sample_uniform(0.38, 0.62)
    objects.draw_sky(canvas)
    if canvas.sample_bernoulli(hill_probability):
        objects.draw_hills(canvas, horizon, canvas.sample_uniform(0.02, 0.09))
    return horizon


def _draw_coast(canvas: Canvas) -> None:
    horizon = _draw_background(canvas, hill_probability=0.5)
    objects.draw_water(canvas, horizon)
    if canvas.sample_bernoulli(0.7):
        shore = canvas.sample_ridge(canvas.sample_uniform(0.75, 0.9), 0.06)
        tone = canvas.sample_uniform(0.3, 0.8)
        canvas.draw_texture(shore, tone, canvas.sample_uniform(0.01, 0.08), (75, 90))
        canvas.draw_line(shore[:-2], 0.95, 0.012)
    if canvas.sample_bernoulli(0.25):
        objects.draw_trees(canvas, 0.9, 2, 0.45)


def _draw_field(canvas: Canvas) -> None:
    horizon = _draw_background(canvas, hill_probability=0.7)
    for strip in range(canvas.sample_integer(1, 3)):
        objects.draw_grass(canvas, horizon + 0.12 * strip)
        objects.draw_trees(canvas, horizon + 0.12 * strip, 4, 0.12 + 0.1 * strip)
    if canvas.sample_bernoulli(0.2):
        objects.draw_house(canvas, canvas.sample_uniform(0.1, 0.7), horizon + 0.08, 0.16)
    if canvas.sample_bernoulli(0.15):
        objects.draw_water(canvas, 0.78)


def _draw_forest(canvas: Canvas) -> None:
    horizon = _draw_background(canvas, hill_probability=0.5)
    if canvas.sample_bernoulli(0.7):
        canopy = canvas.sample_ridge(canvas.sample_uniform(0, 0.4), 0.06, smoothness=0.9)
        canvas.draw_texture(canopy, 0.35, 0.1, (90, 75))
    objects.draw_grass(canvas, horizon + 0.15)
    for row in range(canvas.sample_integer(2, 3)):
        for _ in range(canvas.sample_integer(2, 5)):
            x = canvas.sample_uniform(0, 1)
            y = horizon + 0.17 + 0.1 * row
            objects.draw_tree(canvas, x, y, canvas.sample_uniform(0.35, 0.6) + 0.15 * row)


def _draw_mountain(canvas: Canvas) -> None:
    objects.draw_sky(canvas)
    for ridge in range(canvas.sample_integer(2, 3)):
        outline = canvas.sample_ridge(0.33 + 0.17 * ridge, canvas.sample_uniform(0.06, 0.15), 1.3)
        tone = 0.65 - 0.15 * ridge
        contrast = canvas.sample_uniform(0.03, 0.1)
        canvas.draw_texture(outline, tone, contrast, (int(canvas.sample_uniform(36, 75)), 45))
        if not canvas.sample_bernoulli(0.6):
            continue
        for x, y in outline[:-2:3]:
            slope = canvas.sample_uniform(-0.12, 0.12)
            length = canvas.sample_uniform(0.08, 0.22)
            gully = [(x, y), (x + slope, y + length), (x + slope / 4, y + 0.07)]
            canvas.draw_polygon(gully, tone + canvas.sample_uniform(-0.2, 0.3))
    if canvas.sample_bernoulli(0.45):
        draw_ground = objects.draw_water if canvas.sample_bernoulli(0.4) else objects.draw_grass
        draw_ground(canvas, canvas.sample_uniform(0.68, 0.8))
        objects.draw_trees(canvas, 0.92, 3, 0.3)


def _draw_highway(canvas: Canvas) -> None:
    horizon = _draw_background(canvas, hill_probability=0.6)
    if canvas.sample_bernoulli(0.3):
        objects.draw_towers(canvas, horizon + 0.02, 3, 0.25)
    objects.draw_grass(canvas, horizon)
    objects.draw_trees(canvas, horizon + 0.02, 6, 0.2)
    x = canvas.sample_uniform(0.3, 0.7)
    objects.draw_road(canvas, x, horizon, canvas.sample_uniform(0.3, 1.1))


def _draw_street(canvas: Canvas) -> None:
    horizon = _draw_background(canvas, hill_probability=0)
    x = canvas.sample_uniform(0.35, 0.65)
    objects.draw_towers(canvas, horizon + 0.02, canvas.sample_integer(1, 4), 0.4)
    canvas.draw_rectangle(0, horizon, 1, 1, canvas.sample_uniform(0.4, 0.6))
    objects.draw_road(canvas, x, horizon, 0.7)
    sides = [-1, 1] if canvas.sample_bernoulli(0.75) else [1]
    for side in sides:
        for depth in (0.15, 0.3, 0.6):
            near = x + side * 0.75 * (2 * depth), horizon + 0.3 * (2 * depth)
            far = x + side * 0.75 * depth, horizon + 0.3 * depth
            height = canvas.sample_uniform(0.9, 1.9) * depth
            grid = canvas.sample_integer(3, 6), canvas.sample_integer(3, 7)
            objects.draw_facade(canvas, near, far, (2 * height, height), grid)
    objects.draw_trees(canvas, horizon + 0.2, 2, 0.4)


def _draw_skyline(canvas: Canvas) -> None:
    _draw_background(canvas, hill_probability=0.2)
    ground = canvas.sample_uniform(0.7, 0.95)
    tower_count = canvas.sample_integer(3, 8)
    objects.draw_towers(canvas, ground + 0.02, tower_count, canvas.sample_uniform(0.4, 0.8))
    draw_ground = objects.draw_water if canvas.sample_bernoulli(0.4) else objects.draw_grass
    draw_ground(canvas, ground)
    objects.draw_trees(canvas, ground + 0.03, 4, 0.22)


def _draw_suburb(canvas: Canvas) -> None:
    ground = _draw_background(canvas, hill_probability=0.3) + 0.12
    objects.draw_trees(canvas, ground, 5, 0.5)
    objects.draw_grass(canvas, ground - 0.02)
    for _ in range(canvas.sample_integer(1, 3)):
        x = canvas.sample_uniform(-0.05, 0.7)
        y = ground + canvas.sample_uniform(0, 0.05)
        objects.draw_house(canvas, x, y, canvas.sample_uniform(0.22, 0.5))
    if canvas.sample_bernoulli(0.4):
        objects.draw_road(canvas, canvas.sample_uniform(0.2, 0.8), ground + 0.06, 0.4)
    objects.draw_trees(canvas, ground + 0.12, 2, 0.4)


def _draw_bedroom(canvas: Canvas) -> None:
    floor = objects.draw_room(canvas)
    draw_furniture = objects.draw_shelves if canvas.sample_bernoulli(0.3) else objects.draw_cabinet
    furniture_x = canvas.sample_uniform(0.55, 0.8)
    draw_furniture(canvas, furniture_x, floor + 0.04, 0.22, canvas.sample_uniform(0.2, 0.5))
    x = canvas.sample_uniform(0.15, 0.4)
    width = canvas.sample_uniform(0.3, 0.42)
    skew = canvas.sample_uniform(-0.15, 0.15)
    objects.draw_lamp(canvas, x - 0.08, floor + 0.04, 0.2)
    canvas.draw_rectangle(x, floor - 0.18, width, 0.2, canvas.sample_uniform(0.1, 0.4))
    left = x + skew - 0.08
    right = x + width + skew + 0.08
    canvas.draw_rectangle(left, floor + 0.16, right - left, 0.1, canvas.sample_uniform(0.3, 0.6))
    quilt = [
        (x, floor - 0.04),
        (x + width, floor - 0.04),
        (right, floor + 0.16),
        (left, floor + 0.16),
    ]
    tone = canvas.sample_uniform(0.55, 0.9)
    canvas.draw_texture(quilt, tone, canvas.sample_uniform(0.01, 0.1), (36, 54))
    for pillow_position in (0.08, 0.55):
        canvas.draw_rectangle(x + pillow_position * width, floor - 0.08, 0.37 * width, 0.06, 0.95)


def _draw_office(canvas: Canvas) -> None:
    floor = objects.draw_room(canvas)
    for _ in range(canvas.sample_integer(1, 2)):
        draw_furniture = (
            objects.draw_shelves if canvas.sample_bernoulli(0.6) else objects.draw_cabinet
        )
        x = canvas.sample_uniform(0.1, 0.8)
        width = canvas.sample_uniform(0.15, 0.3)
        draw_furniture(canvas, x, floor + 0.04, width, canvas.sample_uniform(0.2, 0.5))
    x = canvas.sample_uniform(0.15, 0.4)
    width = canvas.sample_uniform(0.35, 0.5)
    top = floor + canvas.sample_uniform(-0.03, 0.05)
    objects.draw_cabinet(canvas, x + width - 0.13, top + 0.22, 0.15, 0.17)
    canvas.draw_line([(x, top), (x, top + 0.22)], 0.1, 0.015)
    desk = [
        (x + 0.03, top),
        (x + width, top),
        (x + width + 0.04, top + 0.05),
        (x - 0.02, top + 0.05),
    ]
    canvas.draw_polygon(desk, canvas.sample_uniform(0.5, 0.9))
    canvas.draw_rectangle(x + 0.12, top - 0.13, 0.17, 0.12, 0.1)
    canvas.draw_rectangle(x + 0.13, top - 0.12, 0.15, 0.095, canvas.sample_uniform(0.3, 0.8))
    canvas.draw_line([(x + 0.205, top - 0.02), (x + 0.205, top + 0.02)], 0.1, 0.02)
    if canvas.sample_bernoulli(0.5):
        objects.draw_lamp(canvas, x + width - 0.05, top + 0.02, 0.12)


SCENES: dict[str, Callable[[Canvas], None]] = {
    "bedroom": _draw_bedroom,
    "coast": _draw_coast,
    "field": _draw_field,
    "forest": _draw_forest,
    "highway": _draw_highway,
    "mountain": _draw_mountain,
    "office": _draw_office,
    "skyline": _draw_skyline,
    "street": _draw_street,
    "suburb": _draw_suburb,
}
