"""Merging markers' files with each other and with marks.csv, as `grade` and the page see it."""

import json
import shutil
from dataclasses import replace
from itertools import permutations

import pytest

from scenewords.teaching.grades.grade_table import compute_grade
from scenewords.teaching.grades.lateness import Lateness
from scenewords.teaching.grades.manual_scores import ManualScoreBook
from scenewords.teaching.grades.records import RecordStore
from scenewords.teaching.marking.action_log import ActionLog, Change, Key
from scenewords.teaching.marking.session import MarkingSession
from scenewords.utils.errors import ScenewordsError
from tests.support.marking import write_answer_records

NUMBER = "q2.1"
ANSWERS = {"quill": "first", "rowan": "second one", "sorrel": "second\none ", "yarrow": ""}


@pytest.fixture
def assignment(default_assignment):
    return replace(
        default_assignment,
        graded_lessons=["02_histograms"],
        questions={NUMBER: default_assignment.questions[NUMBER]._replace(points=2)},
    )


@pytest.fixture
def directory(tmp_path, assignment, monkeypatch):
    # Reading the lessons would be most of each test's time.
    monkeypatch.setattr("scenewords.teaching.marking.snapshot.read_model_answers", lambda _: {})
    answers = {student: {NUMBER: text} for student, text in ANSWERS.items()}
    write_answer_records(tmp_path / "out", assignment, answers)
    return tmp_path / "out"


@pytest.fixture
def merge_scores(directory, assignment):
    """Return each student's `ManualScores`, through the calls that `grade` makes."""

    def merge_marks(assignment=assignment, log=lambda line: None):
        records = RecordStore(directory)
        book = ManualScoreBook(directory, assignment, list(ANSWERS))
        book.expire_scores(records)
        scores = {
            row.student: book.merge_scores(row.student, row.expired_scores) for row in records
        }
        book.report_files(log)
        return scores

    return merge_marks


def get_points(scores):
    return [scores[student].answers.get(NUMBER) for student in ANSWERS]


def find_answer(session, text):
    session.read_overview()
    return next(
        answer
        for answer in session.describe_question(NUMBER)["answers"]
        if session.render_answer(NUMBER, answer["id"])["source"].split() == text.split()
    )


def save_value(session, target, field, value):
    change = Change(Key(NUMBER, field, target["id"]), value, target["seen"][field])
    session.save_changes(NUMBER, "", [change])


def mark_answer(session, text, *item_ids):
    save_value(session, find_answer(session, text), "items", list(item_ids))


def edit_item(session, item_id, field, value):
    items = session.describe_question(NUMBER)["items"]
    save_value(session, next(item for item in items if item["id"] == item_id), field, value)


def open_copy(directory, marker):
    return MarkingSession(shutil.copytree(directory, directory.with_name(marker)), marker)


def return_file(session, directory, name=None):
    path = session.log.get_marker_path(session.marker)
    target = directory / (name or f"marking/{path.name}")
    target.parent.mkdir(exist_ok=True)
    shutil.copy(path, target)


def rewrite_answer(directory, student, text):
    records = RecordStore(directory)
    record = records[student]
    record.answers[NUMBER]["text"] = text
    records.save(record)


def test_identical_and_blank_answers_are_marked_together(directory, merge_scores):
    session = MarkingSession(directory, "ann")
    mark_answer(session, "second one", "cuts")
    mark_answer(session, "", "no_credit")
    assert get_points(merge_scores()) == [None, 1, 1, 0]
    [progress] = session.read_overview()["questions"]
    assert (progress["markedCount"], progress["answerCount"]) == (2, 3)


def test_scores_follow_the_rubric_and_the_assignment(directory, merge_scores, assignment):
    session = MarkingSession(directory, "ann")
    mark_answer(session, "first", "full_credit", "order")
    mark_answer(session, "second one", "cuts")
    assert get_points(merge_scores()) == [2, 1, 1, None]
    edit_item(session, "cuts", "fraction", 0.25)
    edit_item(session, "cuts", "text", "Cuts")
    assert merge_scores()["rowan"].answer_comments == {NUMBER: "Cuts (+0.5)"}
    questions = {NUMBER: assignment.questions[NUMBER]._replace(points=10)}
    assert get_points(merge_scores(replace(assignment, questions=questions)))[:2] == [10, 2.5]
    edit_item(session, "cuts", "fraction", -0.5)
    assert get_points(merge_scores()) == [2, 0, 0, None]


@pytest.mark.parametrize(
    "name",
    [
        "marking/bo (Bo's conflicted copy 2027-01-08).jsonl",
        "marking/bo.sync-conflict-20270108-ABC.jsonl",
        "marking/bo.jsonl.1",
        "marking (1)/bo.jsonl",
        "bo.jsonl",
    ],
)
def test_diverged_copies_of_a_file_merge(directory, merge_scores, name):
    laptop = open_copy(directory, "bo")
    mark_answer(laptop, "first", "no_credit")
    return_file(laptop, directory)
    mark_answer(MarkingSession(directory, "bo"), "second one", "cuts")
    mark_answer(laptop, "first", "full_credit")
    return_file(laptop, directory, name)
    assert get_points(merge_scores()) == [2, 1, 1, None]


def test_order_of_lines_changes_no_result(directory):
    session = MarkingSession(directory, "ann")
    for item_id in ["no_credit", "cuts", "full_credit"]:
        mark_answer(session, "first", item_id)
    session.undo_last_action()
    key = Key(NUMBER, "items", find_answer(session, "first")["id"])
    path = directory / "marking/ann.jsonl"
    for lines in permutations(filter(None, path.read_bytes().splitlines())):
        path.write_bytes(b"\r\n".join(lines * 2))
        assert ActionLog(directory).get_versions(key) == [("ann", ["cuts"])]


def test_torn_line_is_reported_and_later_marks_are_kept(directory, merge_scores):
    session = MarkingSession(directory, "ann")
    mark_answer(session, "first", "cuts")
    mark_answer(session, "second one", "no_credit")
    path = directory / "marking/ann.jsonl"
    path.write_bytes(path.read_bytes()[:-30])
    mark_answer(MarkingSession(directory, "ann"), "", "no_credit")
    lines = []
    assert get_points(merge_scores(log=lines.append)) == [1, None, None, 0]
    assert f"{path}: skipped the incomplete or damaged line 4." in lines


def test_failed_write_changes_nothing(directory):
    session = MarkingSession(directory, "ann")
    (directory / "marking/ann.jsonl").mkdir()
    with pytest.raises(ScenewordsError, match=r"Cannot write .*ann\.jsonl"):
        mark_answer(session, "first", "cuts")
    assert find_answer(session, "first")["status"] == "unmarked"


def test_file_of_a_later_version_is_refused(directory, merge_scores):
    (directory / "marking/bo.jsonl").write_text('{"format_version": 2}')
    with pytest.raises(ScenewordsError, match=r"bo\.jsonl.*later version"):
        merge_scores()


@pytest.mark.parametrize("student", ["quill", "yarrow"])
def test_disagreement_holds_one_total_until_resolved(directory, merge_scores, assignment, student):
    ann, bo = MarkingSession(directory, "ann"), open_copy(directory, "bo")
    for session, item_id in [(ann, "full_credit"), (bo, "cuts")]:
        for text in ["first", "second one", ""]:
            mark_answer(session, text, item_id if text == ANSWERS[student] else "order")
    return_file(bo, directory)
    lines = []
    scores = merge_scores(log=lines.append)
    held_students = [
        record.student
        for record in RecordStore(directory)
        if not compute_grade(record, scores[record.student], assignment, Lateness()).is_final
    ]
    assert held_students == [student]
    assert any(f"{NUMBER} of {student}: ann and bo" in line for line in lines)

    mark_answer(ann, ANSWERS[student], "cuts")
    assert get_points(merge_scores()) == [1, 1, 1, 1]
    ann.undo_last_action()
    assert find_answer(ann, ANSWERS[student])["status"] == "conflict"


def test_concurrent_edits_conflict_only_on_the_same_field(directory, merge_scores):
    ann, bo = MarkingSession(directory, "ann"), open_copy(directory, "bo")
    mark_answer(ann, "first", "order")
    mark_answer(ann, "second one", "cuts")
    edit_item(ann, "order", "text", "Order")
    edit_item(bo, "order", "fraction", 0.75)
    edit_item(ann, "cuts", "fraction", 0.1)
    edit_item(bo, "cuts", "fraction", 0.2)
    save_value(ann, find_answer(ann, "first"), "comment", "Good")
    save_value(bo, find_answer(bo, "first"), "comment", "Clear")
    return_file(bo, directory)
    scores = merge_scores()
    assert get_points(scores) == [1.5, None, None, None]
    assert scores["quill"].answer_comments[NUMBER] == "Order (+1.5)\nGood\nClear"


def test_mark_with_an_item_from_a_missing_file_is_held(directory, merge_scores):
    bo = MarkingSession(directory, "bo")
    item = {"id": "added", "seen": {"text": [], "fraction": []}}
    save_value(bo, item, "text", "Added")
    save_value(bo, item, "fraction", 0.25)
    mark_answer(MarkingSession(directory, "ann"), "first", "added", "cuts")
    assert merge_scores()["quill"].answers == {NUMBER: 1.5}
    (directory / "marking/bo.jsonl").unlink()
    assert list(merge_scores()["quill"].conflicts) == [NUMBER]


def test_undo_steps_back_through_own_actions_after_a_restart(directory, merge_scores):
    session = MarkingSession(directory, "ann")
    mark_answer(session, "first", "cuts")
    mark_answer(session, "first", "full_credit")
    mark_answer(MarkingSession(directory, "bo"), "second one", "cuts")
    for expected in [1, None, None]:
        MarkingSession(directory, "ann").undo_last_action()
        assert get_points(merge_scores()) == [expected, 1, 1, None]


@pytest.mark.parametrize("new_text", ["rewritten", ""])
def test_rewritten_answer_must_be_marked_again(directory, merge_scores, new_text):
    session = MarkingSession(directory, "ann")
    mark_answer(session, "second one", "full_credit")
    rewrite_answer(directory, "rowan", new_text)
    for _ in range(2):
        scores = merge_scores()
        assert get_points(scores) == [None, None, 2, None]
        assert (scores["rowan"].expired, scores["rowan"].answer_comments) == ({NUMBER: 2}, {})
    mark_answer(session, new_text, "no_credit")
    scores = merge_scores()
    assert (scores["rowan"].answers, scores["rowan"].expired) == ({NUMBER: 0}, {})


@pytest.mark.parametrize(("precedence", "expected"), [("mark", 1), ("spreadsheet", 0.5)])
def test_disagreement_with_a_spreadsheet(directory, merge_scores, precedence, expected):
    session = MarkingSession(directory, "ann")
    (directory / "marks.csv").write_text("student,q2.1\nquill,2\nrowan,0.5\nsorrel,1\n")
    mark_answer(session, "second one", "cuts")
    assert get_points(merge_scores()) == [2, None, 1, None]
    assert find_answer(session, "first")["status"] == "marked"
    [cell] = [cell for cell in find_answer(session, "second one")["cells"] if cell["differs"]]
    save_value(session, cell, "precedence", precedence)
    assert get_points(merge_scores()) == [2, expected, 1, None]
    assert find_answer(session, "second one")["status"] == "marked"

    (directory / "marks.csv").write_text("student,q2.1\nrowan,0\n")  # Nobody has seen this score.
    assert get_points(merge_scores()) == [None, None, 1, None]


def test_answer_that_was_not_found_is_not_marked_as_blank(directory, merge_scores):
    records = RecordStore(directory)
    record = records["quill"]
    record.answers = {}
    record.anomalies.unlocated_answers = [NUMBER]
    records.save(record)
    session = MarkingSession(directory, "ann")
    mark_answer(session, "", "no_credit")
    assert get_points(merge_scores()) == [None, None, None, 0]
    session.read_overview()
    assert session.describe_question(NUMBER)["unlocatedCount"] == 1


def test_page_data_and_order_do_not_depend_on_names(directory, assignment, merge_scores):
    def list_ids(directory):
        answers = MarkingSession(directory, "ann").describe_question(NUMBER)["answers"]
        return [answer["id"] for answer in answers]

    texts = reversed(ANSWERS.values())
    answers = {student: {NUMBER: text} for student, text in zip(ANSWERS, texts, strict=True)}
    write_answer_records(directory.with_name("reversed"), assignment, answers)
    assert list_ids(directory) == list_ids(directory.with_name("reversed"))

    (directory / "marks.csv").write_text("student,q2.1\nquill,2\n")
    merge_scores()
    session = MarkingSession(directory, "ann")
    responses = [session.read_overview(), session.describe_question(NUMBER)]
    responses += [session.render_answer(NUMBER, answer_id) for answer_id in list_ids(directory)]
    assert not [student for student in ANSWERS if student in json.dumps(responses)]


def test_marker_name_cannot_leave_the_directory(directory):
    mark_answer(MarkingSession(directory, "../a/b"), "first", "cuts")
    assert len(list(directory.glob("marking/*.jsonl"))) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing", "--marker", "ann"], "scenewords grade"),
        (["out", "--marker", " "], "--marker"),
        (["out", "--marker", "ann", "--questions", "2.9"], "q2.9"),
        (["out", "--marker", "ann", "--port", "70000"], "--port"),
    ],
)
def test_command_names_invalid_input(cli, directory, arguments, message):
    result = cli("mark", *arguments, "--no-browser")
    assert result.status == 1
    assert message in result.err
