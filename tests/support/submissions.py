"""Submission directories, with a space and an accent in their names."""

import shutil

import pytest

from scenewords.course.stubs import write_stubs
from tests.support.course import EXERCISES
from tests.support.paths import SOLUTIONS


class SubmissionDirectory:
    def __init__(self, directory):
        self.directory = directory

    def append_code(self, module, code):
        with (self.directory / f"{module}.py").open("a", encoding="utf-8") as file:
            file.write(f"\n{code}\n")

    def redefine_exercise(self, name, body):
        """Redefine an exercise as the line `body`, which may call the old one as `solved`."""
        self.append_code(EXERCISES[name].module, f"def {name}(*args, solved={name}):\n    {body}")


@pytest.fixture
def stub_submission(tmp_path):
    """Fresh stubs: the project's starter/ may hold a learner's work."""
    write_stubs(SOLUTIONS, tmp_path / "Zoë's work")
    return SubmissionDirectory(tmp_path / "Zoë's work")


@pytest.fixture
def submission(tmp_path):
    """A copy of the solutions."""
    return SubmissionDirectory(shutil.copytree(SOLUTIONS, tmp_path / "Zoë's solved work"))
