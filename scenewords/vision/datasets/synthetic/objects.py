"""The objects of synthetic scenes. Classes share them, so that they can be confused.

The base of an object is at (x, y).
"""

from scenewords.vision.datasets.synthetic.canvas import Canvas, Point, get_region_below


def draw_sky(canvas: Canvas) -> None:
    tone = canvas.sample_uniform(0.72, 0.9)
    contrast = canvas.sample_uniform(0.01, 0.07)
    canvas.draw_texture(get_region_below(0), tone, contrast, (9, 18))


def draw_hills(canvas: Canvas, y: float, amplitude: float) -> None:
    tone = canvas.sample_uniform(0.3, 0.6)
    contrast = canvas.sample_uniform(0.01, 0.07)
    canvas.draw_texture(canvas.sample_ridge(y - amplitude, amplitude), tone, contrast, (60, 60))


def draw_grass(canvas: Canvas, y: float) -> None:
    resolution = int(canvas.sample_uniform(30, 110)), int(canvas.sample_uniform(70, 130))
    outline = canvas.sample_ridge(y, 0.012)
    tone = canvas.sample_uniform(0.3, 0.62)
    contrast = canvas.sample_uniform(0.02, 0.08)
    canvas.draw_texture(outline, tone, contrast, resolution)


def draw_water(canvas: Canvas, y: float) -> None:
    resolution = int(canvas.sample_uniform(12, 45)), int(canvas.sample_uniform(70, 130))
    tone = canvas.sample_uniform(0.35, 0.6)
    contrast = canvas.sample_uniform(0.02, 0.09)
    canvas.draw_texture(get_region_below(y), tone, contrast, resolution)


def draw_tree(canvas: Canvas, x: float, y: float, height: float) -> None:
    tone = canvas.sample_uniform(0.12, 0.4)
    top_x = x + canvas.sample_uniform(-0.05, 0.05) * height
    canvas.draw_line([(x, y), (top_x, y - 0.7 * height)], 0.12, height / 22)
    leaves = canvas.rng.normal(0, 1, (int(14 + 70 * height), 3)).clip(-1.8, 1.8).tolist()
    for dx, dy, tone_offset in leaves:
        leaf_x = x + 0.14 * height * dx
        leaf_y = y - height * (0.68 + 0.14 * dy)
        canvas.draw_disc(leaf_x, leaf_y, 0.008 + height / 26, tone + 0.07 * tone_offset + 0.04 * dy)


def draw_trees(canvas: Canvas, y: float, max_count: int, height: float) -> None:
    for _ in range(canvas.sample_integer(0, max_count)):
        x = canvas.sample_uniform(0, 1)
        base_y = y + canvas.sample_uniform(0, 0.04)
        draw_tree(canvas, x, base_y, height * canvas.sample_uniform(0.5, 1.3))


def draw_facade(
    canvas: Canvas, near: Point, far: Point, heights: Point, grid: tuple[int, int]
) -> None:
    """Draw a wall with a grid of windows, from the base point `near` to the base point `far`."""

    def project_point(u: float, v: float) -> Point:
        """Map coordinates on the wall, from 0 to 1, to the canvas."""
        height = heights[0] + u * (heights[1] - heights[0])
        return near[0] + u * (far[0] - near[0]), near[1] + u * (far[1] - near[1]) - v * height

    def project_rectangle(u: float, v: float, du: float, dv: float) -> list[Point]:
        corners = [(u, v), (u + du, v), (u + du, v + dv), (u, v + dv)]
        return [project_point(corner_u, corner_v) for corner_u, corner_v in corners]

    column_count, row_count = grid
    wall_tone = canvas.sample_uniform(0.3, 0.75)
    glass_tone = wall_tone + canvas.sample_uniform(-0.35, -0.12)
    window_fraction = canvas.sample_uniform(0.4, 0.75)
    canvas.draw_polygon(project_rectangle(0, 0, 1, 1), wall_tone)
    for column in range(column_count):
        for row in range(row_count):
            u = (column + 0.5 - window_fraction / 2) / column_count
            v = (row + 0.2) / row_count
            window = project_rectangle(u, v, window_fraction / column_count, 0.55 / row_count)
            canvas.draw_polygon(window, glass_tone + canvas.sample_uniform(-0.08, 0.12))


def draw_towers(canvas: Canvas, y: float, count: int, height: float) -> None:
    for _ in range(count):
        x = canvas.sample_uniform(-0.1, 0.9)
        width = canvas.sample_uniform(0.1, 0.28)
        tower_height = height * canvas.sample_uniform(0.4, 1.2)
        spacing = canvas.sample_uniform(0.03, 0.07)
        grid = int(width / spacing) + 1, int(tower_height / spacing) + 1
        draw_facade(canvas, (x, y), (x + width, y), (tower_height, tower_height), grid)


def draw_house(canvas: Canvas, x: float, y: float, width: float) -> None:
    wall_height = width * canvas.sample_uniform(0.35, 0.65)
    eaves_y = y - wall_height
    ridge_y = eaves_y - width * canvas.sample_uniform(0.2, 0.4)
    inset = canvas.sample_uniform(0.15, 0.5)
    grid = canvas.sample_integer(2, 4), canvas.sample_integer(1, 2)
    draw_facade(canvas, (x, y), (x + width, y), (wall_height, wall_height), grid)
    roof = [(-0.08, eaves_y), (inset, ridge_y), (1 - inset, ridge_y), (1.08, eaves_y)]
    points = [(x + fraction * width, roof_y) for fraction, roof_y in roof]
    canvas.draw_polygon(points, canvas.sample_uniform(0.12, 0.4))


def draw_car(canvas: Canvas, x: float, y: float, width: float) -> None:
    tone = canvas.sample_uniform(0.1, 0.95)
    canvas.draw_rectangle(x + 0.14 * width, y - 0.75 * width, 0.72 * width, 0.3 * width, tone)
    canvas.draw_rectangle(x + 0.2 * width, y - 0.7 * width, 0.6 * width, 0.22 * width, 0.2)
    canvas.draw_rectangle(x, y - 0.47 * width, width, 0.37 * width, tone)
    for wheel_position in (0.18, 0.82):
        canvas.draw_disc(x + wheel_position * width, y - 0.08 * width, 0.11 * width, 0.05)


def draw_road(canvas: Canvas, x: float, y: float, half_width: float) -> None:
    """Draw a road, with traffic, that vanishes at (x, y)."""

    def project_point(lane: float, depth: float) -> Point:
        return x + lane * half_width * depth, y + (1 - y) * depth

    outline = [project_point(0, 0), project_point(1, 1), project_point(-1, 1)]
    canvas.draw_texture(outline, canvas.sample_uniform(0.25, 0.5), 0.015, (60, 90))
    for edge in (-0.95, 0.95):
        canvas.draw_line(
            [project_point(0, 0), project_point(edge, 1)], canvas.sample_uniform(0.5, 0.9), 0.008
        )
    marking_count = canvas.sample_integer(0, 2)
    for lane in (-0.32, 0.32)[:marking_count]:
        for depth in (0.06, 0.11, 0.2, 0.36, 0.65):
            dash = [project_point(lane, depth), project_point(lane, 1.35 * depth)]
            canvas.draw_line(dash, 0.9, 0.02 * depth)
    car_count = canvas.sample_integer(0, 4)
    for depth in sorted(canvas.sample_uniform(0.1, 0.7) for _ in range(car_count)):
        car_x, car_y = project_point(canvas.sample_uniform(-0.8, 0.5), depth)
        draw_car(canvas, car_x, car_y, 0.28 * depth)


def draw_room(canvas: Canvas) -> float:
    """Draw walls, a floor and framed paintings; return the y at which the floor begins."""
    floor = canvas.sample_uniform(0.58, 0.72)
    corner_x = canvas.sample_uniform(0.1, 0.4)
    tone = canvas.sample_uniform(0.55, 0.85)
    canvas.draw_texture(get_region_below(0), tone, 0.02, (9, 9))
    floor_tone = canvas.sample_uniform(0.2, 0.5)
    contrast = canvas.sample_uniform(0.01, 0.05)
    canvas.draw_texture(get_region_below(floor), floor_tone, contrast, (30, 90))
    side_wall = [(0, 0), (corner_x, 0), (corner_x, floor), (0, floor + 0.7 * corner_x)]
    canvas.draw_polygon(side_wall, tone - 0.12)
    for _ in range(canvas.sample_integer(1, 3)):
        x = canvas.sample_uniform(corner_x, 0.85)
        y = canvas.sample_uniform(0.1, 0.3)
        width, height = canvas.rng.uniform(0.1, 0.24, 2)
        canvas.draw_rectangle(x, y, width, height, canvas.sample_uniform(0.1, 0.4))
        painting_tone = canvas.sample_uniform(0.5, 1)
        canvas.draw_rectangle(x + 0.015, y + 0.015, width - 0.03, height - 0.03, painting_tone)
    return floor


def draw_cabinet(canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
    grid = canvas.sample_integer(1, 2), canvas.sample_integer(2, 4)
    draw_facade(canvas, (x, y), (x + width, y), (height, height), grid)


def draw_lamp(canvas: Canvas, x: float, y: float, height: float) -> None:
    top = y - height
    canvas.draw_line([(x, y), (x, top)], 0.15, 0.012)
    shade = [(x - 0.06, top), (x + 0.06, top), (x + 0.03, top - 0.08), (x - 0.03, top - 0.08)]
    canvas.draw_polygon(shade, 1)


def draw_shelves(canvas: Canvas, x: float, y: float, width: float, height: float) -> None:
    canvas.draw_rectangle(x, y - height, width, height, 0.15)
    spacing = canvas.sample_uniform(0.08, 0.12)
    for level in range(int(height / spacing)):
        shelf_y = y - level * spacing
        book_x = x
        while book_x < x + width - 0.02:
            book_width = canvas.sample_uniform(0.012, 0.035)
            book_height = spacing * canvas.sample_uniform(0.45, 0.85)
            tone = canvas.sample_uniform(0.2, 0.9)
            canvas.draw_rectangle(book_x, shelf_y - book_height, book_width, book_height, tone)
            book_x += book_width + 0.004
        canvas.draw_line([(x, shelf_y), (x + width, shelf_y)], 0.6, 0.012)
