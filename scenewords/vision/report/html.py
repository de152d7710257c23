"""Render report.html, a single file that embeds all its images."""

import os
from base64 import b64encode
from bisect import bisect_right
from collections.abc import Container
from io import BytesIO
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from scenewords.utils.arrays import Array
from scenewords.utils.text import normalize_name
from scenewords.vision.pipeline.experiment import Result
from scenewords.vision.pipeline.word_patches import find_word_patches
from scenewords.vision.report.cells import Cell, group_by_cell, rank_images
from scenewords.vision.report.examples import RankedPredictions, rank_predictions
from scenewords.vision.report.montage import create_word_montage
from scenewords.vision.report.names import abbreviate_names
from scenewords.vision.report.thumbnails import encode_thumbnails

EXAMPLES_PER_GALLERY = 3
MAX_CLASSES_WITH_FULL_GALLERIES = 100  # With more, a gallery has one example.
MAX_CELLS_WITH_THUMBNAILS = 1600
MAX_EXTRA_THUMBNAILS = 300  # Beyond each cell's first image and the classes' galleries.
MAX_EXTRA_FILE_BYTES = 50 * 10**6  # Of their files, since large ones are slow to decode.
MAX_FILE_NAME_CHARACTERS = 500_000  # In all lists of the images that have no thumbnail.
MAX_HEADER_LENGTH = 28
MAX_WORDS = 400
PATCHES_PER_WORD = 4
MAX_LISTED_ERRORS = 10


class CellContents(NamedTuple):
    cell: Cell
    shown_indices: list[int]
    names_by_directory: dict[str, list[str]]  # Of images that are not shown.
    unnamed_count: int


def render_page(result: Result, summary: dict[str, Any]) -> str:
    """Return the HTML of a run's report. `summary` is the contents of its result.json."""
    y_true = result.truth
    classes = result.dataset.classes
    rankings = [
        rank_predictions(label, y_true, result.predicted, result.decision_scores)
        for label in range(len(classes))
    ]
    cells = group_by_cell(y_true, result.predicted, result.decision_scores)
    ranked_indices = rank_images(cells)
    thumbnail_indices = _select_thumbnails(result, ranked_indices, len(cells), rankings)
    thumbnail_urls = _render_thumbnails(result, thumbnail_indices)
    paths = _list_test_paths(result)
    other_indices = [index for index in ranked_indices if index not in thumbnail_urls]
    name_lengths = [len(paths[index].rpartition("/")[2] + ", ") for index in other_indices]
    named_indices = set(_limit_total(other_indices, name_lengths, MAX_FILE_NAME_CHARACTERS))
    environment = Environment(
        loader=PackageLoader("scenewords.vision.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
    )
    return environment.get_template("report.html.jinja").render(
        summary,
        result=result,
        y_true=y_true,
        paths=paths,
        headers=abbreviate_names(classes, lambda name: len(name) <= MAX_HEADER_LENGTH),
        test_counts=result.confusion.sum(axis=1).tolist(),
        cells_by_row=_group_by_row(cells, len(classes)),
        frequent_errors=[cell for cell in cells[:MAX_LISTED_ERRORS] if cell.is_error],
        cell_contents=[
            _list_contents(cell, thumbnail_urls, named_indices, paths) for cell in cells
        ],
        rankings=rankings,
        examples_per_gallery=EXAMPLES_PER_GALLERY,
        thumbnail_urls=thumbnail_urls,
        word_urls=_render_words(result),
    )


def _group_by_row(cells: list[Cell], class_count: int) -> list[list[Cell]]:
    rows: list[list[Cell]] = [[] for _ in range(class_count)]
    for cell in sorted(cells):
        rows[cell.row].append(cell)
    return rows


def _select_thumbnails(
    result: Result, ranked_indices: list[int], cell_count: int, rankings: list[RankedPredictions]
) -> list[int]:
    """Return each cell's first image, those of the classes' galleries, and then more errors."""
    example_count = EXAMPLES_PER_GALLERY if len(rankings) <= MAX_CLASSES_WITH_FULL_GALLERIES else 1
    galleries = [ranked[:example_count] for ranking in rankings for ranked in ranking]
    first_indices = ranked_indices[:cell_count][:MAX_CELLS_WITH_THUMBNAILS]
    required = dict.fromkeys(first_indices + np.concatenate(galleries).tolist())
    is_error = result.truth != result.predicted
    errors = [index for index in ranked_indices[cell_count:] if is_error[index]]
    extra = [index for index in errors if index not in required][:MAX_EXTRA_THUMBNAILS]
    sources = result.dataset.get_image_sources(result.plan.test_rows[extra])
    sizes = [item.source.stat().st_size if isinstance(item.source, Path) else 0 for item in sources]
    return [*required, *_limit_total(extra, sizes, MAX_EXTRA_FILE_BYTES)]


def _list_test_paths(result: Result) -> list[str]:
    """Return `get_relative_path` of each test image, without the cost of a `Path` for each."""
    prefix = f"{result.dataset.directory}{os.sep}"
    sources = result.dataset.get_image_sources(result.plan.test_rows)
    paths = [source.name.removeprefix(prefix).replace(os.sep, "/") for source in sources]
    return list(map(normalize_name, paths))


def _list_contents(
    cell: Cell, thumbnail_indices: Container[int], named_indices: Container[int], paths: list[str]
) -> CellContents:
    shown_indices = []
    names_by_directory: dict[str, list[str]] = {}
    unnamed_count = 0
    for index in cell.indices:
        if index in thumbnail_indices:
            shown_indices.append(index)
        elif index in named_indices:
            directory, _, name = paths[index].rpartition("/")
            names_by_directory.setdefault(f"{directory}/", []).append(name)
        else:
            unnamed_count += 1
    return CellContents(cell, shown_indices, names_by_directory, unnamed_count)


def _limit_total(indices: list[int], costs: list[int], max_total: int) -> list[int]:
    """Return the longest prefix of `indices` whose `costs` sum to at most `max_total`."""
    return indices[: bisect_right(list(accumulate(costs)), max_total)]


def _render_thumbnails(result: Result, indices: list[int]) -> dict[int, str]:
    """Return the data URL of each of `indices`, which are among the test images."""
    sources = result.dataset.get_image_sources(result.plan.test_rows[indices])
    files = encode_thumbnails(sources, result.pipeline.cache)
    urls = [_create_data_url("webp", contents) for contents in files]
    return dict(zip(indices, urls, strict=True))


def _render_words(result: Result) -> list[str]:
    """Return the data URL of a montage for each of the first `MAX_WORDS` words."""
    if "words" not in result.model.vocabulary:
        return []
    words = result.model.vocabulary["words"][:MAX_WORDS]
    sources = result.dataset.get_image_sources(result.plan.train_rows)
    patches_by_word = find_word_patches(
        result.pipeline, words, sources, PATCHES_PER_WORD, colour=True
    )
    montages = [create_word_montage(patches, columns=2) for patches in patches_by_word]
    return [_encode_png(montage) for montage in montages]


def _encode_png(image: Array) -> str:
    """Return a grey or RGB image as a data URL."""
    file = BytesIO()
    Image.fromarray(image.astype(np.uint8)).save(file, "png")
    return _create_data_url("png", file.getvalue())


def _create_data_url(image_format: str, contents: bytes) -> str:
    return f"data:image/{image_format};base64,{b64encode(contents).decode()}"
