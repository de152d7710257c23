"""Exercises that students are given solved."""

import pytest

from scenewords import ScenewordsError
from scenewords.grading.worker_process import WorkerProcess
from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.hidden_grader import HiddenCaseGrader
from scenewords.teaching.release.leak_check import find_leaks
from scenewords.teaching.release.stubs import generate_stubs
from scenewords.teaching.submissions.source_selection import find_exercises
from tests.support.cohort import build_solved_sources
from tests.support.course import COURSE


@pytest.fixture
def read_settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_read(text):
        (tmp_path / "assignment.toml").write_text(text)
        return read_assignment()

    return write_and_read


def list_starter_files(assignment):
    return {f"starter/{name}": stub for name, stub in generate_stubs(assignment).items()}


def test_provided_exercises_and_lessons_earn_nothing(read_settings):
    assignment = read_settings("lessons = [1, 2]\nprovided = [0, 'word_histogram']")
    assert assignment.provided == [
        "tiny_image",
        "squared_distances",
        "knn_predict",
        "word_histogram",
    ]
    assert list(assignment.scored_exercises) == ["sample_descriptors", "kmeans", "nearest_words"]
    assert assignment.points == sum(
        COURSE.exercises[name].points for name in assignment.scored_exercises
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("provided = ['k_means']", "Did you mean 'kmeans'"),
        ("lessons = [0]\nprovided = ['kmeans']", "of this assignment"),
        ("provided = ['kmeans']\npoints.kmeans = 3", "cannot have points"),
    ],
)
def test_invalid_choice_is_reported(read_settings, text, cause):
    with pytest.raises(ScenewordsError, match=cause):
        read_settings(text)


@pytest.mark.slow
def test_leak_check_allows_exactly_the_provided_solutions(read_settings):
    provided = read_settings("lessons = [1]\nprovided = ['kmeans']")
    other = read_settings("lessons = [1]\nprovided = ['squared_distances']")
    assert not list(find_leaks(list_starter_files(provided), provided))
    assert list(find_leaks(list_starter_files(provided), other))
    assert list(find_leaks(list_starter_files(other), provided))
    assert b"csr_array" not in generate_stubs(other)["vocabulary.py"]


@pytest.mark.slow
@pytest.mark.parametrize("names", [["kmeans", "vlad"], ["local_kmeans", "gp_dc"]])
def test_provided_exercises_pass_and_the_others_are_stubs(read_settings, names):
    assignment = read_settings(f"lessons = {list(COURSE.lessons)}\nprovided = {names}")
    stubs = generate_stubs(assignment)
    written = find_exercises(b"".join(stubs.values()), COURSE.exercises)
    assert {name for name in written if written[name]} == set(names)
    assert not list(find_leaks(list_starter_files(assignment), assignment))
    grader = HiddenCaseGrader(assignment.create_course(COURSE.packs), {}, WorkerProcess)
    results = grader.grade_exercises([assignment.exercises[name] for name in names], stubs)
    assert {result.status for result in results} == {"passed"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "vocabulary", [None, b"", b"def squared_distances(a, b): return 0", b"def ("]
)
def test_broken_provided_exercise_costs_no_points(read_settings, vocabulary):
    assignment = read_settings("lessons = [0]\nprovided = ['squared_distances']")
    sources = {"baselines.py": build_solved_sources()["baselines.py"].encode()}
    if vocabulary is not None:
        sources["vocabulary.py"] = vocabulary
    course = assignment.create_course(COURSE.packs)
    results = HiddenCaseGrader(course, {}, WorkerProcess).grade_sources(sources)
    assert sum(result.points for result in results) == assignment.points > 0
