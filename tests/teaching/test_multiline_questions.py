"""Questions of several paragraphs, from the instructor's notebook to a student's answer."""

import json

import pytest

from scenewords.course.notebook_format import get_tags
from scenewords.course.questions import extract_answers, read_lesson_cells
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.release.notebooks import create_student_notebook
from scenewords.teaching.submissions.files import list_directory_files
from scenewords.teaching.submissions.written_answers import select_answers
from tests.support.cohort import write_files
from tests.support.paths import ROOT

QUESTION = "Take two histograms:\n\n$$\nh = g\n$$\n\n- (a) Are the images equal?\n- (b) Why?"
SOURCE = f"**Question 0.1.** {QUESTION}"
NOTEBOOK = "notebooks/00_start.ipynb"


def find_cell(notebook, tag):
    return next(cell for cell in notebook["cells"] if get_tags(cell) == [tag, "q0.1"])


@pytest.fixture
def assignment(tmp_path, monkeypatch):
    notebook = json.loads((ROOT / NOTEBOOK).read_bytes())
    find_cell(notebook, "question")["source"] = SOURCE
    write_files(tmp_path, {NOTEBOOK: json.dumps(notebook), "assignment.toml": "lessons = [0]"})
    monkeypatch.chdir(tmp_path)
    return read_assignment()


def test_released_question_is_whole_and_unanswered(assignment, tmp_path):
    assert assignment.questions["q0.1"].text == QUESTION
    answer = extract_answers(create_student_notebook(tmp_path / NOTEBOOK, assignment))["q0.1"]
    assert (answer.question, answer.text) == (QUESTION, "")


@pytest.mark.parametrize("has_metadata", [True, False])
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (SOURCE, "Below."),
        (SOURCE.partition("\n")[0], "Below."),
        (f"{SOURCE}\n\nTyped.", "Typed.\n\nBelow."),
        (f"Typed.\n{SOURCE}", "Typed.\n\nBelow."),
        (SOURCE.replace("equal?", "equal? No."), "No.\n\nBelow."),
        (SOURCE.replace("histograms:", "histograms: Typed."), "Typed.\n\nBelow."),
        (SOURCE.replace("two histograms", "2 histograms"), "Below."),
    ],
    ids=range(7),
)
def test_only_typed_text_is_the_answer(assignment, tmp_path, source, expected, has_metadata):
    notebook = json.loads(create_student_notebook(tmp_path / NOTEBOOK, assignment))
    find_cell(notebook, "answer")["source"] = "Below."
    find_cell(notebook, "question")["source"] = source
    if not has_metadata:
        find_cell(notebook, "question")["metadata"] = {}
    files = list_directory_files(write_files(tmp_path / "work", {"a.ipynb": json.dumps(notebook)}))
    lesson_cells = read_lesson_cells((tmp_path / NOTEBOOK).read_bytes())
    answers = select_answers(files, (), assignment.questions, [], lesson_cells).answers
    # Without metadata, a question's cell is recognised only if it starts with its heading.
    is_recognised = has_metadata or source.startswith("**")
    assert answers["q0.1"].text == (expected if is_recognised else "Below.")
