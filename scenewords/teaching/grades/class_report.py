"""Write the class report and the conversation sheets."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean, median

from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.change_log import CHANGES_FILE, update_change_log
from scenewords.teaching.grades.conversations import choose_questions
from scenewords.teaching.grades.grade_table import Grade
from scenewords.teaching.grades.leaderboard import Entry, build_leaderboard
from scenewords.teaching.grades.output import CONVERSATIONS_FILE, OutputDirectory
from scenewords.teaching.grades.triage import count_students, group_students, run_triage

HISTOGRAM_BIN_COUNT = 10


def write_report(
    grades: Sequence[Grade],
    assignment: Assignment,
    output: OutputDirectory,
    *,
    missing_students: Sequence[str] = (),
) -> None:
    """Write both pages, and log the grades that changed. Call it before writing grades.csv."""
    regrades = update_change_log(grades, assignment, output)
    status_counts: dict[str, Counter[str]] = {
        name: Counter() for name in assignment.scored_exercises
    }
    students_by_mistake: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    members = defaultdict(list)
    for grade in grades:
        members[grade.record_student].append(grade.student)
    seed = assignment.read_or_create_seed() if assignment.scored_exercises else None
    questions = {}
    entries = []
    for record_student, record_members in members.items():
        record = output.records[record_student]  # Reading is slow, so this loop does several jobs.
        if seed is not None:
            for student in record_members:
                questions[student] = choose_questions(record, student, assignment, seed)
        details = record.get_task_details("challenge", assignment)
        if "private_accuracy" in details:
            entries.append(Entry(record_members[0], *(details[key] for key in Entry._fields[1:])))
        for name, result in record.get_results(assignment).items():
            status_counts[name][result.status] += len(record_members)
            if result.mistake and result.status != "passed":
                # A module that fails to load is one mistake, however many exercises it has.
                location = name if result.is_loaded else result.exercise.file
                students_by_mistake[location, result.mistake] |= dict.fromkeys(record_members)

    if questions:
        sheets = [(grade, questions[grade.student]) for grade in grades]
        output.write_page(
            CONVERSATIONS_FILE, template="conversations.html", assignment=assignment, sheets=sheets
        )

    graded = [grade for grade in grades if grade.status == "graded"]
    totals = [sum(grade.points.values()) if assignment.points else grade.total for grade in graded]
    max_total = assignment.points or assignment.max_points
    mean_points = {
        name: mean([grade.points[name] for grade in graded] or [0])
        for name in assignment.scored_exercises
    }
    output.write_page(
        "report.html",
        template="report.html",
        assignment=assignment,
        grades=grades,
        graded_count=len(graded),
        mean_total=round(mean(totals or [0]), 1),
        median_total=round(median(totals or [0]), 1),
        bin_counts=_compute_histogram(totals, max_total),
        max_total=max_total,
        mistakes=sorted(students_by_mistake.items(), key=lambda item: -len(item[1])),
        mean_points=mean_points,
        status_counts=status_counts,
        stems={grade.student: grade.feedback_stem for grade in grades},
        members=members,
        missing_students=missing_students,
        triage=run_triage(grades, assignment, output.records),
        count_students=count_students,
        leaderboard=build_leaderboard(entries),
        regrades=regrades,
        changes_file=CHANGES_FILE,
        notes=group_students(
            (note, grade.student)
            for grade in grades
            for note in filter(None, ["Late." if grade.is_late else "", grade.note])
        ),
    )


def _compute_histogram(totals: Sequence[float], max_total: float) -> list[int]:
    counts = [0] * HISTOGRAM_BIN_COUNT
    for total in totals:
        index = int(HISTOGRAM_BIN_COUNT * total / (max_total or 1))
        counts[min(index, HISTOGRAM_BIN_COUNT - 1)] += 1
    return counts
