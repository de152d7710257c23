"""result.json stays compatible with the files that commit 4b9b3f6 wrote."""

import json
import shutil
from pathlib import Path

import pytest

from scenewords import run, save_run

STORED = Path(__file__).with_name("stored")


def summarize_cached_run(directory, output_directory, options):
    """Repeat what wrote the stored files: a second run, on data with one duplicate test image."""
    shutil.copy(directory / "train/coast/00.png", directory / "test/coast/copy.png")
    run(data=directory, **options)
    save_run(run(data=directory, **options), output_directory, report=False)
    return json.loads((output_directory / "result.json").read_bytes())


@pytest.mark.parametrize(
    ("name", "options", "solver_dependent_keys"),
    [
        ("tiny", {"recipe": "tiny"}, set()),
        ("folds", {"recipe": "tiny", "folds": 2}, set()),
        ("classic", {"settings": {"words": 12}}, {"chosen", "accuracy", "interval", "confusion"}),
    ],
)
def test_result_keeps_every_released_key_and_its_meaning(
    split_directory, tmp_path, name, options, solver_dependent_keys
):
    expected = json.loads((STORED / f"{name}-4b9b3f6.json").read_bytes())
    actual = summarize_cached_run(split_directory, tmp_path / "out", options)

    assert expected.keys() <= actual.keys()
    for key in expected:
        assert type(actual[key]) is type(expected[key]), key
    assert expected["params"].items() <= actual["params"].items()
    assert expected["chosen"].keys() == actual["chosen"].keys()
    assert expected["seconds"].keys() <= actual["seconds"].keys()
    assert all(isinstance(seconds, float) for seconds in actual["seconds"].values())
    assert len(actual["notes"]) == len(expected["notes"])
    for key in expected.keys() - {"params", "seconds", "notes"} - solver_dependent_keys:
        if key in ("accuracy", "interval"):
            assert actual[key] == pytest.approx(expected[key])
        else:
            assert actual[key] == expected[key], key
