"""Write the page of written answers."""

from collections.abc import Mapping

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.manual_scores import ManualScores
from scenewords.teaching.grades.output import OutputDirectory


def write_answers(
    scores: Mapping[str, ManualScores], assignment: Assignment, output: OutputDirectory
) -> None:
    """Write answers.html, with the students in the order of `scores`."""
    output.write_page(
        "answers.html",
        template="answers.html",
        assignment=assignment,
        records=output.records,
        scores=scores,
    )
