"""The installed rubrics, and those of an instructor's workspace."""

import tomllib
from dataclasses import replace

import pytest

from scenewords.course.questions import extract_answers
from scenewords.teaching.marking.rubrics import RUBRICS_FILE, read_rubrics
from scenewords.utils.errors import ScenewordsError
from tests.support.cohort import write_files
from tests.support.course import LESSONS
from tests.support.paths import ROOT


def add_workspace(assignment, root, rubrics_text):
    write_files(root, {RUBRICS_FILE: rubrics_text})
    course = replace(assignment.course, roots=(root, *assignment.course.roots))
    return replace(assignment, course=course)


@pytest.mark.parametrize("lesson", LESSONS)
def test_every_question_has_a_rubric_that_adds_up(lesson):
    tables = tomllib.loads((ROOT / RUBRICS_FILE).read_text(encoding="utf-8"))
    answers = extract_answers((ROOT / "notebooks" / f"{lesson}.ipynb").read_bytes())
    prefix = f"q{int(lesson[:2])}."
    assert [number for number in tables if number.startswith(prefix)] == list(answers)
    for number, answer in answers.items():
        assert tables[number].pop("question") in answer.question
        assert sum(fraction for fraction, _ in tables[number].values()) == pytest.approx(1)


def test_own_question_gets_the_default_even_with_an_installed_number(default_assignment):
    question = default_assignment.questions["q2.1"]._replace(text="Why is the sky blue?")
    rubrics = read_rubrics(replace(default_assignment, questions={"q2.1": question}))
    assert list(rubrics["q2.1"]) == ["full_credit", "partial_credit", "no_credit"]


def test_workspace_replaces_single_rubrics(default_assignment, tmp_path):
    assignment = add_workspace(default_assignment, tmp_path, '["q2.1"]\nlong = [-0.25, "Too long"]')
    rubrics = read_rubrics(assignment)
    assert [item.fraction for item in rubrics["q2.1"].values()] == [1, -0.25, 0]
    assert rubrics["q2.2"] == read_rubrics(default_assignment)["q2.2"]


@pytest.mark.parametrize(
    "text", ['[q2.1]\na = [1, "A"]', '["q2.1"]\na = [2, "A"]', '["q2.1"]\na = "A"', "[q2"]
)
def test_invalid_rubric_names_its_file(default_assignment, tmp_path, text):
    with pytest.raises(ScenewordsError, match=r"rubrics\.toml"):
        read_rubrics(add_workspace(default_assignment, tmp_path, text))
