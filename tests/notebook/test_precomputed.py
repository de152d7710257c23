"""The files of results that a lesson continues from."""

import numpy as np
import pytest

from scenewords.notebook.dispatch.precomputed import get_file_name, load_result, serialize_result

VOCABULARIES = [{"words": np.eye(3) + fold, "probes": np.array(fold)} for fold in range(4)]


@pytest.mark.parametrize("expected", [0.5, np.eye(2), (np.eye(2), np.arange(3)), VOCABULARIES])
def test_each_type_of_result_survives_a_round_trip(tmp_path, expected):
    (tmp_path / get_file_name("key")).write_bytes(serialize_result(expected))
    actual = load_result(tmp_path, "key")
    assert type(actual) is type(expected)
    np.testing.assert_equal(actual, expected)
    assert load_result(tmp_path, "other key") is None
