"""Find a student's written answers. A notebook is identified by its questions, not its name.

The notes are part of `Record.hash_version`.
"""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from scenewords.course.questions import Answer, extract_answers
from scenewords.teaching.assignment import Question
from scenewords.teaching.submissions.files import File, PathParts
from scenewords.utils.errors import ScenewordsError
from scenewords.utils.text import format_truncated_list

MAX_NOTEBOOK_BYTES = 50 * 10**6
MAX_MANIFEST_BYTES = 10**6
MIN_QUESTION_SIMILARITY = 0.8  # Below it, the question's line is taken for the student's text.


@dataclass
class WrittenAnswers:
    answers: dict[str, Answer] = field(default_factory=dict)
    unlocated: list[str] = field(default_factory=list)  # Questions with deleted or damaged cells.
    has_only_other_answers: bool = False  # Every answered question is in another lesson.


def select_answers(
    files: list[File],
    code_directory: PathParts,
    questions: Mapping[str, Question],
    notes: list[str],
    lesson_cells: Collection[str] = (),
) -> WrittenAnswers:
    """Take each lesson's answers from the notebook that has most, and log the choice in `notes`.

    Ties go to the last upload, then to the notebook nearest `code_directory`, then to the newest.
    """

    def get_sort_key(file: File) -> tuple[float, ...]:
        depths = range(1, len(code_directory) + 1)
        common_depth = sum(file.parts[:depth] == code_directory[:depth] for depth in depths)
        return file.upload_id, common_depth, file.modified_time

    files = sorted(files, key=get_sort_key, reverse=True)
    notebook_files = [file for file in files if file.name.lower().endswith(".ipynb")]
    notebooks = []
    for file in notebook_files:
        try:
            notebooks.append(_read_notebook(file, questions, lesson_cells))
        except ScenewordsError as error:  # The code is still graded.
            notes.append(f"{file.name}: {str(error).rstrip('.')}.")
    has_unreadable_notebook = len(notebooks) < len(notebook_files)

    file_names = {file.name for file in files}
    answers: dict[str, Answer] = {}
    unlocated = []
    missing_lessons = []
    for lesson in dict.fromkeys(question.lesson for question in questions.values()):
        numbers = [number for number, question in questions.items() if question.lesson == lesson]
        lesson_answers = _select_lesson_answers(notebooks, numbers, notes)
        answers |= lesson_answers
        if not lesson_answers:
            missing_lessons.append(lesson)
        if lesson_answers or has_unreadable_notebook or f"{lesson}.ipynb" in file_names:
            unlocated += [number for number in numbers if number not in answers]
    if missing_lessons:
        notes.append(f"There is no notebook {format_truncated_list(missing_lessons)}.")
    for answer in answers.values():
        answer.data = answer.data or _read_manifest_dataset(files)
    has_any_answer = any(_collect_texts(notebook.answers) for notebook in notebooks)
    return WrittenAnswers(answers, unlocated, has_any_answer and not _collect_texts(answers))


class _Notebook(NamedTuple):
    path: str
    answers: dict[str, Answer]


def _read_notebook(
    file: File, questions: Mapping[str, Question], lesson_cells: Collection[str]
) -> _Notebook:
    answers = extract_answers(file.read_bytes(MAX_NOTEBOOK_BYTES), lesson_cells)
    for number in answers.keys() & questions.keys():
        _recover_question_line(answers[number], questions[number].text)
    return _Notebook(file.path, answers)


def _select_lesson_answers(
    notebooks: list[_Notebook], numbers: list[str], notes: list[str]
) -> dict[str, Answer]:
    """Return the answers to `numbers` from the first of the notebooks that answer most of them."""
    candidates = [
        _Notebook(path, {number: answers[number] for number in numbers if number in answers})
        for path, answers in notebooks
        if not answers.keys().isdisjoint(numbers)
    ]
    if not candidates:
        return {}
    selected = max(candidates, key=lambda notebook: len(_collect_texts(notebook.answers)))
    selected_texts = _collect_texts(selected.answers)
    ignored_paths = [
        path for path, answers in candidates if not _collect_texts(answers) <= selected_texts
    ]
    if ignored_paths:
        ignored = format_truncated_list(ignored_paths)
        notes.append(f"Took the answers of {selected.path}, and not of {ignored}.")
    return selected.answers


def _recover_question_line(answer: Answer, question: str) -> None:
    """Add to `answer` what the student typed after `question` on its line, or in place of it."""
    typed = answer.question.removeprefix(question)
    is_appended = typed != answer.question
    similarity = SequenceMatcher(None, typed.split(), question.split()).ratio()
    # Above an answer, a different line under the same heading is an earlier wording.
    may_be_answer = answer.is_question_edited or not answer.text
    if is_appended or (may_be_answer and similarity < MIN_QUESTION_SIMILARITY):
        answer.text = f"{typed}\n\n{answer.text}".strip()


def _collect_texts(answers: Mapping[str, Answer]) -> set[tuple[str, str]]:
    """Return the question number and text of each non-empty answer."""
    return {(number, answer.text) for number, answer in answers.items() if answer.text}


def _read_manifest_dataset(files: list[File]) -> str:
    """Return the name of the data set that `submit` recorded, or ""."""
    with suppress(StopIteration, ValueError, TypeError, KeyError, RecursionError):
        manifest = next(file for file in files if file.name == "submission.json")
        return str(json.loads(manifest.read_bytes(MAX_MANIFEST_BYTES))["data"])
    return ""
