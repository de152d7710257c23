"""The keys that decide whether a submission is read again, and whether its code is run again.

The modules are listed, since following every import would reach the vision toolkit through
`Assignment`. What they use of the assignment is hashed as values.
"""

from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version

from scenewords.course.registry import group_by_module
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.pack_builder import PackBuilder
from scenewords.teaching.submissions.submission import Submission
from scenewords.teaching.tasks import TASK_TYPES, load_grader_class
from scenewords.utils.hashing import hash_code, hash_value

READER_MODULES = (
    "scenewords.course.identity",
    "scenewords.course.notebook_format",
    "scenewords.course.questions",
    "scenewords.teaching.grades.record_builder",
    "scenewords.teaching.submissions.anomalies",
    "scenewords.teaching.submissions.files",
    "scenewords.teaching.submissions.manifest",
    "scenewords.teaching.submissions.names",
    "scenewords.teaching.submissions.source_selection",
    "scenewords.teaching.submissions.written_answers",
    "scenewords.utils.text",
)
GRADER_ROOT_MODULES = (  # These are hashed with everything that they import.
    "scenewords.grading.grader",
    "scenewords.runtime.implementation",
    "scenewords.runtime.worker.fork_server",
    "scenewords.teaching.forked_sandbox",
    "scenewords.teaching.pack_cache",
    "scenewords.teaching.submissions.source_selection",
)
SUBMISSION_LIBRARIES = ("numpy", "scipy", "scikit-learn")


def compute_reader_key(assignment: Assignment, lesson_cells: Collection[str]) -> str:
    """Hash all that `build_record` depends on, other than the submission."""
    code = [hash_code(module, recursive=False) for module in READER_MODULES]
    exercises = [
        group_by_module(assignment.course.exercises_and_tasks),
        list(assignment.exercises),
        list(assignment.scored_exercises),
    ]
    questions = {
        number: (question.lesson, question.text)
        for number, question in assignment.questions.items()
    }
    return hash_value(
        [code, assignment.id, assignment.graded_lessons, exercises, questions, sorted(lesson_cells)]
    )


def compute_read_key(submission: Submission, reader_key: str) -> str:
    """Combine `reader_key` with the metadata of `submission`, without opening its files."""
    files = [(file.parts, file.upload_id, file.stat_signature) for file in submission.files]
    site_data = [submission.name, submission.is_late, submission.members, submission.submitted_at]
    return hash_value(repr([reader_key, site_data, submission.notes, files]))


def compute_grading_key(assignment: Assignment, is_sandboxed: bool) -> str:
    """Hash all that the exercise results depend on, other than the submission's code."""
    code = [hash_code(module) for module in GRADER_ROOT_MODULES]
    code.append(hash_code("scenewords.teaching.hidden_grader", recursive=False))
    libraries = [version(name) for name in SUBMISSION_LIBRARIES]
    builder = PackBuilder.from_course(assignment.course, assignment.solutions)
    cases = builder.hash_inputs(group_by_module(assignment.case_exercises))
    # A result stores a fraction of the points, and no hint.
    exercises = [
        exercise._replace(points=0, hints=(), needs_loop=False)
        for exercise in assignment.case_exercises.values()
    ]
    settings = [
        list(assignment.scored_case_exercises),
        list(assignment.provided),
        assignment.limits,
        assignment.minutes,
        assignment.read_or_create_seed(),
    ]
    return hash_value([code, libraries, cases, exercises, settings, is_sandboxed])


def compute_task_keys(assignment: Assignment, is_sandboxed: bool) -> dict[str, str]:
    """Hash all that each task's result depends on, other than the submission and its authors."""
    libraries = [version(name) for name in SUBMISSION_LIBRARIES]
    return {
        name: hash_value(
            [load_grader_class(name).get_cache_key(assignment), libraries, is_sandboxed]
        )
        for name in assignment.scored_tasks
    }


def add_student_ids(task_keys: Mapping[str, str], student_ids: Sequence[str]) -> dict[str, str]:
    """Add `student_ids` to the keys of the personal tasks. A new gradebook reruns no other."""
    return {
        name: hash_value([key, sorted(student_ids)]) if TASK_TYPES[name].is_personal else key
        for name, key in task_keys.items()
    }
