"""The tables of the landmark paper."""

import re

import numpy as np
import pytest

from scenewords import load_dataset, run
from scenewords.vision.studies.landmarks import PAPER_CLASSIFIER_SETTINGS, LandmarkTables
from tests.support.vision import create_pipeline


@pytest.mark.slow
def test_table_entries_match_separate_runs(landmark_directory):
    dataset = load_dataset(landmark_directory)
    tables = LandmarkTables.from_dataset(dataset, create_pipeline("landmarks"), sizes=(20, 30, 40))
    for entry, entry_settings in [
        (tables.soft[50_000, 3, 30], {"sigma2": 50_000, "J": 3, "T": 30}),
        (tables.filtered["literal", 0.3, 30], {"filter": "literal", "T": 9}),
    ]:
        settings = {"words": 30} | PAPER_CLASSIFIER_SETTINGS | entry_settings
        result = run("landmarks", landmark_directory, settings=settings, folds=4)
        overall_accuracy = np.mean(result.truth == result.predicted)
        assert entry == pytest.approx((overall_accuracy, result.accuracy))
    assert tables.soft[5000, 1, 20] == tables.soft[50_000, 1, 20]  # With J=1, sigma2 has no effect.
    assert re.search(r"\| 5,000 \| 5 \|.* 91\.8% \|\n", "\n".join(tables.format_lines()))
