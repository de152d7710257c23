"""The notebooks' structure and execution. Marked slow, since a learner edits the notebooks."""

import re
import shutil
from itertools import pairwise

import nbformat
import pytest
from nbclient import NotebookClient

from scenewords.course.questions import extract_answers
from tests.support.course import COURSE, EXERCISES, LESSONS
from tests.support.paths import ROOT

NOTEBOOK_DIRECTORY = ROOT / "notebooks"
LESSONS_WITH_TEST_SET = ("05_visualise_and_tune", "07_floating_search", "10_beyond_histograms")
PROJECT_LESSON = "11_your_own_scenes"  # It runs on the learner's images, so it expects no range.
DINO_LESSON = "12_learned_descriptors"
DIAGNOSIS_LESSON = "13_diagnosis"  # Its cases are always synthetic.
SLOW_LESSON_PER_CLASS = {"06": 10, "07": 10, "08": 10, "09": 10, "10": 5}


def read_notebook(lesson):
    return nbformat.read(NOTEBOOK_DIRECTORY / f"{lesson}.ipynb", as_version=4)


def get_tags(cell):
    return cell.metadata.get("tags", [])


def truncate_notebook(notebook):
    """End `notebook` at its last expected range, other than that of the recipe comparison."""
    last_index = max(
        index
        for index, cell in enumerate(notebook.cells)
        if ".expect(" in cell.source and "lesson.ladder(" not in cell.source
    )
    del notebook.cells[last_index + 1 :]


def execute_lesson(lesson, workspace, *, data=None, per_class=None, truncate=False):
    """Execute a notebook. Return its plain-text output, and the alt text of each figure."""
    notebook = read_notebook(lesson)
    constructor = f'Lesson("{lesson}"'
    options = {"data": data, "per_class": per_class}
    arguments = "".join(f", {name}={value!r}" for name, value in options.items() if value)
    for cell in notebook.cells:
        cell.source = cell.source.replace(constructor, constructor + arguments)
    if truncate:
        truncate_notebook(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": workspace / "notebooks"}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    text = "\n".join(
        output.get("text") or output.get("data", {}).get("text/plain", "") for output in outputs
    )
    if lesson != PROJECT_LESSON:
        assert "Expected: " in text or "This is a subset" in text
    assert "outside the usual" not in text
    image_metadata = [output.get("metadata", {}).get("image/png") for output in outputs]
    return text, [metadata["alt"] for metadata in image_metadata if metadata]


@pytest.mark.parametrize("lesson", LESSONS)
def test_notebook_has_no_outputs(lesson):
    for cell in read_notebook(lesson).cells:
        assert not cell.get("outputs")
        assert not cell.get("execution_count")


@pytest.mark.parametrize("lesson", LESSONS)
def test_introduction_states_objectives_and_duration(lesson):
    introduction = read_notebook(lesson).cells[0].source
    assert "In this lesson you will" in introduction
    normalised = introduction.replace("90 minutes", "1.5 hours").replace("½", ".5")
    assert f"**Time:** about {COURSE.lessons[lesson].hours} hours" in normalised


@pytest.mark.parametrize("lesson", LESSONS)
def test_notebook_opens_its_lesson_and_checks_its_exercises(lesson):
    text = "\n".join(cell.source for cell in read_notebook(lesson).cells)
    assert f'Lesson("{lesson}"' in text
    for exercise in EXERCISES.values():
        if exercise.lesson == lesson:
            assert f'lesson.check("{exercise.name}")' in text


@pytest.mark.parametrize("lesson", LESSONS)
def test_only_final_experiments_use_test_set(lesson):
    code_cells = [cell for cell in read_notebook(lesson).cells if cell.cell_type == "code"]
    uses_test_set = any("lesson.test" in cell.source for cell in code_cells)
    assert uses_test_set == (lesson in LESSONS_WITH_TEST_SET)


@pytest.mark.parametrize("lesson", LESSONS)
def test_link_targets_exist(lesson):
    text = "\n".join(cell.source for cell in read_notebook(lesson).cells)
    for target in re.findall(r"\]\(([^)]+)\)", text):
        assert (NOTEBOOK_DIRECTORY / target).is_file()


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_question_has_empty_answer_and_model_answer(lesson):
    cells = read_notebook(lesson).cells
    tag_pairs = [get_tags(cell) for cell in cells if len(get_tags(cell)) == 2]
    numbers = list(dict.fromkeys(number for _, number in tag_pairs))
    assert numbers
    roles = ("question", "answer", "model-answer")
    assert tag_pairs == [[role, number] for number in numbers for role in roles]

    answers = extract_answers((NOTEBOOK_DIRECTORY / f"{lesson}.ipynb").read_bytes())
    assert {number: answer.text for number, answer in answers.items()} == dict.fromkeys(numbers, "")
    for cell in cells:
        assert ("A model answer" in cell.source) == ("model-answer" in get_tags(cell))


@pytest.mark.parametrize(("lesson", "next_lesson"), list(pairwise(LESSONS)))
def test_notebook_ends_with_link_to_next_lesson(lesson, next_lesson):
    last_paragraph = read_notebook(lesson).cells[-1].source.split("\n\n")[-1]
    assert re.fullmatch(rf"Next.*\]\({next_lesson}\.ipynb\)", last_paragraph)


@pytest.mark.parametrize("lesson", LESSONS)
@pytest.mark.slow
def test_notebook_runs_with_stubs_on_synthetic_data(lesson, workspace):
    per_class = SLOW_LESSON_PER_CLASS.get(lesson[:2])
    text, alt_texts = execute_lesson(lesson, workspace, per_class=per_class)
    assert re.search(r"^Code: .*reference", text, re.MULTILINE)
    data_alt_texts = [alt_text for alt_text in alt_texts if "Data: made-up" not in alt_text]
    assert re.search(r"(sample|album) \(synthetic\).*reference", data_alt_texts[-1])
    if lesson == DINO_LESSON:  # This test has no weights.
        assert "This needs the weights of DINOv2. Run `lesson.fetch_weights()`" in text
        assert "This builds on a cell above, which needs the weights" in text


@pytest.mark.parametrize(
    "lesson",
    [name for name in LESSONS if name not in (PROJECT_LESSON, DINO_LESSON, DIAGNOSIS_LESSON)],
)
@pytest.mark.real_data("scenes15")
@pytest.mark.real_data("thermal-drives")
@pytest.mark.real_data("poznan")
@pytest.mark.slow
def test_notebook_runs_with_solutions_on_real_data(lesson, workspace, install_solutions):
    """The papers' slow tables and the recipe comparison are tested on synthetic data only."""
    install_solutions()
    shutil.rmtree(workspace / "solutions")
    text, alt_texts = execute_lesson(lesson, workspace, truncate=lesson >= "06")
    assert re.search("Data: (scenes15|thermal-drives|poznan)", text)
    assert "no expected range" not in text
    assert "reference" not in text + "".join(alt_texts)


@pytest.mark.real_data("scenes15")
@pytest.mark.real_data("dinov2")
@pytest.mark.slow
def test_dino_notebook_runs_with_solutions_on_real_data(workspace, install_solutions):
    install_solutions()
    shutil.rmtree(workspace / "solutions")
    text, alt_texts = execute_lesson(DINO_LESSON, workspace)
    assert re.search(r"Learned words: .* Expected: .* on scenes15", text)
    assert float(re.search(r"differ from the toolkit's by (\S+)\.", text)[1]) < 1e-3
    assert "Milliseconds" in alt_texts[-1]
    assert not re.search("reference|needs the weights", text + "".join(alt_texts))


@pytest.mark.parametrize("lesson", ["06_grey_patches", "07_floating_search"])
@pytest.mark.real_data("scenes15")
@pytest.mark.slow
def test_infrared_notebook_runs_on_roads(lesson, workspace, install_solutions):
    install_solutions()
    text, _ = execute_lesson(lesson, workspace, data="roads", truncate=True)
    assert "Data: roads" in text
    assert "no expected range" not in text
