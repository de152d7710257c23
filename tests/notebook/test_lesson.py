"""What a notebook's cells rely on, without a kernel."""

import inspect
import pickle
from dataclasses import replace

import numpy as np
import pytest

from scenewords import ScenewordsError, dense_sift
from scenewords.notebook import Lesson, ProjectLesson, draw, explore
from scenewords.notebook.draw.decisions import compute_patch_contributions
from scenewords.notebook.draw.sift import VLFEAT_SAMPLE_PATH
from tests.support.course import COURSE
from tests.support.paths import SOLUTIONS

pytestmark = pytest.mark.usefixtures("workspace")

STUDENT_COURSE = replace(COURSE, reference_directory=None)
STUDENT_HISTOGRAM = """
def word_histogram(items, size):
    print("mine")
    return [items.tolist().count(word) / max(len(items), 1) for word in range(size)]
"""


def test_splits_are_disjoint_and_banner_names_the_dataset(capsys):
    lesson = Lesson("00_start")
    rows = [set(images.rows) for images in (lesson.train, lesson.validation, lesson.test)]
    assert [len(images) for images in rows] == [400, 200, 400]
    assert len(set.union(*rows)) == 1000
    assert not lesson.train.dataset.is_test[(lesson.train + lesson.validation).rows].any()
    banner = capsys.readouterr().out
    assert "sample (synthetic)" in banner
    assert "stands in for `tiny_image`" in banner


def test_reference_is_substituted_until_a_function_passes(workspace, capsys):
    lesson = Lesson("02_histograms")
    my = lesson.code
    path = workspace / "starter" / "histograms.py"
    stub = path.read_text()
    for code in ["", STUDENT_HISTOGRAM.replace("max(len(items), 1)", "1"), "def oops(:"]:
        path.write_text(stub + code)
        assert my.word_histogram(np.array([1, 1]), n_words=2).tolist() == [0, 1]
        assert "mine" not in capsys.readouterr().out
        assert "stood in for word_histogram" in draw.bars(lesson, {"a": 1}, "b").caption

    path.write_text(stub + STUDENT_HISTOGRAM)
    assert lesson.check("word_histogram")
    assert "From now on" in capsys.readouterr().out
    assert my.word_histogram(np.array([1, 1]), n_words=2).tolist() == [0, 1]
    assert "mine" in capsys.readouterr().out
    assert lesson.format_caption() == "Data: sample (synthetic)."


KNN = """
def knn_predict(train, labels, test, k):
    return np.array([np.bincount(labels[row[:k]]).argmax() for row in {}.argsort(axis=1)])
"""


@pytest.mark.parametrize(
    ("dependency", "call", "caption"),
    [
        ("(a, b): return 0", "(test, train)", "stood in for squared_distances."),
        ("(x, y, block=1): return 0", "(list(test), y=train, block=9)", "squared_distances."),
        ("(a: NeverImported, b): return 0", "(test, train)", "stood in for squared_distances."),
        ("(a, b:", "(test, train)", "stood in for squared_distances."),
        ("(a, b, f=squared_distances): return f(b, a)", "(test, train).T", "(synthetic)."),
    ],
    ids=["wrong", "other parameters", "unknown annotation", "does not load", "compensated"],
)
@pytest.mark.slow
def test_function_runs_with_the_substitutions_of_its_check(
    install_solutions, dependency, call, caption
):
    install_solutions(
        vocabulary=f"def squared_distances{dependency}",
        baselines=KNN.format(f"squared_distances{call}"),
    )
    lesson = Lesson("00_start")
    points = np.array([[0.0], [5], [9]])
    assert lesson.code.knn_predict(points, np.arange(3), points[:0:-1], k=1).tolist() == [2, 1]
    assert lesson.format_caption().endswith(caption)
    assert lesson.code.squared_distances(points[:1], points).tolist() == [[0, 25, 81]]


def test_accepted_result_is_coerced_to_a_flat_array(install_solutions):
    install_solutions(
        classifiers="def predict_classes(x, w, b):\n"
        "    return (x @ w.T + b).argmax(axis=1)[:, None].tolist()"
    )
    lesson = Lesson("03_one_vs_all")
    labels = lesson.code.predict_classes(np.eye(2), np.eye(2), np.zeros(2))
    np.testing.assert_array_equal(labels, np.arange(2), strict=True)
    assert "reference" not in lesson.format_caption()


@pytest.mark.slow
def test_step_without_a_reference_names_the_unfinished_exercise():
    lesson = Lesson("02_histograms", course=STUDENT_COURSE)
    with pytest.raises(ScenewordsError, match="needs `sample_descriptors` to pass"):
        lesson.vocabulary(lesson.train)


def test_step_without_a_reference_uses_its_precomputed_result(tmp_path):
    solved_lesson = Lesson("01_vocabulary", per_class=3, work=SOLUTIONS)
    for name, contents in solved_lesson.precompute_results().items():
        (tmp_path / name).write_bytes(contents)
    course = replace(STUDENT_COURSE, precomputed={"sample": tmp_path})
    student_lesson = Lesson("02_histograms", per_class=3, course=course)
    words = [
        lesson.vocabulary(lesson.train, words=200) for lesson in (solved_lesson, student_lesson)
    ]
    np.testing.assert_array_equal(*words)
    assert (
        "A stored result stood in for sample_descriptors, kmeans."
        in student_lesson.format_caption()
    )


def test_broken_module_without_a_reference_does_not_fail_its_importers(install_solutions):
    install_solutions(vocabulary="def oops(:")
    assert Lesson("00_start", course=STUDENT_COURSE).code.tiny_image(np.eye(8), 2).shape == (4,)


def test_expect_uses_the_range_of_the_current_dataset(capsys):
    lesson = Lesson("00_start")
    for fraction in (0.9, 0.5):
        lesson.expect("Score", fraction, scenes15=(0.4, 0.6), sample=(0.8, 0.95))
    in_range, out_of_range = capsys.readouterr().out.splitlines()[-2:]
    assert "Expected: 80% to 95% on sample" in in_range
    assert "outside the usual" in out_of_range


@pytest.fixture
def trained_lesson(install_solutions):
    install_solutions()
    lesson = Lesson("04_confusion", per_class=8)
    words = lesson.vocabulary(lesson.train, words=50)
    features = lesson.histograms(lesson.train, words)
    return (
        lesson,
        words,
        features,
        lesson.code.train_one_vs_all(features, lesson.train.labels, 10, 9),
    )


def test_patch_contributions_sum_to_the_score_margin(trained_lesson):
    lesson, words, features, (weights, biases) = trained_lesson
    for row in range(0, 80, 9):
        scores = weights @ features[row] + biases
        winner, runner_up, _, contributions, _ = compute_patch_contributions(
            lesson, lesson.train[row], words, weights, biases
        )
        assert [runner_up, winner] == scores.argsort()[-2:].tolist()
        assert contributions.sum() == pytest.approx(scores[winner] - scores[runner_up], abs=1e-5)


@pytest.mark.slow
def test_explorers_match_their_figures_and_update_on_every_control(
    trained_lesson, assert_explorer_updates
):
    lesson, words, features, svms = trained_lesson
    train = lesson.train
    points = np.random.default_rng(0).normal(size=(50, 2))
    predicted = np.roll(train.labels, 3)
    word = explore.word(lesson, words, features)
    pairs = [
        (explore.descriptor(lesson, train.first(1)), draw.descriptor(lesson, train[0])),
        (explore.kmeans(lesson, points), draw.kmeans(lesson, points)),
        (word, draw.word(lesson, words, features, word.controls["word"].value)),
        (explore.margin(lesson, features), draw.margin(lesson, features, C=10)),
        (
            explore.confusion(lesson, train, predicted),
            draw.confusion(lesson, train, predicted, "bedroom", "suburb"),
        ),
        (
            explore.decision(lesson, train, words, *svms),
            draw.decision(lesson, train.of("coast"), words, *svms),
        ),
    ]
    for explorer, figure in pairs:
        assert_explorer_updates(explorer, figure)


def test_explorer_shows_errors_and_playground_keeps_its_history(trained_lesson):
    lesson, _, features, _ = trained_lesson
    margin = explore.margin(lesson, features)
    margin.controls["other"].value = "coast"
    assert "two different classes" in margin.status.value

    playground = explore.playground(lesson, lambda words, **_: words / 1000)
    playground.controls["words"].value = 400
    for _ in range(2):
        playground.button.click()
    history = [({"words": n, "step": 8, "C": 100, "per_class": 8}, n / 1000) for n in (200, 400)]
    assert playground.image.value == draw.playground(lesson, history).to_png()


@pytest.mark.parametrize("back_end", ["numba", pytest.param("vlfeat", marks=pytest.mark.vlfeat)])
def test_stored_descriptors_match_dense_sift(back_end):
    with np.load(VLFEAT_SAMPLE_PATH) as saved:
        descriptors = dense_sift(saved["image"], back_end=back_end)[1]
        np.testing.assert_allclose(descriptors, saved["descriptors"], atol=0.1)


@pytest.mark.slow
def test_implementation_with_fallbacks_survives_pickling(install_solutions):
    install_solutions(vocabulary="def squared_distances(a, b): return 0")
    impl = ProjectLesson("11_your_own_scenes", per_class=1).implementation("tiny")
    points = np.array([[0.0], [5]])
    copy = pickle.loads(pickle.dumps(impl))
    assert list(copy.call("baselines.knn_predict", points, np.arange(2), points, 1)) == [0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("course", [COURSE, STUDENT_COURSE], ids=["reference", "no reference"])
def test_starter_import_gives_the_saved_function_even_if_it_fails(workspace, course):
    lesson = Lesson("00_start", course=course)
    from starter.baselines import tiny_image

    with pytest.raises(NotImplementedError):
        tiny_image(np.eye(2), 2)
    assert lesson.code.tiny_image.__doc__ == inspect.getdoc(tiny_image)

    path = workspace / "starter" / "baselines.py"
    for value in (1, 2):
        path.write_text(f"def tiny_image(image, size): return {value}")
        from starter.baselines import tiny_image

        assert tiny_image(np.eye(2), 2) == value
    assert inspect.getsourcefile(tiny_image) == str(path)
    with pytest.raises(ImportError, match="knn_predict"):
        from starter.baselines import knn_predict  # noqa: F401


@pytest.mark.slow
def test_practice_exercise_fails_until_the_means_are_a_column():
    lesson = Lesson("00_start", course=STUDENT_COURSE)
    assert not lesson.check("subtract_row_means")
    assert "keepdims" in lesson.hint("subtract_row_means", 3)
    case = lesson.get_failing_case("subtract_row_means")
    table = case.arguments["table"]
    np.testing.assert_allclose(case.expected, table - table.mean(axis=1, keepdims=True))
    np.testing.assert_allclose(case.actual, table - table.mean(axis=1))


@pytest.mark.slow
def test_banner_names_a_call_that_fetches_the_real_dataset(monkeypatch, capsys):
    calls = []
    monkeypatch.setattr(
        "scenewords.notebook.lessons.base.fetch_dataset",
        lambda name, mirrors: calls.append((name, mirrors)),
    )
    mirrors = {"scenes15": "course-copy.zip"}
    lesson = Lesson("00_start", course=replace(COURSE, mirrors=mirrors))
    assert "`lesson.fetch_data()`" in capsys.readouterr().out
    lesson.fetch_data()
    assert calls == [("scenes15", mirrors)]
