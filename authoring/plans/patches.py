"""Cases for extract_patches and the four descriptors."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rankdata

from authoring.plans import (
    INTEGER_NOTE,
    MANY_ROWS_DESCRIPTION,
    OFFSET_DESCRIPTION,
    OVERFLOW_NOTE,
    Plan,
    Solver,
    build_case,
    create_case_factory,
    sample_uint8,
)
from scenewords.grading.cases import EDGE, ORDINARY, REALISTIC, Case, describe_tiled_array
from scenewords.utils.arrays import Array

# Maps float patches to the residuals of a fit, and its coefficients.
Decompose = Callable[[Array], tuple[Array, Array]]

LINE_PART_WEIGHTS = {"the pixels": 5, "the mean": 1, "the slope": 4}
FLAT_RESIDUAL_NOTE = (
    "A patch's residuals have a standard deviation below FLAT here, so they must become zeros."
)
STABLE_SORT_NOTE = "This patch has equal pixels, which must keep their order in the ranking."


def extract_patches(rng: np.random.Generator, solve: Solver) -> Plan:
    make_case = create_case_factory(["image", "size", "step"], "non_negative_close")

    def make_image(*shape: int) -> Array:
        return sample_uint8(rng, 0, 256, *shape).astype(float)

    def get_windows(image: Array, size: int, step: int) -> Array:
        return np.lib.stride_tricks.sliding_window_view(image, (size, size))[::step, ::step]

    def flatten_windows(windows: Array) -> Array:
        return windows.reshape(-1, windows.shape[-1] ** 2)

    fraction_note = "These grey levels have fractions, which must be kept."
    large_image = describe_tiled_array(
        293, sample_uint8(rng, 0, 128, 5, 317), sample_uint8(rng, 0, 128, 3, 317)
    )
    cases = [
        make_case(ORDINARY, np.arange(12.0).reshape(3, 4), 2, 1),
        make_case(ORDINARY, np.arange(30.0).reshape(5, 6), 2, 3),
        make_case(ORDINARY, make_image(9, 14), 3, 2),
        make_case(ORDINARY, make_image(17, 11), 5, 3),
        make_case(EDGE, make_image(3, 3), 3, 2, description="The image is just one patch."),
        make_case(EDGE, make_image(2, 3), 1, 1),
        make_case(EDGE, make_image(4, 5), 2, 9, description="The step is longer than the image."),
        make_case(
            EDGE, make_image(3, 4) * 0.99 + 0.125, 2, 2, notes={"wrong_value": fraction_note}
        ),
        make_case(EDGE, sample_uint8(rng, 0, 256, 7, 10), 4, 3),
        make_case(
            REALISTIC,
            describe_tiled_array(73, sample_uint8(rng, 0, 256, 5, 71)),
            2,
            1,
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(REALISTIC, large_image, 7, 3, row_stride=97),
    ]
    return Plan(
        cases,
        [
            (
                "You miss the last patch that fits. A corner may be at height - size itself, and "
                "range stops one short.",
                lambda image, size, step: solve(image[:-1, :-1], size, step),
            ),
            (
                "Your patches go down first. They must go along a row first, as in reading.",
                lambda *args: flatten_windows(get_windows(*args).swapaxes(0, 1)),
            ),
            (
                "Each patch is transposed: x and y are swapped.",
                lambda *args: flatten_windows(get_windows(*args).swapaxes(2, 3)),
                lambda image, size, step: solve(image.T, size, step),
            ),
            (
                "Your patches are `size` apart. They must be `step` apart, and may overlap.",
                lambda image, size, step: solve(image, size, size),
            ),
            (
                "You take a patch at every pixel, or apply the step along one axis only. The step "
                "holds both across and down.",
                lambda image, size, step: solve(image, size, 1),
                lambda image, size, step: solve(image, size, 1)[::step],
                lambda image, size, step: flatten_windows(get_windows(image, size, 1)[::step]),
            ),
            (
                "The patches are right, but each must be one flat row.",
                get_windows,
                lambda image, size, step: solve(image, size, step).reshape(-1, size, size),
            ),
            ("Keep the grey levels as they are, from 0 to 255.", lambda *args: solve(*args) / 255),
            (
                "You skip the patches of the first row and column. The first corner is (0, 0).",
                lambda image, size, step: solve(image[1:, 1:], size, step),
                lambda image, size, step: solve(image[step:, step:], size, step),
            ),
            (
                "You miss the last patch that fits along one axis, or in both. Each has (side - "
                "size) // step + 1.",
                lambda image, size, step: solve(image[:-1], size, step),
                lambda image, size, step: solve(image[:, :-1], size, step),
                lambda image, size, step: flatten_windows(get_windows(image, size, step)[:-1, :-1]),
            ),
            (
                "You pad the image, or keep incomplete patches. Only complete patches count.",
                *(
                    lambda image, size, step, mode=mode: solve(
                        np.pad(image, (0, size - 1), mode), size, step
                    )
                    for mode in ("constant", "edge")
                ),
            ),
            (
                "`step` is the distance between corners, not the gap or the overlap between "
                "patches.",
                lambda image, size, step: solve(image, size, size + step),
                lambda image, size, step: solve(image, size, max(size - step, 1)),
            ),
            (
                "You use one side of the image for both axes. Height and width may differ.",
                lambda image, size, step: solve(
                    image[: min(image.shape), : min(image.shape)], size, step
                ),
            ),
            (
                "All your patches are the last one. Copy a buffer before you append it.",
                lambda *args: solve(*args)[[-1] * len(solve(*args))],
            ),
            (
                "The fractions of the grey levels are lost in an integer array.",
                lambda *args: np.trunc(solve(*args)),
            ),
        ],
    )


def gp_dc(rng: np.random.Generator, solve: Solver) -> Plan:
    def decompose_patches(patches: Array, axis: Any = 1) -> tuple[Array, Array]:
        means = patches.mean(axis=1, keepdims=True)
        return patches - patches.mean(axis=axis, keepdims=True), means

    cases = _build_descriptor_cases(
        rng,
        ["the mean"],
        [[41.0, 61, 41, 61], [0, 0, 30, 174]],
        extra_cases=[_build_descriptor_case(EDGE, [[3.0, 90, 20]], ["the mean"])],
    )
    return Plan(
        cases,
        [
            *_list_common_mistakes(decompose_patches),
            (
                "You do not subtract the mean.",
                _make_descriptor(lambda p: (p, decompose_patches(p)[1])),
            ),
            (
                "You subtract a mean over several patches. Each row has its own: use axis=1.",
                *(
                    _make_descriptor(partial(decompose_patches, axis=mean_axis), axis=scale_axis)
                    for mean_axis in (0, None)
                    for scale_axis in (1, mean_axis)
                ),
            ),
            (
                "The appended mean is 0: it is measured after it was subtracted.",
                _make_descriptor(lambda p: (decompose_patches(p)[0], 0 * decompose_patches(p)[1])),
            ),
        ],
        part_weights={"the pixels": 3, "the mean": 1},
    )


def gp_pl(rng: np.random.Generator, solve: Solver) -> Plan:
    def decompose_patches(
        patches: Array, find_origin: Any = np.mean, unit: float = 1
    ) -> tuple[Array, Array]:
        side = round(patches.shape[1] ** 0.5)
        y, x = np.indices((side, side)).reshape(2, -1) - find_origin(range(side))
        design = np.column_stack([x * unit, y * unit, np.ones(len(x))])
        coefficients = np.linalg.lstsq(design, patches.T)[0].T
        return patches - coefficients @ design.T, coefficients

    def transform_coefficients(transform: Callable[[Array], Array]) -> Solver:
        return _make_descriptor(
            lambda p: (decompose_patches(p)[0], transform(decompose_patches(p)[1]))
        )

    ramp = np.add.outer(np.arange(5) * 11.3, np.arange(5) * 7.1).reshape(1, -1) + 60
    first_patches = [[10.0, 40, 70, 20, 95, 80, 30, 60, 90]]
    cases = _build_descriptor_cases(
        rng, ["a", "b", "c"], first_patches, exact_fit=(ramp, "This patch is a perfect plane.")
    )
    return Plan(
        cases,
        [
            *_list_common_mistakes(decompose_patches),
            (
                "a and b are swapped. x runs along a row, and np.indices gives y first.",
                transform_coefficients(lambda coefficients: coefficients[:, [1, 0, 2]]),
            ),
            (
                "The plane's values go in the order a, b, c.",
                transform_coefficients(lambda coefficients: coefficients[:, [2, 0, 1]]),
            ),
            (
                "y must count downwards.",
                transform_coefficients(lambda coefficients: coefficients * [1, -1, 1]),
            ),
            (
                "c is the plane's height at a corner or beside the centre. Measure x and y from "
                "the exact centre: (size - 1) / 2.",
                _make_descriptor(lambda p: decompose_patches(p, min)),
                _make_descriptor(lambda p: decompose_patches(p, lambda side: len(side) // 2)),
                _make_descriptor(lambda p: decompose_patches(p, lambda side: len(side) / 2)),
            ),
            (
                "x and y must count pixels, not run from -1 to 1.",
                _make_descriptor(lambda p: decompose_patches(p, unit=2 / (p.shape[1] ** 0.5 - 1))),
            ),
            (
                "You subtract only the mean. Subtract the whole plane.",
                _make_descriptor(
                    lambda p: (p - p.mean(axis=1, keepdims=True), decompose_patches(p)[1])
                ),
            ),
            _make_raw_deviation_mistake(decompose_patches),
            (
                "You divide the slopes by the number of pixels. Least squares divides by "
                "sum(x**2).",
                lambda p: transform_coefficients(
                    lambda abc: abc * [(p.shape[1] - 1) / 12, (p.shape[1] - 1) / 12, 1]
                )(p),
            ),
            (
                "You subtract only the slopes. Subtract c too.",
                _make_descriptor(
                    lambda p: (
                        decompose_patches(p)[0] + p.mean(axis=1, keepdims=True),
                        decompose_patches(p)[1],
                    )
                ),
            ),
        ],
        part_weights={"the pixels": 5, "a": 2, "b": 2, "c": 1},
    )


def gp_ps(rng: np.random.Generator, solve: Solver) -> Plan:
    def compute_ordinal_ranks(patches: Array) -> Array:
        return rankdata(patches, "ordinal", axis=1)

    def describe_sorted(patches: Array) -> Array:
        return solve(np.sort(patches, axis=1))

    evenly_spaced = rng.permutation(9)[None] * 20.1 + 7, "This patch's sorted pixels lie on a line."
    names = ["the mean", "the slope"]
    extra_cases = [
        _build_descriptor_case(EDGE, [[9.0, 2]], names, description="There are just two pixels."),
        _build_descriptor_case(
            EDGE,
            sample_uint8(rng, 0, 256, 1, 301) * 1.0,
            names,
            description="There are more ranks than grey levels, and some pixels are equal.",
        ),
    ]
    cases = _build_descriptor_cases(
        rng, names, [[90.0, 0, 200, 20]], evenly_spaced, STABLE_SORT_NOTE, extra_cases
    )
    return Plan(
        cases,
        [
            *_list_line_mistakes(compute_ordinal_ranks),
            (
                "You use argsort as if it gave each pixel's rank. It says which pixel has each "
                "rank; a second argsort inverts that.",
                _make_descriptor(
                    _make_line_decomposition(lambda p: p.argsort(axis=1, kind="stable") + 1)
                ),
            ),
            (
                "Your pixels are still sorted. Each must go back to its original position.",
                describe_sorted,
            ),
            (
                "Equal pixels have the same rank, as in gp_hgm. Here each has its own.",
                _make_descriptor(_make_line_decomposition(lambda p: rankdata(p, axis=1))),
            ),
            (
                "Equal pixels are ranked in reverse order. The earlier one has the lower rank.",
                _make_descriptor(
                    _make_line_decomposition(lambda p: compute_ordinal_ranks(p[:, ::-1])[:, ::-1])
                ),
            ),
            (
                "You fit the line to the pixels in their original order. t follows each pixel's "
                "rank.",
                _make_descriptor(_make_line_decomposition(lambda p: 1.0 + np.indices(p.shape)[1])),
            ),
            (
                "You unsort the residuals by indexing with the sort order again. Use its inverse.",
                lambda p: np.hstack(
                    [
                        np.take_along_axis(describe_sorted(p), p.argsort(axis=1, kind="stable"), 1),
                        solve(p)[:, -2:],
                    ]
                ),
            ),
        ],
        part_weights=LINE_PART_WEIGHTS,
    )


def gp_hgm(rng: np.random.Generator, solve: Solver) -> Plan:
    def compute_bin_ranks(
        patches: Array, method: str = "average", quantise: Any = np.floor
    ) -> Array:
        return rankdata(quantise(patches), method, axis=1)

    def make_rank_variant(**overrides: Any) -> Solver:
        return _make_descriptor(
            _make_line_decomposition(lambda p: compute_bin_ranks(p, **overrides))
        )

    two_levels = (
        np.array([[30.0, 200, 200, 30, 30]]),
        "A line passes through both of this patch's levels.",
    )
    names = ["the mean", "the slope"]
    one_bin_description = (
        "All pixels lie in one bin, so t . t is 0 and the slope is 0. The residuals need not be."
    )
    edges_note = "The levels 254 and 255 must each have a bin."
    edges_diagnosis = (
        "The levels 254 and 255 share a bin. 256 levels need 257 edges: with np.arange(256) as "
        "its edges, np.histogram puts both in its last bin."
    )
    fraction_description = (
        "The levels have fractions here. Round down for the bins, and only for them."
    )
    extra_cases = [
        _build_descriptor_case(
            EDGE,
            [[0.0, 255, 254, 3]],
            names,
            notes=dict.fromkeys(["wrong_value", "wrong_part"], edges_note),
        ),
        _build_descriptor_case(
            EDGE, [[7.0, 7.9, 8.6, 7.6, 12.2]], names, description=fraction_description
        ),
        _build_descriptor_case(
            EDGE, [[7.0, 7.9, 7.5, 7.1]], names, description=one_bin_description
        ),
        _build_descriptor_case(
            EDGE, 90.0 + 60 * (np.arange(289) == 5)[None], names, description="One bin holds 288."
        ),
    ]
    cases = _build_descriptor_cases(
        rng, names, [[153.0, 0, 0, 51, 10]], two_levels, "", extra_cases
    )
    return Plan(
        cases,
        [
            *_list_line_mistakes(compute_bin_ranks),
            (
                "Equal pixels get different ranks, as in gp_ps. Here a bin's pixels have the same "
                "one.",
                make_rank_variant(method="ordinal"),
                make_rank_variant(method="ordinal", quantise=np.copy),
            ),
            (
                "A pixel's rank counts half of its own bin, not all of it or none.",
                make_rank_variant(method="max"),
                make_rank_variant(method="min"),
                *_make_uncentred_variants(lambda p: compute_bin_ranks(p, "max"), 0),
                *_make_uncentred_variants(lambda p: compute_bin_ranks(p, "min"), 1),
                *_make_uncentred_variants(lambda p: compute_bin_ranks(p) // 1, 0.5, 1),
                *_make_uncentred_variants(lambda p: (compute_bin_ranks(p) - 0.5) // 1, 0),
            ),
            (edges_diagnosis, make_rank_variant(quantise=lambda p: np.floor(p).clip(0, 254))),
            (
                "You count the different levels below a pixel. Count the pixels. Mind that "
                "counts[bins] += 1 counts a repeated bin only once; np.bincount counts them all.",
                make_rank_variant(method="dense"),
                *_make_uncentred_variants(lambda p: compute_bin_ranks(p, "dense"), 0.5),
            ),
            (
                "Your bins are not the integer grey levels, rounded down.",
                make_rank_variant(quantise=np.round),
                make_rank_variant(quantise=np.copy),
            ),
            (
                "`darker` includes the pixel's own bin, as a cumulative sum does. Subtract `same` "
                "from it.",
                *_make_uncentred_variants(
                    lambda p: (
                        1.5 * compute_bin_ranks(p, "max") - (compute_bin_ranks(p, "min") - 1) / 2
                    ),
                    0,
                ),
            ),
            (
                "You count the pixels of all patches in one histogram. Each patch has its own.",
                *_make_uncentred_variants(
                    lambda p: (rankdata(np.floor(p)).reshape(p.shape) - 0.5) / len(p), 0
                ),
            ),
        ],
        part_weights=LINE_PART_WEIGHTS,
    )


def _build_descriptor_case(
    category: str, patches: Any, appended_names: list[str], **fields: Any
) -> Case:
    """Return a case whose result has a column for each pixel, then for each of `appended_names`."""
    n_pixels = np.shape(patches["tables"][0] if isinstance(patches, dict) else patches)[1]
    column_ranges = {"the pixels": [0, n_pixels]}
    for column, name in enumerate(appended_names, start=n_pixels):
        column_ranges[name] = [column, column + 1]
    options = {
        "column_ranges": column_ranges,
        "atol": np.repeat([2e-3, 2e-5], [n_pixels, len(appended_names)]),
        # White, the number of grey levels, and the number of their bin edges.
        "allowed_constants": [255, 256, 257],
    }
    return build_case(category, {"patches": patches}, "close", options, **fields)


def _build_descriptor_cases(
    rng: np.random.Generator,
    appended_names: list[str],
    first_patches: list[list[float]],
    exact_fit: tuple[Array, str] | None = None,
    tie_note: str | None = None,
    extra_cases: Sequence[Case] = (),
) -> list[Case]:
    """Return the cases that the four descriptors have in common.

    `exact_fit` is a patch with zero residuals, and its description. Unless `tie_note` is None,
    cases with equal pixels are added, with that note.
    """

    make_case = partial(_build_descriptor_case, appended_names=appended_names)

    def make_distinct_levels(n: int, d: int) -> Array:
        return np.array([rng.choice(256, d, replace=False) for _ in range(n)], float)

    def make_flat_case(patches: Any, **fields: Any) -> Case:
        notes = dict.fromkeys(["nan", "wrong_value"], FLAT_RESIDUAL_NOTE)
        return make_case(EDGE, patches, notes=notes, **fields)

    low_contrast = np.array([[0, 1, 0, 0, 0, 2, 0, 6, 0]])
    threshold_note = "Its deviation is above FLAT, if only just."
    tie_cases = [
        make_case(ORDINARY, patches, notes={"wrong_value": tie_note})
        for patches in (
            [[102.0, 0, 30, 102, 0, 0, 7, 255, 30]],
            50.0 * sample_uint8(rng, 0, 6, 3, 49),
        )
    ]
    large_patches = describe_tiled_array(
        10_007, sample_uint8(rng, 0, 128, 23, 121), sample_uint8(rng, 0, 128, 19, 121)
    )
    return [
        make_case(ORDINARY, first_patches),
        make_case(ORDINARY, make_distinct_levels(2, 9)),
        make_case(ORDINARY, make_distinct_levels(5, 16)),
        make_case(ORDINARY, make_distinct_levels(9, 9).astype(np.float32)),
        *(tie_cases if tie_note is not None else []),
        *extra_cases,
        make_case(
            EDGE, make_distinct_levels(2, 9).astype(int), type_notes={"wrong_value": INTEGER_NOTE}
        ),
        make_case(
            EDGE, np.array([[0, 255, 254, 3]], np.uint8), type_notes={"wrong_value": OVERFLOW_NOTE}
        ),
        make_case(
            EDGE,
            make_distinct_levels(3, 25).astype(np.uint8),
            type_notes={"wrong_value": OVERFLOW_NOTE},
        ),
        make_flat_case([[0.0] * 4, [255.0] * 4, [3.0, 90, 20, 250]]),
        make_flat_case(np.full((1, 49), 200.3, "float32"), description="Every pixel is 200.3."),
        *([make_flat_case(exact_fit[0], description=exact_fit[1])] if exact_fit else []),
        make_flat_case(
            10.5 + 0.002 * low_contrast, description="Its deviation is not 0, but below FLAT."
        ),
        make_case(EDGE, 10.5 + 0.025 * low_contrast, notes={"wrong_value": threshold_note}),
        make_case(EDGE, 200 + low_contrast / 4),
        make_case(EDGE, 250.1 + low_contrast / 16, description=OFFSET_DESCRIPTION),
        make_case(
            EDGE,
            0.5 + np.geomspace(0.004, 0.012, 9)[:, None] * low_contrast,
            description="The deviations rise in small steps, from below FLAT to above it.",
        ),
        make_case(
            REALISTIC,
            describe_tiled_array(2053, make_distinct_levels(23, 4)),
            description=MANY_ROWS_DESCRIPTION,
        ),
        make_case(REALISTIC, large_patches, row_stride=503),
    ]


def _make_descriptor(
    decompose_patches: Decompose,
    white: float = 255,
    compute_scale: Any = np.std,
    axis: int | None = 1,
    **scale_options: Any,
) -> Solver:
    """Return a descriptor function. Arguments other than `decompose_patches` introduce mistakes."""

    def describe_patches(patches: Array) -> Array:
        residuals, coefficients = decompose_patches(patches.astype(float))
        deviations = compute_scale(residuals, axis=axis, keepdims=True, **scale_options)
        return np.hstack(
            [np.where(deviations < 0.01, 0, residuals / deviations), coefficients / white]
        )

    return describe_patches


def _list_common_mistakes(decompose_patches: Decompose) -> list[tuple[Any, ...]]:
    def move_pixels_last(patches: Array) -> Array:
        return np.roll(_make_descriptor(decompose_patches)(patches), -patches.shape[1], axis=1)

    def make_threshold_variant(is_flat: Solver, flat_scale: float = 0) -> Solver:
        def describe_patches(patches: Array) -> Array:
            residuals, coefficients = decompose_patches(patches.astype(float))
            std = residuals.std(axis=1, keepdims=True)
            scales = np.where(is_flat(std), flat_scale, 1 / std)
            return np.hstack([residuals * scales, coefficients / 255])

        return describe_patches

    return [
        (
            "Divide the appended values by WHITE, or they outweigh the pixels.",
            _make_descriptor(decompose_patches, white=1),
        ),
        ("WHITE is 255, not 256.", _make_descriptor(decompose_patches, white=256)),
        (
            "Your deviation divides by d - 1. Use np.std with its default ddof.",
            _make_descriptor(decompose_patches, ddof=1),
        ),
        (
            "You add FLAT to the deviation. Compare it with FLAT, and divide by it as it is.",
            _make_descriptor(
                decompose_patches,
                compute_scale=lambda residuals, **overrides: np.std(residuals, **overrides) + 0.01,
            ),
        ),
        (
            "You divide by the variance, not by its root.",
            _make_descriptor(decompose_patches, compute_scale=np.var),
        ),
        (
            "You scale to a norm of 1. It is the standard deviation that must be 1.",
            _make_descriptor(decompose_patches, compute_scale=np.linalg.norm),
        ),
        (
            "You divide by a deviation over several patches. Each row has its own: use axis=1.",
            _make_descriptor(decompose_patches, axis=0),
            _make_descriptor(decompose_patches, axis=None),
        ),
        (
            "You do not divide by the standard deviation.",
            _make_descriptor(
                decompose_patches, compute_scale=lambda residuals, **_: np.ones((len(residuals), 1))
            ),
        ),
        ("The appended values go after the pixels.", move_pixels_last),
        (
            "The appended values, which describe what was subtracted, are missing.",
            lambda patches: _make_descriptor(decompose_patches)(patches)[:, : patches.shape[1]],
        ),
        (
            "You compare the variance with FLAT. Compare its root, the standard deviation.",
            make_threshold_variant(lambda std: std**2 < 0.01),
        ),
        (
            "Your threshold for a flat patch is too low. Residuals whose standard deviation is"
            " below FLAT must become zeros.",
            make_threshold_variant(lambda std: std < 1e-7),
        ),
        (
            "Your threshold for a flat patch is too high. FLAT is in grey levels, not in "
            "fractions of WHITE.",
            make_threshold_variant(lambda std: std / 255 < 0.01),
        ),
        (
            "A deviation below FLAT must give zeros. You divide by FLAT, or by 1, instead.",
            make_threshold_variant(lambda std: std < 0.01, 100),
            make_threshold_variant(lambda std: std < 0.01, 1),
        ),
        (
            "The residuals have the opposite sign. Subtract the model from the pixels.",
            _make_descriptor(lambda p: (-decompose_patches(p)[0], decompose_patches(p)[1])),
        ),
        (
            "You convert the grey levels to integers. Fit them as they are given.",
            lambda p: _make_descriptor(decompose_patches)(np.floor(p)),
        ),
    ]


def _make_raw_deviation_mistake(decompose_patches: Decompose) -> tuple[Any, ...]:
    return (
        "You divide by the deviation of the original patch. Use that of the residuals.",
        lambda p: _make_descriptor(
            decompose_patches, compute_scale=lambda _, **overrides: np.std(p, **overrides)
        )(p),
    )


def _make_line_decomposition(compute_ranks: Solver) -> Decompose:
    """Subtract the least-squares line over the ranks, which count from 1."""

    def decompose_patches(patches: Array) -> tuple[Array, Array]:
        positions = compute_ranks(patches) / patches.shape[1]
        positions -= positions.mean(axis=1, keepdims=True)
        means = patches.mean(axis=1, keepdims=True)
        slopes = (np.vecdot(patches, positions) / np.vecdot(positions, positions).clip(1e-12))[
            :, None
        ]
        return patches - means - slopes * positions, np.hstack([means, slopes])

    return decompose_patches


def _make_uncentred_variants(compute_ranks: Solver, *offsets: float) -> list[Solver]:
    """Return variants that use ``t = (rank - offset) / d - 0.5``, which need not sum to 0.

    The usual formulas for the slope then disagree, so there is a variant for each.
    """

    def decompose_patches(offset: float, centred: str, patches: Array) -> tuple[Array, Array]:
        positions = (compute_ranks(patches) - offset) / patches.shape[1] - 0.5
        means = patches.mean(axis=1, keepdims=True)
        t = positions - positions.mean(axis=1, keepdims=True) if centred == "ranks" else positions
        levels = patches - means if centred == "levels" else patches
        slopes = (np.vecdot(levels, t) / np.vecdot(t, t))[:, None]
        return patches - means - slopes * positions, np.hstack([means, slopes])

    return [
        _make_descriptor(partial(decompose_patches, offset, centred))
        for offset in offsets
        for centred in ("neither", "levels", "ranks")
    ]


def _list_line_mistakes(compute_ranks: Solver) -> list[tuple[Any, ...]]:
    decompose_patches = _make_line_decomposition(compute_ranks)
    return [
        *_list_common_mistakes(decompose_patches),
        _make_raw_deviation_mistake(decompose_patches),
        (
            "The mean goes before the slope.",
            _make_descriptor(lambda p: (decompose_patches(p)[0], decompose_patches(p)[1][:, ::-1])),
        ),
        (
            "Your normalised ranks have another scale. Use the t of the docstring, which divides "
            "by d.",
            _make_descriptor(_make_line_decomposition(lambda p: compute_ranks(p) * p.shape[1])),
            _make_descriptor(
                _make_line_decomposition(lambda p: compute_ranks(p) * p.shape[1] / (p.shape[1] - 1))
            ),
        ),
        (
            "Your normalised ranks are not centred on 0. Check the halves in the docstring's "
            "formula for t.",
            *_make_uncentred_variants(compute_ranks, -0.5, 0, 1),
            *_make_uncentred_variants(lambda p: compute_ranks(p) + p.shape[1] / 2, 0.5),
        ),
        (
            "Your normalised ranks run from bright to dark.",
            _make_descriptor(_make_line_decomposition(lambda p: -compute_ranks(p))),
        ),
    ]
