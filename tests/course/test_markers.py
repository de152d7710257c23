"""The parser of solution markers."""

import pytest

from scenewords import ScenewordsError
from scenewords.course.stubs import create_stub, extract_solution

SOLUTION = '''import math
import secret  # SOLUTION ONLY


def area(radius):
    """Return the area."""
    # BEGIN SOLUTION
    return math.pi * square(radius)
    # END SOLUTION


# BEGIN HELPERS
def square(value):
    return value * value


# END HELPERS
'''
STUB = '''import math


def area(radius):
    """Return the area."""
    raise NotImplementedError("The exercise area is still to do.")
'''


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n", "\t\n"])
def test_stub_ignores_whitespace_after_markers(tmp_path, line_end):
    lines = SOLUTION.splitlines()
    path = tmp_path / "shapes.py"
    path.write_bytes("".join(line + (line_end if "#" in line else "\n") for line in lines).encode())
    assert create_stub(path) == STUB
    assert extract_solution("area", path) == "def area(radius):\n" + lines[7]


@pytest.mark.parametrize(
    ("old", "new", "line_number"),
    [
        ("# BEGIN SOLUTION", "#BEGIN SOLUTION", 7),
        ("# BEGIN SOLUTION", "# begin solution", 7),
        ("# BEGIN SOLUTION", "# BEGIN SOLUTON", 7),
        ("# BEGIN SOLUTION", "# BEGIN SOLUTION: easy", 7),
        ("# BEGIN SOLUTION", "x = 1  # BEGIN SOLUTION", 7),
        ("    # BEGIN SOLUTION", "# BEGIN SOLUTION", 7),
        ("# BEGIN SOLUTION", "", 9),
        ("# END SOLUTION", "", 12),
        ("# END SOLUTION", "# END HELPERS", 9),
        ("# END SOLUTION\n\n\n# BEGIN HELPERS", "\n\n\n", 7),
        ("# END HELPERS", "", 12),
        ("# SOLUTION ONLY", "# Solution only", 2),
    ],
)
def test_invalid_marker_is_reported_with_file_and_line(tmp_path, old, new, line_number):
    path = tmp_path / "shapes.py"
    path.write_text(SOLUTION.replace(old, new))
    with pytest.raises(ScenewordsError, match=rf"shapes\.py:{line_number}: "):
        create_stub(path)
