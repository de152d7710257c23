"""Lesson 13's cases, checks, worked solutions and explorers."""

import re
from dataclasses import replace

import nbformat
import numpy as np
import pytest

from scenewords.course.diagnosis.faults import FAULT_KINDS
from scenewords.notebook import DiagnosisLesson, draw, explore
from scenewords.utils.errors import ScenewordsError
from tests.support.diagnosis import solve_diagnoses
from tests.support.paths import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def lesson(workspace):
    return DiagnosisLesson("13_diagnosis")


def read_lesson_text():
    notebook = nbformat.read(ROOT / "notebooks" / "13_diagnosis.ipynb", as_version=4)
    return "\n".join(cell.source for cell in notebook.cells)


def test_lesson_lists_particulars_of_every_kind():
    rows = dict(re.findall(r"(?m)^\| `(\w+)` \|.*\| (.*) \|$", read_lesson_text()))
    for name, kind in FAULT_KINDS.items():
        if kind.particular_count > 1:
            assert f"{kind.particular_count} {kind.unit}" in rows[name]
        elif kind.values.start:
            assert f"{kind.values[0]} to {kind.values[-1]}" in rows[name]


def test_worked_solutions_find_the_answers(lesson):
    namespace = {"np": np, "draw": draw, "lesson": lesson}
    namespace |= {f"case_{name.lower()}": lesson.load_practice_case(name) for name in "BC"}
    for block in re.findall(r"(?s)```python\n(.*?)```", read_lesson_text()):
        exec(block, namespace)
    assert lesson.check_practice("B", "word_order", [namespace["shift"]]).level == "good"
    assert abs(namespace["estimate"] - 83) <= 2
    assert lesson.check_practice("C", "shifted_labels", 83).level == "good"
    assert lesson.check_practice("C", "shifted_labels", 84).level == "notice"
    with pytest.raises(ScenewordsError, match="needs 2 classes"):
        lesson.check_practice("A", "swapped_labels", np.arange(3))


def test_correctness_is_checked_only_outside_a_release(lesson, workspace):
    assert lesson.load_personal_cases() == {}
    assert "Set `STUDENT_ID`" in repr(lesson.check_diagnoses())
    source = solve_diagnoses(ROOT, "ada")
    (workspace / "starter" / "diagnoses.py").write_text(source)
    assert list(lesson.load_personal_cases()) == [1, 2, 3, 4, 5]
    assert repr(lesson.check_diagnoses()).count("Correct.") == 5
    (workspace / "starter" / "diagnoses.py").write_text(source.replace("ada", "grace"))
    assert lesson.check_diagnoses().level == "notice"

    lesson.course = replace(lesson.course, is_release=True)
    assert lesson.check_diagnoses().level == "info"
    assert not re.search("Correct|another kind", repr(lesson.check_diagnoses()))


def test_damaged_pool_is_reported(workspace):
    (workspace / "course" / "diagnosis").mkdir(parents=True)
    (workspace / "course" / "diagnosis" / "pool.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(ScenewordsError, match="missing or damaged"):
        DiagnosisLesson("13_diagnosis")


@pytest.mark.parametrize("name", ["case_confusion", "case_rows", "case_words", "case_weights"])
def test_explorer_updates(lesson, assert_explorer_updates, name):
    cases = [lesson.load_practice_case(case_name) for case_name in "AB"]
    explorer = getattr(explore, name)(lesson, *cases)
    assert_explorer_updates(explorer, getattr(draw, name)(lesson, cases[0]))


def test_row_slider_stays_within_the_split(lesson):
    case = lesson.load_practice_case("A")
    explorer = explore.case_rows(lesson, case)
    explorer.controls["first_row"].value = 150
    explorer.controls["split"].value = "test"
    assert explorer.image.value == draw.case_rows(lesson, case, "test", 90).to_png()
