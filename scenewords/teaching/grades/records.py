"""One JSON record for each student, saved separately so that a run can be interrupted."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal, TypedDict

from scenewords.grading.results import ExerciseResult
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.submissions.names import get_section_key
from scenewords.teaching.submissions.source_selection import NO_MODULES_NOTE
from scenewords.teaching.submissions.submission import Site, Student
from scenewords.teaching.tasks import TaskResult
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.hashing import hash_value
from scenewords.utils.storage import write_text

FORMAT_VERSION = 3
RECORDS_DIRECTORY = ".records"
CONFIRMED = "confirmed"  # The heading in marks.csv that accepts a total held for review.
STALE_HASH = "rewritten"  # In `Record.scored_hashes`, it differs from the hash of any work.
WINDOWS_RESERVED_NAME = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")
FORMAT_1_REWRITTEN_NOTE = re.compile(r"Any marks for (.+) were for other answers\.")

# The JSON key of each field. `Record` and `Anomalies` store any other field under its name.
RECORD_KEYS = {
    "is_late": "late",
    "datasets": "data",
    "results": "verdicts",
    "grading_key": "judged_by",
    "upload_id": "upload",
    "source_path": "download",
    "read_key": "read_from",
    "scored_hashes": "scored_hashes",
    "expired_scores": "expired_marks",
}
ANOMALY_KEYS = {
    "conflicting_authors": "rival_attempts",
    "has_ignored_resubmission": "has_ignored_hand_in",
}
RESULT_KEYS = {
    "status": "status",
    "score_fraction": "share",
    "source_location": "place",
    "message": "message",
    "mistake": "mistake",
    "is_loaded": "loads",
}
# A task's result has two more keys. Only a task's has them, so it needs no new format.
TASK_KEY = "task_key"  # From `compute_task_keys`, when it was computed.
TASK_DETAILS = "details"
# The fields of format 1. Stored version hashes depend on this list and on the fields' JSON keys.
VERSION_FIELDS = (
    "student",
    "name",
    "id",
    "is_late",
    "status",
    "notes",
    "datasets",
    "sources",
    "answers",
    "results",
    "grading_key",
    "upload_id",
    "source_path",
    "versions",
    "read_key",
)


class StoredAnswer(TypedDict):
    text: str
    data: str  # The name of the data set.
    figures: list[str]  # File names in figures/.


@dataclass
class Anomalies:
    """Evidence that the automatic score may not reflect the student's work."""

    misplaced_exercises: dict[str, str] = field(default_factory=dict)  # The file of each.
    conflicting_authors: list[str] = field(default_factory=list)  # Names of directories or zips.
    unlocated_answers: list[str] = field(default_factory=list)
    has_only_other_answers: bool = False
    has_ignored_resubmission: bool = False  # It was for another assignment.
    has_refused_resubmission: bool = False


@dataclass
class Record:
    student: str  # The label.
    name: str = ""
    id: str = ""
    is_late: bool = False
    status: Literal["graded", "no code", "refused", "error"] = "graded"
    notes: list[str] = field(default_factory=list)
    datasets: str = ""  # Their names, separated by spaces.
    sources: dict[str, str] = field(default_factory=dict)  # Bytes, decoded as Latin-1.
    answers: dict[str, StoredAnswer] = field(default_factory=dict)
    results: dict[str, dict[str, Any]] = field(default_factory=dict)  # With `RESULT_KEYS`.
    grading_key: str = ""  # From `compute_grading_key`, when the results were computed.
    upload_id: int = 0  # In Canvas.
    source_path: str = ""  # The directory or zip that contained the submission.
    versions: list[str] = field(default_factory=list)  # The hash of each submission, in order.
    read_key: str = ""  # From `compute_read_key`, when a submission was last read.
    stem: str = ""  # The name of the record, the feedback page and the code directory.
    section: str = ""
    anomalies: Anomalies = field(default_factory=Anomalies)
    scored_hashes: dict[str, str] = field(default_factory=dict)  # Of the work that was scored.
    expired_scores: dict[str, list[float]] = field(default_factory=dict)  # Outside marks.csv.
    site: Site = ""
    upload_name: str = ""  # The name in Canvas's download, under which feedback is uploaded.
    submitted_at: str = ""  # As in `Submission`.
    extended_until: str = ""  # An extension that was granted in Moodle, in the same format.
    members: list[Student] = field(default_factory=list)  # If empty, `student` is the only one.
    group: str = ""

    @property
    def code(self) -> dict[str, bytes]:
        return {path: text.encode("latin-1") for path, text in self.sources.items()}

    @property
    def credited_exercises(self) -> set[str]:
        """The names of the exercises with a score above 0."""
        key = RESULT_KEYS["score_fraction"]
        return {name for name, result in self.results.items() if result[key]}

    def has_answer(self, number: str) -> bool:
        """Tell whether the student added text or a figure. The first figure is the lesson's."""
        answer = self.answers.get(number)
        return answer is not None and bool(answer["text"] or answer["figures"][1:])

    def hash_version(self) -> str:
        """Identify a submission that has just been read.

        The hash covers `notes`, so rewording a note that is written while reading makes stored
        submissions look like new ones.
        """
        fields = {name: getattr(self, name) for name in VERSION_FIELDS}
        return hash_value(_rename_keys(fields, RECORD_KEYS))

    def hash_scorable_work(self) -> dict[str, str]:
        """Return a hash of the work that each heading of marks.csv refers to."""
        hashes = {CONFIRMED: hash_value(self.versions[-1:])}
        for number, answer in self.answers.items():
            if self.has_answer(number):
                # In a notebook that was not run, a pasted image is the first figure.
                has_pasted_image = "![" in answer["text"]
                figures = answer["figures"] if has_pasted_image else answer["figures"][1:]
                hashes[number] = hash_value([answer["text"].split(), figures])
        return hashes

    def set_results(self, results: list[ExerciseResult], grading_key: str) -> None:
        """Replace the results of the test cases, and keep those of the tasks."""
        self.grading_key = grading_key
        task_results = {name: result for name, result in self.results.items() if TASK_KEY in result}
        self.results = {result.exercise.name: _serialize_result(result) for result in results}
        self.results |= task_results

    def set_task_result(self, task_result: TaskResult, task_key: str) -> None:
        result = task_result.result
        task_fields = {TASK_KEY: task_key, TASK_DETAILS: task_result.details}
        self.results[result.exercise.name] = _serialize_result(result) | task_fields

    def get_task_key(self, name: str) -> str:
        return self.results.get(name, {}).get(TASK_KEY, "")

    def get_task_details(self, name: str, assignment: Assignment) -> dict[str, Any]:
        """Return nothing unless `assignment` scores the task, since a stored one may be stale."""
        if name not in assignment.scored_tasks:
            return {}
        return self.results.get(name, {}).get(TASK_DETAILS, {})

    def get_results(self, assignment: Assignment) -> dict[str, ExerciseResult]:
        """Return the stored results, at the points that the exercises are worth now."""
        return {
            name: ExerciseResult(
                exercise, **{field: self.results[name][key] for field, key in RESULT_KEYS.items()}
            )
            for name, exercise in assignment.scored_exercises.items()
            if name in self.results
        }

    def get_status(self, assignment: Assignment) -> str:
        """Return `status`, or that of the written answers if `assignment` scores no exercise."""
        if assignment.scored_exercises or self.status == "refused":
            return self.status
        return "graded" if self.answers or self.anomalies.unlocated_answers else "no code"

    def get_notes(self, assignment: Assignment) -> list[str]:
        """Return `notes`, without the one on missing code if `assignment` scores no exercise."""
        if assignment.scored_exercises:
            return self.notes
        return [note for note in self.notes if not note.startswith(NO_MODULES_NOTE)]


class RecordStore:
    """The records of an output directory, by student. Each access reads from disk."""

    def __init__(self, output_directory: Path) -> None:
        self.directory = output_directory / RECORDS_DIRECTORY

    def __iter__(self) -> Iterator[Record]:
        for path in self._list_paths():
            record = _read_record(path)
            if record is None:
                raise ScenewordsError(
                    f"{path} is damaged. Grade that student's submission again, or delete the file."
                )
            yield record

    def __len__(self) -> int:
        return len(self._list_paths())

    def __getitem__(self, student: str) -> Record:
        record = self.get(student)
        if record is None:
            raise ScenewordsError(f"The record of {student} is missing from {self.directory}.")
        return record

    def read_intact(self) -> Iterator[Record]:
        """Skip damaged records, which reading their submissions will replace."""
        return filter(None, map(_read_record, self._list_paths()))

    def get(self, student: str) -> Record | None:
        base_stem = make_file_stem(student)
        for stem in (base_stem, _append_hash(base_stem, student)):
            record = _read_record(self.directory / f"{stem}.json")
            if record and record.student == student:
                return record
        return None

    def allocate_stem(self, student: str) -> str:
        """Return a stem for a new record that no other has, on a case-insensitive disk too."""
        stem = make_file_stem(student)
        if stem.casefold() in self._folded_stems:
            stem = _append_hash(stem, student)
        self._folded_stems.add(stem.casefold())
        return stem

    def save(self, record: Record) -> None:
        contents = {"format_version": FORMAT_VERSION} | _rename_keys(asdict(record), RECORD_KEYS)
        contents["anomalies"] = _rename_keys(asdict(record.anomalies), ANOMALY_KEYS)
        write_text(self.directory / f"{record.stem}.json", json.dumps(contents))

    @cached_property
    def _folded_stems(self) -> set[str]:
        return {record.stem.casefold() for record in self.read_intact()}

    def _list_paths(self) -> list[Path]:
        paths = [path for path in self.directory.glob("*.json") if not path.name.startswith("._")]
        return sorted(paths, key=lambda path: path.stem.casefold())


def make_file_stem(student: str) -> str:
    """Return a student's label as a file name that is valid on every operating system.

    >>> make_file_stem("Zoë Ng_17"), make_file_stem("<b>")
    ('Zoë Ng_17', '_b_-507ca5a2')
    """
    stem = re.sub(r"[^\w ,'-]|^[ -]| $", "_", student)[:60]
    is_valid = stem == student and stem and not WINDOWS_RESERVED_NAME.fullmatch(stem)
    return stem if is_valid else _append_hash(stem, student)


def _serialize_result(result: ExerciseResult) -> dict[str, Any]:
    return {key: getattr(result, name) for name, key in RESULT_KEYS.items()}


def _append_hash(stem: str, student: str) -> str:
    return f"{stem}-{sha256(student.encode()).hexdigest()[:8]}"


def _rename_keys(fields: Mapping[str, Any], json_keys: Mapping[str, str]) -> dict[str, Any]:
    return {json_keys.get(name, name): value for name, value in fields.items()}


def _restore_keys(contents: Mapping[str, Any], json_keys: Mapping[str, str]) -> dict[str, Any]:
    return _rename_keys(contents, {key: name for name, key in json_keys.items()})


def _read_record(path: Path) -> Record | None:
    """Return None if the file is missing, or is damaged."""
    try:
        contents = json.loads(path.read_bytes())
    except FileNotFoundError, ValueError:
        return None
    if not isinstance(contents, dict) or not {"format_version", "student"} <= contents.keys():
        raise ScenewordsError(f"{path} is not a record of `grade`. Name another --out.")
    format_version = contents.pop("format_version")
    if format_version > FORMAT_VERSION:
        raise ScenewordsError(f"{path} was written by a later version of scenewords.")
    contents["anomalies"] = Anomalies(**_restore_keys(contents.get("anomalies", {}), ANOMALY_KEYS))
    contents["stem"] = path.stem
    contents["members"] = [
        Student(label, name, user_id, tuple(logins))
        for label, name, user_id, logins in contents.get("members", [])
    ]
    record = Record(**_restore_keys(contents, RECORD_KEYS))
    if format_version == 1:
        _migrate_format_1(record)
    return record


def _migrate_format_1(record: Record) -> None:
    """Bind manual scores to the stored answers, except those that a note reports as rewritten."""
    record.section = get_section_key(Path(record.source_path).stem)
    record.scored_hashes = record.hash_scorable_work()
    for match in filter(None, map(FORMAT_1_REWRITTEN_NOTE.fullmatch, list(record.notes))):
        record.notes.remove(match.string)
        numbers = list(record.answers) if match[1].endswith("more") else match[1].split(", ")
        record.scored_hashes |= dict.fromkeys(numbers, STALE_HASH)
