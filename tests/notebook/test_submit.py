"""What `lesson.submit()` reports."""

import pytest

from scenewords.notebook import Lesson


@pytest.mark.slow
def test_warnings_and_points_precede_the_file_list(workspace):
    lines = Lesson("00_start", per_class=1).submit().lines
    assert lines[0].startswith("notebooks/00_start.ipynb: no answer is saved")
    assert lines[1].startswith("The code earns 0 of")
    assert lines[2].startswith("Not passed: tiny_image")
    assert lines[3].startswith(f"Wrote {workspace / 'submission.zip'}")
    assert "  starter/baselines.py" in lines[4:]
