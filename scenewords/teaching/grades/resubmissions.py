"""Combine a student's new submission with the record of the earlier ones."""

from dataclasses import replace
from datetime import datetime

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.records import STALE_HASH, Anomalies, Record
from scenewords.teaching.submissions.anomalies import is_other_assignment
from scenewords.utils.text import format_truncated_list


def is_superseded(new: Record, stored: Record) -> bool:
    """Tell whether `new` is an earlier submission, read again after a later one was stored."""
    if new.submitted_at and stored.submitted_at and new.site == stored.site:
        new_time = datetime.fromisoformat(new.submitted_at)
        return new_time < datetime.fromisoformat(stored.submitted_at)
    was_replaced = new.versions[0] in stored.versions[:-1] and new.source_path != stored.source_path
    return was_replaced or 0 < new.upload_id < stored.upload_id


def merge_resubmission(new: Record, stored: Record, assignment: Assignment) -> Record:
    """Return the record to store: `new` with what it lacks from `stored`, or else `stored`."""
    unlocated_answers = new.anomalies.unlocated_answers
    new.anomalies = _merge_anomalies(new, stored)
    if new.versions[0] == stored.versions[-1]:
        stored.anomalies = new.anomalies
        stored.site = new.site
        stored.upload_name = new.upload_name
        stored.submitted_at = stored.submitted_at or new.submitted_at  # The work is unchanged.
        if new.members:
            stored.members = new.members
            stored.group = new.group
        return stored
    has_only_other_answers = new.anomalies.has_only_other_answers
    if stored.credited_exercises and is_other_assignment(
        new.code, assignment, has_only_other_answers
    ):
        stored.anomalies.has_ignored_resubmission = True
        return stored

    new.stem = stored.stem
    new.versions = stored.versions + new.versions
    if not new.members:
        new.members = stored.members
        new.group = stored.group
    if not new.sources and not new.answers:  # Only the earlier work counts.
        new.is_late = stored.is_late
        new.submitted_at = stored.submitted_at
        new.extended_until = stored.extended_until
    new.section = new.section or stored.section
    new.notes.append("It replaces an earlier submission.")
    _merge_code(new, stored, assignment)
    new.answers = stored.answers | new.answers
    new.datasets = new.datasets or stored.datasets
    new.expired_scores = stored.expired_scores
    new.scored_hashes = dict(stored.scored_hashes)
    for number in unlocated_answers:
        if not new.has_answer(number):  # It was scored from a notebook that is now replaced.
            new.scored_hashes[number] = STALE_HASH
    return new


def _merge_code(new: Record, stored: Record, assignment: Assignment) -> None:
    """Add to `new` the modules that it lacks, and the stored results if the code is unchanged."""
    module_files = dict.fromkeys(
        entry.file for entry in assignment.course.exercises_and_tasks.values()
    )
    missing = [name for name in module_files if name in stored.sources and name not in new.sources]
    if stored.sources and not new.sources:
        new.status = stored.status
        new.sources = stored.sources
        new.notes.append("The code is that of the earlier one.")
    elif missing:
        new.sources = stored.sources | new.sources
        new.notes.append(f"Kept {format_truncated_list(missing)} from the earlier one.")
    if new.sources == stored.sources:
        new.results = stored.results
        new.grading_key = stored.grading_key


def _merge_anomalies(new: Record, stored: Record) -> Anomalies:
    """Return the anomalies of `new`, with those of the code and notebooks that it lacks."""
    anomalies = replace(new.anomalies)
    if stored.sources and not new.sources:
        anomalies.misplaced_exercises |= stored.anomalies.misplaced_exercises
        anomalies.conflicting_authors = stored.anomalies.conflicting_authors
        anomalies.has_refused_resubmission = new.status == "refused"
    unlocated = {*anomalies.unlocated_answers, *stored.anomalies.unlocated_answers}
    anomalies.unlocated_answers = sorted(unlocated - new.answers.keys())
    return anomalies
