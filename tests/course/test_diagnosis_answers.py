"""Parsing diagnoses.py, and selecting a student's cases."""

from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scenewords.course.diagnosis.answers import AnswerSheet, parse_answer_sheet
from scenewords.course.diagnosis.faults import Diagnosis
from scenewords.course.diagnosis.pool import select_case_indices
from tests.support.paths import SOLUTIONS

SWAP = Diagnosis("swapped_labels", (1, 8))
SHIFT = Diagnosis("word_order", (12,))


def build_source(answer):
    """Return a file in which `answer` is that of case 2, between two valid ones."""
    return (
        'STUDENT_ID = "ab12"  # Mine.\n'
        "diagnoses: dict = {\n"
        '    1: ("word_order", [12]),  # 3: a comment\n'
        f"    2: {answer},\n"
        '    3: (\n        "word_order",\n        [12],\n    ),\n'
        "}\n"
    )


@pytest.mark.parametrize(
    "answer",
    [
        '("swapped_labels", ["coast", "street"])',
        '["Swapped Labels", ("STREET", " Coast ")]',
        '("swapped-labels", {8, 1})',
        '("swapped_labels", "coast", 8)',
        '("swapped_labels", "coast, street")',
        '("swapped_labels", np.array([1, 8], dtype=np.uint8))',
        '("swapped_labels", array([1., 8.]))',
        '("swapped_labels", [np.int64(1), np.str_("street")])',
        '("swapped_labels", ["1", "8"])',
        "(swapped_labels, [coast, street])",
        '{"particulars": [1, 8], "kind": "swapped_labels"}',
        "(\u201cswapped_labels\u201d, [1, 8])",
    ],
)
def test_equivalent_spellings_are_accepted(answer):
    sheet = parse_answer_sheet(build_source(answer).encode())
    assert sheet == AnswerSheet("ab12", {1: SHIFT, 2: SWAP, 3: SHIFT})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_are_accepted(encoding):
    source = ("# café\n" + build_source('("word_order", 12)')).replace("\n", "\r\n")
    assert parse_answer_sheet(source.encode(encoding)).diagnoses == dict.fromkeys([1, 2, 3], SHIFT)


@pytest.mark.parametrize(
    "source",
    [
        'diagnoses = {}\ndiagnoses[2] = "word_order", 12',
        'diagnoses = {"Case 2": ("word_order", 12), 3: None}',
        'diagnoses = [None, ("word_order", 12), (), ..., ""]',
        'diagnoses = {2: ("word_order", 12), 2: ("", [])}',
    ],
)
def test_other_containers_are_accepted(source):
    assert parse_answer_sheet(source.encode()) == AnswerSheet("", {2: SHIFT})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ('("swaped_labels", [1, 8])', "Did you mean 'swapped_labels'"),
        ('("swapped_labels", ["cost", 8])', "Did you mean 'coast'"),
        ('("swapped_labels", [1, 1])', "needs 2 classes, not 1"),
        ('("swapped_labels", [1, 2, 8])', "needs 2 classes, not 3"),
        ('("word_order", [-3])', "from 1 to 49"),
        ('("word_order", [2.5])', "from 1 to 49"),
        ('("word_order", [True])', "from 1 to 49"),
        ('("word_order", [0x' + "f" * 5000 + "])", "from 1 to 49"),
        ('("word_order", shift)', "never run"),
        ('("word_order", __import__("sys").exit())', "never run"),
        ('("word_order", 1),\n    2: ("word_order", 2)', "several different answers"),
        ('("swapped_labels", [1 8])', "not valid Python"),
        ('("swapped_labels", [1, 8]', "not valid Python"),
        ('("swapped_labels, [1, 8])', "not valid Python"),
        ("[" * 500, "not valid Python"),
    ],
    ids=lambda value: value[:40],
)
def test_malformed_answer_affects_only_its_case(answer, message):
    sheet = parse_answer_sheet(build_source(answer).encode())
    assert (sheet.student_id, sheet.diagnoses) == ("ab12", {1: SHIFT, 3: SHIFT})
    assert list(sheet.errors) == [2]
    assert message in sheet.format_status(2)


@pytest.mark.parametrize(
    ("literal", "expected"),
    [("123", "123"), ("00123", "00123"), ("ab12", "ab12"), ("a@b.org", "a@b.org"), ("None", "")],
)
def test_unquoted_id_is_accepted(literal, expected):
    source = build_source("None").replace('"ab12"', literal)
    sheet = parse_answer_sheet(source.encode())
    assert (sheet.student_id, sheet.diagnoses) == (expected, {1: SHIFT, 3: SHIFT})


@pytest.mark.parametrize("source", ["diagnoses = {0: 1}", "diagnoses = 3", "#" * 200_000], ids=len)
def test_malformed_file_is_reported(source):
    assert parse_answer_sheet(source.encode()).file_error


def test_stub_has_no_answers_and_no_errors():
    assert parse_answer_sheet((SOLUTIONS / "diagnoses.py").read_bytes()) == AnswerSheet()


@given(st.binary(max_size=6), st.integers(0, 150))
def test_corrupted_file_never_raises(inserted, offset):
    source = build_source('("small_c", [1, 2, 3, 4])').encode()
    sheet = parse_answer_sheet(source[:offset] + inserted + source[offset:])
    assert not sheet.diagnoses.keys() & sheet.errors.keys()


def test_selection_ignores_case_spaces_and_leading_zeros():
    assert select_case_indices(" 00Ab 12", 400) == select_case_indices("ab12", 400)
    assert select_case_indices("ab120", 400) != select_case_indices("ab12", 400)


def test_students_rarely_share_a_case():
    selections = [set(select_case_indices(str(number), 400).values()) for number in range(1, 101)]
    assert {len(selection) for selection in selections} == {5}
    overlaps = Counter(len(first & second) for first, second in combinations(selections, 2))
    assert overlaps[0] / overlaps.total() > 0.92  # 0.94 by the hypergeometric distribution.
