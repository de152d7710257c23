"""Write each student's feedback as a page, as text, and as the zips that Moodle and Canvas take."""

import re
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.grade_table import Grade
from scenewords.teaching.grades.member_grades import StudentFeedback
from scenewords.teaching.grades.output import FEEDBACK_ARCHIVES, OutputDirectory
from scenewords.teaching.grades.records import Record
from scenewords.teaching.templating import render_template

PAGE_NAME = "feedback.html"
MAX_DETAIL_CHARACTERS = 1000  # For each exercise in the text, which must fit a spreadsheet cell.
SHARED_NOTE = "This is the group's total. An adjustment of your own is not shown here."


def write_feedback(
    feedback_list: Sequence[StudentFeedback], assignment: Assignment, output: OutputDirectory
) -> None:
    """Write every page, and an archive of the final ones for each site that takes one."""
    archives: dict[str, dict[str, bytes]] = {site: {} for site in FEEDBACK_ARCHIVES}
    shared_labels = {item.grade.record_student for item in feedback_list if item.is_shared}
    student_labels = {item.grade.student for item in feedback_list if not item.is_shared}
    for feedback in feedback_list:
        grade = feedback.grade
        record = output.records[grade.record_student]
        page = render_template("feedback.html", **_get_page_values(feedback, record, assignment))
        is_group_record = record.student not in student_labels
        if is_group_record or not feedback.is_shared:
            output.write_bytes(f"feedback/{grade.feedback_stem}.html", page)
        if not grade.is_final:
            continue
        # A site forwards a group's file to all members, so it must be the shared page.
        if record.site == "moodle" and feedback.is_shared == is_group_record and grade.id:
            name = re.sub(r"[_/\\]|^[.~]", " ", grade.name).strip()
            archives["moodle"][f"{name}_{grade.id}_assignsubmission_file_/{PAGE_NAME}"] = page
        elif record.upload_name and feedback.is_shared == (record.student in shared_labels):
            # Canvas shows the file under the name of the upload, so it must suit that name.
            if record.upload_name.lower().endswith(".zip"):
                contents = _encode_zip({PAGE_NAME: page})
            else:
                contents = format_feedback_text(feedback, record, assignment).encode()
            archives["canvas"][record.upload_name] = contents

    for site, files in archives.items():
        path = output.path / FEEDBACK_ARCHIVES[site]
        if files:
            output.write_bytes(path.name, _encode_zip(files))
            noun = "file" if len(files) == 1 else "files"
            output.log(f"Feedback to upload to {site.title()} ({len(files):,} {noun}): {path}")
        elif output.is_unedited(path):
            path.unlink()


def format_feedback_text(feedback: StudentFeedback, record: Record, assignment: Assignment) -> str:
    """Return the contents of the page, without the student's answers and the passed exercises."""
    grade = feedback.grade
    scores = feedback.scores
    points, remainder = _format_total(grade, assignment)
    lines = [f"Total: {points} {remainder}", _format_subtotals(grade, assignment)]
    lines += _list_notes(feedback)
    for result in record.get_results(assignment).values():
        if result.status != "passed":
            lines.append(f"{result.exercise.name}: {result.points:g} of {result.exercise.points:g}")
            if result.status != "todo":
                lines.append(result.format_details()[:MAX_DETAIL_CHARACTERS])
    for number, question in assignment.questions.items():
        if number in scores.answers or number in scores.answer_comments:
            score = scores.answers.get(number, 0)
            lines.append(f"Question {number[1:]}: {score:g} of {question.points:g}")
            lines.append(scores.answer_comments.get(number, ""))
    return "\n".join(filter(None, lines))


def _get_page_values(
    feedback: StudentFeedback, record: Record, assignment: Assignment
) -> dict[str, Any]:
    return {
        "assignment": assignment,
        "record": record,
        "grade": feedback.grade,
        "scores": feedback.scores,
        "results": record.get_results(assignment).values(),
        "total": _format_total(feedback.grade, assignment),
        "subtotals": _format_subtotals(feedback.grade, assignment),
        "notes": list(_list_notes(feedback)),
    }


def _format_total(grade: Grade, assignment: Assignment) -> tuple[str, str]:
    """Return the points, at most `max_points`, and the rest of the sentence."""
    max_points = assignment.max_points
    remainder = f"of {max_points:g} points"
    if grade.total > max_points:
        remainder += f", plus a bonus of {round(grade.total - max_points, 2):g}"
    return f"{min(grade.total, max_points):g}", remainder


def _format_subtotals(grade: Grade, assignment: Assignment) -> str:
    parts = []
    if grade.points:
        parts.append(f"Exercises: {sum(grade.points.values()):g} of {assignment.points:g}.")
    if assignment.answer_points:
        heading = "Written answers (bonus)" if assignment.are_answers_bonus else "Written answers"
        parts.append(f"{heading}: {grade.answer_points:g} of {assignment.answer_points:g}.")
    if grade.late_penalty:
        parts.append(f"Late penalty: {-grade.late_penalty:g}.")
    if grade.adjustment:
        parts.append(f"Adjustment: {grade.adjustment:g}.")
    return " ".join(parts) if len(parts) > 1 else ""


def _list_notes(feedback: StudentFeedback) -> Iterator[str]:
    is_group_page = feedback.is_shared and feedback.grade.group
    notes = [SHARED_NOTE if is_group_page else "", feedback.grade.note, feedback.scores.comment]
    return filter(None, notes)


def _encode_zip(files: Mapping[str, bytes]) -> bytes:
    """`ZipInfo` has a constant date, so equal files give equal bytes."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, contents in files.items():
            archive.writestr(ZipInfo(name), contents, ZIP_DEFLATED)
    return buffer.getvalue()
