"""The hints of each exercise and, where the solutions are available, its solution."""

from textwrap import fill

from scenewords.course.loading import find_course
from scenewords.course.registry import Course, Exercise
from scenewords.runtime.discovery import find_implementation_directory
from scenewords.utils.errors import ScenewordsError
lazy from scenewords.course.stubs import extract_solution  # A student's copy lacks it.

LINE_WIDTH = 88


class PlainText(str):
    """Displays without quotes or escapes when it is the value of a notebook's cell."""

    def __repr__(self) -> str:
        return str(self)


def hint(
    exercise: str, number: int = 1, *, solution: bool = False, course: Course | None = None
) -> PlainText:
    """Return an exercise's hints up to `number`, from 1 (the most general) to 3 (an outline).

    With `solution`, all hints are followed by the reference's code. The default `course` is that
    of the current workspace.
    """
    course = course or find_course()
    entry = course.tasks.get(exercise) or course.get_exercise(exercise)
    hint_count = len(entry.hints)
    if not 1 <= number <= hint_count:
        raise ScenewordsError(f"There are hints 1 to {hint_count}, and no hint {number}.")
    texts = entry.hints if solution else entry.hints[:number]
    paragraphs = [
        fill(f"Hint {index} of {hint_count}. {text}", LINE_WIDTH)
        for index, text in enumerate(texts, 1)
    ]
    if solution:
        paragraphs.append(_format_solution(entry, course))
    return PlainText("\n\n".join(paragraphs))


def _format_solution(exercise: Exercise, course: Course) -> str:
    if course.is_release or course.reference_directory is None:
        raise ScenewordsError("This copy of the course comes without solutions.")
    if exercise.name in course.tasks:
        raise ScenewordsError(f"{exercise.name} has no single solution. See {exercise.lesson}.")
    path = find_implementation_directory("solutions", course.roots[0]) / exercise.file
    code = extract_solution(exercise.name, path)
    return f"Our solution, from {path}, where its helpers are too:\n\n{code}"
