"""`scenewords release`: student.zip, gradescope.zip and rubric.md."""

lazy from scenewords.teaching.release.build import write_release

__all__ = ["write_release"]
