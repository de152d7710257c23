"""The conversation sheets and the leaderboard."""

import pytest

from scenewords.course.diagnosis.faults import FAULT_KINDS
from scenewords.teaching.grades.code_questions import list_code_questions
from scenewords.teaching.grades.conversations import FAULT_EVIDENCE, choose_questions
from scenewords.teaching.grades.leaderboard import Entry, build_leaderboard
from scenewords.teaching.grades.records import Record
from tests.support.cohort import build_solved_sources, build_stubs
from tests.support.teaching import read_output, write_submissions

SOURCE = '''\
def helper(values):
    return values.argmax()


def word_histogram(words, n_words):
    """The docstring is not quoted."""
    # \f A form feed does not end a line.
    counts = np.bincount(words, minlength=n_words)
    return counts / len(words)
'''


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_code_questions_quote_the_line_that_they_ask_about(encoding, newline):
    source = SOURCE.replace("\n", newline).encode(encoding)
    questions = [
        item for item in list_code_questions(source, ["word_histogram"]) if item.is_specific
    ]
    assert [question.excerpt[question.line_number] for question in questions] == [
        "    counts = np.bincount(words, minlength=n_words)",
        "    return counts / len(words)",
    ]
    assert "`bincount`" in questions[0].text
    assert "`len(words)`" in questions[1].text
    assert list(questions[0].excerpt) == [8, 9]


@pytest.mark.parametrize(
    "source",
    [b"def f(:", b"\0\xff", b"def f():\n    x = a / (" + b"1 + " * 20_000 + b"1)", b"(" * 5000],
    ids=["syntax error", "binary", "deep expression", "deep brackets"],
)
def test_unparsable_code_gives_no_question(source):
    assert list_code_questions(source, None) == []


def test_questions_are_deterministic_and_differ_by_student_and_seed(default_assignment):
    record = Record("ann", sources=build_solved_sources())

    def list_topics(student, seed):
        questions = choose_questions(record, student, default_assignment, seed)
        assert len({question.code.function for question in questions}) == 3
        return tuple(question.topic for question in questions)

    assert list_topics("ann", 1) == list_topics("ann", 1)
    assert len({list_topics(student, seed) for student in "abc" for seed in (1, 2)}) == 6


@pytest.mark.parametrize("sources", [{}, build_stubs()], ids=["no code", "stubs"])
def test_submission_without_written_code_gets_general_questions(default_assignment, sources):
    questions = choose_questions(Record("ann", sources=sources), "ann", default_assignment, 1)
    assert len({question.text for question in questions}) == 3
    assert not any(question.code for question in questions)


def test_grade_writes_a_sheet_of_own_code_that_feedback_lacks(run_grade_mocked):
    code = "def word_histogram(words, n_words):\n    return words / len('<b>{}</b>')\n"
    write_submissions(**{name: {"histograms.py": code.format(name)} for name in ("ann", "bob")})
    run_grade_mocked()
    _, ann_sheet, bob_sheet = read_output("conversations.html").split('<section class="sheet"')
    assert "&lt;b&gt;ann" in ann_sheet
    assert "&lt;b&gt;bob" in bob_sheet
    assert "bob" not in ann_sheet
    assert ann_sheet.count("<li>") == 3
    assert "good answer" not in read_output("feedback/ann.html")


def test_every_kind_of_fault_has_its_evidence():
    assert FAULT_EVIDENCE.keys() == FAULT_KINDS.keys()


def test_leaderboard_ranks_by_private_accuracy_and_marks_the_pareto_front():
    results = {"a": (0.6, 5), "b": (0.8, 50), "c": (0.7, 60), "d": (0.8, 40), "e": (0.5, 5)}
    leaderboard = build_leaderboard(
        Entry(name, name, 1 - accuracy, accuracy, seconds, 100)
        for name, (accuracy, seconds) in results.items()
    )
    assert [(row.rank, row.entry.nickname, row.is_pareto_optimal) for row in leaderboard.rows] == [
        (1, "d", True),
        (1, "b", False),
        (3, "c", False),
        (4, "a", True),
        (5, "e", False),
    ]


@pytest.mark.parametrize(("accuracy", "seconds"), [(0, 0), (1, 0.01), (0.5, 100_000)])
def test_leaderboard_axes_enclose_a_single_entry(accuracy, seconds):
    leaderboard = build_leaderboard([Entry("a", "a", accuracy, accuracy, seconds, 1)])
    for ticks, value in [
        (leaderboard.percent_ticks, 100 * accuracy),
        (leaderboard.second_ticks, seconds),
    ]:
        assert 0 <= ticks[0] <= value <= ticks[-1]
        assert len(ticks) > 1
