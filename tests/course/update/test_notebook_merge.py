import json

import nbformat
import pytest

from scenewords.course.questions import extract_answers
from scenewords.course.update.notebook_merge import merge_notebook
from tests.support.releases import (
    build_cell,
    build_lesson_cells,
    build_question,
    encode_notebook,
    number_cells,
)

OUTPUTS = [{"output_type": "stream", "name": "stdout", "text": "3"}]
BASE = encode_notebook(number_cells(build_lesson_cells()))


@pytest.fixture
def local():
    cells = number_cells(build_lesson_cells())
    cells[1]["outputs"] = OUTPUTS
    cells[3] |= {"source": "Signs cancel.", "attachments": {"a.png": {"image/png": "AAAA"}}}
    cells[5]["source"] = "The first."
    cells.insert(4, build_cell("print(-1 + 1)", cell_type="code", id="added"))
    return cells


@pytest.fixture
def released():
    cells = build_lesson_cells()
    cells[0]["source"] = "# Norms\n\nA norm is a length."
    return cells


def merge_versions(local, released, base=BASE):
    """Return the merged cells, the text and figures of each answer, and the conflicts."""
    released = encode_notebook(number_cells(released))
    contents, conflicts = merge_notebook(base, encode_notebook(local), released)
    assert merge_notebook(base, contents, released).contents == contents
    notebook = nbformat.reads(contents.decode(), 4)
    assert len({cell["id"] for cell in json.loads(contents)["cells"]}) == len(notebook.cells)
    answers = {
        number: (answer.text, answer.figures)
        for number, answer in extract_answers(contents).items()
    }
    return notebook.cells, answers, [conflict.description for conflict in conflicts]


FIRST_ANSWER = ("Signs cancel.\n\nprint(-1 + 1)", ["AAAA"])
SECOND_ANSWER = ("The first.", [])


@pytest.mark.parametrize("has_ids", [True, False])
def test_corrections_arrive_and_work_is_kept(local, released, has_ids):
    local[1]["source"] = local[1]["source"].replace("3", "30")
    released[1]["source"] = released[1]["source"].replace("plot", "draw")
    released.insert(1, build_cell("A new paragraph."))
    if not has_ids:
        local = [{key: cell[key] for key in cell.keys() - {"id"}} for cell in local]
    cells, answers, conflicts = merge_versions(local, released)
    assert [cell.source for cell in cells[:3]] == [
        "# Norms\n\nA norm is a length.",
        "A new paragraph.",
        "size = 30\nprint(size)\n\ndraw(size)",
    ]
    assert cells[2].outputs == OUTPUTS
    assert (answers, conflicts) == ({"q0.1": FIRST_ANSWER, "q0.2": SECOND_ANSWER}, [])


def test_conflicting_edit_is_kept_and_reported(local, released):
    local[0]["source"] = "My own words."
    cells, _, conflicts = merge_versions(local, released)
    assert [cell.source for cell in cells] == [cell["source"] for cell in local]
    assert conflicts == ['kept your version of the cell "My own words."']


def test_answers_follow_renumbered_questions(local, released):
    released[2:6] = [
        *build_question("0.1", "What is new?"),
        *build_question("0.2", "Which of them suits histograms?"),
        *build_question("0.3", "Why is the sum not a norm?"),
    ]
    _, answers, _ = merge_versions(local, released)
    assert answers == {"q0.1": ("", []), "q0.2": SECOND_ANSWER, "q0.3": FIRST_ANSWER}


def test_reworded_question_keeps_its_answer_and_is_reported(local, released):
    released[4]["source"] = "**Question 0.2.** Compare L1 with L2."
    cells, answers, conflicts = merge_versions(local, released)
    assert (cells[5].source, answers["q0.2"]) == (released[4]["source"], SECOND_ANSWER)
    assert "0.2" in conflicts[0]


@pytest.mark.parametrize("is_in_answer_cell", [True, False])
def test_answer_to_a_removed_question_is_kept_apart(local, released, is_in_answer_cell):
    if not is_in_answer_cell:
        local[6]["source"] = released[5]["source"]
        local.insert(7, build_cell("The first.", id="below"))
    del released[4:6]
    cells, answers, _ = merge_versions(local, released)
    assert any("The first." in cell.source for cell in cells)
    assert answers == {"q0.1": FIRST_ANSWER}


def test_corrected_cell_type_arrives(local, released):
    released[0] = build_cell(local[0]["source"], cell_type="code")
    cells, _, conflicts = merge_versions(local, released)
    assert (cells[0].cell_type, len(cells), conflicts) == ("code", len(local), [])


def test_moved_and_deleted_cells_stay_so(local, released):
    local.append(local.pop(0))
    del local[0]
    cells, _, _ = merge_versions(local, released)
    expected = [cell["source"] for cell in local[:-1]] + [released[0]["source"]]
    assert [cell.source for cell in cells] == expected


def test_without_a_base_differing_cells_are_kept_and_reported(local, released):
    released[6:6] = build_question("0.3", "What is new?")
    cells, answers, conflicts = merge_versions(local, released, base=None)
    assert "lenght" in cells[0].source
    assert answers == {"q0.1": FIRST_ANSWER, "q0.2": SECOND_ANSWER, "q0.3": ("", [])}
    assert len(conflicts) == 1

    corrected, same_answers, _ = merge_versions(cells, released)
    assert "length" in corrected[0].source
    assert (len(corrected), same_answers) == (len(cells), answers)
