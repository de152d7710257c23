"""Lesson 13: stored runs of faulty recognisers."""

from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from scenewords.course.diagnosis.answers import (
    ANSWERS_FILE,
    AnswerSheet,
    format_comparison,
    parse_answer_sheet,
    parse_diagnosis,
)
from scenewords.course.diagnosis.faults import CLASSES, PRACTICE_DIAGNOSES, TEST_COUNT, TRAIN_COUNT
from scenewords.course.diagnosis.pool import (
    ANSWER_KEY_FILE,
    CASE_NUMBERS,
    POOL_FILE,
    PUBLIC_CASE_NAMES,
    CasePool,
    RecogniserCase,
    deserialize_answer_key,
    select_diagnoses,
)
from scenewords.notebook.display.callout import Callout
from scenewords.notebook.lessons.base import BaseLesson
from scenewords.utils.array_files import read_arrays
from scenewords.utils.errors import ScenewordsError, create_unknown_name_error
from scenewords.vision.datasets.dataset import Dataset


class DiagnosisLesson(BaseLesson):
    """Open lesson 13. Its cases are stored, so `data` and `per_class` have no effect on them."""

    dataset_names = "sample", "sample"  # This lesson has no real set.

    def load_practice_case(self, name: str) -> RecogniserCase:
        """Return the case "healthy", or the practice case "A", "B" or "C"."""
        if name not in PUBLIC_CASE_NAMES:
            raise create_unknown_name_error("practice case", str(name), PUBLIC_CASE_NAMES)
        return self._pool.get_public_case(name)

    def load_personal_cases(self) -> dict[int, RecogniserCase]:
        """Return, by number, the cases that the saved STUDENT_ID selects; none if it is not set."""
        student_id = self._read_answer_sheet().student_id
        if not student_id:
            self._create_missing_id_notice().show()
            return {}
        Callout("info", f"These are the cases of `{student_id}`.").show()
        return self._pool.get_personal_cases(student_id)

    def check_practice(self, name: str, kind: str, particulars: object) -> Callout:
        """Say whether `kind` and `particulars` are the diagnosis of the practice case `name`."""
        if name not in PRACTICE_DIAGNOSES:
            raise create_unknown_name_error("practice case", str(name), PRACTICE_DIAGNOSES)
        answer = parse_diagnosis(repr((kind, particulars)))
        if answer is None:
            return Callout("info", f"Case {name}: no answer yet.")
        expected = PRACTICE_DIAGNOSES[name]
        level = "good" if answer == expected else "notice"
        return Callout(level, f"Case {name}: {format_comparison(answer, expected)}")

    def check_diagnoses(self) -> Callout:
        """Check the format of the saved diagnoses.py and, outside a release, its answers too."""
        sheet = self._read_answer_sheet()
        if not sheet.student_id:
            return self._create_missing_id_notice(sheet.file_error)
        lines = [f"STUDENT_ID is `{sheet.student_id}`.", sheet.file_error]
        if self.course.is_release:
            lines += [sheet.format_status(number) for number in CASE_NUMBERS]
            lines.append("This checks the format only, and not whether an answer is right.")
            is_complete = len(sheet.diagnoses) == len(CASE_NUMBERS) and not sheet.file_error
            return Callout("info" if is_complete else "notice", *lines)
        answer_key = deserialize_answer_key((self._pool_root / ANSWER_KEY_FILE).read_bytes())
        expected = select_diagnoses(sheet.student_id, answer_key)
        lines += [sheet.format_result(number, expected[number]) for number in CASE_NUMBERS]
        return Callout("good" if sheet.diagnoses == expected else "notice", *lines)

    @property
    def _taught_exercises(self) -> list[str]:
        """The only exercises that this lesson calls."""
        return ["predict_classes", "confusion_matrix"]

    def _read_answer_sheet(self) -> AnswerSheet:
        path = self._submission.directory / ANSWERS_FILE
        return parse_answer_sheet(path.read_bytes() if path.is_file() else b"")

    def _create_missing_id_notice(self, *lines: str) -> Callout:
        path = f"{self._submission.directory.name}/{ANSWERS_FILE}"
        message = f"Set `STUDENT_ID` in `{path}`, save it, and run this cell again."
        return Callout("notice", message, *lines)

    def _load_dataset(self, name: str | None) -> Dataset:
        """Load the pool. Return a data set that has its classes, and no image files."""
        roots = self.course.roots
        self._pool_root = next((root for root in roots if (root / POOL_FILE).exists()), roots[0])
        try:
            self._pool = CasePool(read_arrays(self._pool_root / POOL_FILE))
        except OSError, ValueError, EOFError, BadZipFile:
            raise ScenewordsError(
                f"{self._pool_root / POOL_FILE} is missing or damaged. Restore it from the zip or "
                "the repository that you were given."
            ) from None
        no_rows = np.empty(0, int)
        return Dataset("sample", Path(), CLASSES, [], no_rows, no_rows, None, None)

    def _prepare_images(self, dataset: Dataset) -> list[str]:
        self.per_class = None
        return [f"in each case {TRAIN_COUNT} training and {TEST_COUNT} test images"]
