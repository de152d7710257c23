"""Choose three questions for a five-minute conversation with each student about their own work."""

import json
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from random import Random
from typing import Any, NamedTuple

from scenewords.course.registry import Exercise, group_by_module
from scenewords.teaching.assignment import Assignment
from scenewords.teaching.grades.code_questions import CodeQuestion, list_code_questions
from scenewords.teaching.grades.records import Record

QUESTION_COUNT = 3
MAX_VALUE_LENGTH = 200
DIAGNOSIS_PROMPTS = (
    (
        "Which measurement showed that, and what would it show in a recogniser without the fault?",
        "A figure or number that they computed, its value here, and its normal value.",
    ),
    (
        "How did you find the particulars, once you suspected that kind of fault?",
        "The array that they examined, and the computation that singles out these items.",
    ),
    (
        "Which other kind of fault looks most like it, and how did you rule that one out?",
        "A second kind with a similar symptom, and a measurement on which the two differ.",
    ),
)
FAULT_EVIDENCE = {
    "narrow_vocabulary": "one training image uses every word, and the others use few",
    "repeated_image": "within each of these classes, all rows of training features are equal",
    "leaked_images": "these rows of test features equal training rows exactly",
    "blank_images": "each of these test histograms has all its mass in one word",
    "swapped_labels": "two classes are predicted as each other in testing, but not in training",
    "shifted_labels": "from that row on, a training label fits the next row's features",
    "word_order": "the mean test histogram is the mean training histogram, rolled by that shift",
    "missing_words": "these columns of the test features are all 0",
    "wrong_normalisation": "test histograms sum to 1 over that divisor, and training ones to 1",
    "small_c": "these classes' weights have far smaller norms than the others'",
    "flipped_signs": "these SVMs give most training images a positive score",
    "swapped_svms": "two classes are predicted as each other even on the training images",
    "shifted_predictions": "the stored predictions are those of the weights, rolled by that shift",
}
CHALLENGE_PROMPTS = (
    (
        "Which one change gained the most accuracy, and how did you measure the gain?",
        "A change that is in their code, the accuracy before and after on validation images, and "
        "whether the gain exceeds chance.",
    ),
    (
        "With half the time, what would you remove first, and what would that cost?",
        "The step of their code that takes most time, how they know, and its effect on accuracy.",
    ),
    (
        "What did you try that did not help, and why do you think it did not?",
        "A concrete experiment, its result on validation images, and a plausible cause.",
    ),
)
# For a submission with too little code.
GENERAL_PROMPTS = (
    (
        "Which part of the assignment did you start, and where did you stop?",
        "A function or lesson by name, and the error or idea that blocked it.",
    ),
    (
        "How does an image become a histogram of visual words?",
        "Local descriptors, the nearest word of each, counts, and normalisation.",
    ),
    (
        "Why must the test images not be used to choose a setting?",
        "The choice then fits those images, so their accuracy overestimates that on new ones.",
    ),
)


class ConversationQuestion(NamedTuple):
    topic: str
    text: str  # Code is between backticks.
    expected_answer: list[str]  # Paragraphs, for the instructor.
    code: CodeQuestion | None = None


def choose_questions(
    record: Record, student: str, assignment: Assignment, seed: int
) -> list[ConversationQuestion]:
    """Return one question on each task that has a result, and the others on code.

    The choice depends on the secret `seed`, so that a student cannot predict it.
    """
    rng = Random(f"{seed} {student}")
    task_questions = [
        *_ask_about_diagnoses(record.get_task_details("diagnoses", assignment), rng),
        *_ask_about_challenge(record.get_task_details("challenge", assignment), rng),
    ]
    general_questions = [
        ConversationQuestion("The assignment", text, [answer]) for text, answer in GENERAL_PROMPTS
    ]
    scored_exercises = assignment.scored_exercises
    earlier_exercises = {
        name: exercise
        for name, exercise in assignment.exercises.items()
        if name not in scored_exercises and name not in assignment.provided
    }
    candidates = chain(
        _ask_about_code(scored_exercises, record, assignment, rng),
        _ask_about_code(earlier_exercises, record, assignment, rng),
        general_questions,
    )
    return [*islice(candidates, QUESTION_COUNT - len(task_questions)), *task_questions]


def _ask_about_code(
    exercises: Mapping[str, Exercise], record: Record, assignment: Assignment, rng: Random
) -> Iterator[ConversationQuestion]:
    """Yield a question on each module, then on each other function, then on each other line.

    A module is parsed only when its turn comes, since parsing is most of the cost.
    """
    modules = list(group_by_module(exercises).items())
    rng.shuffle(modules)
    sources = record.code
    deferred = []
    for _, names in modules:
        entry = exercises[names[0]]
        is_task = entry.name in assignment.tasks  # All the functions in its module are the task's.
        questions = list_code_questions(sources.get(entry.file, b""), None if is_task else names)
        rng.shuffle(questions)
        questions.sort(key=lambda question: not question.is_specific)
        function_counts: dict[str, int] = {}
        line_numbers = set()
        for question in questions:
            if question.line_number in line_numbers:
                continue
            line_numbers.add(question.line_number)
            rank = function_counts.get(question.function, 0)
            function_counts[question.function] = rank + 1
            exercise = entry if is_task else exercises[question.function]
            if len(line_numbers) == 1:
                yield _describe_code(question, exercise, record, assignment)
            else:
                deferred.append((rank, question, exercise))
    for _, question, exercise in sorted(deferred, key=lambda item: item[0]):
        yield _describe_code(question, exercise, record, assignment)


def _describe_code(
    question: CodeQuestion, exercise: Exercise, record: Record, assignment: Assignment
) -> ConversationQuestion:
    paragraphs = [question.expected_answer]
    if exercise.name not in assignment.tasks:
        if exercise.axes:
            paragraphs.append(f"The function's axes: `{exercise.axes}`.")
        paragraphs.append(f"The exercise's last hint: {exercise.hints[-1]}")
        result = record.get_results(assignment).get(exercise.name)
        if result and result.status != "passed":
            paragraphs.append(f"This function does not pass its tests. {result.mistake}".strip())
    topic = f"{question.function} in {exercise.file}, line {question.line_number}"
    return ConversationQuestion(topic, question.text, paragraphs, question)


def _ask_about_diagnoses(details: Mapping[str, Any], rng: Random) -> Iterator[ConversationQuestion]:
    """Prefer a correct diagnosis: the question is whether the student found it themselves."""
    answered_cases = [case for case in details.get("cases", []) if case["answer_kind"]]
    if not answered_cases:
        return
    case = rng.choice([case for case in answered_cases if case["is_correct"]] or answered_cases)
    text, expected_answer = rng.choice(DIAGNOSIS_PROMPTS)
    paragraphs = [expected_answer]
    if not details["id_matches"]:
        paragraphs.append("STUDENT_ID is not this student's id. Ask whose cases these are.")
    if case["is_correct"]:
        paragraphs.append("The diagnosis is correct.")
    elif case["true_kind"]:
        fault = _format_fault(case["true_kind"], case["true_particulars"])
        paragraphs.append(f"The diagnosis earns nothing. The planted fault is {fault}.")
    if evidence := FAULT_EVIDENCE.get(case["true_kind"]):
        paragraphs.append(f"What shows the fault: {evidence}.")
    answer = _format_fault(case["answer_kind"], case["answer_particulars"])
    topic = f"Diagnosis, case {case['number']}"
    yield ConversationQuestion(topic, f"You answered {answer}. {text}", paragraphs)


def _format_fault(kind: object, particulars: object) -> str:
    text = f"`{str(kind)[:MAX_VALUE_LENGTH]}`"
    if particulars in (None, "", [], {}):
        return text
    return f"{text}, with `{json.dumps(particulars, ensure_ascii=False)[:MAX_VALUE_LENGTH]}`"


def _ask_about_challenge(details: Mapping[str, Any], rng: Random) -> Iterator[ConversationQuestion]:
    if "private_accuracy" not in details:
        return
    text, expected_answer = rng.choice(CHALLENGE_PROMPTS)
    summary = (
        f"Your entry scored {details['public_accuracy']:.1%} on the public images, in "
        f"{details['cpu_seconds']:.1f} s of processor time."
    )
    private_score = f"It scored {details['private_accuracy']:.1%} on the private images."
    yield ConversationQuestion("Challenge", f"{summary} {text}", [expected_answer, private_score])
