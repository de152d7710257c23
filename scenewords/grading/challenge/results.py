"""The outcome of one run of an entry, and the points that it earns."""

from typing import NamedTuple

from scenewords.course.registry import Exercise
from scenewords.grading.challenge.settings import ChallengeSettings
from scenewords.grading.results import ExerciseResult, Status

TASK_NAME = "challenge"


class RunResult(NamedTuple):
    """A failed run has an `error`, and accuracies of 0. Each is a mean class accuracy."""

    accuracy: float = 0  # On all test images.
    public_accuracy: float = 0
    private_accuracy: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0
    error: str = ""  # It has no text that the entry chose, so it cannot contain an image.
    error_status: Status = "error"
    error_details: str = ""  # The exception's own message, or what was returned.
    printed_output: str = ""

    def format_usage(self) -> str:
        return f"{self.cpu_seconds:.1f} seconds of processor time and {self.megabytes:.0f} MB"


def create_exercise_result(
    task: Exercise, run: RunResult, accuracy: float, image_name: str, settings: ChallengeSettings
) -> ExerciseResult:
    """Score `accuracy`, which `run` reached on the images called `image_name`."""
    if run.error:
        message = f"{run.error}\n{run.error_details}".rstrip()
        return ExerciseResult(task, run.error_status, 0, f"starter/{task.file}", message)
    fraction = settings.get_fraction(accuracy)
    tier_number = sum(tier.fraction <= fraction for tier in settings.tiers)
    message = (
        f"{accuracy:.1%} on the {image_name}: tier {tier_number} of {len(settings.tiers)}.\n"
        f"Tiers: {settings.format_tiers()}.\n"
        f"It took {run.format_usage()}, of {settings.seconds:g} and {settings.megabytes}."
    )
    status: Status = "passed" if fraction == 1 else "failed"
    return ExerciseResult(task, status, fraction, f"starter/{task.file}", message)
