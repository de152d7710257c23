"""The grader of the task `diagnoses`. It parses the answers, and runs no student code."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from scenewords.course.diagnosis.answers import ANSWERS_FILE, AnswerSheet, parse_answer_sheet
from scenewords.course.diagnosis.faults import Diagnosis
from scenewords.course.diagnosis.pool import (
    ANSWER_KEY_FILE,
    CASE_NUMBERS,
    POOL_FILE,
    deserialize_answer_key,
    normalize_student_id,
    select_diagnoses,
    serialize_answer_key,
)
from scenewords.course.loading import load_course
from scenewords.course.registry import Exercise
from scenewords.grading.results import ExerciseResult, Status
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.diagnosis.answer_key import create_answer_key
from scenewords.teaching.tasks import TaskResult
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.utils.hashing import hash_code, hash_value
lazy from scenewords.teaching.assignment import Assignment
lazy from scenewords.teaching.diagnosis.generator import build_pool_file

TASK_NAME = "diagnoses"
SETTINGS_TABLE = "diagnosis"
DEFAULT_POOL_SIZE = 400
POOL_SIZES = range(len(CASE_NUMBERS), 2001)
POOL_LABEL = b"# Pool of cases: "  # In the released stub, before the pool's id.
RESULT_MODULES = (
    __name__,
    "scenewords.course.diagnosis.answers",
    "scenewords.course.diagnosis.faults",
    "scenewords.course.diagnosis.pool",
    "scenewords.utils.text",
)


@dataclass(frozen=True)
class DiagnosisGrader:
    """A `TaskGrader`. Grading needs only the answer key, so only `release` generates the cases."""

    task: Exercise
    answer_key: list[Diagnosis] = field(repr=False)
    seed: int | None = field(default=None, repr=False)  # None on Gradescope, as is `solutions`.
    solutions: Path | None = None

    @classmethod
    def validate_settings(cls, assignment: Assignment) -> None:
        _read_pool_size(assignment)

    @classmethod
    def get_cache_key(cls, assignment: Assignment) -> str:
        code = [hash_code(module, recursive=False) for module in RESULT_MODULES]
        seed = assignment.read_or_create_seed()
        return hash_value([code, create_answer_key(seed, _read_pool_size(assignment))])

    @classmethod
    def from_assignment(cls, assignment: Assignment, launch: type[WorkerProcess]) -> Self:
        seed = assignment.read_or_create_seed()
        answer_key = create_answer_key(seed, _read_pool_size(assignment))
        return cls(assignment.tasks[TASK_NAME], answer_key, seed, assignment.solutions)

    @classmethod
    def from_release(cls, source_root: Path, launch: type[WorkerProcess]) -> Self:
        answer_key = deserialize_answer_key((source_root / ANSWER_KEY_FILE).read_bytes())
        return cls(load_course(source_root).tasks[TASK_NAME], answer_key)

    @cached_property
    def pool_id(self) -> bytes:
        """It changes with the seed and with `pool_size`."""
        return sha256(serialize_answer_key(self.answer_key)).hexdigest()[:8].encode()

    def collect_student_files(self) -> dict[str, bytes]:
        assert self.seed is not None
        assert self.solutions
        stub = (self.solutions / ANSWERS_FILE).read_bytes()
        return {
            POOL_FILE: build_pool_file(self.seed, len(self.answer_key), self.solutions),
            f"starter/{ANSWERS_FILE}": stub + b"\n" + POOL_LABEL + self.pool_id + b"\n",
        }

    def collect_gradescope_files(self) -> dict[str, bytes]:
        return {ANSWER_KEY_FILE: serialize_answer_key(self.answer_key)}

    def grade_submission(
        self, sources: Mapping[str, bytes], student_ids: Sequence[str]
    ) -> TaskResult:
        """Give an equal part of the points for each exact diagnosis, if the id is an author's."""
        source = sources.get(ANSWERS_FILE, b"")
        sheet = parse_answer_sheet(source)
        pool_matches = set(re.findall(POOL_LABEL + rb"(\w+)", source)) <= {self.pool_id}
        author_ids = {normalize_student_id(student_id) for student_id in student_ids} - {""}
        id_matches = normalize_student_id(sheet.student_id) in author_ids
        # Without an id, the details describe the cases of the first author.
        selecting_id = sheet.student_id or next(iter(student_ids), "")
        cases = [
            _create_case_details(number, sheet.diagnoses.get(number), expected, id_matches)
            for number, expected in select_diagnoses(selecting_id, self.answer_key).items()
        ]
        correct_count = sum(case["is_correct"] for case in cases)

        header = [_format_id_status(sheet, id_matches, student_ids), sheet.file_error]
        if ANSWERS_FILE not in sources:
            header = [f"The submission has no {ANSWERS_FILE}."]
        if not pool_matches:
            header.append(
                f"{ANSWERS_FILE} is from a release with other cases. Tell your instructor."
            )
        format_lines = [sheet.format_status(number) for number in CASE_NUMBERS]
        result_lines = format_lines
        if id_matches:
            expected_diagnoses = select_diagnoses(sheet.student_id, self.answer_key)
            result_lines = [sheet.format_result(*item) for item in expected_diagnoses.items()]
        status: Status = "passed" if correct_count == len(cases) else "failed"
        if not (sheet.diagnoses or sheet.errors or sheet.file_error):
            status = "todo"
        result = ExerciseResult(
            self.task,
            status,
            score_fraction=correct_count / len(cases),
            source_location=ANSWERS_FILE,
            message="\n".join(filter(None, [*header, *result_lines])),
        )
        interim_message = "\n".join(filter(None, [*header, *format_lines]))
        details = {"id_matches": id_matches, "pool_matches": pool_matches, "cases": cases}
        return TaskResult(result, details, interim_message)


def _read_pool_size(assignment: Assignment) -> int:
    settings = assignment.task_settings.get(SETTINGS_TABLE, {})
    for key in settings:
        if key != "pool_size":
            raise create_unknown_name_error(f"setting of [{SETTINGS_TABLE}]", key, ["pool_size"])
    pool_size = settings.get("pool_size", DEFAULT_POOL_SIZE)
    if type(pool_size) is not int or pool_size not in POOL_SIZES:
        raise ScenewordsError(
            f"pool_size in [{SETTINGS_TABLE}] must be an integer from {POOL_SIZES[0]} to "
            f"{POOL_SIZES[-1]}, not {pool_size!r}."
        )
    return pool_size


def _create_case_details(
    number: int, answer: Diagnosis | None, expected: Diagnosis, id_matches: bool
) -> dict[str, Any]:
    return {
        "number": number,
        "answer_kind": answer.kind if answer else None,
        "answer_particulars": answer.list_particulars() if answer else None,
        "true_kind": expected.kind,
        "true_particulars": expected.list_particulars(),
        "is_correct": id_matches and answer == expected,
    }


def _format_id_status(sheet: AnswerSheet, id_matches: bool, student_ids: Sequence[str]) -> str:
    if id_matches:
        return f"STUDENT_ID '{sheet.student_id}' is accepted."
    problem = f"'{sheet.student_id}' is not an author's" if sheet.student_id else "is not set"
    known_ids = ", ".join(filter(None, student_ids)) or "none"
    return (
        f"STUDENT_ID {problem}, so no diagnosis earns points. The ids of this submission are: "
        f"{known_ids}. Another id has other cases."
    )
