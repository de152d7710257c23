"""Run the test cases and the tasks whose stored results are missing or stale."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from joblib import cpu_count

from scenewords.grading.results import ExerciseResult
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.forked_sandbox import prepare_forked_launch
from scenewords.teaching.grades.cache_keys import (
    add_student_ids,
    compute_grading_key,
    compute_task_keys,
)
from scenewords.teaching.grades.output import OutputDirectory
from scenewords.teaching.hidden_grader import HiddenCaseGrader
from scenewords.teaching.sandbox import BubblewrapProcess
from scenewords.teaching.tasks import TaskGrader, TaskResult, load_grader_class
from scenewords.utils.parallel import map_unordered

GRADER_ERROR_PREFIX = "The grader failed, and will try again at its next run:"
MAX_JOBS = 16  # Each may use the whole memory limit.
MIN_FORKED_JOBS = 8  # For fewer, starting the fork server takes longer than it saves.


class _Job(NamedTuple):
    """The parts of one record that must be graded."""

    student: str
    student_ids: Sequence[str]
    runs_cases: bool
    task_keys: dict[str, str]  # Of the tasks to grade.


class _Outcome(NamedTuple):
    case_results: list[ExerciseResult]
    task_results: dict[str, TaskResult]


def grade_records(
    assignment: Assignment,
    output: OutputDirectory,
    student_ids: Mapping[str, Sequence[str]],
    is_sandboxed: bool,
) -> None:
    """Grade and store the records. `student_ids` has the ids of each record's authors."""
    if not assignment.scored_exercises:
        return
    records = output.records
    has_cases = bool(assignment.scored_case_exercises)
    grading_key = compute_grading_key(assignment, is_sandboxed) if has_cases else ""
    task_keys = compute_task_keys(assignment, is_sandboxed)
    jobs = []
    cached_count = 0
    for record in records:
        if not record.sources:
            continue
        ids = student_ids.get(record.student, [record.student])
        stale_keys = {
            name: key
            for name, key in add_student_ids(task_keys, ids).items()
            if key != record.get_task_key(name)
        }
        runs_cases = has_cases and record.grading_key != grading_key
        if runs_cases or stale_keys or record.status == "error":
            jobs.append(_Job(record.student, ids, runs_cases, stale_keys))
        else:
            cached_count += 1
    if cached_count:
        output.log(f"{cached_count:,} are graded already, and {len(jobs):,} are to do.")
    if not jobs:
        return

    grade_job = partial(_grade_job, *_build_graders(assignment, jobs, is_sandboxed))
    inputs = ((job, records[job.student].code) for job in jobs)
    n_jobs = min(cpu_count(), MAX_JOBS)
    for index, outcome in map_unordered(grade_job, inputs, len(jobs), "grading", n_jobs):
        job = jobs[index]
        record = records[job.student]
        record.notes = [note for note in record.notes if not note.startswith(GRADER_ERROR_PREFIX)]
        if isinstance(outcome, str):
            record.status = "error"
            record.notes.append(f"{GRADER_ERROR_PREFIX} {outcome}")
            if job.runs_cases:
                record.set_results([], grading_key="")
            for name in job.task_keys:
                record.results.pop(name, None)
        else:
            record.status = "graded"
            if job.runs_cases:
                record.set_results(outcome.case_results, grading_key)
            for name, task_result in outcome.task_results.items():
                record.set_task_result(task_result, job.task_keys[name])
        records.save(record)


def _build_graders(
    assignment: Assignment, jobs: Sequence[_Job], is_sandboxed: bool
) -> tuple[HiddenCaseGrader | None, dict[str, TaskGrader]]:
    """Build only the graders that `jobs` need, since building one is slow."""
    launch = BubblewrapProcess if is_sandboxed else WorkerProcess
    case_grader = None
    if case_job_count := sum(job.runs_cases for job in jobs):
        case_launch: Callable[[], WorkerProcess] = launch
        if is_sandboxed and case_job_count >= MIN_FORKED_JOBS:
            case_launch = prepare_forked_launch(assignment.create_course({}))
        case_grader = HiddenCaseGrader.from_assignment(assignment, case_launch)
    task_graders = {
        name: load_grader_class(name).from_assignment(assignment, launch)
        for name in assignment.scored_tasks
        if any(name in job.task_keys for job in jobs)
    }
    return case_grader, task_graders


def _grade_job(
    case_grader: HiddenCaseGrader | None,
    task_graders: Mapping[str, TaskGrader],
    job_and_sources: tuple[_Job, dict[str, bytes]],
) -> _Outcome | str:
    """Return the results, or the error message if a grader itself fails."""
    job, sources = job_and_sources
    try:
        return _Outcome(
            case_grader.grade_sources(sources) if case_grader and job.runs_cases else [],
            {
                name: task_graders[name].grade_submission(sources, job.student_ids)
                for name in job.task_keys
            },
        )
    except Exception as error:  # A failure on one submission must not stop the others.
        return f"{type(error).__name__}: {error}"[:500]
