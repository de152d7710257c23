import re
import tomllib

import pytest

from scenewords import ScenewordsError
from scenewords.teaching.assignment import DEFAULT_SETTINGS, read_assignment
from scenewords.teaching.late_policy import SETTING_NAMES
from tests.support.paths import ROOT

OVERRIDES = """
Title = "Übung 3: Szenen für Fußgänger"
lessons = [2, "03", "04_confusion"]
[Points]
word_histogram = 12.5
questions = 2
q2.1 = 0
"q3.2" = 5
[limits]
seconds = 4
[data]
scenes15 = 'copies/scenes.zip'
"""


@pytest.fixture
def read_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "assignment.toml").write_text(text, encoding, newline="\r\n")
        return read_assignment()

    return write_and_read


def test_default_is_lessons_0_to_5_for_100_points(read_settings):
    assignment = read_settings("")
    assert [lesson[:2] for lesson in assignment.lessons] == ["00", "01", "02", "03", "04", "05"]
    assert assignment.points == 100
    assert assignment.hours == 12.5
    assert len(assignment.questions) == 12


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_file_overrides_lessons_points_limits_and_mirrors(read_settings, tmp_path, encoding):
    assignment = read_settings(OVERRIDES, encoding)
    assert assignment.title == "Übung 3: Szenen für Fußgänger"
    assert assignment.points == 10 + 12.5 + 14 + 6 + 8 + 6
    assert [question.points for question in assignment.questions.values()] == [0, 2, 2, 5, 2, 2]
    assert assignment.exercises["kmeans"].points == 0
    assert "kmeans" not in assignment.scored_exercises
    assert assignment.limits == (4, 512)
    assert assignment.mirrors == {"scenes15": str(tmp_path / "copies" / "scenes.zip")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lesson = [1]", "Did you mean 'lessons'"),
        ("lessons = [00, 01]", "line 1.*no leading 0"),
        ("lessons = '0-5'", "must be a .list"),
        ("lessons = [42]", "no lesson '42'"),
        ("hidden_results = 'after_due'", "Did you mean 'after_due_date'"),
        ("[points]\nk_means = 3", "Did you mean 'kmeans'"),
        ("[points]\ngp_dc = 3", "no exercise or question 'gp_dc'"),
        ("[points]\nkmeans = nan", "must be a number"),
        ("[points]\nkmeans = '3'", "must be a number"),
        ("[limits]\nseconds = -1", "must be a number"),
        ("data = 'here'", "section"),
        ("[data]\nsample = 'here'", "no data set 'sample'"),
    ],
)
def test_invalid_setting_is_reported_with_its_cause(read_settings, text, cause):
    with pytest.raises(ScenewordsError, match=f"assignment.toml: .*{cause}"):
        read_settings(text)


def test_lesson_without_exercises_is_out_of_its_answers(read_settings):
    assignment = read_settings("lessons = [5]")
    assert (assignment.scored_exercises, assignment.max_points) == ({}, 2)


def test_seed_is_created_once_and_is_random(read_settings, tmp_path):
    first = read_settings("").read_or_create_seed()
    assert read_assignment().read_or_create_seed() == first > 2**64
    (tmp_path / "secret-seed.txt").unlink()
    assert read_assignment().read_or_create_seed() != first


def test_documented_example_is_valid_and_has_every_key(read_settings):
    page = (ROOT / "docs/assignment.md").read_text(encoding="utf-8")
    text = re.search(r"(?s)```toml\n(.*?)```", page)[1]
    settings = tomllib.loads(text)
    assert settings.keys() == DEFAULT_SETTINGS.keys()
    assert settings["late"].keys() == set(SETTING_NAMES)
    # 100, less 6 and 14 that are provided, plus 4 for kmeans and 11 * 2 + 4 for the answers.
    assert read_settings(text).max_points == 110
