"""Generate a pool of cases that have the faults of the answer key.

Floating-point results decide only which attempt at a case is kept, and never its fault.
"""

from io import BytesIO
from itertools import pairwise
from pathlib import Path

import numpy as np

from scenewords.course.diagnosis.faults import PRACTICE_DIAGNOSES, Diagnosis
from scenewords.course.diagnosis.pool import RecogniserCase
from scenewords.runtime import Implementation
from scenewords.teaching.diagnosis.answer_key import create_answer_key
from scenewords.teaching.diagnosis.diagnostics import diagnose_case
from scenewords.teaching.diagnosis.recogniser import NO_FAULT, run_recogniser
from scenewords.teaching.diagnosis.scenes import SceneSet, create_rng, render_scene_set
from scenewords.utils.arrays import Arrays
from scenewords.utils.cache import Cache
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_in_threads

REFERENCE_MODULES = ("vocabulary", "histograms", "classifiers")
MAX_ATTEMPTS = 500
MAX_FAULTY_ACCURACY = 0.70  # Lesson 13 states these three figures.
MIN_HEALTHY_ACCURACY = 0.78
MIN_LEAKED_ACCURACY = 0.82


def build_pool_file(seed: int, pool_size: int, solutions: Path) -> bytes:
    """Return the contents of the pool file: the public cases, then `pool_size` personal ones."""
    impl = Implementation.from_directory(solutions)

    def compute_arrays() -> Arrays:
        scenes = render_scene_set(seed)
        faults = [NO_FAULT, *PRACTICE_DIAGNOSES.values(), *create_answer_key(seed, pool_size)]

        def generate_indexed_case(index: int) -> Arrays:
            return generate_case(scenes, faults[index], impl, create_rng(seed, "case", index))

        cases = map_in_threads(generate_indexed_case, range(len(faults)), "generating cases")
        # Stacked, so that the file has no name, size or offset for a single case.
        fields = {field: np.stack([case[field] for case in cases]) for field in cases[0]}
        return fields | {"thumbnails": scenes.thumbnails}

    inputs = [seed, pool_size, impl.hash_modules(REFERENCE_MODULES)]
    arrays = Cache(enabled=True).get("diagnosis", inputs, compute_arrays)
    buffer = BytesIO()
    np.savez_compressed(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def generate_case(
    scenes: SceneSet, fault: Diagnosis, impl: Implementation, rng: np.random.Generator
) -> Arrays:
    """Run the recogniser on new splits until `fault` has its symptom and can be diagnosed."""
    for _ in range(MAX_ATTEMPTS):
        arrays = run_recogniser(scenes, fault, impl, rng)
        case = RecogniserCase.from_arrays("", arrays, scenes.thumbnails)
        expected = [] if fault == NO_FAULT else [fault]
        if fault.kind == "shifted_labels":
            [row] = fault.particulars
            labels = scenes.labels[arrays["train_images"][row - 1 : row + 2]]
            if any(first == second for first, second in pairwise(labels)):
                continue  # A neighbouring row would be an equally valid answer.
        if _has_symptom(case, fault) and diagnose_case(case) == expected:
            return arrays
    raise ScenewordsError(
        f"No case of lesson 13 with the fault '{fault.kind or 'none'}' could be generated in "
        f"{MAX_ATTEMPTS} attempts. Check that {impl.directory} passes `scenewords check`."
    )


def _has_symptom(case: RecogniserCase, fault: Diagnosis) -> bool:
    if fault == NO_FAULT:
        return case.accuracy >= MIN_HEALTHY_ACCURACY
    if fault.kind == "leaked_images":
        is_correct = case.predictions == case.test_labels
        leaked_accuracy = is_correct[list(fault.particulars)].mean()
        return MIN_LEAKED_ACCURACY <= case.accuracy < leaked_accuracy
    return case.accuracy <= MAX_FAULTY_ACCURACY
