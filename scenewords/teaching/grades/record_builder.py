"""Read a submission into a record."""

from base64 import b64decode
from collections.abc import Collection
from contextlib import ExitStack

from scenewords.course.questions import Answer
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.output import OutputDirectory
from scenewords.teaching.grades.records import Anomalies, Record, StoredAnswer
from scenewords.teaching.submissions.anomalies import (
    find_conflicting_authors,
    find_misplaced_exercises,
)
from scenewords.teaching.submissions.files import expand_zips
from scenewords.teaching.submissions.manifest import exclude_other_assignments
from scenewords.teaching.submissions.source_selection import select_sources
from scenewords.teaching.submissions.submission import Submission, format_group_label
from scenewords.teaching.submissions.written_answers import select_answers
from scenewords.utils.errors import ScenewordsError

MAX_ANSWER_CHARACTERS = 20_000
MAX_ANSWER_FIGURES = 8
MAX_DATASET_NAME_LENGTH = 40
IMAGE_SIGNATURES = {".png": b"\x89PNG", ".jpg": b"\xff\xd8\xff"}


def build_record(
    student: str,
    submission: Submission,
    assignment: Assignment,
    lesson_cells: Collection[str],
    output: OutputDirectory,
) -> Record:
    """Return an ungraded record of `submission`, and write its figures to `output`."""
    record = Record(
        student,
        name=submission.name,
        id=submission.id,
        is_late=submission.is_late,
        section=submission.section,
        upload_id=max((file.upload_id for file in submission.files), default=0),
        site=submission.site,
        submitted_at=submission.submitted_at,
        members=submission.members,
        group=format_group_label(submission.members) if len(submission.members) > 1 else "",
    )
    if submission.site == "canvas":
        record.upload_name = max(
            submission.download_names,
            key=lambda name: (name.lower().endswith(".zip"), f"_{record.upload_id}_" in name),
            default="",
        )
    try:
        with ExitStack() as stack:
            files = expand_zips(submission.files, stack, record.notes)
            files = exclude_other_assignments(files, assignment.identity, record.notes)
            selection = select_sources(files, assignment.exercises)
            record.notes += selection.notes
            written = select_answers(
                files, selection.directory, assignment.questions, record.notes, lesson_cells
            )
            misplaced = find_misplaced_exercises(files, selection.sources, assignment)
    except ScenewordsError as error:
        record.status = "refused"
        record.notes = [str(error)]
    else:
        record.status = "graded" if selection.sources else "no code"
        record.sources = {path: code.decode("latin-1") for path, code in selection.sources.items()}
        record.answers = {
            number: _store_answer(answer, output) for number, answer in written.answers.items()
        }
        dataset_names = dict.fromkeys(answer["data"] for answer in record.answers.values())
        record.datasets = " ".join(dataset_names).strip()
        record.anomalies = Anomalies(
            misplaced_exercises=misplaced,
            conflicting_authors=find_conflicting_authors(
                selection.candidate_directories, submission
            ),
            unlocated_answers=written.unlocated,
            has_only_other_answers=written.has_only_other_answers,
        )
    record.versions = [record.hash_version()]
    record.notes += submission.notes
    record.scored_hashes = record.hash_scorable_work()
    return record


def _store_answer(answer: Answer, output: OutputDirectory) -> StoredAnswer:
    text = answer.text[:MAX_ANSWER_CHARACTERS]
    if text != answer.text:
        text += f"\n[Cut at {MAX_ANSWER_CHARACTERS:,} characters.]"
    names = [_store_figure(figure, output) for figure in answer.figures[:MAX_ANSWER_FIGURES]]
    return StoredAnswer(
        text=text,
        data=answer.data[:MAX_DATASET_NAME_LENGTH],
        figures=[name for name in names if name],
    )


def _store_figure(encoded_image: str, output: OutputDirectory) -> str | None:
    """Write a base 64 image and return its file name, or None if it is neither PNG nor JPEG."""
    try:
        contents = b64decode(encoded_image)
    except ValueError:
        return None
    for suffix, signature in IMAGE_SIGNATURES.items():
        if contents.startswith(signature):
            return output.write_figure(contents, suffix)
    return None
