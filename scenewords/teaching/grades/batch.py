"""`scenewords grade`: read the submissions, grade the code that changed, and write the output."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from scenewords.course.questions import read_lesson_cells
from scenewords.teaching.assignment import SEED_FILE, Assignment
from scenewords.teaching.grades.assignment_binding import bind_assignment
from scenewords.teaching.grades.cache_keys import (
    compute_read_key,
    compute_reader_key,
)
from scenewords.teaching.grades.class_report import write_report
from scenewords.teaching.grades.feedback import format_feedback_text, write_feedback
from scenewords.teaching.grades.grade_table import Grade, write_grades
from scenewords.teaching.grades.gradebook import (
    MAX_LISTED_STUDENTS,
    Gradebook,
    open_filled_gradebook,
    read_history,
)
from scenewords.teaching.grades.html import write_answers
from scenewords.teaching.grades.lateness import is_time_unknown
from scenewords.teaching.grades.manual_scores import ManualScoreBook
from scenewords.teaching.grades.member_grades import MemberGrader, StudentFeedback, merge_all_scores
from scenewords.teaching.grades.output import CONVERSATIONS_FILE, GRADES_FILE, OutputDirectory
from scenewords.teaching.grades.record_builder import build_record
from scenewords.teaching.grades.record_grading import grade_records
from scenewords.teaching.grades.records import CONFIRMED
from scenewords.teaching.grades.resubmissions import is_superseded, merge_resubmission
from scenewords.teaching.grades.roster import Roster
from scenewords.teaching.grades.worksheet_import import import_groups, import_submission_times
from scenewords.teaching.sandbox import build_bubblewrap_command
from scenewords.teaching.submissions.roster import read_submissions
from scenewords.teaching.tasks import TASK_TYPES
from scenewords.utils.distributed import connect_to_cluster
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.parallel import map_sequentially
from scenewords.utils.text import format_truncated_list


def grade_class(
    source: Path,
    output_directory: Path,
    assignment: Assignment,
    gradebook: Gradebook | None = None,
    *,
    is_sandboxed: bool = True,
    scheduler: str | None = None,
    log: Callable[[str], object] = print,
) -> list[Grade]:
    """Grade the submissions in `source`. Return their grades, and those of earlier runs."""
    output = OutputDirectory(output_directory, log)
    output.validate_location(source)
    _require_release_seed(assignment)
    if is_sandboxed:
        build_bubblewrap_command()  # Raises before anything is written.
    bind_assignment(output.records, assignment)
    output.initialize()

    submission_count = _update_records(source, assignment, output)
    earlier_count = len(output.records) - submission_count
    if earlier_count > 0:
        log(f"Found {submission_count:,} submissions, and kept {earlier_count:,} from before.")
    else:
        log(f"Found {submission_count:,} submissions.")

    gradebook_path = gradebook.path if gradebook else _get_last_gradebook_path(output)
    roster_gradebook = gradebook or open_filled_gradebook(assignment, output)
    if roster_gradebook:
        import_groups(roster_gradebook, output.records)
    if gradebook:  # The times in a filled copy may be older than a resubmission.
        import_submission_times(gradebook, output.records)
    roster = Roster(output.records, assignment, roster_gradebook)
    score_book = ManualScoreBook(output.path, assignment, roster.score_labels, gradebook_path)
    merge_all_scores(score_book, roster, output.records)  # Raises before the slow step.
    score_book.main_file.save()

    with connect_to_cluster(scheduler):
        grade_records(assignment, output, roster.collect_student_ids(), is_sandboxed)

    # The score files and the filled gradebook may have been edited while the code ran.
    score_book = ManualScoreBook(output.path, assignment, roster.score_labels, gradebook_path)
    feedback_list = _write_results(score_book, roster, assignment, output)
    grades = [feedback.grade for feedback in feedback_list]
    if gradebook := gradebook or open_filled_gradebook(assignment, output):
        feedback_texts = {
            feedback.grade.student: format_feedback_text(
                feedback, output.records[feedback.grade.record_student], assignment
            )
            for feedback in feedback_list
        }
        gradebook.write_totals(grades, output, feedback_texts)
    for line in [
        *_list_roster_warnings(roster, assignment, output),
        *_list_pending_actions(grades, output.path),
    ]:
        log(line)
    return grades


def _require_release_seed(assignment: Assignment) -> None:
    """A new seed gives other hidden cases, which is harmless, but also other personal cases."""
    seed_path = assignment.file.with_name(SEED_FILE)
    for name in assignment.scored_tasks:
        if TASK_TYPES[name].is_personal and not seed_path.exists():
            raise ScenewordsError(
                f"{seed_path} is missing, and the answers to {name} depend on it. Copy the one "
                "that `release` wrote to that path."
            )


def _get_last_gradebook_path(output: OutputDirectory) -> Path | None:
    history = read_history(output)
    return Path(history["source"]) if history else None


def _update_records(source: Path, assignment: Assignment, output: OutputDirectory) -> int:
    """Store a record of each new or changed submission. Return the number of submissions."""
    records = output.records
    known_sections = {}
    known_members = {}
    for record in records.read_intact():
        known_sections[record.student] = record.section
        if record.site in ("gradescope", "blackboard"):
            known_members[record.student] = record.members
    lesson_cells: set[str] = set()
    for lesson in assignment.graded_lessons:
        lesson_cells |= read_lesson_cells((assignment.notebooks / f"{lesson}.ipynb").read_bytes())
    reader_key = compute_reader_key(assignment, lesson_cells)
    superseded_students: list[str] = []

    def update_record(student: str) -> None:
        stored = records.get(student)
        read_key = compute_read_key(submissions[student], reader_key)
        is_cached = stored and stored.read_key == read_key and stored.status != "refused"
        if stored and is_cached and output.has_files_of(stored):
            return
        record = build_record(student, submissions[student], assignment, lesson_cells, output)
        record.source_path = str(source.resolve())
        if stored is None:
            record.stem = records.allocate_stem(student)
        elif is_superseded(record, stored):
            superseded_students.append(student)
            return
        else:
            record = merge_resubmission(record, stored, assignment)
        record.read_key = read_key
        output.write_code(record, stored.code if stored else {})
        records.save(record)

    with ExitStack() as stack:
        submissions = read_submissions(source, stack, output.path, known_sections, known_members)
        map_sequentially(update_record, list(submissions), "reading")
    if superseded_students:
        output.log(f"Kept the later work of {format_truncated_list(superseded_students)}.")
    return len(submissions)


def _write_results(
    score_book: ManualScoreBook, roster: Roster, assignment: Assignment, output: OutputDirectory
) -> list[StudentFeedback]:
    """Write the pages and grades.csv, and return each student's feedback."""
    score_book.expire_scores(output.records)
    scores = merge_all_scores(score_book, roster, output.records)
    all_feedback = list(MemberGrader(roster, scores, output.records, assignment).compute_feedback())
    student_feedback = [feedback for feedback in all_feedback if not feedback.is_shared]
    grades = [feedback.grade for feedback in student_feedback]
    if any(grade.needs_confirmation for grade in grades):
        score_book.main_file.add_columns([CONFIRMED])
        score_book.main_file.save()

    write_feedback(all_feedback, assignment, output)
    write_report(grades, assignment, output, missing_students=roster.missing_students)
    record_labels = {grade.record_student for grade in grades}
    record_scores = {
        label: scores[label] for label in score_book.students if label in record_labels
    }
    write_answers(record_scores, assignment, output)
    write_grades(grades, assignment, output)

    score_book.report_files(output.log)
    score_count = sum(len(student_scores.answers) for student_scores in scores.values())
    for line in _summarize_grades(grades, score_count, output.path):
        output.log(line)
    if grades and assignment.scored_exercises:
        output.log(f"Conversation sheets: {output.path / CONVERSATIONS_FILE}")
    return student_feedback


def _summarize_grades(grades: list[Grade], score_count: int, directory: Path) -> Iterator[str]:
    if any(grade.group for grade in grades):
        yield f"With the members of groups, {len(grades):,} students get a grade."
    for status, count in Counter(grade.status for grade in grades).most_common():
        if status == "graded":
            yield f"{count:,} {status}."
        else:
            students = [grade.student for grade in grades if grade.status == status]
            yield f"{count:,} {status}: {format_truncated_list(students)}."
    feedback_directory = directory / "feedback"
    yield f"Grades: {directory / GRADES_FILE}, with a page for each student in {feedback_directory}"
    yield f"Class report: {directory / 'report.html'}"
    yield f"Written answers: {directory / 'answers.html'}; {score_count:,} manual scores merged."


def _list_roster_warnings(
    roster: Roster, assignment: Assignment, output: OutputDirectory
) -> Iterator[str]:
    if names := roster.missing_students:
        listed_names = format_truncated_list(names, MAX_LISTED_STUDENTS)
        yield f"{len(names):,} without a submission: {listed_names}."
    yield from roster.warnings
    if assignment.late_policy and assignment.late_policy.has_penalty:
        labels = [
            record.student
            for record in output.records
            if is_time_unknown(record) and record.student not in roster.entered_times
        ]
        if labels:
            yield (
                f"No site gives a time for {format_truncated_list(labels)}, so no late penalty "
                "applies. Enter any late one under [late.submitted] in assignment.toml."
            )
        labels = [
            label for label in roster.entered_times if len(output.records[label].versions) > 1
        ]
        if labels:
            yield (
                f"{format_truncated_list(labels, MAX_LISTED_STUDENTS)} submitted more than once. "
                "Check that [late.submitted] has the time of the submission that counts."
            )


def _list_pending_actions(grades: list[Grade], directory: Path) -> Iterator[str]:
    """Yield what the instructor must do to make every total final."""
    if pending_count := sum(not grade.is_final for grade in grades):
        yield f"{pending_count:,} of {len(grades):,} totals are not final, and reach no gradebook."
    if unscored := [grade.student for grade in grades if grade.unscored_questions]:
        yield (
            f"Answers still need a score for {format_truncated_list(unscored)}. Enter them in "
            f"marks.csv, or run `scenewords mark` on {directory}. If you do not score written "
            "answers, set `questions = 0` under [points] in assignment.toml."
        )
    if untimed := [grade.student for grade in grades if grade.needs_submission_time]:
        yield (
            f"The late penalty of {format_truncated_list(untimed)} needs a time. Give Moodle's "
            "grading worksheet as --gradebook, or enter the time that the site shows under "
            "[late.submitted] in assignment.toml."
        )
    if mismatched := [grade.student for grade in grades if grade.has_other_id]:
        yield (
            f"The STUDENT_ID of {format_truncated_list(mismatched)} matches no id that is known "
            "for them. If the download lacks logins or student numbers, give --gradebook."
        )
    # Confirming a total that needs a time would waive its daily penalty, so do not suggest that.
    timed_grades = [grade for grade in grades if not grade.needs_submission_time]
    if unconfirmed := [grade.student for grade in timed_grades if grade.needs_confirmation]:
        yield (
            f"See the notes on {format_truncated_list(unconfirmed)} in report.html. To accept "
            f"such a total, enter yes under '{CONFIRMED}' in marks.csv."
        )
