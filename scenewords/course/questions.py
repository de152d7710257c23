"""The written questions of a notebook, and a student's answer to each."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scenewords.course.notebook_format import get_tags, open_notebook

PROMPT = "*Double-click here, and write your answer in place of this line.*"
QUESTION_HEADING = re.compile(r"\s*\*\*Question (\d+\.\d+)\.\*\* *(.*)")  # And its first line.
QUESTION_TAG = re.compile(r"q\d+\.\d+")
# In the metadata of a question of several lines: its cell's source, as it was released.
ISSUED_TEXT_KEY = "issued_text"
MODEL_ANSWER_PREFIX = "<details><summary>A model"  # Identifies its cell if the tags are gone.
DATASET_BANNER = re.compile(r"Data: ([\w-]+)")
INLINE_IMAGE = re.compile(r"data:image/\w+;base64,([\w+/=]+)")  # As some editors paste an image.
IMAGE_TYPES = ("image/png", "image/jpeg")

type Cell = dict[str, Any]


@dataclass
class Answer:
    question: str
    text: str = ""
    figures: list[str] = field(default_factory=list)  # In base 64.
    data: str = ""  # The data set that the notebook had last run on.
    is_question_edited: bool = False  # Its cell has lost the heading "**Question N.N.**".


class _AnswerStart(NamedTuple):
    number: str
    question: str
    text: str  # The cell's source without the question.
    is_question_edited: bool = False


def extract_answers(contents: bytes, lesson_cells: Collection[str] = ()) -> dict[str, Answer]:
    """Return the answers in a notebook by number, such as "q2.1".

    An answer is the cell with its tags, wherever that is, and all cells between its question or
    that cell and the lesson's next cell. The lesson's cells are identified by the tag `onward`, or
    by a text in `lesson_cells`. An answer's figures are the last one above its question, and any
    that the student has pasted or plotted below it. An empty answer without its question is
    omitted.
    """
    with open_notebook(contents) as notebook:
        answers = _collect_answers(notebook.cells, lesson_cells)
    return {number: answer for number, answer in answers.items() if answer.question or answer.text}


def read_questions(contents: bytes) -> dict[str, str]:
    """Return the text of each question in an instructor's notebook, by number."""
    answers = extract_answers(contents, read_lesson_cells(contents))
    return {number: answer.question for number, answer in answers.items()}


def is_multiline_question(cell: Cell) -> bool:
    """Tell whether `cell`, in an instructor's notebook, is a question of several lines."""
    text = cell["source"].strip()
    return "\n" in text and bool(_find_heading(cell, text))


def read_lesson_cells(contents: bytes) -> set[str]:
    """Return the text of each cell of a lesson, except from a question up to the next `onward`.

    A question of several lines is included, to tell its lines from those that a student adds.
    """
    texts = set()
    is_in_question = False
    with open_notebook(contents) as notebook:
        for cell in notebook.cells:
            text = cell["source"].strip()
            if get_question_number(cell) or QUESTION_HEADING.match(text):
                is_in_question = True
            elif "onward" in get_tags(cell):
                is_in_question = False
            if (text and not is_in_question) or is_multiline_question(cell):
                texts.add(text)
    return texts


def read_code_cells(contents: bytes) -> str:
    with open_notebook(contents) as notebook:
        return "\n".join(cell["source"] for cell in notebook.cells if cell["cell_type"] == "code")


def _collect_answers(cells: Sequence[Cell], lesson_cells: Collection[str]) -> dict[str, Answer]:
    answer_cell_counts = Counter(
        get_question_number(cell) for cell in cells if "answer" in get_tags(cell)
    )
    issued_texts = {
        f"q{heading[1]}": text
        for text in lesson_cells
        if "**Question" in text  # The pattern's leading \s* makes a failed search slow.
        if (heading := QUESTION_HEADING.search(text)) and "\n" in text
    }
    # A second copy of one is the student's.
    unseen_lesson_cells = set(lesson_cells) - set(issued_texts.values())
    answers: dict[str, Answer] = {}
    current_answer = None
    previous_figures: list[str] = []
    dataset_name = ""
    for cell in cells:
        text = cell["source"]
        tags = get_tags(cell)
        if "model-answer" in tags or text.startswith(MODEL_ANSWER_PREFIX):
            continue
        is_lesson_cell = text.strip() in unseen_lesson_cells
        unseen_lesson_cells.discard(text.strip())

        number = get_question_number(cell)
        # A duplicated cell has copied tags, so its position decides.
        is_unambiguous = current_answer is None or answer_cell_counts[number] == 1
        start: _AnswerStart | None
        if "answer" in tags and number and is_unambiguous:
            start = _AnswerStart(number, "", text)
        else:
            start = _parse_question(cell, answers, issued_texts)
        if start:
            new_answer = Answer("", figures=previous_figures[-1:], data=dataset_name)
            current_answer = answers.setdefault(start.number, new_answer)
            current_answer.question = current_answer.question or start.question
            current_answer.is_question_edited |= start.is_question_edited
            text = start.text
        elif "onward" in tags or (is_lesson_cell and cell["cell_type"] == "markdown"):
            current_answer = None

        figures = _list_figures(cell)
        if current_answer is None or is_lesson_cell:
            previous_figures = figures or previous_figures
            dataset_name = _find_dataset_name(cell) or dataset_name
        else:
            prose = INLINE_IMAGE.sub("picture", text).replace(PROMPT, "").strip()
            current_answer.text = f"{current_answer.text}\n\n{prose}".strip()
            current_answer.figures += figures + INLINE_IMAGE.findall(text)
    return answers


def _parse_question(
    cell: Cell, answers: dict[str, Answer], issued_texts: Mapping[str, str]
) -> _AnswerStart | None:
    """Return the question that `cell` asks, unless `answers` has its text already."""
    asked_numbers = {number for number, answer in answers.items() if answer.question}
    text = cell["source"]
    is_tagged = "question" in get_tags(cell)
    heading = _find_heading(cell, text)
    number = f"q{heading[1]}" if heading else get_question_number(cell)
    issued_text = cell["metadata"].get(ISSUED_TEXT_KEY) or issued_texts.get(number)
    if issued_text and (heading or is_tagged) and number not in asked_numbers:
        text = _remove_issued_lines(text, issued_text)
        heading = _find_heading(cell, text)
        if not heading:
            return _AnswerStart(number, _remove_heading(issued_text), text)
    if heading and f"q{heading[1]}" not in asked_numbers:
        remaining_text = text[: heading.start()] + text[heading.end() :]
        return _AnswerStart(f"q{heading[1]}", heading[2], remaining_text)
    number = get_question_number(cell)
    if is_tagged and number and number not in asked_numbers:
        question, _, remaining_text = text.strip().partition("\n")
        return _AnswerStart(number, question, remaining_text, bool(question) and not heading)
    return None


def _find_heading(cell: Cell, text: str) -> re.Match[str] | None:
    is_tagged = "question" in get_tags(cell)
    return QUESTION_HEADING.search(text) if is_tagged else QUESTION_HEADING.match(text)


def _remove_heading(text: str) -> str:
    return QUESTION_HEADING.sub(r"\n\n\2", text, count=1).strip()


def _remove_issued_lines(text: str, issued_text: str) -> str:
    """Return what the student typed before, between, after or in place of the issued lines."""
    typed_parts = []
    for line in filter(None, map(str.strip, issued_text.split("\n"))):
        if line in text:
            typed, _, text = text.partition(line)
            typed_parts.append(typed)
    return "\n\n".join(filter(None, map(str.strip, [*typed_parts, text])))


def get_question_number(cell: Cell) -> str:
    return next(filter(QUESTION_TAG.fullmatch, get_tags(cell)), "")


def _list_output_bundles(cell: Cell) -> list[dict[str, Any]]:
    return [output.get("data", {}) for output in cell.get("outputs", [])]


def _list_figures(cell: Cell) -> list[str]:
    bundles = [*_list_output_bundles(cell), *cell.get("attachments", {}).values()]
    return [
        _join_lines(bundle[mime_type])
        for bundle in bundles
        for mime_type in IMAGE_TYPES
        if mime_type in bundle
    ]


def _join_lines(value: str | list[str]) -> str:
    """nbformat joins lines only in valid outputs. Joining a string would iterate its characters."""
    return value if isinstance(value, str) else "".join(value)


def _find_dataset_name(cell: Cell) -> str | None:
    for bundle in _list_output_bundles(cell):
        if banner := DATASET_BANNER.match(_join_lines(bundle.get("text/plain", ""))):
            return banner[1]
    return None
