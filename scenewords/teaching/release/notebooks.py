"""The notebooks as students get them, and the model answers that they do not."""

import re
from pathlib import Path

from scenewords.course.notebook_format import get_tags, open_notebook, serialize_notebook
from scenewords.course.questions import (
    ISSUED_TEXT_KEY,
    PROMPT,
    get_question_number,
    is_multiline_question,
)
from scenewords.teaching.assignment import Assignment

NOTEBOOK_LINK = re.compile(r"\[(?P<text>[^\]]+)\]\((?:\./)?(?P<lesson>\w+)\.ipynb(?:#[^)]*)?\)")
KERNELSPEC = {"display_name": "Python 3", "language": "python", "name": "python3"}


def create_student_notebook(path: Path, assignment: Assignment) -> bytes:
    """Return a notebook without outputs, answers, or links to lessons outside the assignment."""
    excluded_lessons = assignment.course.lessons.keys() - assignment.lessons
    with open_notebook(path.read_bytes()) as notebook:
        notebook.cells = [cell for cell in notebook.cells if "model-answer" not in get_tags(cell)]
        for cell in notebook.cells:
            tags = get_tags(cell)
            cell.metadata = {"tags": tags} if tags else {}
            if "answer" in tags:
                cell.pop("attachments", None)
            if cell.cell_type == "code":
                cell.outputs = []
                cell.execution_count = None
            elif "answer" in tags:
                cell.source = PROMPT
            else:
                cell.source = _remove_lesson_links(cell.source, excluded_lessons)
                if is_multiline_question(cell):
                    cell.metadata[ISSUED_TEXT_KEY] = cell.source
        notebook.metadata = {"kernelspec": KERNELSPEC}
        return serialize_notebook(notebook)


def read_model_answers(assignment: Assignment) -> dict[str, str]:
    """Return the text of each model answer, by question number."""
    answers = {}
    for lesson in assignment.lessons:
        with open_notebook((assignment.notebooks / f"{lesson}.ipynb").read_bytes()) as notebook:
            for cell in notebook.cells:
                if "model-answer" in get_tags(cell):
                    number = get_question_number(cell)
                    answers[number] = re.sub(r"<details>.*|</details>", "", cell.source).strip()
    return answers


def _remove_lesson_links(text: str, lessons: set[str]) -> str:
    """Replace links to `lessons` by their text, and drop a "Next" paragraph that has one."""

    def replace_link(link: re.Match[str]) -> str:
        return link["text"] if link["lesson"] in lessons else link[0]

    paragraphs = []
    for paragraph in text.split("\n\n"):
        unlinked = NOTEBOOK_LINK.sub(replace_link, paragraph)
        if unlinked == paragraph or not paragraph.startswith("Next"):
            paragraphs.append(unlinked)
    return "\n\n".join(paragraphs)
