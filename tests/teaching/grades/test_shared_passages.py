"""Passages that answers share, on random words, among which every match is a planted one."""

import tracemalloc

import pytest

from scenewords.teaching.grades.shared_passages import WrittenAnswer, find_shared_passages
from tests.support.triage import generate_prose

PASSAGE = generate_prose("passage", 30)


def find_passages(texts, model_answer="", course_text=""):
    """Surround each student's text with words of their own."""
    answers = [
        WrittenAnswer(
            name, "q1.1", f"{generate_prose(name, 9)} {text} {generate_prose(name * 2, 9)}"
        )
        for name, text in texts.items()
    ]
    return find_shared_passages(lambda: answers, {"q1.1": model_answer}, course_text)


def list_students(passages):
    return sorted(list(passage.questions_by_student) for passage in passages)


@pytest.mark.parametrize(("word_count", "expected"), [(19, []), (20, [["ann", "cy"]])])
def test_only_long_passages_are_reported(word_count, expected):
    text = generate_prose(0, word_count)
    passages = find_passages({"ann": text, "bob": "", "cy": text})
    assert list_students(passages) == expected
    assert all((passage.text, passage.word_count) == (text, word_count) for passage in passages)


def test_formatting_and_a_replaced_word_do_not_hide_a_passage():
    words = PASSAGE.upper().split()
    words[14] = "replaced"
    [passage] = find_passages({"ann": PASSAGE, "bob": ",\n**".join(words)})
    assert passage.word_count == 29


def test_quotations_do_not_count_towards_a_passage():
    quotation = generate_prose("lesson", 40)
    texts = dict.fromkeys(["ann", "bob"], f"{quotation} {generate_prose(0, 19)}")
    assert find_passages(texts, course_text=f"Recall that {quotation}.") == []
    texts = dict.fromkeys(["ann", "bob"], f"{quotation} {PASSAGE}")
    assert [passage.text for passage in find_passages(texts, course_text=quotation)] == [PASSAGE]


def test_pasted_images_and_tables_of_numbers_do_not_count():
    text = "![image.png](attachment:image.png)\n| 200 | 0.61 |\n" * 20
    assert find_passages({"ann": text, "bob": text}) == []


def test_copies_of_the_model_answer_are_reported_once():
    [passage] = find_passages({"ann": PASSAGE, "bob": "", "cy": PASSAGE}, model_answer=PASSAGE)
    assert (passage.is_model_answer, list(passage.questions_by_student)) == (True, ["ann", "cy"])


def test_different_passages_of_one_answer_are_reported_separately():
    other = generate_prose(0, 30)
    passages = find_passages({"ann": f"{PASSAGE} {other}", "bob": PASSAGE, "cy": other})
    assert list_students(passages) == [["ann", "bob"], ["ann", "cy"]]


def test_answers_are_compared_across_questions_but_not_within_a_group():
    answers = [
        WrittenAnswer("ann", "q1.1", PASSAGE, "team"),
        WrittenAnswer("ann", "q1.2", PASSAGE, "team"),
        WrittenAnswer("bob", "q1.1", PASSAGE, "team"),
    ]
    assert find_shared_passages(lambda: answers, {}, "") == []
    answers.append(WrittenAnswer("cy", "q2.1", PASSAGE))
    [passage] = find_shared_passages(lambda: answers, {}, "")
    assert passage.questions_by_student == {"ann": "q1.1", "cy": "q2.1"}


def test_pair_is_found_among_200_students_who_share_another_passage():
    texts = {f"student{index}": PASSAGE for index in range(200)}
    for student in ("student150", "student170"):
        texts[student] += f" {generate_prose(0, 25)}"
    assert list_students(find_passages(texts)) == [list(texts), ["student150", "student170"]]


@pytest.mark.slow
def test_memory_is_linear_when_every_student_shares_a_passage():
    peaks = []
    for student_count in (300, 3000):
        tracemalloc.start()
        [passage] = find_passages({f"student{index}": PASSAGE for index in range(student_count)})
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(passage.questions_by_student) == student_count
    assert peaks[1] < 15 * peaks[0]
