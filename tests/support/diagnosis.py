"""Solve lesson 13 from what a student has."""

from scenewords.course.diagnosis.pool import POOL_FILE, CasePool
from scenewords.teaching.diagnosis.diagnostics import diagnose_case
from scenewords.utils.array_files import read_arrays


def format_diagnoses(student_id, diagnoses):
    """Return the text of a diagnoses.py, from a `Diagnosis` for each case number."""
    entries = [f"    {number}: {entry.format_literal()},\n" for number, entry in diagnoses.items()]
    return f"STUDENT_ID = {student_id!r}\n\ndiagnoses = {{\n{''.join(entries)}}}\n"


def solve_diagnoses(student_root, student_id):
    """Return a solved starter/diagnoses.py for the student.zip unpacked in `student_root`."""
    pool = CasePool(read_arrays(student_root / POOL_FILE))
    diagnoses = {}
    for number, case in pool.get_personal_cases(student_id).items():
        [diagnoses[number]] = diagnose_case(case)
    return format_diagnoses(student_id, diagnoses)
