"""Written answers in notebooks whose cells were deleted, edited, moved or copied."""

import json
import os
import re

import pytest

from scenewords import ScenewordsError
from scenewords.course.notebook_format import get_tags
from scenewords.course.questions import extract_answers, read_lesson_cells
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.submissions.files import list_directory_files
from scenewords.teaching.submissions.written_answers import select_answers
from tests.support.cohort import ROOT, build_answered_notebook, encode_random_png, write_files

LESSON = (ROOT / "notebooks/05_visualise_and_tune.ipynb").read_bytes()  # Cells follow `onward`.
EXPECTED = {"q5.1": "First.", "q5.2": "Second."}


@pytest.fixture
def cells():
    cells = json.loads(LESSON)["cells"]
    for number, text in EXPECTED.items():
        find_cell(cells, "answer", number)["source"] = text
    return cells


@pytest.fixture
def read_answers(tmp_path):
    """Return the texts of the answers in `cells`, and the numbers of those that were not found."""
    questions = read_assignment().questions

    def read(cells):
        write_files(tmp_path, {"a.ipynb": json.dumps({"cells": cells})})
        files = list_directory_files(tmp_path)
        written = select_answers(files, (), questions, [], read_lesson_cells(LESSON))
        texts = {number: answer.text for number, answer in written.answers.items()}
        return texts, written.unlocated

    return read


def find_cell(cells, *tags):
    return next(cell for cell in cells if get_tags(cell) == list(tags))


@pytest.mark.parametrize("tags", [("question", "q5.1"), ("question", "q5.2"), ("onward",)])
def test_answers_survive_a_deleted_cell(cells, read_answers, tags):
    cells.remove(find_cell(cells, *tags))
    answers, unlocated = read_answers(cells)
    assert (answers, unlocated) == (EXPECTED, [])


@pytest.mark.parametrize("tag", ["question", "answer"])
@pytest.mark.parametrize("index", [1, 1000])
def test_answers_survive_a_moved_cell(cells, read_answers, tag, index):
    cell = find_cell(cells, tag, "q5.1")
    cells.remove(cell)
    cells.insert(index, cell)
    assert read_answers(cells) == (EXPECTED, [])


def test_answers_survive_stripped_tags(cells, read_answers):
    assert read_answers([cell | {"metadata": {}} for cell in cells]) == (EXPECTED, [])


def test_copied_answer_cell_belongs_to_the_question_above_it(cells, read_answers):
    find_cell(cells, "answer", "q5.2")["metadata"] = {"tags": ["answer", "q5.1"]}
    assert read_answers(cells) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{} On its line.", "On its line.\n\nSecond."),
        ("Above it.\n{}", "Above it.\n\nSecond."),
        ("In its place.", "In its place.\n\nSecond."),
        ("**Question 5.2.** An earlier wording?", "Second."),
    ],
)
def test_text_typed_into_a_question_cell_is_kept(cells, read_answers, template, expected):
    cell = find_cell(cells, "question", "q5.2")
    cell["source"] = template.format("".join(cell["source"]))
    assert read_answers(cells) == (EXPECTED | {"q5.2": expected}, [])


def test_question_without_either_cell_is_reported(cells, read_answers):
    cells.remove(find_cell(cells, "question", "q5.1"))
    find_cell(cells, "answer", "q5.1")["metadata"] = {}
    assert read_answers(cells) == ({"q5.2": "Second."}, ["q5.1"])


def test_notebook_is_selected_by_answers_regardless_of_name(tmp_path):
    inline = f"See ![](data:image/png;base64,{encode_random_png(200)}) and so."
    notebooks = {"02_histograms.ipynb": "", "Copy of mine.ipynb": inline, "old/a.ipynb": "Draft"}
    write_files(
        tmp_path,
        {name: build_answered_notebook("02_histograms", text) for name, text in notebooks.items()},
    )
    os.utime(tmp_path / "old/a.ipynb", (0, 0))
    notes = []
    questions = read_assignment().questions
    answer = select_answers(list_directory_files(tmp_path), (), questions, notes).answers["q2.1"]
    assert (answer.text, answer.figures[-1]) == ("See ![](picture) and so.", encode_random_png(200))
    assert re.search("Copy of mine.ipynb.* not .*old/a.ipynb", notes[0])
    assert "00_start" in notes[1]


def test_answer_includes_everything_added_under_its_question():
    notebook = json.loads(build_answered_notebook("02_histograms", "In the cell.", data="scenes15"))
    cells = notebook["cells"]
    index = next(
        index for index, cell in enumerate(cells) if "q2.2" in cell["metadata"].get("tags", [])
    )
    cells[index]["source"] += ["\nIn the question."]
    pasted = {"a.png": {"image/png": encode_random_png(3)}}
    cells.insert(index + 2, {"cell_type": "markdown", "source": "## Added", "attachments": pasted})
    first, second = extract_answers(json.dumps(notebook).encode()).values()
    assert (first.text, first.figures, first.data) == (
        "In the cell.",
        [encode_random_png()],
        "scenes15",
    )
    assert second.text == "In the question.\n\nIn the cell.\n\n## Added"
    assert second.figures == [encode_random_png(), encode_random_png(3)]


@pytest.mark.parametrize("text", [b"", b"[]", b'{"cells": [1]}', b'{"cells": [{"source": [1]}]}'])
def test_damaged_notebook_raises(text):
    with pytest.raises(ScenewordsError, match="not a notebook"):
        extract_answers(text)
